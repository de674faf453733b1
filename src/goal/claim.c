/* A Stop with a claim. It is recorded in three transactions, with no child running in any:
 * the attempt, then the evidence, then the verdict. */
#include "internal.h"

#include "goalctl/base/text.h"

typedef struct {
    const Stop *stop;
    Iteration *iteration;
    ObjectId settled, submitted; /* the work tree before the judge, and after it */
    Verdict *verdict;
    JudgeCall *call;
    char *fingerprint; /* if an equal claim is to get this verdict again */
    char *trouble;     /* why there is no verdict */
    bool is_repeat;
} Examination;

static void examination_clear(Examination *examination)
{
    iteration_free(examination->iteration);
    verdict_free(examination->verdict);
    judge_call_free(examination->call);
    g_free(examination->fingerprint);
    g_free(examination->trouble);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examination, examination_clear)

static bool record_attempt(const Stop *stop, const Iteration *iteration, GError **error)
{
    Workspace *workspace = stop->workspace;
    Claim *claim = iteration->claim;
    goal_begin_write(workspace, stop->goal, WRITE_DURABLE);
    if (goal_is_active(stop->goal)) {
        if (!claim->id)
            ledger_add_claim(workspace->ledger, stop->goal->id, claim);
        Step step = stop_step(stop, STEP_ATTEMPT, iteration);
        step.claim = claim->id;
        step.claim_kind = claim->kind;
        goal_step(workspace, stop->goal, step,
                  "The Stop hook was killed or failed each time; see `goalctl doctor`.");
    }
    if (!workspace_commit(workspace, error))
        return false;
    if (claim->id)
        mailbox_drop_claim(stop->goal, claim->token);
    return true;
}

/* What the checks wrote is no progress of the agent's. */
static bool record_evidence(const Examination *examination, GError **error)
{
    const Stop *stop = examination->stop;
    Ledger *ledger = stop->workspace->ledger;
    goal_begin_write(stop->workspace, stop->goal, WRITE_PLAIN);
    ledger_add_iteration(ledger, stop->goal->id, examination->iteration);
    ledger_see(ledger, stop->goal->id, examination->iteration->tree.hex);
    ledger_see(ledger, stop->goal->id, examination->settled.hex);
    ledger_refresh(ledger, stop->goal);
    return workspace_commit(stop->workspace, error);
}

static void overrule(Examination *examination, const char *feedback)
{
    verdict_free(examination->verdict);
    examination->verdict = verdict_from_gate(feedback, feedback);
    g_clear_pointer(&examination->fingerprint, g_free);
}

/* `achieved` holds only for a claim of success, on a tree that stood still. */
static bool confirm_achieved(Examination *examination, GError **error)
{
    const Stop *stop = examination->stop;
    if (examination->iteration->claim->kind != CLAIM_DONE) {
        overrule(examination, "The judge thinks that the objective is met, but saying that you are "
                              "blocked skips the checks. Claim that you are done.");
        return true;
    }
    g_auto(Snapshot) now = { 0 };
    if (!goal_snapshot(stop->workspace, stop->goal, &now, false, error))
        return false;
    if (examination->iteration->is_shared || others_are_at_work(stop->workspace, stop->goal))
        return true;
    examination->submitted = now.tree;
    if (!object_id_equal(&now.tree, &examination->settled))
        overrule(examination, "Files changed while the judge was at work, so its verdict is void. "
                              "Stop whatever is writing to the work tree, and claim again.");
    return true;
}

static bool consult_judge(Examination *examination, GError **error)
{
    const Stop *stop = examination->stop;
    Workspace *workspace = stop->workspace;
    Goal *goal = stop->goal;
    g_autoptr(ClaimRecord) record =
        claim_record_load(workspace, goal, examination->iteration->n, error);
    if (!record)
        return false;
    examination->fingerprint = claim_record_fingerprint(record);
    examination->verdict =
        ledger_verdict_for(workspace->ledger, goal->id, examination->fingerprint);
    if ((examination->is_repeat = examination->verdict))
        return true;
    goal_announce(workspace, goal, "asking the judge (%s)", goal_judge(goal));
    const JudgeOptions options = { goal_judge(goal), goal->spec.settings.judge_model,
                                   MIN(goal->spec.settings.judge_timeout,
                                       stop->deadline - clock_steady()) };
    const Verdict *verdict = examination->verdict =
        judge_claim(workspace, record, &options, &stop->watch, &examination->call);
    if (!verdict)
        examination->trouble = g_strdup(examination->call->error);
    if (!verdict || !examination->call || verdict->outcome == OUTCOME_ACHIEVED ||
        verdict->outcome == OUTCOME_WAITING)
        g_clear_pointer(&examination->fingerprint, g_free);
    return !verdict || verdict->outcome != OUTCOME_ACHIEVED || confirm_achieved(examination, error);
}

