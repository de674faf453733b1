/* From a work tree to a tree id in the store, and the ignore rules that decide what is in it. */
#pragma once

#include "goalctl/git.h"

typedef struct {
    ObjectId anchor;          /* a commit that a ref keeps alive, or none */
    const GPtrArray *exclude; /* pathspecs */
    const char *prefix;       /* of those */
    bool takes_inventory;
} SnapshotOptions;

/* The `why` of a Skip that is another repository. */
#define SKIP_DIRTY_SUBMODULE "submodule with uncommitted changes"
#define SKIP_NESTED_REPOSITORY "nested repository"

typedef struct {
    ObjectId tree;
    GPtrArray *skipped;      /* of Skip */
    GPtrArray *ignored;      /* in an inventory: the topmost ignored paths; a folder's ends in / */
    GPtrArray *ignore_files; /* in an inventory: each .gitignore that counts */
} Snapshot;

/* The tree that `git add -A && git write-tree` would give, less what `skipped` names. */
bool snapshot_take(Snapshot *snapshot, Store *store, const SnapshotOptions *options,
                   GError **error);
/* Drops what makes the next one quick, for a work tree that is about to go. */
void snapshot_forget(const Store *store, const SnapshotOptions *options);
void snapshot_clear(Snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Snapshot, snapshot_clear)

/* The text of every ignore rule in force at an inventory, for ignore_newly_hidden. */
char *ignore_rules_capture(Store *store, const Snapshot *inventory, GError **error);
/* The ignored paths that `earlier_rules` did not hide. */
GPtrArray *ignore_newly_hidden(Store *store, const Snapshot *inventory, const char *earlier_rules,
                               GError **error);
/* Those of `paths` that today's rules ignore, whether or not they are tracked. */
GPtrArray *ignore_check(Store *store, const GPtrArray *paths, GError **error);
/* The same for the .gitignore files that a snapshot holds. */
GPtrArray *ignore_check_in(Store *store, const ObjectId *tree, const GPtrArray *paths,
                           GError **error);
