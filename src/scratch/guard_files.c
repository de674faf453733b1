/* The changes to files that neither Landlock nor a read-only mount prevents. */
#include "guard.h"

#ifdef __linux__

#include <errno.h>
#include <string.h>

void note_shared_files(GHashTable *earlier)
{
    g_autoptr(GDir) listing = g_dir_open(SHARED_MEMORY, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_hash_table_add(earlier, g_build_filename(SHARED_MEMORY, name, NULL));
}

static bool is_shared_memory(const char *path)
{
    return path && g_str_has_prefix(path, SHARED_MEMORY "/");
}

/* What an overlay's command makes has no twin among our mounts, or only an older one. */
static bool is_also_outside(const NamedFile *file)
{
    struct stat twin;
    return file->is_read_only ||
           (lstat(file->path, &twin) == 0 && twin.st_mtim.tv_sec == file->status.st_mtim.tv_sec &&
            twin.st_mtim.tv_nsec == file->status.st_mtim.tv_nsec);
}

bool file_is_own(const Guard *guard, const NamedFile *file)
{
    const char *path = file->path;
    if (!path || path_is_within(path, guard->scratch->folder) || path_is_within(path, "/dev/pts"))
        return true;
    if (guard->scratch->means->is_layer)
        return !is_also_outside(file);
    if (!is_shared_memory(path))
        return false;
    size_t length = strlen(SHARED_MEMORY "/");
    g_autofree char *top = g_strndup(path, length + strcspn(path + length, "/"));
    return !g_hash_table_contains(guard->earlier, top);
}

int rule_for_status(Guard *guard, const HeldCall *call)
{
    g_auto(NamedFile) file = { 0 };
    int problem = call_find_operand(&file, guard, call);
    return problem ? problem : file_is_own(guard, &file) ? 0 : EACCES;
}

/* Landlock lets a copy's command into the shared memory, where others have files too. */
int rule_for_removal(Guard *guard, const HeldCall *call)
{
    g_auto(NamedFile) file = { 0 };
    call_find_operand(&file, guard, call);
    return is_shared_memory(file.path) && !file_is_own(guard, &file) ? EACCES : 0;
}

/* A read-only mount does not keep a FIFO from being written, and a server may be reading it.
 * Through an overlay it leads nowhere, and opening it would wait for ever. */
int rule_for_opening(Guard *guard, const HeldCall *call)
{
    if (!guard->scratch->means->is_layer)
        return rule_for_removal(guard, call);
    g_auto(NamedFile) file = { 0 };
    call_find_operand(&file, guard, call);
    return file.path && S_ISFIFO(file.status.st_mode) && is_also_outside(&file) ? EROFS : 0;
}

#endif
