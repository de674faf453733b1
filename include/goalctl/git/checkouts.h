/* What a commit does not bring to a new work tree. `dir` is the top of a work tree or submodule. */
#pragma once

#include "goalctl/base/common.h"

/* The paths that git ignores. A folder that is wholly ignored stands for its content, and ends in a
 * slash. */
GPtrArray *checkout_ignored(const char *dir, GError **error);
/* Removes each untracked file that is not ignored. */
bool checkout_clean(const char *dir, GError **error);

typedef struct {
    char *path, *commit;
} Submodule;

GPtrArray *checkout_submodules(const char *dir, GError **error); /* of Submodule */
/* Fills its empty folder in `dir` from the local repository `source`. The clone has no remote, and
 * no other repository's configuration changes. */
bool submodule_clone(const Submodule *submodule, const char *dir, const char *source,
                     GError **error);
