#include "goalctl/goal/pack.h"
#include "goalctl/goal/lifecycle.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#define ITERATIONS_BETWEEN_LOOKS 50
#define ENDING_PATIENCE (3 * SECOND)
#define LOW_PRIORITY 10

static const char *own_program;

void packing_set_program(const char *program)
{
    own_program = program;
}

/* In a session of its own, so that it outlives the hook's process group and the terminal. */
static void detach(G_GNUC_UNUSED void *data)
{
    setsid();
    setpriority(PRIO_PROCESS, 0, LOW_PRIORITY);
}

/* Its output is a pipe that closes when it ends. A failure only leaves the objects loose. */
static void start_packing(const Workspace *workspace, Millis patience)
{
    g_auto(Fd) output = -1;
    g_auto(GStrv) environment = child_environment(HEIR_GIT, NULL);
    if (own_program && store_wants_packing(workspace->store) &&
        g_spawn_async_with_pipes_and_fds(
            workspace->place->root, LIST(own_program, "pack"), (const char *const *)environment,
            G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES, detach, NULL, -1, -1, -1, NULL,
            NULL, 0, NULL, NULL, &output, NULL, NULL))
        poll(&(struct pollfd){ .fd = output, .events = POLLIN }, 1, (int)patience);
}

void packing_on_iteration(const Workspace *workspace, const Goal *goal)
{
    if ((goal->iterations + 1) % ITERATIONS_BETWEEN_LOOKS == 0)
        start_packing(workspace, 0);
}

void packing_on_ending(const Workspace *workspace)
{
    start_packing(workspace, ENDING_PATIENCE);
}

bool workspace_pack(Workspace *workspace, GError **error)
{
    if (!file_exists(workspace->place->state_dir))
        return true;
    if (!lock_take(workspace, LOCK_STORE, LOCK_SHARED, GC_PATIENCE, error))
        return false;
    if (!lock_take(workspace, LOCK_PACK, LOCK_EXCLUSIVE, 0, NULL))
        return true;
    if (!store_pack(workspace->store, error))
        return false;
    if (lock_take(workspace, LOCK_STORE, LOCK_EXCLUSIVE, 0, NULL))
        store_remove_empty_folders(workspace->store);
    return true;
}
