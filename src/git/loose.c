/* Reading the store's loose objects. A power cut can leave one cut short, and libgit2's own reader
 * then loops for ever. */
#include "internal.h"

#include "goalctl/base/file.h"

#include <string.h>
#include <zlib.h>

#define MAX_HEADER 32  /* "TYPE SIZE" and a NUL */
#define MAX_RATIO 1032 /* zlib can compress nothing further */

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

static int read_object(void **data, size_t *size, git_object_t *type, git_odb_backend *backend,
                       const git_oid *oid)
{
    const ObjectId id = id_from_oid(oid);
    g_autofree char *path =
        g_strdup_printf("%s/%.2s/%s", ((const Reader *)backend)->folder, id.hex, id.hex + 2);
    if (!file_exists(path))
        return GIT_ENOTFOUND;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) stream = file_read(path, G_MAXINT, &error);
    *data = stream ? unpack(backend, stream, size, type) : NULL;
    if (*data)
        return 0;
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
