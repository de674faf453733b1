#pragma once

#include "libgit2.h"

#include "goalctl/git.h"
#include "goalctl/scan.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_filter_list, git_filter_list_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_note, git_note_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_note_iterator, git_note_iterator_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_odb_object, git_odb_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

/* ---- store.c ---- */

struct Store {
    const Place *place;
    char *objects, *packs; /* folders */
    /* The rest is set by store_open. */
    git_repository *repository; /* the user's settings, with our objects and our index */
    git_index *index;           /* in memory, and empty but for hints to the CRLF filter */
    git_odb *own;               /* has no alternates, so it never skips a write */
    git_odb *all;
    bool is_self_contained; /* there is no repository that libgit2 can read */
};

/* The user's repository as it is. NULL if there is none that libgit2 can read. */
git_repository *repository_open(const Place *place);
bool store_open(Store *store, GError **error);
void store_close(Store *store);
/* Makes `folder` the least that git takes for a repository. */
bool skeleton_make(const char *folder, GError **error);
git_tree *store_tree(Store *store, const ObjectId *id, GError **error);
/* The blob is there, and small enough to read. */
bool store_holds(Store *store, const git_oid *blob);
/* Appends a component, and returns the length to truncate to afterwards. */
size_t path_push(GString *path, const char *name);

/* ---- ids.c ---- */

ObjectId id_from_oid(const git_oid *oid);
git_oid oid_from_id(const ObjectId *id);
git_oid oid_from_entry(const Entry *entry);
Entry entry_new(uint32_t mode, const git_oid *oid);
bool oid_equal(const git_oid *a, const git_oid *b);
bool oid_is_zero(const git_oid *oid);

/* ---- loose.c ---- */

/* Gives a libgit2 status. `folder` must outlive `odb`. */
int loose_reader_add(git_odb *odb, const char *folder);
/* Stores an object whose id is known, unless the store has it. */
bool loose_write(Store *store, const git_oid *oid, git_object_t type, const char *bytes,
                 size_t size, GError **error);

/* ---- writer.c ---- */

typedef struct Writer Writer;

/* The store must be open by the time that anything is asked or added. */
Writer *writer_new(Store *store, const ObjectId *anchor);
void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)
/* The object is known to last without being stored. */
bool writer_borrows(Writer *writer, const git_oid *oid);
/* The blob may be unreadable until the next flush. */
bool writer_add_blob(Writer *writer, const git_oid *oid, const char *bytes, size_t size,
                     GError **error);
/* Copies one of the user's blobs that might not survive their gc. One that is absent (in a partial
 * clone) or too large keeps just its id. */
bool writer_adopt_blob(Writer *writer, const git_oid *oid, GError **error);
bool writer_flush(Writer *writer, GError **error);

/* ---- compare.c ---- */

/* A file that differs between two trees. */
typedef struct {
    char *path;
    Entry old, new;
    const char *old_path; /* if it was renamed to `path` */
    bool is_source;       /* of a rename, which another delta stands for */
} Delta;

/* Each Delta, by path. Subtrees that are equal are not read. */
GPtrArray *compare_trees(Store *store, const ObjectId *from, const ObjectId *to, GError **error);
bool compare_find_renames(GPtrArray *deltas, Store *store, const ObjectId *from, const ObjectId *to,
                          GError **error);
/* libgit2's own diff of one or more paths, with their renames. */
git_diff *compare_paths(Store *store, const ObjectId *from, const ObjectId *to,
                        const GPtrArray *paths, GError **error);

/* ---- filters.c ---- */

/* The set of those `paths` of which store_is_filtered is true. */
GHashTable *filtered_among(Store *store, const GPtrArray *paths);

/* ---- command.c ---- */

typedef struct {
    const char *const *args;
    const char *dir; /* another repository; the store's work tree if NULL */
    const char *const *env;
    const GString *input;
    bool may_find_nothing; /* exit 1 is an answer */
    bool is_transport;     /* may take long, and ask for a password */
} GitCall;

/* `store` may be NULL if the call has a `dir`. */
GString *run_git(const Store *store, const GitCall *call, GError **error);
/* The first line of its output; "" if it finds nothing. */
char *ask_git(const Store *store, const char *const *args, GError **error);
/* Its NUL-terminated records. */
GPtrArray *list_git(const Store *store, const GitCall *call, GError **error);

/* ---- rules.c ---- */

/* Asks git for the settings of the work tree at `root`. */
bool naming_read(Naming *naming, const char *root, GError **error);

/* ---- convert.c ---- */

/* Line endings and $Id$. */
bool convert_content(Store *store, const Spot *spot, GString *content, GError **error);
/* Filters and encodings as well. Sets one of `oids` for each spot, or fails as a whole. */
bool convert_with_git(Store *store, Spot *const *spots, guint count, git_oid *oids);
/* The same for a file of any size, whose blob is not stored. */
bool convert_to_id(Store *store, const Spot *spot, git_oid *oid);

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
/* Decides on the paths that the walk has found. Gives the folders to walk next. */
GArray *decide_new_paths(SnapshotJob *job, GError **error);
/* Sets the entries that need no reading, and names what is skipped. Gives the rest. */
GArray *select_entries(SnapshotJob *job);
/* Takes ids from the index where git finds the file clean, and leaves those nodes unflagged. */
bool staged_seed(SnapshotJob *job, const GArray *spots, GError **error);
bool content_record(SnapshotJob *job, const GArray *spots, GError **error);
/* Computes the changed trees, and stores whatever the anchor does not reach. */
bool trees_record(SnapshotJob *job, GError **error);

#define NEEDS_READING (NODE_CHANGED | NODE_UNVERIFIED | NODE_RESTAGED)
bool too_many_files(GError **error);
bool is_agent_folder(const char *path);
/* Keeps what was last known of a path that cannot be read. */
void keep_unreadable(SnapshotJob *job, Node *node, const char *path);
/* It matches everything inside the folder as well. */
bool pathspec_covers(const Pathspec *pathspec, const char *folder);
