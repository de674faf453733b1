/* Removing and writing files, a folder at a time so that no symlink is followed. In an overlay's
 * upper layer, a file of the work tree is removed by a whiteout: the character device 0:0. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* One folder, in the scratch and, for a layer, in the work tree below it. Either may be absent. */
typedef struct {
    Fd own, below;
} Folder;

static void folder_clear(Folder *folder)
{
    fd_close(&folder->own);
    fd_close(&folder->below);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Folder, folder_clear)

static bool holds(int folder, const char *name, struct stat *status)
{
    return folder >= 0 && fstatat(folder, name, status, AT_SYMLINK_NOFOLLOW) == 0;
}

typedef enum { ONLY_IF_THERE, MAKING_FOLDERS } Descent;

/* Leaves `own` absent if there is no such folder. */
static bool descend(Folder *folder, const char *name, Descent descent)
{
    struct stat own, below;
    bool has_own = holds(folder->own, name, &own);
    bool has_below = holds(folder->below, name, &below) && S_ISDIR(below.st_mode);
    bool is_folder = has_own ? S_ISDIR(own.st_mode) : has_below;
    if (!is_folder && descent == ONLY_IF_THERE) {
        folder_clear(folder);
        return true;
    }
    if (has_own && !is_folder && unlinkat(folder->own, name, 0) < 0)
        return false;
    if (!(has_own && is_folder) &&
        mkdirat(folder->own, name, has_below ? (below.st_mode & 0777) | 0700 : 0777) < 0)
        return false;
    const Folder child = { openat(folder->own, name, OPEN_FOLDER),
                           has_below ? openat(folder->below, name, OPEN_FOLDER) : -1 };
    folder_clear(folder);
    *folder = child;
    return child.own >= 0;
}

/* Opens the folder that holds `path`, and gives the name within it. */
static const char *open_parent(Folder *folder, const Scratch *scratch, const char *path,
                               Descent descent)
{
    folder->own = open(scratch->files, OPEN_FOLDER);
    folder->below = scratch->means->is_layer ? open(scratch->place->root, OPEN_FOLDER) : -1;
    if (folder->own < 0)
        return NULL;
    if (pattern_matches("(?:\\A|/)\\.{0,2}(?:/|\\z)", path)) {
        errno = EINVAL;
        return NULL;
    }
    for (const char *slash; folder->own >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
        g_autofree char *name = g_strndup(path, (size_t)(slash - path));
        if (!descend(folder, name, descent))
            return NULL;
    }
    return path;
}

static bool whiteout_make(int folder, const char *name)
{
#ifdef __linux__
    return mknodat(folder, name, S_IFCHR | 0600, 0) == 0;
#else
    (void)folder, (void)name;
    errno = ENOTSUP;
    return false;
#endif
}

static bool remove_from(const Folder *folder, const char *name)
{
    struct stat status;
    if (!entry_remove(folder->own, name))
        return false;
    return !holds(folder->below, name, &status) || whiteout_make(folder->own, name);
}

bool scratch_remove(Scratch *scratch, const char *path, GError **error)
{
    g_auto(Folder) folder = { -1, -1 };
    const char *name = open_parent(&folder, scratch, path, ONLY_IF_THERE);
    if (!name || (folder.own >= 0 && !remove_from(&folder, name)))
        return system_failure(error, "cannot remove '%s' from the scratch tree", path);
    g_ptr_array_add(scratch->removed, g_strdup(path));
    return true;
}

static bool write_entry(const Scratch *scratch, int folder, const char *name, const char *path,
                        const FileContent *content)
{
    if (content->kind == FILE_LINK) {
        g_autofree char *target =
            scratch->means->is_layer
                ? g_strdup(content->bytes->str)
                : relocated_link(MOVE_INTO(scratch), path, content->bytes->str);
        return symlinkat(target, folder, name) == 0;
    }
    g_auto(Fd) file = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             content->kind == FILE_EXECUTABLE ? 0777 : 0666);
    if (file < 0 || !fd_write(file, content->bytes->str, content->bytes->len))
        return false;
    const struct timespec time = { .tv_sec = scratch->mtime / SECOND };
    return clock_now() > scratch->mtime + SECOND ||
           futimens(file, (struct timespec[]){ time, time }) == 0;
}

bool scratch_write(Scratch *scratch, const char *path, const FileContent *content, GError **error)
{
    g_auto(Folder) folder = { -1, -1 };
    const char *name = open_parent(&folder, scratch, path, MAKING_FOLDERS);
    if (!name || !entry_remove(folder.own, name) ||
        !write_entry(scratch, folder.own, name, path, content))
        return system_failure(error, "cannot write '%s' in the scratch tree", path);
    return true;
}

static bool looks_empty(const Folder *parent, const char *name)
{
    g_auto(Folder) folder = { openat(parent->own, name, OPEN_FOLDER),
                              parent->below < 0 ? -1 : openat(parent->below, name, OPEN_FOLDER) };
    g_autoptr(GPtrArray) own = folder_list(folder.own),
                         below = folder.below < 0 ? strings_new() : folder_list(folder.below);
    if (!own || !below || own->len != below->len)
        return false;
    struct stat status;
    EACH (const char, entry, own)
        if (!holds(folder.own, entry, &status) || !S_ISCHR(status.st_mode))
            return false;
    return true;
}

static bool remove_if_empty(const Scratch *scratch, const char *path)
{
    g_auto(Folder) parent = { -1, -1 };
    const char *name = open_parent(&parent, scratch, path, ONLY_IF_THERE);
    return name && (parent.own < 0 || !looks_empty(&parent, name) || remove_from(&parent, name));
}

static int deepest_first(const void *a, const void *b)
{
    return strcmp(b, a);
}

bool remove_emptied_folders(const Scratch *scratch, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const char, path, scratch->removed)
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
            g_hash_table_add(folders, g_strndup(path, (size_t)(slash - path)));
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(folders), deepest_first);
    for (const GList *item = sorted; item; item = item->next)
        if (!remove_if_empty(scratch, item->data))
            return system_failure(error, "cannot remove '%s' from the scratch tree",
                                  (const char *)item->data);
    return true;
}
