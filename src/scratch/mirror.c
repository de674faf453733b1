/* Copying the work tree, with its times, so that what is built there counts as built here. What
 * cannot be read is left out, like a device. */
#include "internal.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/clonefile.h>
#else
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#endif

#define LEAST_FREE (64 * MIB) /* a copy must not be what fills the user's disk */
#define LEAST_INODES 10000
#define CHUNK (8 * MIB) /* between two looks at the time and the room */
#define MAX_LAUNCHER (64 * KIB)
#define MAX_RELOCATED (32 * MIB)

typedef struct {
    const Move *move;
    PathFilter is_wanted; /* NULL for an exact copy; with one, all that is there already stays */
    const void *data;
} Mirror;

/* One name, in a folder of the work tree and in its copy. */
typedef struct {
    Walk *walk;
    const Mirror *mirror;
    int from, to;
    const char *name, *path;
    struct stat status;
} Item;

/* A small disk is allowed less than LEAST_FREE. Some file systems count no inodes. */
static bool has_room(int folder, uint64_t size)
{
    struct statvfs disk;
    if (fstatvfs(folder, &disk) < 0)
        return false;
    uint64_t least = MIN(LEAST_FREE, (uint64_t)disk.f_blocks * disk.f_frsize / 4);
    errno = ENOSPC;
    return (!disk.f_blocks || (uint64_t)disk.f_bavail * disk.f_frsize > size + least) &&
           (!disk.f_files || disk.f_favail > MIN(LEAST_INODES, disk.f_files / 4));
}

