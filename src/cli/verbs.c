/* The agent's verbs. They only read the ledger, which a sandbox may not let them write. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/goal/mailbox.h"
#include "goalctl/host.h"
#include "goalctl/ledger/criteria.h"

#define MAX_LISTED 30

/* From another work tree the agent may use its other verbs, but its work there is not judged. */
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

static bool refuse_id(const Goal *goal, const Criteria *criteria, const char *id, GError **error)
{
    if (!criteria->all->len)
        return misuse(error, "nothing was noted: g%d has no criteria yet, so leave --done out",
                      goal->id);
    g_autoptr(GPtrArray) ids = strings_new();
    EACH (const Criterion, criterion, criteria->all)
        if (!criterion_is_dropped(criterion))
            g_ptr_array_add(ids, text_shell_word(criterion->id));
    g_autofree char *shown = text_summary(id, 100), *known = strings_summary(ids, MAX_LISTED),
                    *path = goal_file(goal, CRITERIA_FILE);
    return misuse(error, "nothing was noted: g%d has no criterion '%s'. Its ids are %s; see %s",
                  goal->id, shown, known, path);
}

/* Each value of --done is an id, or else several with commas or spaces between them. */
static bool report_criteria(const Call *call, const Goal *goal, GError **error)
{
    if (!call->done->len)
        return true;
    g_autoptr(Criteria) criteria = ledger_criteria(call->workspace->ledger, goal->id, G_MAXINT);
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    if (!ledger_ok(call->workspace->ledger, error))
        return false;
    EACH (const char, value, call->done) {
        g_auto(GStrv) words = g_strsplit_set(value, criteria_find(criteria, value) ? "" : ", ", -1);
        guint before = ids->len;
        for (char **word = words; *word; word++) {
            const Criterion *criterion = criteria_find(criteria, *word);
            if (criterion)
                g_ptr_array_add(ids, criterion->id);
            else if (**word)
                return refuse_id(goal, criteria, ids->len > before ? *word : value, error);
        }
        if (ids->len == before)
            return refuse_id(goal, criteria, value, error);
    }
    return mailbox_add_reported(goal, ids, error);
}

static bool submit(const Call *call, Claim claim, const char *next, GError **error)
{
    static const char *const wanted[N_CLAIM_KINDS] = {
        [CLAIM_DONE] = "evidence", [CLAIM_BLOCKED] = "why", [CLAIM_PROGRESS] = "what you did"
    };
    g_autofree char *text = read_text(call, MAX_AGENT_TEXT, error);
    if (!text)
        return false;
    claim.text = g_strstrip(text);
    if (!*text && wanted[claim.kind] && !call->done->len)
        return misuse(error, "`%s` needs its text: goalctl %s \"<%s>\"", call->command->name,
                      call->command->name, wanted[claim.kind]);
    g_autoptr(Goal) goal = choose_goal(call, claim.kind, error);
    if (goal && claim.kind == CLAIM_WAIT && goal->standing.counters.waited >= MAX_WAITING)
        return failure(
            error,
            "g%d has used up its 4 hours of waiting; go on without, or say that you are blocked",
            goal->id);
    if (!goal || !report_criteria(call, goal, error) || !goal_submit(goal, &claim, error))
        return false;
    say("Noted for g%d. %s: %s", goal->id,
        claim.kind == CLAIM_PROGRESS ? "Work on, or end your turn" : "End your turn now", next);
    return true;
}

bool run_done(Call *call, GError **error)
{
    return submit(call, (Claim){ .kind = CLAIM_DONE },
                  "goalctl then runs the checks and asks the judge. The goal is not complete until "
                  "it agrees.",
                  error);
}

bool run_progress(Call *call, GError **error)
{
    return submit(call, (Claim){ .kind = CLAIM_PROGRESS },
                  "nothing is claimed, and no check or judge runs, until you run `done`.", error);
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
        return failure(
            error,
            "process %s is not running, or cannot be seen from here; --for TIME waits without it",
            pid);
    return submit(call, claim, "goalctl then waits, and wakes you.", error);
}
