/* Storing a snapshot's objects. The usual few are written loose. When there are many, as after a
 * move or a formatter, those that the anchor has under any name are borrowed, and git streams the
 * other blobs into a pack, which is many times cheaper than a file for each. */
#include "packs.h"

#include <string.h>

#define FEW 100
#define MAX_BATCH (16 * MIB)

struct Writer {
    Store *store;
    git_oid anchor;
    size_t asked;
    GHashTable
        *anchored;  /* every id that the anchor's tree reaches, once more than FEW are asked */
    GString *batch; /* for git fast-import */
};

Writer *writer_new(Store *store, const ObjectId *anchor)
{
    Writer *writer = g_new(Writer, 1);
    *writer =
        (Writer){ .store = store, .anchor = oid_from_id(anchor), .batch = g_string_new(NULL) };
    return writer;
}

void writer_free(Writer *writer)
{
    g_clear_pointer(&writer->anchored, g_hash_table_unref);
    g_string_free(writer->batch, true);
    g_free(writer);
}

static guint hash_oid(const void *oid)
{
    guint hash;
    memcpy(&hash, ((const git_oid *)oid)->id, sizeof hash);
    return hash;
}

static gboolean equal_oids(const void *a, const void *b)
{
    return oid_equal(a, b);
}

static int add_id(G_GNUC_UNUSED const char *folder, const git_tree_entry *entry, void *ids)
{
    g_hash_table_add(ids, g_memdup2(git_tree_entry_id(entry), sizeof(git_oid)));
    return 0;
}

/* What cannot be listed, as in a partial clone, is just not borrowed. */
static GHashTable *list_anchored(const Writer *writer)
{
    GHashTable *ids = g_hash_table_new_full(hash_oid, equal_oids, g_free, NULL);
    git_repository *repository = writer->store->repository;
    g_autoptr(git_commit) commit = NULL;
    g_autoptr(git_tree) tree = NULL;
    if (!oid_is_zero(&writer->anchor) &&
        git_commit_lookup(&commit, repository, &writer->anchor) == 0 &&
        git_tree_lookup(&tree, repository, git_commit_tree_id(commit)) == 0)
        git_tree_walk(tree, GIT_TREEWALK_PRE, add_id, ids);
    return ids;
}

bool writer_borrows(Writer *writer, const git_oid *oid)
{
    if (!writer->anchored && ++writer->asked > FEW)
        writer->anchored = list_anchored(writer);
    return writer->anchored && g_hash_table_contains(writer->anchored, oid);
}

bool writer_add_blob(Writer *writer, const git_oid *oid, const char *bytes, size_t size,
                     GError **error)
{
    if (!writer->anchored)
        return loose_write(writer->store, oid, GIT_OBJECT_BLOB, bytes, size, error);
    g_string_append_printf(writer->batch, "blob\ndata %zu\n", size);
    g_string_append_c(g_string_append_len(writer->batch, bytes, (gssize)size), '\n');
    return writer->batch->len < MAX_BATCH || writer_flush(writer, error);
}

bool writer_adopt_blob(Writer *writer, const git_oid *oid, GError **error)
{
    Store *store = writer->store;
    size_t size;
    git_object_t type;
    if (git_odb_exists(store->own, oid))
        return true;
    int status = git_odb_read_header(&size, &type, store->all, oid);
    if (status == GIT_ENOTFOUND || (status == 0 && size > MAX_BLOB))
        return true;
    g_autoptr(git_odb_object) blob = NULL;
    return libgit2_ok(git_odb_read(&blob, store->all, oid), "read a file from git", error) &&
           writer_add_blob(writer, oid, git_odb_object_data(blob), git_odb_object_size(blob),
                           error);
}

bool writer_flush(Writer *writer, GError **error)
{
    if (!writer->batch->len)
        return true;
    g_autoptr(TempFolder) pack_folder = pack_folder_new(writer->store, NULL, error);
    bool ok = pack_folder &&
              pack_folder_run(pack_folder,
                              LIST("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1",
                                   "fast-import", "--quiet", "--depth=0"),
                              writer->batch, error) &&
              pack_folder_deliver(pack_folder, writer->store, NULL, error);
    g_string_truncate(writer->batch, 0);
    return ok;
}
