#pragma once

#include "../git/store.h"
#include "scan.h"

#include "goalctl/snapshot.h"

/* ---- convert.c ---- */

/* Line endings and $Id$. */
bool convert_content(Store *store, const NodePath *file, GString *content, GError **error);
/* Filters and encodings as well. Sets one of `oids` for each file, or fails as a whole. */
bool convert_with_git(Store *store, NodePath *const *files, guint count, git_oid *oids);
/* The same for a file of any size, whose blob is not stored. */
bool convert_to_id(Store *store, const NodePath *file, git_oid *oid);

/* ---- The steps of a snapshot, in order ---- */

typedef struct {
    Store *store;
    const SnapshotOptions *options;
    Snapshot *snapshot;
    Scan *scan;
    Writer *writer;
    Pathspec *exclude; /* compiled when first needed */
    int root_fd;
    bool is_first;
} SnapshotJob;

/* Stamps the rules kept outside the work tree, and flags the root if they changed. A change to
 * the naming empties the scan. */
bool rules_refresh(SnapshotJob *job, GError **error);
/* Copies the user's index into the nodes, if it changed. */
bool staged_refresh(SnapshotJob *job, GError **error);
/* Decides on the paths that the walk has found. Gives a NodePath for each folder to walk next. */
GPtrArray *decide_new_paths(SnapshotJob *job, GError **error);
/* Sets the entries that need no reading, and names what is skipped. Gives the rest, as NodePaths.
 */
GPtrArray *select_entries(SnapshotJob *job);
/* Takes ids from the index where git finds the file clean, and leaves those nodes unflagged. */
bool staged_seed(SnapshotJob *job, const GPtrArray *files, GError **error);
bool content_record(SnapshotJob *job, const GPtrArray *files, GError **error);
/* Computes the changed trees, and stores whatever the anchor does not reach. */
bool trees_record(SnapshotJob *job, GError **error);

#define NEEDS_READING (NODE_CHANGED | NODE_UNVERIFIED | NODE_RESTAGED)
bool too_many_files(GError **error);
bool is_agent_folder(const char *path);
/* Keeps what was last known of a path that cannot be read. */
void keep_unreadable(SnapshotJob *job, Node *node, const char *path);
