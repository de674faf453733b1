/* Listing and removing the files that hold the store's objects. */
#include "packs.h"

#include "goalctl/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK 512
/* Version 2 of a pack's index: this, 256 running counts, and then the ids. */
#define INDEX_SIGNATURE "\377tOc\0\0\0\2"
#define INDEX_IDS (sizeof INDEX_SIGNATURE - 1 + 256 * sizeof(uint32_t))

static void object_file_free(void *data)
{
    ObjectFile *file = data;
    g_free(file->path);
    g_free(file);
}

static char *with_extension(const char *path, const char *extension)
{
    return g_strdup_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, extension);
}

/* `hex` is the file's name after its folder's. */
static void add_file(GPtrArray *files, const char *path, const char *hex, const struct stat *status)
{
    ObjectFile file = { .kind = OBJECTS_UNFINISHED,
                        .bytes = (int64_t)status->st_blocks * BLOCK,
                        .time = (int64_t)status->st_mtim.tv_sec * 1000000000 +
                                status->st_mtim.tv_nsec };
    bool is_index = g_str_has_suffix(path, ".idx");
    if (is_index || g_str_has_suffix(path, ".pack")) {
        g_autofree char *other = with_extension(path, is_index ? ".pack" : ".idx");
        struct stat other_status;
        if (lstat(other, &other_status) == 0) {
            if (!is_index)
                return;
            file.kind = OBJECTS_PACK;
            file.bytes += (int64_t)other_status.st_blocks * BLOCK;
        }
    } else if (strlen(hex) == GIT_OID_HEXSZ && !hex[strspn(hex, "0123456789abcdef")]) {
        file.kind = OBJECTS_LOOSE;
        file.id = object_id(hex);
    }
    file.path = g_strdup(path);
    g_ptr_array_add(files, g_memdup2(&file, sizeof file));
}

static void add_folder(GPtrArray *files, const char *folder, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL),
                        *hex = g_strconcat(prefix, name, NULL);
        struct stat status;
        if (lstat(path, &status) < 0)
            continue;
        if (S_ISDIR(status.st_mode))
            add_folder(files, path, hex);
        else
            add_file(files, path, hex, &status);
    }
}

static int newest_first(const void *left, const void *right)
{
    const ObjectFile *a = *(const ObjectFile *const *)left, *b = *(const ObjectFile *const *)right;
    return (a->time < b->time) - (a->time > b->time);
}

GPtrArray *object_files_list(const char *objects)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(object_file_free);
    add_folder(files, objects, "");
    g_ptr_array_sort(files, newest_first);
    return files;
}

static bool add_indexed_ids(GPtrArray *ids, const GString *index)
{
    uint32_t count;
    if (index->len < INDEX_IDS ||
        memcmp(index->str, INDEX_SIGNATURE, sizeof INDEX_SIGNATURE - 1) != 0)
        return false;
    memcpy(&count, index->str + INDEX_IDS - sizeof count, sizeof count);
    count = GUINT32_FROM_BE(count);
    if (count > (index->len - INDEX_IDS) / GIT_OID_RAWSZ)
        return false;
    for (size_t i = 0; i < count; i++) {
        git_oid oid = { 0 };
        memcpy(oid.id, index->str + INDEX_IDS + i * GIT_OID_RAWSZ, GIT_OID_RAWSZ);
        g_ptr_array_add(ids, g_strdup(id_from_oid(&oid).hex));
    }
    return true;
}

GPtrArray *object_file_ids(const ObjectFile *file, GError **error)
{
    g_autoptr(GPtrArray) ids = strings_new();
    if (file->kind == OBJECTS_LOOSE)
        g_ptr_array_add(ids, g_strdup(file->id.hex));
    if (file->kind != OBJECTS_PACK)
        return g_steal_pointer(&ids);
    g_autoptr(GString) index = file_read(file->path, G_MAXINT, error);
    bool ok =
        index && (add_indexed_ids(ids, index) || failure(error, "'%s' is damaged", file->path));
    return ok ? g_steal_pointer(&ids) : NULL;
}

/* Readers find a pack by its index, so that goes first. */
bool object_file_remove(const ObjectFile *file, GError **error)
{
    g_autofree char *pack = file->kind == OBJECTS_PACK ? with_extension(file->path, ".pack") : NULL;
    return (unlink(file->path) == 0 && (!pack || unlink(pack) == 0)) ||
           system_failure(error, "cannot remove '%s'", file->path);
}
