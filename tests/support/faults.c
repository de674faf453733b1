/* Preloaded into goalctl, it fails the Nth call that changes the disk.
 *
 * FAULT is "N KIND MARKER". KIND is kill, EIO (that call only) or ENOSPC (that call, and every
 * later one that needs space). The file MARKER is made when the fault strikes. Children are left
 * alone. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long countdown = -1;
static char kind[8], marker[4096];
static pid_t victim;

__attribute__((constructor)) static void arm(void)
{
    const char *fault = getenv("FAULT");
    char *rest = NULL;
    long first = fault ? strtol(fault, &rest, 10) : -1;
    countdown = first;
    if (first > 0 && sscanf(rest, " %7s %4095[^\n]", kind, marker) == 2)
        victim = getpid();
    unsetenv("FAULT");
    unsetenv("LD_PRELOAD");
}

static bool strikes(bool needs_space)
{
    long left = getpid() == victim ? --countdown : 1;
    if (left > 0)
        return false;
    if (left == 0)
        close((int)syscall(SYS_openat, AT_FDCWD, marker, O_CREAT | O_WRONLY, 0600));
    if (strcmp(kind, "kill") == 0)
        (void)raise(SIGKILL);
    bool is_full = strcmp(kind, "ENOSPC") == 0;
    if (left < 0 && !(is_full && needs_space))
        return false;
    errno = is_full ? ENOSPC : EIO;
    return true;
}

static bool is_file(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

#define REAL(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,clang-analyzer-valist.*) */
#define FAULTY(type, name, parameters, arguments, fails)                                           \
    type name parameters                                                                           \
    {                                                                                              \
        return (fails) ? -1 : REAL(name) arguments;                                                \
    }

#define FAULTY_OPEN(name)                                                                          \
    int name(const char *path, int flags, ...)                                                     \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int mode = flags & O_CREAT ? va_arg(rest, int) : 0;                                        \
        va_end(rest);                                                                              \
        bool creates = flags & O_CREAT && access(path, F_OK) < 0;                                  \
        return creates && strikes(true) ? -1 : REAL(name)(path, flags, mode);                      \
    }

#define FAULTY_OPENAT(name)                                                                        \
    int name(int folder, const char *path, int flags, ...)                                         \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        int mode = flags & O_CREAT ? va_arg(rest, int) : 0;                                        \
        va_end(rest);                                                                              \
        return flags & O_CREAT && strikes(true) ? -1 : REAL(name)(folder, path, flags, mode);      \
    }

/* clang-format off */
FAULTY(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size), is_file(fd) && strikes(true))
FAULTY(ssize_t, pwrite64, (int fd, const void *bytes, size_t size, off64_t at), (fd, bytes, size, at), strikes(true))
FAULTY(int, ftruncate64, (int fd, off64_t size), (fd, size), strikes(false))
FAULTY(int, fsync, (int fd), (fd), strikes(false))
FAULTY(int, fdatasync, (int fd), (fd), strikes(false))
FAULTY(int, mkdir, (const char *path, mode_t mode), (path, mode), access(path, F_OK) < 0 && strikes(true))
FAULTY(int, rename, (const char *from, const char *to), (from, to), strikes(false))
FAULTY(int, link, (const char *from, const char *to), (from, to), strikes(true))
FAULTY(int, symlink, (const char *from, const char *to), (from, to), strikes(true))
FAULTY(int, unlink, (const char *path), (path), strikes(false))
FAULTY(int, rmdir, (const char *path), (path), strikes(false))
FAULTY(int, mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode), faccessat(folder, path, F_OK, 0) < 0 && strikes(true))
FAULTY(int, renameat, (int from_folder, const char *from, int to_folder, const char *to), (from_folder, from, to_folder, to), strikes(false))
FAULTY(int, symlinkat, (const char *from, int folder, const char *to), (from, folder, to), strikes(true))
FAULTY(int, unlinkat, (int folder, const char *path, int flags), (folder, path, flags), strikes(false))
FAULTY(ssize_t, sendfile64, (int to, int from, off64_t *at, size_t size), (to, from, at, size), strikes(true))
FAULTY_OPENAT(openat)
FAULTY_OPENAT(openat64)
FAULTY_OPEN(open)
FAULTY_OPEN(open64)
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,clang-analyzer-valist.*) */