/* What the user needs to know, should this step end the loop. */
static const char *detail_of(const Examination *examination)
{
    const Claim *claim = examination->iteration->claim;
    if (!examination->verdict)
        return examination->trouble;
    if (examination->verdict->outcome == OUTCOME_ACHIEVED)
        return NULL;
    if (claim->kind == CLAIM_BLOCKED && examination->verdict->outcome != OUTCOME_WAITING)
        return claim->text;
    return examination->verdict->outcome == OUTCOME_NOT_ACHIEVED ? NULL
                                                                 : examination->verdict->feedback;
}

/* A verdict that comes after a pause is logged, and counts for nothing. */
static bool record_outcome(const Examination *examination, GError **error)
{
    Workspace *workspace = examination->stop->workspace;
    Goal *goal = examination->stop->goal;
    const Iteration *iteration = examination->iteration;
    Verdict *verdict = examination->verdict;
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    if (examination->call)
        ledger_add_judge_call(workspace->ledger, goal->id, examination->call);
    if (verdict && goal_is_active(goal)) {
        verdict->iteration = iteration->n;
        verdict->time = clock_now();
        ledger_add_verdict(workspace->ledger, goal->id, verdict, examination->fingerprint);
    }
    const Step step = {
        .kind = !verdict                               ? STEP_JUDGE_FAILED
                : verdict->source == VERDICT_FROM_GATE ? STEP_GATE_FAILED
                                                       : STEP_VERDICT,
        .claim_kind = iteration->claim->kind,
        .timed_out = gates_timed_out(iteration),
        .outcome = verdict ? verdict->outcome : OUTCOME_NOT_ACHIEVED,
        .judged_tree = examination->settled,
        .submitted_tree = examination->submitted,
    };
    goal_step(workspace, goal, step, detail_of(examination));
    goal->activity.time = clock_now();
    g_clear_pointer(&goal->activity.doing, g_free);
    ledger_set_activity(workspace->ledger, goal);
    ledger_refresh(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

static void tell_agent(const Examination *examination)
{
    GString *news = examination->stop->news;
    const Goal *goal = examination->stop->goal;
    const Verdict *verdict = examination->verdict;
    if (!verdict) {
        g_string_append_printf(
            news,
            "Your claim got no verdict (attempt %d of %d): %s\nThis is no rejection, and the claim "
            "is kept. Just stop again, and goalctl will retry.\n",
            goal->standing.counters.attempts, MAX_IN_A_ROW, examination->trouble);
        return;
    }
    if (examination->is_repeat)
        g_string_append(news, "The files, report and results are the same as at an earlier claim, "
                              "so its verdict stands.\n");
    if (verdict->outcome == OUTCOME_WAITING)
        g_string_append(news,
                        "The judge found your side proven, with only an outside event to come.\n");
    else if (verdict->outcome == OUTCOME_BLOCKED)
        g_string_append(news, "The judge thinks that you are blocked. Look for another way; if "
                              "there is none, say that you are blocked.\n");
    else if (examination->iteration->claim->kind == CLAIM_BLOCKED)
        g_string_append(news, "The judge does not agree that you are blocked.\n");
    else
        g_string_append_printf(news, "Your claim was rejected%s.\n",
                               verdict->source == VERDICT_FROM_GATE ? "" : " by the judge");
    g_autofree char *path = goal_file(goal, "feedback.md");
    mailbox_write(path, verdict->feedback, NULL); /* only for when it is too long to inject */
}

static bool conclude(const Examination *examination, GError **error)
{
    const Stop *stop = examination->stop;
    if (stop->goal->standing.state == STATE_COMPLETE) {
        g_autofree char *said = export_on_completion(stop->workspace, stop->goal);
        g_string_append(stop->news, said ? said : "");
    }
    if (!goal_is_active(stop->goal))
        return true;
    tell_agent(examination);
    return !examination->verdict || examination->verdict->outcome != OUTCOME_WAITING ||
           stop_await_event(stop, error);
}

bool stop_examine(const Stop *stop, Claim *claim, GError **error)
{
    Goal *goal = stop->goal;
    g_auto(Snapshot) snapshot = { 0 };
    if (!goal_snapshot(stop->workspace, goal, &snapshot, true, error)) {
        claim_free(claim);
        return false;
    }
    g_auto(Examination) examination = { .stop = stop,
                                        .iteration =
                                            stop_iteration(stop, &snapshot, claim, error) };
    if (!examination.iteration || !record_attempt(stop, examination.iteration, error))
        return false;
    if (!goal_is_active(goal))
        return true;

    g_autoptr(GPtrArray) breaches = strings_new();
    if (!gates_run(stop, examination.iteration, &snapshot, &examination.settled, breaches, error) ||
        !record_evidence(&examination, error))
        return false;
    examination.submitted = examination.settled;
    if (!goal_is_active(goal))
        return true;
    const Masker *masker = workspace_masker(stop->workspace);
    if ((examination.verdict = gates_verdict(goal, examination.iteration, breaches))) {
        masker_rewrite(masker, &examination.verdict->evidence);
        masker_rewrite(masker, &examination.verdict->feedback);
    } else if ((examination.trouble = gates_trouble(examination.iteration))) {
        masker_rewrite(masker, &examination.trouble);
    } else if (!consult_judge(&examination, error)) {
        return false;
    }
    return record_outcome(&examination, error) && conclude(&examination, error);
}
