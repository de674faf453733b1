#include "guard.h"

#ifdef __linux__

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

bool call_read(const HeldCall *call, uint64_t address, void *bytes, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", call->pid);
    g_auto(Fd) memory = open(path, O_RDONLY | O_CLOEXEC);
    return memory >= 0 && pread(memory, bytes, size, (off_t)address) > 0;
}

/* The path by which we reach what that process means by `path`, if it has our mounts. */
static char *path_from_here(pid_t pid, int fd, const char *path)
{
    if (path_is_within(path, "/proc/self"))
        return g_strdup_printf("/proc/%d%s", pid, path + strlen("/proc/self"));
    if (g_path_is_absolute(path))
        return g_strdup(path);
    if (fd == AT_FDCWD)
        return g_strdup_printf("/proc/%d/cwd/%s", pid, path);
    return g_strdup_printf("/proc/%d/fd/%d%s%s", pid, fd, *path ? "/" : "", path);
}

/* An absolute symlink has to start again from the process's root, and not from ours. */
static int open_among_its_mounts(pid_t pid, int fd, const char *path, int flags)
{
    enum { OPENAT2 = 437, IN_ROOT = 0x10 }; /* from openat2(2), which many headers lack */
    const uint64_t how[] = { (uint64_t)flags, 0, IN_ROOT };
    g_autofree char *link = path_from_here(pid, fd, ""),
                    *its_root = g_strdup_printf("/proc/%d/root", pid);
    if (fd == AT_FDCWD)
        link[strlen(link) - 1] = 0;
    g_autofree char *start =
                        g_path_is_absolute(path) ? g_strdup("/") : g_file_read_link(link, NULL),
                    *whole = g_build_filename(start ? start : "", path, NULL);
    g_auto(Fd) root = open(its_root, O_PATH | O_CLOEXEC);
    return start ? (int)syscall(OPENAT2, root, whole, how, sizeof how) : -1;
}

static int find(NamedFile *found, const Guard *guard, pid_t pid, int fd, const char *path,
                bool follows)
{
    const int flags = O_PATH | O_CLOEXEC | (follows || !*path ? 0 : O_NOFOLLOW);
    g_autofree char *reachable = path_from_here(pid, fd, path);
    g_auto(Fd) file = guard->scratch->means->is_layer && !path_is_within(path, "/proc/self")
                          ? open_among_its_mounts(pid, fd, path, flags)
                          : open(reachable, flags);
    struct statvfs mount;
    if (file < 0 || fstat(file, &found->status) < 0)
        return errno;
    found->is_read_only = fstatvfs(file, &mount) == 0 && mount.f_flag & ST_RDONLY;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *real = g_file_read_link(link, NULL);
    if (!real)
        return EACCES;
    if (found->status.st_nlink && g_path_is_absolute(real))
        found->path = g_steal_pointer(&real);
    return 0;
}

int call_find(NamedFile *file, const Guard *guard, const HeldCall *call, const char *path)
{
    return find(file, guard, call->pid, AT_FDCWD, path, true);
}

static uint64_t operand(const HeldCall *call, uint8_t argument)
{
    return argument ? call->args[argument - 1] : 0;
}

int call_find_operand(NamedFile *file, const Guard *guard, const HeldCall *call)
{
    const Operands *operands = call->operands;
    uint64_t address = operand(call, operands->path);
    char path[PATH_MAX + 1] = "";
    if (address && !call_read(call, address, path, PATH_MAX))
        return EACCES;
    bool follows =
        !operands->keeps_link && !(operand(call, operands->at_flags) & AT_SYMLINK_NOFOLLOW);
    return find(file, guard, call->pid, operands->fd ? (int)operand(call, operands->fd) : AT_FDCWD,
                path, follows);
}

void named_file_clear(NamedFile *file)
{
    g_clear_pointer(&file->path, g_free);
}

#endif
