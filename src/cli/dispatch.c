#include "goalctl/base/text.h"
#include "goalctl/cli.h"
#include "goalctl/goal/pack.h"
#include "goalctl/host.h"
#include "internal.h"

#include <signal.h>
#include <string.h>

enum { EXIT_MISUSE = 2 };

/* Symlinks stay, since a package manager's link outlives the version that it points to. */
static char *own_path(const char *argv0)
{
    g_autofree char *found = strchr(argv0, '/') ? NULL : g_find_program_in_path(argv0);
    return g_canonicalize_filename(found ? found : argv0, NULL);
}

static bool refuse_agent(const Call *call, GError **error)
{
    bool has_goal_options = call->goal_flags->child;
    if (!(call->command->traits & FOR_USER_ONLY || has_goal_options) || !host_runs_this_shell())
        return true;
    return failure(error,
                   "`%s`%s is for the user, and this is an agent's shell. If you cannot go on, say "
                   "why with `goalctl blocked \"<why>\"`",
                   call->command->name, has_goal_options ? " with options" : "");
}

/* The options that may come before the command, as they do for git. */
static bool read_leading_options(Call *call, int *argc, char ***argv)
{
    for (; *argc; --*argc, ++*argv) {
        const char *word = **argv;
        if (g_str_equal(word, "--no-pager") || g_str_equal(word, "-P"))
            call->values[OPT_NO_PAGER] = "";
        else if (g_str_equal(word, "-C") && *argc > 1)
            call->values[OPT_DIR] = (--*argc, *++*argv);
        else
            return true;
    }
    return false;
}

static bool run_command(Call *call, GError **error)
{
    Need needs = call->command->needs;
    if (needs == NEEDS_NOTHING)
        return call->command->run(call, error);
    LedgerAccess access = needs == NEEDS_WRITING ? LEDGER_WRITE : LEDGER_READ;
    g_autoptr(Workspace) workspace = needs == NEEDS_WORK_TREE
                                         ? workspace_open(call->dir, access, error)
                                         : workspace_find(call->dir, access, error);
    call->workspace = workspace;
    return workspace && call->command->run(call, error);
}

static bool dispatch(Call *call, int argc, char **argv, GError **error)
{
    bool has_command = read_leading_options(call, &argc, &argv);
    if (has_command && g_strv_contains(LIST("--version", "-V", "version"), *argv)) {
        say("goalctl " GOALCTL_VERSION);
        return true;
    }
    if (!has_command || g_strv_contains(LIST("--help", "-h"), *argv)) {
        print_overview();
        call->exit_status = has_command ? 0 : EXIT_MISUSE;
        return true;
    }
    if (!(call->command = command_find(*argv, error)) || !call_parse(call, argc, argv, error))
        return false;
    if (call->values[OPT_HELP]) {
        print_usage(call->command);
        return true;
    }
    return refuse_agent(call, error) && run_command(call, error);
}

int cli_main(int argc, char **argv)
{
    /* A child that closes its stdin, or a full quota, is an error to handle. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
    console_open();
    g_autofree char *program = own_path(argv[0]);
    packing_set_program(program);
    g_autoptr(cJSON) goal_flags = cJSON_CreateObject();
    g_autoptr(GPtrArray) arguments = g_ptr_array_new(), paths = g_ptr_array_new(),
                         agent_args = strings_new(), only = strings_new(), done = strings_new();
    Call call = {
        .program = program,
        .goal_flags = goal_flags,
        .arguments = arguments,
        .paths = paths,
        .agent_args = agent_args,
        .only = only,
        .done = done,
    };
    g_autoptr(GError) error = NULL;
    if (dispatch(&call, argc - 1, argv + 1, &error) && console_close(&error))
        return call.exit_status;
    warn("%s", error->message);
    /* A host takes exit 2 for a block, which would trap the agent. */
    if (call.command && call.command->traits & FOR_HOOKS)
        return 0;
    return g_error_matches(error, GOALCTL_ERROR, ERROR_USAGE) ? EXIT_MISUSE : EXIT_FAILURE;
}
