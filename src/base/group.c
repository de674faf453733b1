/* A guardian leads the group, and does nothing but wait for our end of a pipe to close. That
 * happens however we die. It is a fork with no exec, so what it runs keeps clear of GLib. */
#include "goalctl/base/group.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ENVIRONMENT MIB
#define MAX_SWEEPS 5 /* a stray may fork while it is hunted */

#ifdef __APPLE__
#include <libproc.h>
#include <sys/sysctl.h>

static size_t read_environment(pid_t pid, char *buffer)
{
    int query[] = { CTL_KERN, KERN_PROCARGS2, pid };
    size_t size = MAX_ENVIRONMENT;
    return sysctl(query, G_N_ELEMENTS(query), buffer, &size, NULL, 0) < 0 ? 0 : size;
}

static size_t list_processes(pid_t *pids, size_t max)
{
    int count = proc_listallpids(pids, (int)(max * sizeof *pids));
    return (size_t)MAX(count, 0);
}

static void rename_guardian(void)
{
}
#else
#include <dirent.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static size_t read_environment(pid_t pid, char *buffer)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/environ", (int)pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t size = read(fd, buffer, MAX_ENVIRONMENT);
    close(fd);
    return (size_t)MAX(size, 0);
}

static size_t list_processes(pid_t *pids, size_t max)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; count < max && (entry = readdir(folder));) {
        pids[count] = (pid_t)strtol(entry->d_name, NULL, 10);
        count += pids[count] > 0;
    }
    closedir(folder);
    return count;
}

/* So that it survives `killall -9 goalctl`. */
static void rename_guardian(void)
{
    prctl(PR_SET_NAME, "goal-guardian");
}
#endif

/* Neither musl nor macOS has closefrom. */
static void close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
#ifdef __GLIBC__
    closefrom(first); /* it reads /proc, where the limit may be a billion */
#else
    for (int fd = getdtablesize(); fd >= first; fd--)
        close(fd);
#endif
}

/* A stray has no tie to us but the environment that it inherited. */
static void kill_strays(const char *mark)
{
    static pid_t pids[64 * KIB];
    static char environment[MAX_ENVIRONMENT];
    bool has_found = true;
    for (int sweep = 0; has_found && sweep < MAX_SWEEPS; sweep++) {
        has_found = false;
        for (size_t i = list_processes(pids, G_N_ELEMENTS(pids)); i--;) {
            size_t size = pids[i] > 0 ? read_environment(pids[i], environment) : 0;
            if (memmem(environment, size, mark, strlen(mark)))
                has_found |= kill(pids[i], SIGKILL) == 0;
        }
    }
}

G_NORETURN static void guard(int lifeline, const char *mark)
{
    char byte;
    rename_guardian();
    /* It has even the pipes of other threads' children, which would then never end. */
    dup2(lifeline, STDIN_FILENO);
    close_from(STDOUT_FILENO);
    if (setpgid(0, 0) == 0 && read(STDIN_FILENO, &byte, 1) <= 0) {
        if (mark)
            kill_strays(mark);
        kill(0, SIGKILL);
    }
    _exit(0);
}

ProcessGroup *process_group_new(GroupReach reach, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    g_autoptr(ProcessGroup) group = g_new0(ProcessGroup, 1);
    group->lifeline = ends[1];
    if (reach == REACH_STRAYS) {
        g_autofree char *unique = g_uuid_string_random();
        group->mark = g_strconcat(GROUP_VARIABLE "=", unique, NULL);
    }
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    group->id = fork();
    if (group->id == 0)
        guard(ends[0], group->mark);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[0]);
    if (group->id < 0) {
        system_failure(error, "cannot start a process");
        return NULL;
    }
    setpgid(group->id, group->id);
    return g_steal_pointer(&group);
}

void process_group_free(ProcessGroup *group)
{
    if (!group)
        return;
    if (group->id > 0) {
        if (group->mark)
            kill_strays(group->mark);
        kill(-group->id, SIGKILL);
        waitpid(group->id, NULL, 0);
    }
    fd_close(&group->lifeline);
    g_free(group->mark);
    g_free(group);
}
