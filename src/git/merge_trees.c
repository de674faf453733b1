/* A three-way merge of trees. libgit2's would read every folder, and would leave its result
 * leaning on objects that the user's gc may remove. */
#include "upstream.h"

#include "goalctl/base/text.h"

#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_merge_file_result, git_merge_file_result_free)

enum { BASE, FROM, TO, N_SIDES };

/* One name in a folder. An entry's mode is 0 on a side that lacks it. */
typedef struct {
    Entry sides[N_SIDES];
} Versions;

typedef struct {
    Store *store;
    Writer *writer;
    GString *path;
    GPtrArray *clashes;
    GError **error;
} Merge;

static void note_clash(const Merge *merge)
{
    if (!strings_contain(merge->clashes, merge->path->str))
        g_ptr_array_add(merge->clashes, g_strdup(merge->path->str));
}

static bool write_object(const Merge *merge, const void *bytes, size_t length, uint32_t mode,
                         Entry *result)
{
    git_oid oid;
    git_object_t type = mode == GIT_FILEMODE_TREE ? GIT_OBJECT_TREE : GIT_OBJECT_BLOB;
    if (!libgit2_ok(git_odb_write(&oid, merge->store->own, bytes, length, type),
                    "store the baseline", merge->error))
        return false;
    *result = entry_new(mode, &oid);
    return true;
}

/* NULL unless it is a text file that we hold. */
static git_blob *read_text(Store *store, const Entry *entry, git_merge_file_input *input)
{
    git_oid oid = oid_from_entry(entry);
    g_autoptr(git_blob) blob = NULL;
    if ((entry->mode != GIT_FILEMODE_BLOB && entry->mode != GIT_FILEMODE_BLOB_EXECUTABLE) ||
        !store_holds(store, &oid) || git_blob_lookup(&blob, store->repository, &oid) < 0 ||
        git_blob_is_binary(blob))
        return NULL;
    *input = (git_merge_file_input){ .version = GIT_MERGE_FILE_INPUT_VERSION,
                                     .ptr = git_blob_rawcontent(blob),
                                     .size = (size_t)git_blob_rawsize(blob) };
    return g_steal_pointer(&blob);
}

static bool merge_lines(const Merge *merge, const Entry *sides, Entry *result)
{
    git_merge_file_input inputs[N_SIDES];
    g_autoptr(git_blob) base = read_text(merge->store, &sides[BASE], &inputs[BASE]),
                        from = read_text(merge->store, &sides[FROM], &inputs[FROM]),
                        to = read_text(merge->store, &sides[TO], &inputs[TO]);
    if (!base || !from || !to) {
        note_clash(merge);
        return true;
    }
    /* A result that favours one side does not say whether it had to. */
    const git_merge_file_options options = { .version = GIT_MERGE_FILE_OPTIONS_VERSION,
                                             .favor = GIT_MERGE_FILE_FAVOR_OURS };
    g_auto(git_merge_file_result) plain = { 0 }, favoured = { 0 };
    if (!libgit2_ok(git_merge_file(&plain, &inputs[FROM], &inputs[BASE], &inputs[TO], NULL),
                    "merge a file", merge->error) ||
        !libgit2_ok(git_merge_file(&favoured, &inputs[FROM], &inputs[BASE], &inputs[TO], &options),
                    "merge a file", merge->error))
        return false;
    if (!plain.automergeable)
        note_clash(merge);
    uint32_t mode = sides[sides[BASE].mode == sides[FROM].mode ? TO : BASE].mode;
    return write_object(merge, favoured.len ? favoured.ptr : "", favoured.len, mode, result);
}

/* A folder's key ends in a slash, which is also how git sorts it. */
static bool add_versions(const Merge *merge, GHashTable *names, const Entry *folder, int side)
{
    if (!folder->mode)
        return true;
    git_oid oid = oid_from_entry(folder);
    ObjectId id = id_from_oid(&oid);
    g_autoptr(git_tree) tree = store_tree(merge->store, &id, merge->error);
    for (size_t i = 0; tree && i < git_tree_entrycount(tree); i++) {
        const git_tree_entry *entry = git_tree_entry_byindex(tree, i);
        uint32_t mode = git_tree_entry_filemode(entry);
        g_autofree char *key =
            g_strconcat(git_tree_entry_name(entry), mode == GIT_FILEMODE_TREE ? "/" : "", NULL);
        Versions *versions = g_hash_table_lookup(names, key);
        if (!versions)
            g_hash_table_insert(names, g_steal_pointer(&key), versions = g_new0(Versions, 1));
        versions->sides[side] = entry_new(mode, git_tree_entry_id(entry));
    }
    return tree;
}

