/* The user's commits, and our refs. */
#pragma once

#include "goalctl/git.h"

typedef struct {
    ObjectId id, tree;
} Commit;

/* Gives no id outside git, or before the first commit. */
bool store_head(Store *store, ObjectId *head, GError **error);
bool store_resolve(Store *store, const char *revision, Commit *commit, GError **error);
bool store_is_shallow(Store *store);
bool store_is_ancestor(Store *store, const ObjectId *ancestor, const ObjectId *descendant);
/* The commits from `since` (which may be none) to `until`, one a line. */
char *store_log(Store *store, const ObjectId *since, const ObjectId *until);
/* Commit structs: `since` and what HEAD and the branches have gained over it. */
GArray *store_commits_since(Store *store, const ObjectId *since, GError **error);
/* The short names of the branches, remote ones too, and of the tags; newest first. */
GPtrArray *store_ref_names(Store *store);
/* Points refs/goal/g<goal> at `commit`, or removes it if that is none. */
bool store_set_anchor(Store *store, int goal, const ObjectId *commit, GError **error);

/* ---- Branches ---- */

/* The remote's default branch, else main or master, by a name such as "origin/main". */
char *store_default_base(Store *store, GError **error);
/* The same, but it asks the remote if this clone does not know, as one in CI does not. */
char *store_seek_default_base(Store *store, GError **error);
/* Makes a commit's files readable as a snapshot's are. A partial clone fetches what it lacks. */
bool store_obtain(Store *store, const Commit *commit, GError **error);
/* Where two revisions parted. An error tells an unknown revision, a shallow clone and unrelated
 * histories apart. */
bool store_merge_base(Store *store, const char *base, const char *head, Commit *found,
                      GError **error);
/* The messages of since..until, less merges, oldest first and with blank lines between; or "".
 * Of a bot's long message, only the subject. */
char *store_messages(Store *store, const ObjectId *since, const ObjectId *until, GError **error);

typedef struct {
    Commit commit;
    char *subject;
} LogEntry;

/* LogEntry structs, oldest first: `until` and its first parents, back to `since` (which may be
 * none, and is left out), and at most `max` of them unless that is UNKNOWN. */
GPtrArray *store_first_parents(Store *store, const ObjectId *since, const ObjectId *until, int max,
                               GError **error);
/* A digest of the lines that differ between two trees, which is the same after a clean rebase. None
 * if the change is huge, or cannot be read. */
ObjectId store_change_id(Store *store, const ObjectId *from, const ObjectId *to);
/* The paths that `git status` lists, in a line; NULL if none. */
char *store_uncommitted(Store *store);
/* A patch of the uncommitted edits to tracked files of the repository in `dir`; or NULL. */
GString *nested_repository_edits(const Store *store, const char *dir);
