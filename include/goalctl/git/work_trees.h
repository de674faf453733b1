/* git's own work trees, and committing in one. `branch` is a short name, such as "goalctl/g3". */
#pragma once

#include "goalctl/git/commits.h"

/* Gives no id if there is no such branch. */
bool branch_tip(Store *store, const char *branch, ObjectId *tip, GError **error);
/* Fails if it exists. */
bool branch_create(Store *store, const char *branch, const ObjectId *start, GError **error);
/* Only if it still is at `tip`, and no work tree has it checked out. */
void branch_delete(Store *store, const char *branch, const ObjectId *tip);

/* No hook of the user's runs. */
bool work_tree_add(Store *store, const char *path, const char *branch, GError **error);
/* With whatever it holds. It may be partly made, partly removed, or absent. */
bool work_tree_remove(Store *store, const char *path, GError **error);

/* These act on the store's own work tree. */
/* Fails, with the cure, unless git knows who would commit. */
bool store_has_identity(Store *store, GError **error);
/* Sets `what` to the work that is in no commit of a branch, in a line, or else to NULL. */
bool work_tree_only_copy(Store *store, const ObjectId *start, char **what, GError **error);
bool work_tree_is_on(Store *store, const char *branch);
/* Commits all but the Skips on `branch`, which first catches up with HEAD if that has left it. The
 * user's hooks run. */
bool work_tree_commit(Store *store, const char *branch, const GPtrArray *skipped,
                      const char *message, GError **error);
