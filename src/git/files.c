/* Single files of a snapshot. */
#include "goalctl/base/text.h"
#include "store.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool store_holds(Store *store, const git_oid *blob)
{
    size_t size;
    git_object_t type;
    return git_odb_read_header(&size, &type, store->all, blob) == 0 && type == GIT_OBJECT_BLOB &&
           size <= MAX_BLOB;
}

/* NULL unless it is a blob that the store holds. */
static git_tree_entry *find_held(Store *store, const ObjectId *tree_id, const char *path)
{
    g_autoptr(git_tree) tree = store_tree(store, tree_id, NULL);
    g_autoptr(git_tree_entry) entry = NULL;
    bool is_held = tree && git_tree_entry_bypath(&entry, tree, path) == 0 &&
                   store_holds(store, git_tree_entry_id(entry));
    return is_held ? g_steal_pointer(&entry) : NULL;
}

char *store_text(Store *store, const ObjectId *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = find_held(store, tree, path);
    g_autoptr(git_blob) blob = NULL;
    if (!entry || git_tree_entry_filemode(entry) == GIT_FILEMODE_LINK ||
        git_blob_lookup(&blob, store->repository, git_tree_entry_id(entry)) < 0)
        return NULL;
    const char *bytes = git_blob_rawcontent(blob);
    size_t size = (size_t)git_blob_rawsize(blob);
    return memchr(bytes, 0, size) ? NULL : g_strndup(bytes, size);
}

bool store_can_extract(Store *store, const ObjectId *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = find_held(store, tree, path);
    return entry && !store_is_filtered(store, path);
}

bool store_content(Store *store, const ObjectId *tree, const char *path, FileContent *content,
                   GError **error)
{
    g_autoptr(git_tree_entry) entry = find_held(store, tree, path);
    if (!entry)
        return failure(error, "the snapshot does not hold '%s'", path);
    g_autoptr(git_blob) blob = NULL;
    if (!libgit2_ok(git_blob_lookup(&blob, store->repository, git_tree_entry_id(entry)),
                    "read a snapshot", error))
        return false;
    git_filemode_t mode = git_tree_entry_filemode(entry);
    if (mode == GIT_FILEMODE_LINK) {
        *content = (FileContent){ FILE_LINK, g_string_new_len(git_blob_rawcontent(blob),
                                                              (gssize)git_blob_rawsize(blob)) };
        return true;
    }
    g_auto(git_buf) bytes = { 0 };
    git_blob_filter_options options = { .version = GIT_BLOB_FILTER_OPTIONS_VERSION };
    if (!libgit2_ok(git_blob_filter(&bytes, blob, path, &options), "convert line endings", error))
        return false;
    *content = (FileContent){ mode == GIT_FILEMODE_BLOB_EXECUTABLE ? FILE_EXECUTABLE : FILE_PLAIN,
                              g_string_new_len(bytes.ptr, (gssize)bytes.size) };
    return true;
}

bool store_extract(Store *store, const ObjectId *tree, const char *path, const char *destination,
                   GError **error)
{
    g_auto(FileContent) content = { 0 };
    g_autofree char *folder = g_path_get_dirname(destination);
    if (!store_content(store, tree, path, &content, error) || !folder_make(folder, 0777, error))
        return false;
    g_assert(content.bytes);
    if (content.kind == FILE_LINK)
        return symlink(content.bytes->str, destination) == 0 ||
               system_failure(error, "cannot write '%s'", path);
    g_auto(Fd) fd = open(destination, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         content.kind == FILE_EXECUTABLE ? 0777 : 0666);
    return (fd >= 0 && fd_write(fd, content.bytes->str, content.bytes->len)) ||
           system_failure(error, "cannot write '%s'", path);
}

static int add_path(const char *folder, const git_tree_entry *entry, void *paths)
{
    if (git_tree_entry_type(entry) == GIT_OBJECT_BLOB)
        strings_addf(paths, "%s%s", folder, git_tree_entry_name(entry));
    return 0;
}

GPtrArray *store_paths(Store *store, const ObjectId *tree, GError **error)
{
    g_autoptr(git_tree) root = store_tree(store, tree, error);
    g_autoptr(GPtrArray) paths = strings_new();
    bool ok = root && libgit2_ok(git_tree_walk(root, GIT_TREEWALK_PRE, add_path, paths),
                                 "read a snapshot", error);
    return ok ? g_steal_pointer(&paths) : NULL;
}
