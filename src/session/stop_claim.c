/* A Stop with a claim: the attempt is recorded, the claim is settled, and the agent is told. */
#include "internal.h"

#include "goalctl/claim.h"
#include "goalctl/verify.h"

static bool record_attempt(const Stop *stop, const Iteration *iteration, GError **error)
{
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    Claim *claim = iteration->claim;
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    /* A kept claim may have lapsed since it was read. */
    if (goal_is_active(goal) && (!claim->id || loop_awaits(&goal->standing, claim->id))) {
        if (!claim->id)
            ledger_add_claim(workspace->ledger, goal->id, claim);
        Step step = stop_step(stop, STEP_ATTEMPT, iteration);
        step.claim = claim->id;
        step.claim_kind = claim->kind;
        goal_step(workspace, goal, step,
                  "The Stop hook was killed or failed each time; see `goalctl doctor`.");
    }
    if (!workspace_commit(workspace, error))
        return false;
    if (claim->id)
        mailbox_drop_claim(goal, claim->token);
    return true;
}

static const char *refusal_words(const Iteration *iteration)
{
    const Decision *decision = iteration->decision;
    if (conditions_obstacle(decision->conditions)->kind == CONDITION_STILL)
        return "Your claim is void.";
    if (decision->outcome == OUTCOME_WAITING)
        return "The judge found your side proven, with only an outside event to come.";
    if (decision->outcome == OUTCOME_BLOCKED)
        return "The judge thinks that you are blocked. Look for another way; if there is none, say that you are blocked.";
    if (iteration->claim->kind == CLAIM_BLOCKED)
        return "The judge does not agree that you are blocked.";
    return decision_is_by_gate(decision)
               ? "Not achieved: your claim fails a condition."
               : "Not achieved: that is the judge's verdict on your claim.";
}

static void tell_agent(const Stop *stop, const Iteration *iteration, bool is_repeat)
{
    const Standing *standing = &stop->goal->standing;
    const Decision *decision = iteration->decision;
    if (decision_is_settled(decision)) {
        g_string_append_printf(
            stop->news, "%s%s\n",
            is_repeat
                ? "The files, report and results are the same as at an earlier claim, so its verdict stands.\n"
                : "",
            refusal_words(iteration));
    } else if (decision && loop_awaits(standing, iteration->claim->id)) {
        g_autofree char *reason = decision_reason(decision);
        g_string_append_printf(
            stop->news,
            "Your claim got no verdict (attempt %d of %d): %s\nThis says nothing against your work, and the claim is kept. Just stop again, and goalctl will retry.\n",
            MAX(standing->counters.attempts, 1), MAX_IN_A_ROW, reason);
    } else {
        g_string_append(
            stop->news,
            "Your claim has lapsed, since the user wrote to you or amended the goal after it. Do what they ask, and claim again.\n");
    }
}

bool stop_examine(const Stop *stop, Claim *claim, GError **error)
{
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    if (!goal_follow_upstream(workspace, goal, error)) {
        claim_free(claim);
        return false;
    }
    g_autoptr(Iteration) iteration = stop_iteration(stop, claim, error);
    g_autofree char *amend = g_strdup_printf("goalctl amend g%d", goal->id);
    const ClaimRequest request = { workspace,    goal,  iteration, stop->deadline,
                                   &stop->watch, amend, false };
    bool is_repeat = false;
    if (!iteration || !record_attempt(stop, iteration, error) ||
        !claim_settle(&request, &is_repeat, error))
        return false;
    if (goal->standing.state == STATE_COMPLETE) {
        g_autofree char *said = export_on_completion(workspace, goal);
        g_string_append(stop->news, said ? said : "");
    }
    if (!goal_is_active(goal))
        return true;
    tell_agent(stop, iteration, is_repeat);
    return !iteration->decision || iteration->decision->outcome != OUTCOME_WAITING ||
           stop_await_event(stop, error);
}
