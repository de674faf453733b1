/* Who a process is, and who started it. POSIX has no call for either. */
#include "goalctl/base/ancestry.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    pid_t parent;
    int64_t started;
    char name[32];
    bool is_zombie;
} ProcessInfo;

#ifdef __APPLE__
#include <sys/proc.h>
#include <sys/sysctl.h>

static bool inspect(ProcessInfo *info, pid_t pid)
{
    int query[] = { CTL_KERN, KERN_PROC, KERN_PROC_PID, pid };
    struct kinfo_proc entry;
    size_t size = sizeof entry;
    if (sysctl(query, G_N_ELEMENTS(query), &entry, &size, NULL, 0) < 0 || !size)
        return false;
    info->parent = entry.kp_eproc.e_ppid;
    info->started = entry.kp_proc.p_starttime.tv_sec;
    g_strlcpy(info->name, entry.kp_proc.p_comm, sizeof info->name);
    info->is_zombie = entry.kp_proc.p_stat == SZOMB;
    return true;
}
#else
static bool inspect(ProcessInfo *info, pid_t pid)
{
    enum { STATE, PARENT, START_TIME = 19 }; /* fields of proc(5), counted from after the name */
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid);
    g_autofree char *line = NULL;
    if (!g_file_get_contents(path, &line, NULL, NULL))
        return false;
    char *name = strchr(line, '('), *end = strrchr(line, ')');
    if (!name || !end)
        return false;
    *end = 0;
    g_auto(GStrv) fields = g_strsplit(end + 2, " ", -1);
    if (g_strv_length(fields) <= START_TIME)
        return false;
    info->parent = (pid_t)g_ascii_strtoll(fields[PARENT], NULL, 10);
    info->started = g_ascii_strtoll(fields[START_TIME], NULL, 10);
    g_strlcpy(info->name, name + 1, sizeof info->name);
    info->is_zombie = *fields[STATE] == 'Z';
    return true;
}
#endif

static int64_t our_pid_space(void)
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? (int64_t)status.st_ino : 0;
}

static bool is_numbered_here(ProcessId id)
{
    return id.pid > 0 && (!id.pid_space || id.pid_space == our_pid_space());
}

ProcessId process_identify(pid_t pid)
{
    ProcessInfo info;
    bool is_running = pid > 0 && inspect(&info, pid) && !info.is_zombie;
    return is_running ? (ProcessId){ pid, info.started, our_pid_space() } : (ProcessId){ 0 };
}

ProcessId process_host(void)
{
    const char *const *shells = LIST("sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "tcsh");
    ProcessInfo info;
    for (pid_t pid = getppid(); pid > 0 && inspect(&info, pid); pid = info.parent)
        if (!g_strv_contains(shells, info.name))
            return (ProcessId){ pid, info.started, our_pid_space() };
    return (ProcessId){ 0 };
}

bool process_is_alive(ProcessId id)
{
    ProcessId now = process_identify(id.pid);
    return now.pid && now.started == id.started && is_numbered_here(id);
}

bool process_has_ended(ProcessId id)
{
    ProcessInfo info;
    if (!is_numbered_here(id))
        return false;
    if (inspect(&info, id.pid))
        return info.is_zombie || info.started != id.started;
    return kill(id.pid, 0) < 0 && errno == ESRCH; /* it may only be hidden from us */
}

bool process_is_unseen(ProcessId id)
{
    return id.pid > 0 && !is_numbered_here(id);
}

bool process_is_us(ProcessId id)
{
    return id.pid == getpid() && process_is_alive(id);
}

bool process_is_our_ancestor(ProcessId id)
{
    ProcessInfo info;
    for (pid_t pid = getppid(); pid > 0 && inspect(&info, pid); pid = info.parent)
        if (pid == id.pid)
            return info.started == id.started && is_numbered_here(id);
    return false;
}
