/* The store's loose objects. A power cut can leave one cut short, and libgit2's own reader then
 * loops for ever. Its writer would hash each object again, and deflate even the smallest. */
#include "goalctl/base/file.h"
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MAX_HEADER 32  /* "TYPE SIZE" and a NUL */
#define MAX_RATIO 1032 /* zlib can compress nothing further */
#define ONE_BLOCK                                                                                  \
    4000 /* an object up to this size takes one block of the disk, whatever is done                \
          */

typedef struct {
    git_odb_backend backend;
    const char *folder;
} Reader;

/* Gives the object's content, or NULL unless the stream is whole. */
static void *unpack(git_odb_backend *backend, const GString *stream, size_t *size,
                    git_object_t *type)
{
    char header[MAX_HEADER] = "";
    uLongf length = sizeof header - 1;
    uncompress((Bytef *)header, &length, (const Bytef *)stream->str, stream->len);
    size_t start = strlen(header) + 1;
    char *space = strchr(header, ' ');
    if (!space)
        return NULL;
    *space = 0;
    *type = git_object_string2type(header);
    *size = g_ascii_strtoull(space + 1, NULL, 10);
    if (!git_object_typeisloose(*type) || *size / MAX_RATIO > stream->len)
        return NULL;
    length = start + *size;
    char *object = git_odb_backend_data_alloc(backend, length);
    if (!object ||
        uncompress((Bytef *)object, &length, (const Bytef *)stream->str, stream->len) != Z_OK ||
        length != start + *size) {
        git_odb_backend_data_free(backend, object);
        return NULL;
    }
    memmove(object, object + start, *size);
    object[*size] = 0;
    return object;
}

static char *path_of(const char *folder, const git_oid *oid)
{
    const ObjectId id = id_from_oid(oid);
    return g_strdup_printf("%s/%.2s/%s", folder, id.hex, id.hex + 2);
}

static int read_object(void **data, size_t *size, git_object_t *type, git_odb_backend *backend,
                       const git_oid *oid)
{
    g_autofree char *path = path_of(((const Reader *)backend)->folder, oid);
    if (!file_exists(path))
        return GIT_ENOTFOUND;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) stream = file_read(path, G_MAXINT, &error);
    *data = stream ? unpack(backend, stream, size, type) : NULL;
    if (*data)
        return 0;
    if (!file_exists(path)) /* it has just been packed */
        return GIT_ENOTFOUND;
    if (stream)
        failure(&error, "'%s' is damaged", path);
    git_error_set_str(GIT_ERROR_ODB, error->message);
    return GIT_ERROR;
}

static void free_reader(git_odb_backend *backend)
{
    g_free(backend);
}

int loose_reader_add(git_odb *odb, const char *folder)
{
    const int ahead_of_libgit2s = 3;
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){
        .backend = { .version = GIT_ODB_BACKEND_VERSION, .read = read_object, .free = free_reader },
        .folder = folder,
    };
    int status = git_odb_add_backend(odb, &reader->backend, ahead_of_libgit2s);
    if (status < 0)
        g_free(reader);
    return status;
}

/* A zlib stream of one block that is not compressed. */
static GString *wrap(const GString *object)
{
    const uint16_t length = (uint16_t)object->len;
    const uint16_t lengths[] = { GUINT16_TO_LE(length), GUINT16_TO_LE((uint16_t)~length) };
    const uint32_t checksum =
        GUINT32_TO_BE((uint32_t)adler32(1, (const Bytef *)object->str, length));
    GString *stream = g_string_new("\x78\x01\x01");
    g_string_append_len(stream, (const char *)lengths, sizeof lengths);
    g_string_append_len(stream, object->str, length);
    return g_string_append_len(stream, (const char *)&checksum, sizeof checksum);
}

static GString *compress_fast(const GString *object)
{
    uLongf length = compressBound(object->len);
    GString *stream = g_string_sized_new(length);
    if (compress2((Bytef *)stream->str, &length, (const Bytef *)object->str, object->len,
                  Z_BEST_SPEED) != Z_OK)
        g_error("out of memory");
    return g_string_set_size(stream, length);
}

static bool write_file(const char *path, const GString *stream)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, "tmp_obj_XXXXXX", NULL);
    if (!file_exists(folder) && mkdir(folder, 0777) < 0 && errno != EEXIST)
        return false;
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0444);
    if (fd < 0)
        return false;
    bool is_written = fd_write(fd, stream->str, stream->len);
    if (close(fd) == 0 && is_written && rename(temporary, path) == 0)
        return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

bool loose_write(Store *store, const git_oid *oid, git_object_t type, const char *bytes,
                 size_t size, GError **error)
{
    if (libgit2_has_object(store->own, oid))
        return true;
    g_autoptr(GString) object = g_string_sized_new(MAX_HEADER + size);
    g_string_printf(object, "%s %zu", type == GIT_OBJECT_TREE ? "tree" : "blob", size);
    g_string_append_len(g_string_append_c(object, 0), bytes, (gssize)size);
    g_autoptr(GString) stream = object->len <= ONE_BLOCK ? wrap(object) : compress_fast(object);
    g_autofree char *path = path_of(store->objects, oid);
    return write_file(path, stream) ||
           system_failure(error, "cannot store a %s in '%s'",
                          type == GIT_OBJECT_TREE ? "folder" : "file", store->objects);
}
