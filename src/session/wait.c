/* Waiting inside the Stop hook, where it costs no tokens. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"

#define TICK ((Millis)200)
#define MAX_SHOWN_OUTPUT (2 * KIB)

static Millis allowance_left(const Goal *goal)
{
    return MAX(MAX_WAITING - goal->standing.counters.waited, 0);
}

/* It has ended, or it is out of sight, so that its end would never be noticed. */
static bool is_process_lost(const Claim *claim)
{
    return claim->wait_pid.pid && !process_is_alive(claim->wait_pid);
}

bool stop_wait(const Stop *stop, Claim *claim, GError **error)
{
    Millis wanted = claim->wait ? claim->wait : MAX_WAITING, left = allowance_left(stop->goal);
    Millis start = clock_steady(), end = MIN(start + MIN(wanted, left), stop->deadline);
    g_autofree char *why = text_summary(claim->text, 200);
    goal_announce(stop->workspace, stop->goal, "waiting: %s", why);
    for (Millis now = start;
         now < end && !is_process_lost(claim) && !stop->watch.is_cancelled(stop->watch.data);
         now = clock_steady())
        g_usleep((gulong)MIN(TICK, end - now) * 1000);

    Millis waited = clock_steady() - start;
    g_autofree char *time = duration_text(waited < SECOND ? waited : waited / SECOND * SECOND);
    if (!goal_is_active(stop->goal))
        g_string_append_printf(stop->news, "The wait ended after %s.\n", time);
    else if (process_has_ended(claim->wait_pid))
        g_string_append_printf(stop->news, "Process %d has ended, after a wait of %s.\n",
                               (int)claim->wait_pid.pid, time);
    else if (is_process_lost(claim))
        g_string_append_printf(
            stop->news,
            "goalctl cannot see process %d from outside your sandbox. Wait with --for alone.\n",
            (int)claim->wait_pid.pid);
    else if (waited >= left)
        g_string_append(stop->news, "This goal has used up its 4 hours of waiting. Go on without "
                                    "waiting, or say that you are blocked.\n");
    else if (waited < wanted)
        g_string_append_printf(
            stop->news, "You waited %s, which is all that one stop allows. You may wait again.\n",
            time);
    else
        g_string_append_printf(stop->news, "The wait of %s is over (%s).\n", time, why);
    return stop_record(stop, claim, waited, error);
}

bool stop_await_event(const Stop *stop, GError **error)
{
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    goal_announce(workspace, goal, "waiting for `%s`", goal->spec.settings.wait_for);
    const Examiner examiner = { .place = workspace->place,
                                .watch = &stop->watch,
                                .deadline = stop->deadline };
    g_autoptr(Run) run = run_in_work_tree(&goal->spec, &examiner, goal->spec.settings.wait_for,
                                          RUN_WAIT, &goal->tree);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    ledger_add_run(workspace->ledger, goal->id, goal->iterations, run);
    if (!workspace_commit(workspace, error))
        return false;
    g_autofree char *command = text_line(run->command), *result = run_result(run);
    g_autofree char *output = output_excerpt(run->output ? run->output : "", MAX_SHOWN_OUTPUT);
    if (goal_is_active(goal))
        g_string_append_printf(stop->news,
                               "goalctl then waited for `%s`: %s. If that settles it, claim again; "
                               "if it shows a fault, mend that first. Its output:\n%s\n",
                               command, result, *output ? output : "(none)");
    return true;
}
