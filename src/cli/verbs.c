/* The agent's verbs. They only read the ledger, which a sandbox may not let them write. */
#include "internal.h"

#include "goalctl/host.h"

/* From another work tree the agent may still wait or give up, but its work there is not judged. */
static Goal *choose_goal(const Call *call, ClaimKind kind, GError **error)
{
    const char *name = call->values[OPT_GOAL];
    g_autoptr(GError) problem = NULL;
    g_autoptr(Goal) goal =
        goal_choose(call->workspace, VERB_CLAIM, name, host_shell_session(), &problem);
    if ((goal ? kind == CLAIM_DONE : !name) && !goal_check_work_tree(call->workspace, goal, error))
        return NULL;
    if (!goal)
        g_propagate_error(error, g_steal_pointer(&problem));
    return g_steal_pointer(&goal);
}

static bool submit(const Call *call, Claim claim, const char *next, GError **error)
{
    g_autofree char *text = read_text(call, MAX_AGENT_TEXT, error);
    if (!text)
        return false;
    claim.text = g_strstrip(text);
    if (!*text && claim.kind != CLAIM_WAIT)
        return misuse(error, "`%s` needs its text: goalctl %s \"<%s>\"", call->command->name,
                      call->command->name, claim.kind == CLAIM_DONE ? "evidence" : "why");
    g_autoptr(Goal) goal = choose_goal(call, claim.kind, error);
    if (goal && claim.kind == CLAIM_WAIT && goal->standing.counters.waited >= MAX_WAITING)
        return failure(
            error,
            "g%d has used up its 4 hours of waiting; go on without, or say that you are blocked",
            goal->id);
    if (!goal || !goal_submit(goal, &claim, error))
        return false;
    say("Noted for g%d. End your turn now: %s", goal->id, next);
    return true;
}

bool run_done(Call *call, GError **error)
{
    return submit(call, (Claim){ .kind = CLAIM_DONE },
                  "goalctl then runs the checks and asks the judge. The goal is not complete until "
                  "it agrees.",
                  error);
}

bool run_blocked(Call *call, GError **error)
{
    return submit(call, (Claim){ .kind = CLAIM_BLOCKED },
                  "the judge then decides whether only the user can help.", error);
}

bool run_wait(Call *call, GError **error)
{
    Claim claim = { .kind = CLAIM_WAIT };
    const char *pid = call->values[OPT_PID];
    guint64 number = 0;
    if (!call_duration(call, OPT_FOR, &claim.wait, error))
        return false;
    if (!claim.wait && !pid)
        return misuse(error, "`wait` needs --for TIME, such as 10m, or --pid N");
    if (pid && !g_ascii_string_to_unsigned(pid, 10, 1, G_MAXINT, &number, NULL))
        return misuse(error, "--pid: '%s' is not a process id", pid);
    if (pid && !(claim.wait_pid = process_identify((pid_t)number)).pid)
        return failure(error, "process %s is not running, so there is nothing to wait for", pid);
    return submit(call, claim, "goalctl then waits, and wakes you.", error);
}
