/* Each process locks one byte of one file. */
#include "goalctl/base/presence.h"
#include "goalctl/base/file.h"

#include <fcntl.h>

#define PID_BITS 22

/* It stays open, since closing any descriptor of the file would drop the lock. */
static Fd ours = -1;

static struct flock byte_of(ProcessId id)
{
    off_t place = (off_t)((uint64_t)(uint32_t)id.pid_space << PID_BITS) + id.pid;
    return (struct flock){ .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1 };
}

static Fd open_in(const char *folder, int flags)
{
    g_autofree char *path = g_build_filename(folder, "presence", NULL);
    return open(path, flags | O_CLOEXEC, 0600);
}

void presence_show(const char *folder, ProcessId us)
{
    struct flock byte = byte_of(us);
    if (ours < 0 && (ours = open_in(folder, O_RDWR | O_CREAT)) >= 0)
        fcntl(ours, F_SETLK, &byte);
}

bool presence_has_ended(const char *folder, ProcessId id)
{
    struct flock byte = byte_of(id);
    g_auto(Fd) other = ours < 0 ? open_in(folder, O_RDONLY) : -1;
    return fcntl(ours < 0 ? other : ours, F_GETLK, &byte) == 0 && byte.l_type == F_UNLCK;
}
