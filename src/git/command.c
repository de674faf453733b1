/* Running git, for what libgit2 cannot do or gets wrong. */
#include "goalctl/base/file.h"
#include "goalctl/base/process.h"
#include "goalctl/base/text.h"
#include "store.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#define GIT_TIMEOUT (10 * MINUTE)
#define TURN_PATIENCE MINUTE
#define POLL_INTERVAL_US 10000

static GStrv environment_for(const Store *store, const GitCall *call)
{
    g_autofree char *git_dir = call->dir || store->place->git_dir
                                   ? NULL
                                   : g_strconcat("GIT_DIR=", store->place->state_dir, NULL);
    /* With no git_dir, the list ends there. */
    return strv_concat(LIST("GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=0", git_dir, "GIT_WORK_TREE=."),
                       call->env);
}

static const char *subcommand_of(const char *const *args)
{
    while (g_strcmp0(*args, "-c") == 0)
        args += 2;
    return *args;
}

/* The turn lasts until the descriptor is closed. A call that gets none goes ahead, since at worst
 * git then fails. */
static Fd await_turn(const Store *store, WorkTreeUse use)
{
    Fd folder = open(store->place->state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    Millis deadline = clock_steady() + TURN_PATIENCE;
    while (folder >= 0 &&
           flock(folder, (use == WORK_TREES_READ ? LOCK_SH : LOCK_EX) | LOCK_NB) < 0 &&
           errno == EWOULDBLOCK && clock_steady() < deadline)
        g_usleep(POLL_INTERVAL_US);
    return folder;
}

GString *run_git(const Store *store, const GitCall *call, GError **error)
{
    g_auto(GStrv) argv = strv_concat(
        /* With hooks, the list ends before the second setting. */
        LIST("git", "-c", "core.fsmonitor=false", call->runs_hooks ? NULL : "-c",
             "core.hooksPath=/dev/null"),
        call->args);
    g_auto(GStrv) env = environment_for(store, call);
    const ProcessSpec spec = {
        .argv = (const char *const *)argv,
        .dir = call->dir ? call->dir : store->place->root,
        .env = (const char *const *)env,
        .heir = HEIR_GIT,
        .input = call->input ? call->input->str : NULL,
        .input_length = call->input ? call->input->len : 0,
        /* A git that is killed while it moves a ref leaves a lock behind, so let it finish. */
        .foreground =
            call->is_transport || call->takes_locks || g_strcmp0(*call->args, "update-ref") == 0,
        .timeout = call->is_transport ? 0 : GIT_TIMEOUT,
    };
    G_GNUC_UNUSED g_auto(Fd) turn = call->work_trees ? await_turn(store, call->work_trees) : -1;
    g_autoptr(Process) git = process_run(&spec, error);
    if (!git)
        return NULL;
    if (process_succeeded(git) || (call->may_find_nothing && git->status == 1))
        return g_steal_pointer(&git->out);
    const char *said = g_strstrip(git->err->str);
    failure(error, "git %s failed: %s", subcommand_of(call->args),
            git->ending == PROCESS_TIMED_OUT ? "it timed out"
            : *said || !call->runs_hooks     ? said
                                             : "a hook refused it, and said nothing");
    return NULL;
}

char *ask_git(const Store *store, const char *const *args, GError **error)
{
    g_autoptr(GString) out =
        run_git(store, &(GitCall){ .args = args, .may_find_nothing = true }, error);
    return out ? g_strndup(out->str, strcspn(out->str, "\n")) : NULL;
}

GPtrArray *list_git(const Store *store, const GitCall *call, GError **error)
{
    g_autoptr(GString) out = run_git(store, call, error);
    return out ? strings_split(out->str, out->len, 0) : NULL;
}

GPtrArray *lines_of_git(const Store *store, const char *const *args, GError **error)
{
    g_autoptr(GString) out = run_git(store, &(GitCall){ .args = args }, error);
    return out ? strings_split(out->str, out->len, '\n') : NULL;
}
