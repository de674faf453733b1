/* The user's commits, and our refs. */
#pragma once

#include "goalctl/git.h"

typedef struct {
    ObjectId id, tree;
} Commit;

/* Gives no id outside git, or before the first commit. */
bool store_head(Store *store, ObjectId *head, GError **error);
bool store_resolve(Store *store, const char *revision, Commit *commit, GError **error);
/* The commits from `since` (which may be none) to `until`, one a line. */
char *store_log(Store *store, const ObjectId *since, const ObjectId *until);
/* Commit structs: `since` and what HEAD and the branches have gained over it. */
GArray *store_commits_since(Store *store, const ObjectId *since, GError **error);
/* Points refs/goal/g<goal> at `commit`, or removes it if that is none. */
bool store_set_anchor(Store *store, int goal, const ObjectId *commit, GError **error);
