/* Moving loose objects into a pack, where the versions of a file are stored as deltas. */
#include "packs.h"

#include "goalctl/base/text.h"

#include <string.h>
#include <unistd.h>

#define WORTH_PACKING ((int64_t)MIB) /* of loose objects */
#define MAX_SMALL_PACKS 8
#define SMALL_PACK ((int64_t)(32 * MIB)) /* is merged into the next; a larger one is left alone */

static bool is_packable(const ObjectFile *file)
{
    return file->kind == OBJECTS_LOOSE || (file->kind == OBJECTS_PACK && file->bytes < SMALL_PACK);
}

static bool wants_packing(const GPtrArray *files, int64_t worth)
{
    int64_t loose = 0, packs = 0;
    EACH (const ObjectFile, file, files) {
        loose += file->kind == OBJECTS_LOOSE ? file->bytes : 0;
        packs += file->kind == OBJECTS_PACK && is_packable(file);
    }
    return loose >= worth || packs > MAX_SMALL_PACKS;
}

bool store_wants_packing(const Store *store)
{
    g_autoptr(GPtrArray) files = object_files_list(store->objects);
    return wants_packing(files, WORTH_PACKING);
}

static void learn_names(Store *store, const char *hex, GHashTable *names)
{
    const ObjectId id = object_id(hex);
    const git_oid oid = oid_from_id(&id);
    size_t size;
    git_object_t type;
    g_autoptr(git_tree) tree = NULL;
    if (git_odb_read_header(&size, &type, store->own, &oid) < 0 || type != GIT_OBJECT_TREE ||
        git_tree_lookup(&tree, store->repository, &oid) < 0)
        return;
    for (size_t i = 0; i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        const ObjectId child = id_from_oid(git_tree_entry_id(entry));
        void *key, *name;
        if (g_hash_table_lookup_extended(names, child.hex, &key, &name) && !name)
            g_hash_table_insert(names, key,
                                g_strdelimit(g_strdup(git_tree_entry_name(entry)), "\n", ' '));
    }
}

/* git looks for deltas among objects of the same name, so each is given one that a tree calls it.
 */
bool pack_make(Store *store, const char *pack_folder, const GPtrArray *ids, GError **error)
{
    if (!ids->len)
        return true;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    EACH (char, hex, ids)
        g_hash_table_insert(names, hex, NULL);
    EACH (const char, hex, ids)
        learn_names(store, hex, names);
    g_autoptr(GString) list = g_string_new(NULL);
    EACH (const char, hex, ids) {
        const char *name = g_hash_table_lookup(names, hex);
        g_string_append_printf(list, "%s %.200s\n", hex, name ? name : "");
    }
    return pack_folder_run(pack_folder,
                           LIST("pack-objects", "--quiet", "--delta-base-offset", "--threads=1",
                                "--window-memory=128m", "objects/pack/pack"),
                           list, error);
}

/* A damaged object stays where it is, for `doctor` to name, and does not hold up the rest. */
static GPtrArray *sound_ids(Store *store, const ObjectFile *file)
{
    const git_oid oid = oid_from_id(&file->id);
    g_autoptr(git_odb_object) object = NULL;
    bool is_damaged = file->kind == OBJECTS_LOOSE && git_odb_read(&object, store->own, &oid) < 0;
    return is_damaged ? NULL : object_file_ids(file, NULL);
}

bool store_pack(Store *store, GError **error)
{
    g_autoptr(GPtrArray) files = object_files_list(store->objects);
    if (!wants_packing(files, 1))
        return true;
    if (!store_open(store, error))
        return false;
    g_autoptr(GPtrArray) replaced = g_ptr_array_new(), ids = strings_new();
    EACH (ObjectFile, file, files) {
        GPtrArray *held = is_packable(file) ? sound_ids(store, file) : NULL;
        if (held) {
            g_ptr_array_extend_and_steal(ids, held);
            g_ptr_array_add(replaced, file);
        }
    }
    g_autoptr(TempFolder) pack_folder = pack_folder_new(store, "packing", error);
    return pack_folder && pack_make(store, pack_folder, ids, error) &&
           pack_folder_deliver(pack_folder, store, replaced, error);
}

void store_remove_empty_folders(const Store *store)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        g_autofree char *folder = g_strdup_printf("%s/%02x", store->objects, byte);
        rmdir(folder);
    }
}
