/* run: driving an agent with no hooks. */
#include "drive.h"

#include "goalctl/backlog.h"
#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/model/owner.h"

static bool check_usage(const Call *call, GError **error)
{
    if (!call->values[OPT_AGENT])
        return misuse(
            error,
            "`run` needs --agent before the objective: devin, claude, codex, acp:COMMAND or cmd:COMMAND");
    int options = cJSON_GetArraySize(call->goal_flags) - !!json_get(call->goal_flags, "dir");
    bool has_goal = options || call->arguments->len;
    if (call->values[OPT_QUEUE] && (has_goal || call->values[OPT_GOAL]))
        return misuse(
            error,
            "--queue takes the goals as they were queued, so give an objective and its options to `goalctl queue`");
    return !call->values[OPT_GOAL] || !has_goal ||
           misuse(
               error,
               "--goal goes on with a goal as it is; to change its objective or options, first run `goalctl amend`");
}

static bool run_here(Call *call, const DriveOptions *options, Workspace *workspace, Goal *goal,
                     GError **error)
{
    g_autoptr(GPtrArray) notices = notices_new();
    g_autofree char *command = command_to_go_on(call, goal);
    bool was_interrupted = false;
    if (!drive(call, workspace, goal, *options, !call->values[OPT_GOAL], notices, &was_interrupted,
               error)) {
        g_prefix_error(error,
                       "g%d stands as it was last recorded, and `%s` goes on. The run failed: ",
                       goal->id, command);
        return false;
    }
    g_autofree char *next = g_strconcat("To go on: ", command, NULL);
    tell_standing(call, notices,
                  goal_is_active(goal)                  ? "Another session has taken it over."
                  : state_is_live(goal->standing.state) ? next
                                                        : NULL);
    if (call->values[OPT_JSON])
        print_json(goal_json(workspace->ledger, goal));
    call->exit_status = exit_status_of(goal);
    return true;
}

static Goal *start_on_branch(const Agent *agent, StartOptions options, const char *folder,
                             GPtrArray *warnings, GError **error)
{
    g_autofree char *spec = g_strdup(agent_spec(agent));
    options.owner = owner_of_run(spec);
    g_autoptr(Workspace) checkout = workspace_open(folder, LEDGER_READ, error);
    return checkout && drive_will_judge(&options, agent, error) &&
                   backlog_check(checkout, warnings, error)
               ? backlog_add(&options, warnings, error)
               : NULL;
}

static bool run_new_goal(Call *call, const DriveOptions *options, GError **error)
{
    g_auto(TypedGoal) typed = { 0 };
    if (!read_typed_goal(call, &typed, error))
        return false;
    g_autofree char *folder = folder_of_run(call);
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(Goal) goal =
        call->values[OPT_WORKTREE]
            ? start_on_branch(options->agent, typed.options, folder, warnings, error)
            : drive_start(options->agent, &typed.options, warnings, error);
    warn_all(warnings);
    g_autoptr(Workspace) workspace =
        goal ? workspace_open(goal->spec.dir, LEDGER_WRITE, error) : NULL;
    return workspace &&
           (goal->branch ? run_on_branch : run_here)(call, options, workspace, goal, error);
}

static bool run_old_goal(Call *call, const DriveOptions *options, Workspace *workspace,
                         GError **error)
{
    g_autoptr(Goal) named = goal_find(workspace, call->values[OPT_GOAL], error);
    if (!named)
        return false;
    const Branch *branch = named->branch;
    bool is_finished = branch && *branch->result.hex && !(branch->is_spent && branch->work_tree);
    if (branch && !is_finished && named->standing.state != STATE_CLEARED && !branch->is_dropped)
        return run_on_branch(call, options, workspace, named, error);
    if (!branch && call->values[OPT_WORKTREE])
        return misuse(error, "g%d began in a checkout, and stays there; leave out --worktree",
                      named->id);
    g_autoptr(Goal) goal = goal_choose(workspace, VERB_RESUME, call->values[OPT_GOAL], NULL, error);
    return goal && drive_take_over(workspace, goal, options->agent, error) &&
           run_here(call, options, workspace, goal, error);
}

bool run_agent(Call *call, GError **error)
{
    DriveOptions options = { .is_fresh = call->values[OPT_FRESH],
                             .turn_timeout = DEFAULT_TURN_TIMEOUT,
                             .idle_timeout = UNKNOWN,
                             .retry_for = UNKNOWN };
    if (!check_usage(call, error) ||
        !call_duration(call, OPT_RETRY_FOR, &options.retry_for, error) ||
        !call_duration(call, OPT_TURN_TIMEOUT, &options.turn_timeout, error) ||
        !call_duration(call, OPT_IDLE_TIMEOUT, &options.idle_timeout, error))
        return false;
    boundary_add_command(call->values[OPT_AGENT]);
    g_autoptr(Agent) agent = options.agent =
        agent_new(call->values[OPT_AGENT], call->agent_args, call->program, error);
    if (!agent)
        return false;
    if (!call->values[OPT_GOAL] && !call->values[OPT_QUEUE])
        return run_new_goal(call, &options, error);
    g_autofree char *folder = folder_of_run(call);
    g_autoptr(Workspace) workspace = workspace_find(folder, LEDGER_WRITE, error);
    return workspace && (call->values[OPT_QUEUE] ? run_the_queue : run_old_goal)(call, &options,
                                                                                 workspace, error);
}
