/* The store as libgit2 sees it, for this module and for `snapshot`. */
#pragma once

#include "entry.h"
#include "libgit2.h"

#include "goalctl/git.h"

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
bool bare_repository_make(const char *folder, GError **error);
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

/* git takes no lock on its list of work trees, and dies on an entry that another git is making or
 * removing. So those of goalctl's calls that use the list take turns. */
typedef enum { WORK_TREES_UNUSED, WORK_TREES_READ, WORK_TREES_CHANGED } WorkTreeUse;

typedef struct {
    const char *const *args;
    const char *dir; /* another repository; the store's work tree if NULL */
    const char *const *env;
    const GString *input;
    WorkTreeUse work_trees;
    bool may_find_nothing; /* exit 1 is an answer */
    bool takes_locks;      /* which it would leave behind if it were killed, so it is let finish */
    bool runs_hooks;       /* the user's */
    bool is_transport;     /* may take long, and ask for a password */
} GitCall;

/* `store` may be NULL if the call has a `dir`. */
GString *run_git(const Store *store, const GitCall *call, GError **error);
/* The first line of its output; "" if it finds nothing. */
char *ask_git(const Store *store, const char *const *args, GError **error);
/* The lines of its output that are not empty. */
GPtrArray *lines_of_git(const Store *store, const char *const *args, GError **error);
/* Its NUL-terminated records. */
GPtrArray *list_git(const Store *store, const GitCall *call, GError **error);

/* ---- naming.c ---- */

/* Asks git for the settings of the work tree at `root`. */
bool naming_read(Naming *naming, const char *root, GError **error);

/* ---- pathspec.c ---- */

/* It matches everything inside the folder as well. */
bool pathspec_covers(const Pathspec *pathspec, const char *folder);
