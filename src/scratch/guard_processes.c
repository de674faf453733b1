/* A copy's command lives among the machine's other processes, and must leave them alone. */
#include "guard.h"

#ifdef __linux__

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    g_autoptr(GString) status = file_read(path, 4 * KIB, NULL);
    const char *name_end = status ? strrchr(status->str, ')') : NULL;
    return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

static bool is_own(const Guard *guard, pid_t pid)
{
    while (pid > 1 && pid != guard->leader)
        pid = parent_of(pid);
    return pid == guard->leader;
}

/* A group outlives the process whose number it has. */
static bool is_own_group(const Guard *guard, pid_t group)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid && getpgid(pid) == group && is_own(guard, pid))
            return true;
    }
    return false;
}

/* Others seem not to exist, as they do in an overlay. */
int rule_for_kill(Guard *guard, const HeldCall *call)
{
    pid_t target = (pid_t)call->args[0];
    bool is_allowed =
        target > 0 ? is_own(guard, target)
                   : !target || (target < -1 && target > G_MININT && is_own_group(guard, -target));
    return is_allowed ? 0 : ESRCH;
}

static char *object_name(const char *kind, int id)
{
    return g_strdup_printf("%s %d", kind, id);
}

void note_shared_objects(GHashTable *earlier)
{
    for (const char *const *kind = LIST("shm", "sem", "msg"); *kind; kind++) {
        g_autofree char *path = g_build_filename("/proc/sysvipc", *kind, NULL);
        g_autoptr(GString) table = file_read(path, 64 * MIB, NULL);
        /* After a heading, each line has a key and then an id. */
        for (char *at = table ? table->str : ""; (at = strchr(at, '\n')) && at[1];) {
            (void)strtol(at + 1, &at, 10);
            g_hash_table_add(earlier, object_name(*kind, (int)strtol(at, &at, 10)));
        }
    }
}

int rule_for_shared_object(Guard *guard, const HeldCall *call)
{
    g_autofree char *name = object_name(call->operands->kind, (int)call->args[0]);
    return g_hash_table_contains(guard->earlier, name) ? EACCES : 0;
}

#endif
