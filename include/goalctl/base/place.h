/* Finding the repository, without libgit2. */
#pragma once

#include "goalctl/base/common.h"

#define AGENT_FOLDER ".devin/goal"
/* Holds the state folder for a check or a judge, so that hooks fired from inside it do nothing. */
#define INSIDE_VARIABLE "GOALCTL_INSIDE"

typedef struct {
    char *dir;        /* where the search began */
    char *root;       /* of the work tree, or of the plain folder */
    char *git_dir;    /* NULL outside git */
    char *common_dir; /* NULL outside git */
    char *state_dir;  /* ledger and snapshots; it may not exist yet */
} Place;

Place *place_find(const char *dir, GError **error);
/* True for the home folder and `/`, which are too wide to snapshot. */
bool place_is_too_wide(const char *dir);
void place_free(Place *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Place, place_free)
/* A file of ours under $XDG_STATE_HOME, named after `key`. */
char *user_state_path(const char *kind, const char *key);
