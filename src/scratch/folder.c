/* A scratch's own folder. Its maker holds a lock on it, so one that can be locked is abandoned. */
#include "internal.h"

#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "goalctl-scratch-"
#define USUAL_PARENT "/tmp"

static bool is_still_there(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_uid == geteuid();
}

/* A socket's path holds about 100 bytes, and macOS's own TMPDIR would take half of them. */
static const char *temporary_folder(void)
{
    return path_is_within(g_get_tmp_dir(), "/var/folders") ? USUAL_PARENT : g_get_tmp_dir();
}

bool scratch_folder_make(Scratch *scratch, GError **error)
{
    enum { ATTEMPTS = 5 }; /* a sweep may take the folder before it is locked */
    g_autofree char *chosen = path_resolve(temporary_folder());
    g_autofree char *parent =
        path_resolve(path_is_within(chosen, scratch->place->root) ? USUAL_PARENT : chosen);
    if (path_is_within(parent, scratch->place->root))
        return failure(error, "the temporary folder is inside the work tree; set TMPDIR");
    for (int i = 0; i < ATTEMPTS; i++) {
        g_autofree char *folder = g_build_filename(parent, PREFIX "XXXXXX", NULL);
        if (!g_mkdtemp(folder))
            break;
        fd_close(&scratch->lock);
        scratch->lock = open(folder, OPEN_FOLDER);
        if (flock(scratch->lock, LOCK_EX) == 0 && is_still_there(scratch->lock, folder)) {
            scratch->folder = g_steal_pointer(&folder);
            return true;
        }
        rmdir(folder);
    }
    return system_failure(error, "cannot create a folder in '%s'", parent);
}

static void remove_files(const Visit *visit)
{
    g_autoptr(GPtrArray) names = folder_list(visit->to);
    for (guint i = 0; names && i < names->len; i++)
        if (unlinkat(visit->to, names->pdata[i], 0) < 0)
            walk_into(visit->walk, -1, openat(visit->to, names->pdata[i], OPEN_FOLDER), "");
}

/* The files are most of the work, so several threads take those first. */
void scratch_folder_remove(const Scratch *scratch)
{
    walk_tree(remove_files, NULL, -1, open(scratch->folder, OPEN_FOLDER), NULL, NULL);
    folder_remove(scratch->folder);
}

bool folder_renew(const char *folder, GError **error)
{
    folder_remove(folder);
    return mkdir(folder, 0700) == 0 || system_failure(error, "cannot create '%s'", folder);
}

/* A daemon leaves its process group, but keeps its environment. Only Linux shows that. */
void scratch_folder_vacate(const char *folder)
{
    g_autofree char *mark = g_strconcat("TMPDIR=", folder, "/", NULL);
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        guint64 pid;
        if (!g_ascii_string_to_unsigned(name, 10, 2, G_MAXINT, &pid, NULL))
            continue;
        g_autofree char *path = g_build_filename("/proc", name, "environ", NULL);
        g_autoptr(GString) variables = file_read(path, MIB, NULL);
        for (size_t at = 0; variables && at < variables->len; at += strlen(variables->str + at) + 1)
            if (g_str_has_prefix(variables->str + at, mark))
                kill((pid_t)pid, SIGKILL);
    }
}

static void sweep(const char *unresolved)
{
    g_autofree char *parent = path_resolve(unresolved);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, PREFIX) || strlen(name) != strlen(PREFIX "XXXXXX"))
            continue;
        g_autofree char *folder = g_build_filename(parent, name, NULL);
        g_auto(Fd) lock = open(folder, OPEN_FOLDER);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0 && is_still_there(lock, folder)) {
            scratch_folder_vacate(folder);
            folder_remove(folder);
        }
    }
}

void scratch_sweep(void)
{
    sweep(g_get_tmp_dir());
    if (!g_str_equal(g_get_tmp_dir(), USUAL_PARENT))
        sweep(USUAL_PARENT);
}