/* A file may not come where the baseline keeps a folder that was changed here, nor the reverse. */
static bool is_name_taken(GHashTable *names, const char *key, const char *name)
{
    g_autofree char *other = g_strconcat(name, g_str_equal(key, name) ? "/" : "", NULL);
    const Versions *rival = g_hash_table_lookup(names, other);
    return rival && rival->sides[BASE].mode &&
           !entry_equal(&rival->sides[BASE], &rival->sides[FROM]);
}

static bool merge_folders(const Merge *merge, const Entry *sides, Entry *result);

static bool merge_name(const Merge *merge, GHashTable *names, const char *key, const char *name,
                       Entry *result)
{
    const Entry *sides = ((const Versions *)g_hash_table_lookup(names, key))->sides;
    *result = sides[BASE];
    if (entry_equal(&sides[FROM], &sides[TO]) || entry_equal(&sides[BASE], &sides[TO]))
        return true;
    if (is_name_taken(names, key, name)) {
        note_clash(merge);
        return true;
    }
    if (g_str_has_suffix(key, "/"))
        return merge_folders(merge, sides, result);
    if (!entry_equal(&sides[BASE], &sides[FROM]))
        return merge_lines(merge, sides, result);
    *result = sides[TO];
    git_oid oid = oid_from_entry(result);
    return !result->mode || result->mode == MODE_GITLINK ||
           writer_adopt_blob(merge->writer, &oid, merge->error);
}

static bool merge_folders(const Merge *merge, const Entry *sides, Entry *result)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int side = 0; side < N_SIDES; side++)
        if (!add_versions(merge, names, &sides[side], side))
            return false;
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    g_autoptr(GString) content = g_string_new(NULL);
    for (const GList *key = keys; key; key = key->next) {
        g_autofree char *name = g_strndup(key->data, strcspn(key->data, "/"));
        size_t mark = path_push(merge->path, name);
        Entry entry;
        if (!merge_name(merge, names, key->data, name, &entry))
            return false;
        g_string_truncate(merge->path, mark);
        if (!entry.mode)
            continue;
        g_string_append_printf(content, "%o %s", entry.mode, name);
        g_string_append_c(content, 0);
        g_string_append_len(content, (const char *)entry.id, sizeof entry.id);
    }
    *result = (Entry){ 0 };
    return (!content->len && merge->path->len) ||
           write_object(merge, content->str, content->len, GIT_FILEMODE_TREE, result);
}

static bool root_of(Entry *root, Store *store, const char *hex, GError **error)
{
    ObjectId id = object_id(hex);
    git_oid oid = oid_from_id(&id);
    g_autoptr(git_commit) commit = NULL;
    if (!libgit2_ok(git_commit_lookup(&commit, store->repository, &oid), "read a commit", error))
        return false;
    *root = entry_new(GIT_FILEMODE_TREE, git_commit_tree_id(commit));
    return true;
}

bool tree_cherry_pick(ObjectId *tree, Store *store, const char *from, const char *to,
                      GPtrArray *clashes, GError **error)
{
    if (!store_open(store, error))
        return false;
    if (store->is_self_contained)
        return failure(error, "goalctl cannot read the commits of a SHA-256 repository");
    git_oid oid = oid_from_id(tree);
    Entry sides[N_SIDES] = { [BASE] = entry_new(GIT_FILEMODE_TREE, &oid) }, result;
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(Writer) writer = writer_new(store, &(ObjectId){ "" });
    const Merge merge = { store, writer, path, clashes, error };
    if (!root_of(&sides[FROM], store, from, error) || !root_of(&sides[TO], store, to, error) ||
        !merge_folders(&merge, sides, &result) || !writer_flush(writer, error))
        return false;
    oid = oid_from_entry(&result);
    *tree = id_from_oid(&oid);
    return true;
}
