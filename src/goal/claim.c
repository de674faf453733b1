/* A Stop with a claim: examine, ask the judge, decide. It is recorded in three transactions, with
 * no child running in any: the attempt, then the evidence, then the decision. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/earlier.h"

typedef struct {
    const Stop *stop;
    Iteration *iteration;
    bool was_cancelled;
    Watch watch;
    Evidence *evidence;
    GPtrArray *verdicts; /* the judges', and then goalctl's own if it has objections */
    GPtrArray *calls;
    Decision decision;
    char *fingerprint; /* if an equal claim is to get the judge's verdict again */
    bool is_repeat;
    bool counts; /* the claim was still open when it was decided */
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    iteration_free(attempt->iteration);
    evidence_free(attempt->evidence);
    g_ptr_array_unref(attempt->verdicts);
    g_ptr_array_unref(attempt->calls);
    decision_clear(&attempt->decision);
    g_free(attempt->fingerprint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* A resume does not take back a pause: what was stopped has no result. */
static bool is_cancelled(void *data)
{
    Attempt *attempt = data;
    const Stop *stop = attempt->stop;
    attempt->was_cancelled |= stop->watch.is_cancelled(stop->watch.data);
    attempt->was_cancelled |= !loop_awaits(&stop->goal->standing, attempt->iteration->claim->id);
    return attempt->was_cancelled;
}

static void announce(const char *doing, void *data)
{
    const Stop *stop = ((const Attempt *)data)->stop;
    goal_announce(stop->workspace, stop->goal, "%s", doing);
}

/* NULL past the last. */
static const char *judge_at(const Goal *goal, guint index)
{
    const GPtrArray *others = goal->spec.settings.also_judge;
    if (!index)
        return goal_judge(goal);
    return index <= others->len ? others->pdata[index - 1] : NULL;
}

/* The judges' time is set aside, up to half of what is left. */
static Millis checks_deadline(const Stop *stop)
{
    const Goal *goal = stop->goal;
    Millis reserved = 0;
    for (guint i = 0; judge_at(goal, i); i++)
        reserved += judge_is_model(judge_at(goal, i)) ? goal->spec.settings.judge_timeout : 0;
    return stop->deadline - MIN(reserved, (stop->deadline - clock_steady()) / 2);
}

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

static void share(GPtrArray **array, GPtrArray *with)
{
    g_ptr_array_unref(*array);
    *array = g_ptr_array_ref(with);
}

/* What the checks wrote is no progress of the agent's. */
static bool record_evidence(const Attempt *attempt, GError **error)
{
    Workspace *workspace = attempt->stop->workspace;
    Goal *goal = attempt->stop->goal;
    Iteration *iteration = attempt->iteration;
    const Evidence *evidence = attempt->evidence;
    if (!object_id_equal(&iteration->tree, &evidence->tree)) {
        g_autoptr(GPtrArray) changes =
            diff_trees(workspace->store, &goal->tree, &evidence->tree, DIFF_COUNTS, error);
        if (!changes)
            return false;
        iteration->tree = evidence->tree;
        share(&iteration->changes, changes);
    }
    share(&iteration->skipped, evidence->skipped);
    share(&iteration->runs, evidence->runs);
    share(&iteration->findings, evidence->findings);
    share(&iteration->fixed, evidence->fixed);
    iteration->is_shared = evidence->is_shared;
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    ledger_add_iteration(workspace->ledger, goal->id, iteration);
    ledger_see(workspace->ledger, goal->id, iteration->tree.hex);
    ledger_see(workspace->ledger, goal->id, evidence->left.hex);
    ledger_refresh(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

/* Gives NULL if the next judge gave no verdict. */
static Verdict *ask_next_judge(Attempt *attempt, const ClaimRecord *record)
{
    const Stop *stop = attempt->stop;
    const Settings *settings = &stop->goal->spec.settings;
    guint index = attempt->verdicts->len;
    g_autofree char *judge = g_strdup(judge_at(stop->goal, index)),
                    *model = index ? NULL : g_strdup(settings->judge_model);
    const JudgeOptions options = { judge, model,
                                   MIN(settings->judge_timeout, stop->deadline - clock_steady()) };
    goal_announce(stop->workspace, stop->goal, "asking the judge (%s)", judge);
    JudgeCall *call = NULL;
    Verdict *verdict = judge_claim(stop->workspace, record, &options, &attempt->watch, &call);
    if (call)
        g_ptr_array_add(attempt->calls, call);
    return verdict;
}

/* Asks one judge after another, until there is a decision or one of them fails. */
static bool consult_judges(Attempt *attempt, const Subject *subject, const Examiner *examiner,
                           GError **error)
{
    Workspace *workspace = attempt->stop->workspace;
    Goal *goal = attempt->stop->goal;
    g_autoptr(ClaimRecord) record = claim_record_load(workspace, goal, attempt->iteration->n,
                                                      attempt->evidence->changes, error);
    if (!record)
        return false;
    g_autofree char *fingerprint = claim_record_fingerprint(record);
    while (attempt->decision.kind == DECISION_NEEDS_JUDGE && !is_cancelled(attempt)) {
        Verdict *verdict = attempt->verdicts->len
                               ? NULL
                               : ledger_verdict_for(workspace->ledger, goal->id, fingerprint);
        attempt->is_repeat = verdict;
        if (!verdict && !(verdict = ask_next_judge(attempt, record)))
            break;
        g_ptr_array_add(attempt->verdicts, verdict);
        if (verdict->prompt_sha256 &&
            (verdict->outcome == OUTCOME_NOT_ACHIEVED || verdict->outcome == OUTCOME_BLOCKED))
            attempt->fingerprint = g_strdup(fingerprint);
        if (!examine_again(attempt->evidence, subject, examiner, error))
            return false;
        decision_clear(&attempt->decision);
        attempt->decision = decide(subject, attempt->evidence, attempt->verdicts);
    }
    /* The agreement of only some of the judges is no verdict on the claim. */
    if (attempt->decision.kind == DECISION_NEEDS_JUDGE)
        g_ptr_array_set_size(attempt->verdicts, 0);
    return true;
}

static bool reach_decision(Attempt *attempt, const Subject *subject, GError **error)
{
    const Stop *stop = attempt->stop;
    Workspace *workspace = stop->workspace;
    const Examiner examiner = { workspace->place,      workspace->store, &attempt->watch,
                                checks_deadline(stop), announce,         attempt };
    Evidence *evidence = attempt->evidence = examine(subject, &examiner, error);
    if (!evidence)
        return false;
    evidence->is_shared = others_are_at_work(workspace, stop->goal);
    if (!record_evidence(attempt, error))
        return false;
    attempt->decision = decide(subject, evidence, attempt->verdicts);
    if (attempt->decision.kind != DECISION_NEEDS_JUDGE || is_cancelled(attempt))
        return true;
    return consult_judges(attempt, subject, &examiner, error);
}

static const Verdict *deciding_verdict(const Attempt *attempt)
{
    return attempt->verdicts->len ? attempt->verdicts->pdata[attempt->verdicts->len - 1] : NULL;
}

static const char *why_no_verdict(const Attempt *attempt)
{
    if (attempt->was_cancelled)
        return "the user stepped in while it was examined";
    const GPtrArray *calls = attempt->calls;
    return calls->len ? ((const JudgeCall *)calls->pdata[calls->len - 1])->error
                      : attempt->decision.reason;
}

/* What the user needs to know, should this step end the loop. */
static const char *detail_of(const Attempt *attempt)
{
    const Claim *claim = attempt->iteration->claim;
    const Verdict *verdict = deciding_verdict(attempt);
    if (!verdict)
        return why_no_verdict(attempt);
    if (attempt->decision.kind == DECISION_VOID)
        return verdict->evidence;
    if (claim->kind == CLAIM_BLOCKED && verdict->outcome != OUTCOME_WAITING)
        return claim->text;
    return verdict->outcome == OUTCOME_WAITING || verdict->outcome == OUTCOME_BLOCKED
               ? verdict->feedback
               : NULL;
}

/* A verdict that goalctl overrules, or that comes after a pause or a message, is only logged. */
static bool record_decision(Attempt *attempt, GError **error)
{
    Workspace *workspace = attempt->stop->workspace;
    Goal *goal = attempt->stop->goal;
    const Claim *claim = attempt->iteration->claim;
    Decision *decision = &attempt->decision;
    if (decision->feedback) {
        Verdict *own = verdict_from_gate(decision->reason, decision->feedback);
        g_ptr_array_set_size(attempt->verdicts, 0);
        g_ptr_array_add(attempt->verdicts, own);
        g_clear_pointer(&attempt->fingerprint, g_free);
    }
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    EACH (const JudgeCall, call, attempt->calls)
        ledger_add_judge_call(workspace->ledger, goal->id, call);
    attempt->counts = loop_awaits(&goal->standing, claim->id);
    EACH (Verdict, verdict, attempt->verdicts) {
        verdict->iteration = attempt->iteration->n;
        verdict->time = clock_now();
        if (attempt->counts)
            ledger_add_verdict(workspace->ledger, goal->id, verdict,
                               verdict == deciding_verdict(attempt) ? attempt->fingerprint : NULL);
    }
    const Step step = {
        .kind = STEP_DECISION, .claim = claim->id, .claim_kind = claim->kind, .decision = decision
    };
    goal_step(workspace, goal, step, attempt->counts ? detail_of(attempt) : NULL);
    goal->activity.time = clock_now();
    g_clear_pointer(&goal->activity.doing, g_free);
    ledger_set_activity(workspace->ledger, goal);
    ledger_refresh(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

static void tell_agent(const Attempt *attempt)
{
    GString *news = attempt->stop->news;
    const Goal *goal = attempt->stop->goal;
    const Verdict *verdict = deciding_verdict(attempt);
    if (!attempt->counts) {
        g_string_append(
            news,
            "Your claim has lapsed, since the user wrote to you or amended the goal after it. Do what they ask, and claim again.\n");
        return;
    }
    if (!verdict) {
        g_string_append_printf(
            news,
            "Your claim got no verdict (attempt %d of %d): %s\nThis is no rejection, and the claim is kept. Just stop again, and goalctl will retry.\n",
            MAX(goal->standing.counters.attempts, 1), MAX_IN_A_ROW, why_no_verdict(attempt));
        return;
    }
    if (attempt->is_repeat && verdict->source == VERDICT_FROM_JUDGE)
        g_string_append(
            news,
            "The files, report and results are the same as at an earlier claim, so its verdict stands.\n");
    if (attempt->decision.kind == DECISION_VOID)
        g_string_append(news, "Your claim is void.\n");
    else if (verdict->outcome == OUTCOME_WAITING)
        g_string_append(news,
                        "The judge found your side proven, with only an outside event to come.\n");
    else if (verdict->outcome == OUTCOME_BLOCKED)
        g_string_append(
            news,
            "The judge thinks that you are blocked. Look for another way; if there is none, say that you are blocked.\n");
    else if (attempt->iteration->claim->kind == CLAIM_BLOCKED)
        g_string_append(news, "The judge does not agree that you are blocked.\n");
    else
        g_string_append_printf(news, "Your claim was rejected%s.\n",
                               verdict->source == VERDICT_FROM_GATE ? "" : " by the judge");
    g_autofree char *path = goal_file(goal, "feedback.md");
    g_autofree char *feedback = text_printable(verdict->feedback);
    mailbox_write(path, feedback, NULL); /* only for when it is too long to inject */
}

static bool conclude(const Attempt *attempt, GError **error)
{
    const Stop *stop = attempt->stop;
    if (stop->goal->standing.state == STATE_COMPLETE) {
        g_autofree char *said = export_on_completion(stop->workspace, stop->goal);
        g_string_append(stop->news, said ? said : "");
    }
    if (!goal_is_active(stop->goal))
        return true;
    tell_agent(attempt);
    if (attempt->counts && attempt->decision.outcome == OUTCOME_WAITING)
        return stop_await_event(stop, error);
    return true;
}

static bool carry_out(Attempt *attempt, GError **error)
{
    Ledger *ledger = attempt->stop->workspace->ledger;
    const Goal *goal = attempt->stop->goal;
    g_autoptr(Iteration) baseline = ledger_iteration(ledger, goal->id, 0, DETAIL_BRIEF);
    g_autofree char *ignore_rules = ledger_ignore_rules(ledger, goal->id);
    g_autoptr(GBytes) dependencies = ledger_dependencies(ledger, goal->id);
    g_autoptr(GPtrArray) hidden = ledger_hidden_files(ledger, goal->id);
    g_autoptr(GPtrArray) additions = ledger_additions(ledger, goal->id, G_MAXINT);
    g_auto(EarlierRuns) earlier = ledger_earlier_runs(ledger, goal, attempt->iteration->n);
    if (!ledger_ok(ledger, error))
        return false;
    const Subject subject = { &goal->spec,
                              attempt->iteration->claim->kind,
                              &earlier,
                              ignore_rules,
                              baseline->skipped,
                              dependencies,
                              hidden,
                              additions };
    return reach_decision(attempt, &subject, error) && record_decision(attempt, error) &&
           conclude(attempt, error);
}

bool stop_examine(const Stop *stop, Claim *claim, GError **error)
{
    g_auto(Snapshot) snapshot = { 0 };
    boundary_look_again();
    if (!goal_follow_upstream(stop->workspace, stop->goal, error) ||
        !goal_snapshot(stop->workspace, stop->goal, &snapshot, false, error)) {
        claim_free(claim);
        return false;
    }
    g_auto(Attempt) attempt = {
        .stop = stop,
        .iteration = stop_iteration(stop, &snapshot, claim, error),
        .watch = { is_cancelled, &attempt },
        .verdicts = verdicts_new(),
        .calls = g_ptr_array_new_with_free_func((GDestroyNotify)judge_call_free),
    };
    if (!attempt.iteration || !record_attempt(stop, attempt.iteration, error))
        return false;
    return is_cancelled(&attempt) ? conclude(&attempt, error) : carry_out(&attempt, error);
}
