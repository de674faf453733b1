#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void fd_close(Fd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

GString *fd_read(int fd, size_t max, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    char buffer[64 * KIB];
    while (content->len <= max) {
        ssize_t count = read(fd, buffer, MIN(sizeof buffer - 1, max - content->len) + 1);
        if (count == 0)
            break;
        if (count > 0) {
            g_string_append_len(content, buffer, count);
        } else if (errno != EINTR) {
            failure(error, "%s", g_strerror(errno));
            return NULL;
        }
    }
    return g_steal_pointer(&content);
}

bool fd_write(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)bytes + done, length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

GString *file_read(const char *path, size_t max, GError **error)
{
    /* Opening a FIFO would otherwise hang. */
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR))
        return g_string_new(NULL);
    struct stat status;
    GString *content = NULL;
    if (fd < 0 || fstat(fd, &status) < 0)
        failure(error, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        failure(error, "it is not a regular file");
    else
        content = fd_read(fd, max, error);
    if (!content)
        g_prefix_error(error, "cannot read '%s': ", path);
    return content;
}

static bool replace(const char *path, const char *text, int mode, const struct stat *like,
                    GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, 0777, error))
        return false;
    g_autofree char *temporary = g_build_filename(folder, ".goalctl-XXXXXX", NULL);
    g_auto(Fd) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    if (fd < 0)
        return system_failure(error, "cannot write '%s'", path);
    bool ok =
        !like || ((like->st_uid == geteuid() || fchown(fd, like->st_uid, like->st_gid) == 0) &&
                  fchmod(fd, like->st_mode & 07777) == 0);
    if (ok && fd_write(fd, text, strlen(text)) && (!like || fsync(fd) == 0) &&
        rename(temporary, path) == 0)
        return true;
    system_failure(error, "cannot write '%s'", path);
    unlink(temporary);
    return false;
}

bool file_write(const char *path, const char *text, int mode, GError **error)
{
    return replace(path, text, mode, NULL, error);
}

bool file_update(const char *path, const char *text, GError **error)
{
    g_autofree char *target = path_resolve(path);
    struct stat status;
    if (lstat(target, &status) < 0)
        return replace(target, text, 0666, NULL, error);
    if (S_ISLNK(status.st_mode))
        return failure(error, "cannot write '%s': it is a symlink that leads nowhere", path);
    return replace(target, text, 0600, &status, error);
}

bool file_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool folder_make(const char *path, int mode, GError **error)
{
    return g_mkdir_with_parents(path, mode) == 0 ||
           system_failure(error, "cannot create '%s'", path);
}

GPtrArray *folder_list(int folder)
{
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (!listing) {
        fd_close(&own);
        return NULL;
    }
    GPtrArray *names = strings_new();
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(listing);
    return names;
}

bool entry_remove(int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return errno == ENOENT;
    if (!S_ISDIR(status.st_mode))
        return unlinkat(folder, name, 0) == 0;
    if ((status.st_mode & 0700) != 0700) /* as some caches are */
        fchmodat(folder, name, 0700, 0);
    g_auto(Fd) inner = openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    g_autoptr(GPtrArray) names = inner < 0 ? NULL : folder_list(inner);
    for (guint i = 0; names && i < names->len; i++)
        entry_remove(inner, names->pdata[i]);
    return unlinkat(folder, name, AT_REMOVEDIR) == 0;
}

void folder_remove(const char *path)
{
    entry_remove(AT_FDCWD, path);
}

void file_content_clear(FileContent *content)
{
    if (content->bytes)
        g_string_free(g_steal_pointer(&content->bytes), true);
}

bool path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

char *path_resolve(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

TempFolder *temp_folder_new(const char *parent, GError **error)
{
    g_autofree char *base = path_resolve(parent ? parent : g_get_tmp_dir());
    g_autofree char *path = g_build_filename(base, "goalctl-XXXXXX", NULL);
    if (g_mkdtemp(path))
        return g_steal_pointer(&path);
    system_failure(error, "cannot create a folder in '%s'", base);
    return NULL;
}

void temp_folder_free(TempFolder *folder)
{
    if (folder)
        folder_remove(folder);
    g_free(folder);
}

char *path_as_typed(const char *path, const char *dir)
{
    if (path_is_within(path, "~"))
        return g_build_filename(g_get_home_dir(), path + 1, NULL);
    return g_canonicalize_filename(path, dir);
}
