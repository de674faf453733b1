/* Copying the work tree, with its times, so that what is built there counts as built here. What
 * cannot be read is left out, like a socket or a device. */
#include "internal.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __APPLE__
#include <copyfile.h>
#include <sys/clonefile.h>
#define st_mtim st_mtimespec
#else
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#endif

#define LEAST_FREE (64 * MIB) /* a copy must not be what fills the user's disk */
#define MAX_LAUNCHER (64 * KIB)
#define WATCH_INTERVAL ((Millis)200)

typedef struct {
    const Scratch *scratch;
    const Watch *watch;
    Millis last_asked;
    GString *path; /* of the entry at hand, from the root */
    GError **error;
} Mirror;

/* One name, in a folder of the work tree and in its copy. */
typedef struct {
    int from, to;
    const char *name;
    struct stat status;
} Item;

static bool has_room(int folder, off_t size)
{
    struct statvfs disk;
    if ((size_t)size < MIB || fstatvfs(folder, &disk) < 0)
        return true;
    errno = ENOSPC;
    return (uint64_t)disk.f_bavail * disk.f_frsize > (uint64_t)size + LEAST_FREE;
}

static int create(const Item *item)
{
    return openat(item->to, item->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Gives the new file. It is a clone where the file system has those. */
static int duplicate(const Item *item, int source)
{
#ifdef __APPLE__
    if (fclonefileat(source, item->to, item->name, 0) == 0)
        return openat(item->to, item->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    int copy = create(item);
    if (copy >= 0 && has_room(item->to, item->status.st_size) &&
        fcopyfile(source, copy, NULL, COPYFILE_DATA) == 0)
        return copy;
#else
    int copy = create(item);
    if (copy < 0 || ioctl(copy, FICLONE, source) == 0)
        return copy;
    ssize_t count = has_room(item->to, item->status.st_size) ? 1 : -1;
    for (off_t left = item->status.st_size; count > 0 && left > 0; left -= count)
        count = sendfile(copy, source, NULL, (size_t)left);
    if (count >= 0)
        return copy;
#endif
    int cause = errno;
    fd_close(&copy);
    errno = cause;
    return -1;
}

/* Installers write the project's absolute path into editable installs and launchers. */
static bool may_name_the_root(const Mirror *mirror, const Item *item)
{
    const char *path = mirror->path->str;
    if ((size_t)item->status.st_size > MAX_LAUNCHER)
        return false;
    if (g_str_has_suffix(path, ".pth") || g_str_has_suffix(path, ".egg-link") ||
        g_str_has_prefix(item->name, "__editable__") || strstr(path, "node_modules/.bin/"))
        return true;
    return strstr(path, "bin/") && faccessat(item->from, "../pyvenv.cfg", F_OK, 0) == 0;
}

static bool copy_file(const Mirror *mirror, const Item *item)
{
    g_auto(Fd) source =
        openat(item->from, item->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (source < 0)
        return errno == EACCES || errno == ENOENT;
    g_autoptr(GString) text =
        may_name_the_root(mirror, item) ? fd_read(source, MAX_LAUNCHER, NULL) : NULL;
    g_autofree char *moved =
        text && strlen(text->str) == text->len ? relocated_text(mirror->scratch, text->str) : NULL;
    if (text)
        lseek(source, 0, SEEK_SET);
    g_auto(Fd) copy = moved ? create(item) : duplicate(item, source);
    const struct timespec times[] = { item->status.st_mtim, item->status.st_mtim };
    return copy >= 0 && (!moved || fd_write(copy, moved, strlen(moved))) &&
           fchmod(copy, item->status.st_mode & 0777) == 0 && futimens(copy, times) == 0;
}

static bool copy_link(const Mirror *mirror, const Item *item)
{
    char target[PATH_MAX + 1] = "";
    if (readlinkat(item->from, item->name, target, PATH_MAX) < 0)
        return errno == ENOENT;
    g_autofree char *moved = relocated_link(mirror->scratch, mirror->path->str, target);
    return symlinkat(moved, item->to, item->name) == 0;
}

static bool is_current(const Item *item, const struct stat *copy)
{
    const struct stat *source = &item->status;
    return S_ISREG(source->st_mode) && source->st_mode == copy->st_mode &&
           source->st_size == copy->st_size && source->st_mtim.tv_sec == copy->st_mtim.tv_sec &&
           source->st_mtim.tv_nsec == copy->st_mtim.tv_nsec;
}

static bool cannot_copy(const Mirror *mirror)
{
    return system_failure(mirror->error, "cannot copy '%s' to '%s'",
                          mirror->path->len ? mirror->path->str : ".", mirror->scratch->folder);
}

static bool mirror_folder(Mirror *mirror, int from, int to);

static bool mirror_item(Mirror *mirror, const Item *item)
{
    mode_t mode = item->status.st_mode;
    struct stat copy;
    bool has_copy = fstatat(item->to, item->name, &copy, AT_SYMLINK_NOFOLLOW) == 0;
    if (has_copy && is_current(item, &copy))
        return true;
    bool keeps = has_copy && S_ISDIR(mode) && copy.st_mode == (mode | 0700);
    if (has_copy && !keeps && !entry_remove(item->to, item->name))
        return cannot_copy(mirror);
    if (S_ISREG(mode))
        return copy_file(mirror, item) || cannot_copy(mirror);
    if (S_ISLNK(mode))
        return copy_link(mirror, item) || cannot_copy(mirror);
    if (!S_ISDIR(mode))
        return true;
    if (!keeps && mkdirat(item->to, item->name, 0700) < 0)
        return cannot_copy(mirror);
    g_auto(Fd) to = openat(item->to, item->name, OPEN_FOLDER);
    if (to < 0 || fchmod(to, (mode & 07777) | 0700) < 0)
        return cannot_copy(mirror);
    g_auto(Fd) from = openat(item->from, item->name, OPEN_FOLDER);
    if (from < 0)
        return errno == EACCES || errno == ENOENT || cannot_copy(mirror);
    return mirror_folder(mirror, from, to);
}

static bool is_cancelled(Mirror *mirror)
{
    if (!mirror->watch || clock_steady() - mirror->last_asked < WATCH_INTERVAL)
        return false;
    mirror->last_asked = clock_steady();
    return mirror->watch->is_cancelled(mirror->watch->data);
}

static bool mirror_folder(Mirror *mirror, int from, int to)
{
    g_autoptr(GPtrArray) names = folder_list(from), copies = folder_list(to);
    if (!names || !copies)
        return cannot_copy(mirror);
    struct stat status;
    EACH (const char, name, copies)
        if (fstatat(from, name, &status, AT_SYMLINK_NOFOLLOW) < 0 && !entry_remove(to, name))
            return cannot_copy(mirror);
    size_t length = mirror->path->len;
    EACH (const char, name, names) {
        if (is_cancelled(mirror))
            return failure(mirror->error, "the copying of the work tree was stopped");
        Item item = { .from = from, .to = to, .name = name };
        if ((!length && g_str_equal(name, ".git")) ||
            fstatat(from, name, &item.status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        g_string_append(g_string_append(mirror->path, length ? "/" : ""), name);
        if (!mirror_item(mirror, &item))
            return false;
        g_string_truncate(mirror->path, length);
    }
    return true;
}

bool mirror_work_tree(const Scratch *scratch, const Watch *watch, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL);
    Mirror mirror = { scratch, watch, clock_steady(), path, error };
    /* The last command may have put anything in the place of the copy, or of the folder above. */
    g_autofree char *parent = g_path_get_dirname(scratch->files),
                    *name = g_path_get_basename(scratch->files);
    g_auto(Fd) above = open(parent, OPEN_FOLDER);
    g_autoptr(GPtrArray) beside = folder_list(above);
    if (!beside)
        return cannot_copy(&mirror);
    EACH (const char, other, beside)
        if (!g_str_equal(other, name) && !entry_remove(above, other))
            return cannot_copy(&mirror);
    g_auto(Fd) from = open(scratch->place->root, OPEN_FOLDER),
               to = openat(above, name, OPEN_FOLDER);
    return mirror_folder(&mirror, from, to);
}
