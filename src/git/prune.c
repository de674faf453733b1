/* Mark and sweep over the private store. git's own gc would remove it all: no ref points there. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 512

/* A borrowed tree reaches only borrowed objects, so the marking stops at it. */
static bool mark_tree(Store *store, const git_oid *oid, GHashTable *kept, GError **error)
{
    if (!g_hash_table_add(kept, g_strdup(id_from_oid(oid).hex)))
        return true;
    g_autoptr(git_odb_object) own = NULL;
    int status = git_odb_read(&own, store->own, oid);
    if (status == GIT_ENOTFOUND)
        return true;
    g_autoptr(git_tree) tree = NULL;
    if (!libgit2_ok(status < 0 ? status : git_tree_lookup(&tree, store->repository, oid),
                    "read a snapshot", error))
        return false;
    progress_report("Finding what to keep", g_hash_table_size(kept));
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        if (git_tree_entry_type(entry) != GIT_OBJECT_TREE)
            g_hash_table_add(kept, g_strdup(id_from_oid(git_tree_entry_id(entry)).hex));
        else if (!mark_tree(store, git_tree_entry_id(entry), kept, error))
            return false;
    }
    return true;
}

/* Lists the files to remove. `prefix` is the part of an id that the folder's name holds. */
static void find_garbage(const char *folder, const char *prefix, GHashTable *kept,
                         GPtrArray *garbage, int64_t *bytes)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL),
                        *hex = g_strconcat(prefix, name, NULL);
        struct stat status;
        if (g_hash_table_contains(kept, hex) || lstat(path, &status) < 0)
            continue;
        if (S_ISDIR(status.st_mode)) {
            find_garbage(path, hex, kept, garbage, bytes);
        } else {
            *bytes += (int64_t)status.st_blocks * BLOCK;
            g_ptr_array_add(garbage, g_steal_pointer(&path));
        }
    }
}

/* The caches vouch for objects, so they go first. So do the scratch folders of killed runs. */
static bool drop_caches(const Store *store, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(store->place->state_dir, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_equal(name, "cache") && !g_str_has_prefix(name, "goalctl-"))
            continue;
        g_autofree char *path = g_build_filename(store->place->state_dir, name, NULL);
        folder_remove(path);
        if (file_exists(path))
            return failure(error, "cannot remove '%s'", path);
    }
    return listing;
}

bool store_prune(Store *store, const GPtrArray *trees, bool dry_run, int64_t *bytes, GError **error)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool ok = store_open(store, error);
    for (guint i = 0; ok && i < trees->len; i++) {
        ObjectId id = object_id(trees->pdata[i]);
        git_oid oid = oid_from_id(&id);
        ok = mark_tree(store, &oid, kept, error);
    }
    g_autoptr(GPtrArray) garbage = strings_new();
    if (ok)
        find_garbage(store->objects, "", kept, garbage, bytes);
    if (ok && !dry_run && garbage->len)
        ok = drop_caches(store, error);
    for (guint i = 0; ok && !dry_run && i < garbage->len; i++) {
        progress_report("Removing objects", i);
        ok = unlink(garbage->pdata[i]) == 0 ||
             system_failure(error, "cannot remove '%s'", (char *)garbage->pdata[i]);
    }
    progress_report(NULL, 0);
    return ok;
}
