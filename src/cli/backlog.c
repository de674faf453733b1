/* queue, `run --worktree` and `run --queue`. */
#include "drive.h"

#include "goalctl/backlog.h"
#include "goalctl/base/text.h"
#include "goalctl/ledger/branches.h"
#include "goalctl/model/owner.h"

#include <unistd.h>

bool run_queue(Call *call, GError **error)
{
    g_auto(TypedGoal) typed = { 0 };
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(Goal) goal =
        read_typed_goal(call, &typed, error) ? backlog_add(&typed.options, warnings, error) : NULL;
    warn_all(warnings);
    g_autoptr(Workspace) checkout =
        goal ? workspace_open(goal->spec.dir, LEDGER_READ, error) : NULL;
    if (!checkout)
        return false;
    g_autofree char *checks = goal_checks_text(goal),
                    *objective = text_summary(goal->spec.objective, 60);
    if (call->values[OPT_JSON])
        print_json(json_wrap("goal", goal_json(checkout->ledger, goal)));
    else
        say("g%d is queued: %s\nChecks: %s. `goalctl run --agent AGENT --queue` takes it.",
            goal->id, objective, checks);
    return true;
}

typedef struct {
    const Call *call;
    const DriveOptions *options;
    Workspace *checkout;
    Millis began;
    bool was_interrupted;
} Shift;

static bool work(Shift *shift, Goal *taken, GPtrArray *notices, GError **error)
{
    bool is_new = taken->standing.state == STATE_QUEUED;
    g_autoptr(GPtrArray) warnings = strings_new();
    g_autoptr(Job) job = backlog_enter(shift->checkout, taken, shift->began, warnings, error);
    warn_all(warnings);
    if (!job)
        return false;
    Goal *goal = job->goal;
    if (state_is_live(goal->standing.state)) {
        g_autofree char *start = goal->branch->base_goal
                                     ? g_strdup_printf("the work of g%d", goal->branch->base_goal)
                                     : g_strndup(goal->branch->start.hex, 12);
        warn("g%d has the branch %s, from %s, in %s", goal->id, goal->branch->name, start,
             goal->branch->work_tree);
        if ((!is_new && !drive_take_over(job->workspace, goal, shift->options->agent, error)) ||
            !drive(shift->call, job->workspace, goal, *shift->options, is_new, notices,
                   &shift->was_interrupted, error))
            return false;
    }
    return goal->standing.state != STATE_COMPLETE || backlog_finish(job, error);
}

static bool stops_queue(const Shift *shift, const Goal *goal)
{
    return shift->was_interrupted ||
           (goal->standing.state == STATE_PAUSED && goal->standing.reason == REASON_AGENT_FAILED);
}

/* Fails only if the ledger does. What went wrong with this one goal is in `problem`. */
static bool work_and_release(Shift *shift, Goal *goal, GPtrArray *notices, GError **problem,
                             GError **error)
{
    work(shift, goal, notices, problem);
    ledger_refresh(shift->checkout->ledger, goal);
    return backlog_release(shift->checkout, goal, *problem ? (*problem)->message : NULL,
                           !stops_queue(shift, goal), error);
}

static int status_of(const Goal *goal)
{
    const Branch *branch = goal->branch;
    bool lacks_commit = goal->standing.state == STATE_COMPLETE && !goal_is_wound_up(goal);
    bool lingers = *branch->result.hex && branch->is_spent && branch->work_tree;
    return branch->problem || lacks_commit || lingers ? EXIT_FAILURE : exit_status_of(goal);
}

static bool prepare_shift(const Shift *shift, GError **error)
{
    g_autoptr(GPtrArray) warnings = strings_new();
    bool ok = backlog_check(shift->checkout, warnings, error);
    warn_all(warnings);
    return ok;
}

static char *what_is_next(const Call *call, const Goal *goal)
{
    const Branch *branch = goal->branch;
    g_autofree char *command = command_to_go_on(call, goal);
    if (*branch->result.hex && branch->left)
        return g_strdup_printf("The branch %s has the work, but for %s, which stays in %s",
                               branch->name, branch->left, branch->work_tree);
    if (*branch->result.hex)
        return g_strdup_printf("%s is on the branch %s.",
                               object_id_equal(&branch->result, &branch->start)
                                   ? "It changed no file, so nothing new"
                                   : "The work, with its note,",
                               branch->name);
    if (!state_is_live(goal->standing.state))
        return NULL;
    return g_strdup_printf("Its work stays in %s\nTo go on: %s", branch->work_tree, command);
}

