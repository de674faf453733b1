/* Mark and sweep over the private store. git's own gc would remove it all: no ref points there. */
#include "packs.h"

#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"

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

/* Lists the files that hold anything but what is kept, and the kept objects that they hold. */
static bool find_garbage(const GPtrArray *files, GHashTable *kept, GPtrArray *garbage,
                         GPtrArray *rescued, GError **error)
{
    EACH (ObjectFile, file, files) {
        g_autoptr(GPtrArray) ids = object_file_ids(file, error), wanted = strings_new();
        if (!ids)
            return false;
        EACH (const char, hex, ids)
            if (g_hash_table_contains(kept, hex))
                g_ptr_array_add(wanted, g_strdup(hex));
        if (!ids->len || wanted->len < ids->len) {
            g_ptr_array_add(garbage, file);
            g_ptr_array_extend_and_steal(rescued, g_steal_pointer(&wanted));
        }
    }
    return true;
}

static int64_t size_of(const GPtrArray *files)
{
    int64_t bytes = 0;
    EACH (const ObjectFile, file, files)
        bytes += file->bytes;
    return bytes;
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

/* Only making the new pack tells how large it is, so a dry run makes it too. */
static bool sweep(Store *store, GHashTable *kept, bool dry_run, int64_t *bytes, GError **error)
{
    g_autoptr(GPtrArray) files = object_files_list(store->objects), garbage = g_ptr_array_new(),
                         rescued = strings_new();
    if (!find_garbage(files, kept, garbage, rescued, error))
        return false;
    if (!garbage->len)
        return true;
    if (!dry_run && !drop_caches(store, error))
        return false;
    g_autoptr(TempFolder) pack_folder = pack_folder_new(store, NULL, error);
    if (!pack_folder || !pack_make(store, pack_folder, rescued, error))
        return false;
    g_autoptr(GPtrArray) products = pack_folder_list(pack_folder);
    *bytes += MAX(size_of(garbage) - size_of(products), 0);
    return dry_run || pack_folder_deliver(pack_folder, store, garbage, error);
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
    ok = ok && sweep(store, kept, dry_run, bytes, error);
    progress_report(NULL, 0);
    return ok;
}
