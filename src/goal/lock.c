/* Each lock is one byte of one file. */
#include "goalctl/goal/lifecycle.h"

#include <errno.h>
#include <fcntl.h>

#define POLL_INTERVAL_US 10000

/* Closing any descriptor of the file would drop all of this process's locks, so there is one. */
static bool open_locks(Workspace *workspace, int flags)
{
    g_autofree char *path = g_build_filename(workspace->place->state_dir, "locks", NULL);
    if (workspace->locks < 0)
        workspace->locks = open(path, flags | O_CLOEXEC, 0600);
    return workspace->locks >= 0;
}

static struct flock range(int lock, short type)
{
    return (struct flock){ .l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1 };
}

bool lock_take(Workspace *workspace, int lock, LockMode mode, Millis patience, GError **error)
{
    const char *folder = workspace->place->state_dir;
    if (!open_locks(workspace, O_RDWR | O_CREAT))
        return system_failure(error, "cannot write in '%s'", folder);
    struct flock wanted = range(lock, mode == LOCK_SHARED ? F_RDLCK : F_WRLCK);
    for (Millis deadline = clock_steady() + patience; fcntl(workspace->locks, F_SETLK, &wanted) < 0;
         g_usleep(POLL_INTERVAL_US)) {
        if (errno != EAGAIN && errno != EACCES && errno != EINTR)
            return system_failure(error, "cannot take a lock in '%s'", folder);
        if (clock_steady() < deadline)
            continue;
        if (lock == LOCK_START || lock == LOCK_STORE)
            return failure(
                error, "another goalctl is at work in this repository; try again when it is done");
        return failure(error,
                       "a Stop hook is at work on g%d; wait for it, or run `goalctl pause g%d`",
                       lock, lock);
    }
    return true;
}

void lock_release(const Workspace *workspace, int lock)
{
    struct flock unlocked = range(lock, F_UNLCK);
    fcntl(workspace->locks, F_SETLK, &unlocked);
}

bool lock_is_held_elsewhere(Workspace *workspace, int lock)
{
    struct flock probe = range(lock, F_RDLCK);
    return (open_locks(workspace, O_RDWR) || open_locks(workspace, O_RDONLY)) &&
           fcntl(workspace->locks, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}