bool run_on_branch(Call *call, const DriveOptions *options, Workspace *checkout, Goal *goal,
                   GError **error)
{
    Shift shift = { call, options, checkout, clock_now(), false };
    g_autofree char *agent = g_strdup(agent_spec(options->agent));
    const Owner owner = owner_of_run(agent);
    g_autoptr(GPtrArray) notices = notices_new();
    g_autoptr(GError) problem = NULL;
    if (g_strcmp0(checkout->place->root, goal->branch->work_tree) == 0)
        return failure(
            error,
            "this is the work tree of g%d, which goes when the goal is done; run this from your own checkout",
            goal->id);
    if (!drive_can_judge(&goal->spec, options->agent, error) ||
        !backlog_take(checkout, goal, &owner, error) ||
        !work_and_release(&shift, goal, notices, &problem, error))
        return false;
    g_autofree char *command = command_to_go_on(call, goal), *next = what_is_next(call, goal);
    if (problem && *goal->branch->result.hex)
        return failure(error, "g%d: %s", goal->id, problem->message);
    if (problem)
        return failure(error, "g%d: %s\nTo go on: %s", goal->id, problem->message, command);
    EACH (Notice, notice, notices) /* its advice to commit is outdated */
        g_clear_pointer(&notice->text, g_free);
    tell_standing(call, notices, next);
    g_autoptr(Goal) ended = ledger_goal(checkout->ledger, goal->id);
    if (ended && call->values[OPT_JSON])
        print_json(goal_json(checkout->ledger, ended));
    call->exit_status = status_of(goal);
    return ledger_ok(checkout->ledger, error);
}

/* The user is still awake now, and will not be when the last goal's turn comes. */
static bool check_judges(const Shift *shift, GError **error)
{
    for (int after = 0;;) {
        g_autoptr(Goal) goal = ledger_next_unfinished(shift->checkout->ledger, after);
        if (!goal)
            return ledger_ok(shift->checkout->ledger, error);
        after = goal->id;
        if (backlog_is_due(goal) && !drive_can_judge(&goal->spec, shift->options->agent, error)) {
            g_prefix_error(error,
                           "nothing was run, since g%d needs `goalctl amend g%d --judge JUDGE`: ",
                           goal->id, goal->id);
            return false;
        }
    }
}

/* Even one that it has set aside: that run gives the exit status for it. */
static bool is_anothers(const Goal *goal)
{
    ProcessId process = goal->owner.process;
    bool may_run = goal->owner.released ? process_is_alive(process)
                                        : process.pid && !process_has_ended(process);
    return may_run && !process_is_us(process);
}

/* Of every goal that was waiting or at work at `since` or later, whichever run had it. */
static bool tell_morning(Call *call, Ledger *ledger, Millis since, GError **error)
{
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_backlog_heading(page);
    if (call->values[OPT_JSON])
        print_bytes("{\"goals\":[", sizeof "{\"goals\":[" - 1);
    for (int after = 0;;) {
        g_autoptr(Goal) goal = ledger_next_queued(ledger, after, since);
        if (!goal)
            break;
        bool is_ours = !is_anothers(goal);
        if (is_ours) { /* another run may have finished it, and ended, since it was read */
            ledger_refresh(ledger, goal);
            ledger_refresh_branch(ledger, goal);
        }
        bool is_waiting = goal->standing.state == STATE_QUEUED;
        g_autofree char *command = command_to_go_on(call, is_waiting ? NULL : goal);
        if (call->values[OPT_JSON])
            print_json_piece(after ? "," : "", goal_json(ledger, goal));
        else
            view_backlog_row(page, ledger, goal, command);
        if (!call->exit_status && is_ours && goal->standing.state != STATE_CLEARED)
            call->exit_status = status_of(goal);
        after = goal->id;
    }
    call->values[OPT_NO_PAGER] = "";
    if (call->values[OPT_JSON])
        say("]}");
    else if (page->lines->len > 1)
        print_page(call, page);
    else
        say("Nothing is queued. `goalctl queue OBJECTIVE` adds a goal, and `goalctl status --all` "
            "shows the earlier ones.");
    return ledger_ok(ledger, error);
}

bool run_the_queue(Call *call, const DriveOptions *options, Workspace *checkout, GError **error)
{
    if (!checkout->ledger)
        return failure(error,
                       "nothing was ever queued here; `goalctl queue OBJECTIVE` adds a goal");
    Shift shift = { call, options, checkout, clock_now(), false };
    g_autofree char *agent = g_strdup(agent_spec(options->agent));
    const Owner owner = owner_of_run(agent);
    if (!prepare_shift(&shift, error) || !check_judges(&shift, error))
        return false;
    Millis since = shift.began;
    for (int after = 0;;) {
        g_autoptr(Goal) goal = NULL;
        g_autoptr(GPtrArray) notices = notices_new();
        g_autoptr(GError) problem = NULL;
        if (!backlog_take_next(checkout, after, &owner, &goal, error))
            return false;
        if (!goal)
            break;
        after = goal->id;
        since = MIN(since, goal->created);
        bool is_recorded = work_and_release(&shift, goal, notices, &problem, error);
        g_autofree char *state = goal_state_text(goal);
        if (problem)
            warn("g%d: %s", goal->id, problem->message);
        if (!is_recorded)
            return false;
        if (!problem)
            warn("g%d is %s", goal->id, state);
        if (stops_queue(&shift, goal))
            break;
    }
    return tell_morning(call, checkout->ledger, since, error);
}