static int create(const Item *item)
{
    return openat(item->to, item->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool copy_chunk(int source, int copy, off_t at, size_t size, ssize_t *count)
{
#ifdef __APPLE__
    g_autofree char *bytes = g_malloc(size);
    *count = pread(source, bytes, size, at);
    return *count >= 0 && fd_write(copy, bytes, (size_t)*count);
#else
    return (*count = sendfile(copy, source, &at, size)) >= 0;
#endif
}

/* Holes stay holes. */
static bool copy_content(const Item *item, int source, int copy)
{
    const off_t size = item->status.st_size;
    const bool has_holes = item->status.st_blocks * 512 < size;
    ssize_t count = 1;
    for (off_t at = 0, end = size; count && at < size; at += count) {
        if (has_holes && (at = lseek(source, at, SEEK_DATA)) < 0)
            return errno == ENXIO && ftruncate(copy, size) == 0;
        if (has_holes &&
            ((end = lseek(source, at, SEEK_HOLE)) < 0 || lseek(copy, at, SEEK_SET) < 0))
            return false;
        size_t chunk = MIN((size_t)(end - at), CHUNK);
        if (walk_has_failed(item->walk) || !has_room(item->to, chunk) ||
            !copy_chunk(source, copy, at, chunk, &count))
            return false;
    }
    return true;
}

/* Gives the new file. It is a clone where the file system has those. */
static int duplicate(const Item *item, int source)
{
#ifdef __APPLE__
    if (fclonefileat(source, item->to, item->name, 0) == 0)
        return openat(item->to, item->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    int copy = create(item);
#else
    int copy = create(item);
    if (copy >= 0 && ioctl(copy, FICLONE, source) == 0)
        return copy;
#endif
    if (copy < 0 || copy_content(item, source, copy))
        return copy;
    int cause = errno;
    fd_close(&copy);
    errno = cause;
    return -1;
}

static bool is_written_by_cmake(const Item *item)
{
    if (strstr(item->path, "CMakeFiles/"))
        return !g_str_has_suffix(item->name, ".o");
    bool has_its_name =
        g_str_has_suffix(item->name, ".cmake") ||
        g_strv_contains(LIST("CMakeCache.txt", "Makefile", "build.ninja"), item->name);
    return has_its_name && faccessat(item->from, "CMakeFiles", F_OK, 0) == 0;
}

/* Installers write the project's absolute path into editable installs and launchers, CMake into
 * all of a build folder, and people into a .env. */
static bool may_name_the_root(const Item *item)
{
    const char *path = item->path;
    if (is_written_by_cmake(item))
        return true;
    if ((size_t)item->status.st_size > MAX_LAUNCHER)
        return false;
    if (g_str_has_suffix(path, ".pth") || g_str_has_suffix(path, ".egg-link") ||
        g_str_has_prefix(item->name, "__editable__") || g_str_equal(item->name, ".env") ||
        g_str_has_prefix(item->name, ".env.") || strstr(path, "node_modules/.bin/"))
        return true;
    return strstr(path, "bin/") && faccessat(item->from, "../pyvenv.cfg", F_OK, 0) == 0;
}

static bool copy_file(const Item *item)
{
    g_auto(Fd) source =
        openat(item->from, item->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (source < 0)
        return errno == EACCES || errno == ENOENT;
    g_autoptr(GString) text = may_name_the_root(item) ? fd_read(source, MAX_RELOCATED, NULL) : NULL;
    g_autofree char *moved = text && strlen(text->str) == text->len
                                 ? relocated_text(item->mirror->move, text->str)
                                 : NULL;
    if (text)
        lseek(source, 0, SEEK_SET);
    g_auto(Fd) copy = moved ? create(item) : duplicate(item, source);
    /* A program looks for its libraries where it was linked, so it has to be linked again. */
    bool must_be_new = moved && g_str_equal(item->name, "link.txt");
    const struct timespec times[] = { item->status.st_mtim, item->status.st_mtim };
    return copy >= 0 && (!moved || fd_write(copy, moved, strlen(moved))) &&
           fchmod(copy, item->status.st_mode & 0777) == 0 &&
           futimens(copy, must_be_new ? NULL : times) == 0;
}

static bool copy_link(const Item *item)
{
    char target[PATH_MAX + 1] = "";
    if (readlinkat(item->from, item->name, target, PATH_MAX) < 0)
        return errno == ENOENT;
    g_autofree char *moved = relocated_link(item->mirror->move, item->path, target);
    return symlinkat(moved, item->to, item->name) == 0;
}

/* A client then finds the server's socket, and is let through or refused by its real name. */
static bool link_to_socket(const Item *item)
{
    g_autofree char *real = g_build_filename(item->mirror->move->from, item->path, NULL);
    return symlinkat(real, item->to, item->name) == 0;
}

static bool is_current(const Item *item, const struct stat *copy)
{
    const struct stat *source = &item->status;
    return S_ISREG(source->st_mode) && source->st_mode == copy->st_mode &&
           source->st_size == copy->st_size && source->st_mtim.tv_sec == copy->st_mtim.tv_sec &&
           source->st_mtim.tv_nsec == copy->st_mtim.tv_nsec;
}

static bool copy_folder(const Item *item, bool exists)
{
    if (!exists && mkdirat(item->to, item->name, 0700) < 0)
        return false;
    g_auto(Fd) to = openat(item->to, item->name, OPEN_FOLDER);
    if (to < 0 || (!exists && fchmod(to, (item->status.st_mode & 07777) | 0700) < 0))
        return false;
    Fd from = openat(item->from, item->name, OPEN_FOLDER);
    if (from < 0)
        return errno == EACCES || errno == ENOENT;
    walk_into(item->walk, from, g_steal_fd(&to), item->path);
    return true;
}

static bool mirror_item(const Item *item, bool may_have_copy)
{
    mode_t mode = item->status.st_mode;
    struct stat copy;
    if (may_have_copy && fstatat(item->to, item->name, &copy, AT_SYMLINK_NOFOLLOW) == 0) {
        if (item->mirror->is_wanted)
            return !S_ISDIR(mode) || !S_ISDIR(copy.st_mode) || copy_folder(item, true);
        if (is_current(item, &copy))
            return true;
        if (S_ISDIR(mode) && copy.st_mode == (mode | 0700))
            return copy_folder(item, true);
        if (!entry_remove(item->to, item->name))
            return false;
    }
    if (!has_room(item->to, 0))
        return false;
    if (S_ISREG(mode))
        return copy_file(item);
    if (S_ISSOCK(mode))
        return link_to_socket(item);
    if (S_ISLNK(mode))
        return copy_link(item);
    return !S_ISDIR(mode) || copy_folder(item, false);
}

static bool remove_all_but(int folder, const GPtrArray *present, const GPtrArray *wanted)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (char, name, wanted)
        g_hash_table_add(kept, name);
    EACH (const char, name, present)
        if (!g_hash_table_contains(kept, name) && !entry_remove(folder, name))
            return false;
    return true;
}

static bool cannot_copy(const Move *move, const char *path, GError **error)
{
    return system_failure(error, "cannot copy '%s' to '%s'", *path ? path : ".", move->to);
}

static bool mirror_folder(const Visit *visit, GError **error)
{
    const Mirror *mirror = visit->data;
    g_autoptr(GPtrArray) names = folder_list(visit->from), copies = folder_list(visit->to);
    if (!names || !copies || (!mirror->is_wanted && !remove_all_but(visit->to, copies, names)))
        return cannot_copy(mirror->move, visit->path, error);
    EACH (const char, name, names) {
        if (walk_has_failed(visit->walk))
            break;
        g_autofree char *path = g_strconcat(visit->path, *visit->path ? "/" : "", name, NULL);
        Item item = { visit->walk, mirror, visit->from, visit->to, name, path, .status = { 0 } };
        if (g_str_equal(path, ".git") ||
            (mirror->is_wanted && !mirror->is_wanted(path, mirror->data)) ||
            fstatat(visit->from, name, &item.status, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        if (!mirror_item(&item, copies->len > 0))
            return cannot_copy(mirror->move, path, error);
    }
    return true;
}

static void visit_folder(const Visit *visit)
{
    GError *error = NULL;
    if (!mirror_folder(visit, &error))
        walk_fail(visit->walk, error);
}

bool mirror_work_tree(const Scratch *scratch, const Watch *watch, GError **error)
{
    /* The last command may have put anything beside the copy, or in its place. */
    g_autofree char *parent = g_path_get_dirname(scratch->files),
                    *name = g_path_get_basename(scratch->files);
    g_auto(Fd) above = open(parent, OPEN_FOLDER);
    g_autoptr(GPtrArray) beside = folder_list(above), wanted = g_ptr_array_new();
    g_ptr_array_add(wanted, name);
    if (!beside || !remove_all_but(above, beside, wanted))
        return cannot_copy(MOVE_INTO(scratch), "", error);
    return walk_tree(visit_folder, &(Mirror){ .move = MOVE_INTO(scratch) },
                     open(scratch->place->root, OPEN_FOLDER), openat(above, name, OPEN_FOLDER),
                     watch, error);
}

bool mirror_absent(const Move *move, PathFilter is_wanted, const void *data, const Watch *watch,
                   GError **error)
{
    return walk_tree(visit_folder, &(Mirror){ move, is_wanted, data },
                     open(move->from, OPEN_FOLDER), open(move->to, OPEN_FOLDER), watch, error);
}
