/* The evidence and the decision are recorded in two transactions, with no child running in either.
 */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/evidence.h"
#include "goalctl/git/commits.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/earlier.h"

typedef struct {
    const ClaimRequest *request;
    Watch watch;
    Evidence *evidence;
    Verdicts *verdicts;
    Criteria *criteria;
    char *judge_failure;
    Grounds grounds;
    char *fingerprint; /* if an equal claim is to get the judge's verdict again */
    bool is_repeat;
    bool has_advanced; /* through a long list, so that trying again is no going round */
} Attempt;

static void attempt_clear(Attempt *attempt)
{
    evidence_free(attempt->evidence);
    g_ptr_array_unref(attempt->verdicts);
    criteria_free(attempt->criteria);
    g_free(attempt->judge_failure);
    g_free(attempt->fingerprint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static bool is_open(const ClaimRequest *request)
{
    return loop_awaits(&request->goal->standing, request->iteration->claim->id);
}

/* Once paused, this attempt stays cancelled, even if the goal is resumed. */
static bool is_cancelled(void *data)
{
    Attempt *attempt = data;
    const Watch *outer = attempt->request->watch;
    attempt->grounds.has_lapsed |= outer->is_cancelled(outer->data) || !is_open(attempt->request);
    return attempt->grounds.has_lapsed;
}

static void announce(const char *doing, void *data)
{
    const ClaimRequest *request = ((const Attempt *)data)->request;
    goal_announce(request->workspace, request->goal, "%s", doing);
}

/* The judges' time is set aside, up to half of what is left. */
static Millis checks_deadline(const ClaimRequest *request)
{
    const GoalSpec *spec = &request->goal->spec;
    Millis reserved = 0;
    for (guint i = 0; spec_judge_at(spec, i); i++)
        reserved += judge_is_model(spec_judge_at(spec, i)) ? spec->settings.judge_timeout : 0;
    return request->deadline - MIN(reserved, (request->deadline - clock_steady()) / 2);
}

static void share(GPtrArray **array, GPtrArray *with)
{
    g_ptr_array_unref(*array);
    *array = g_ptr_array_ref(with);
}

/* What the checks wrote is no progress of the agent's. */
static bool record_evidence(const ClaimRequest *request, const Evidence *evidence, GError **error)
{
    Workspace *workspace = request->workspace;
    Goal *goal = request->goal;
    Iteration *iteration = request->iteration;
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
    share(&iteration->changed, evidence->changed);
    iteration->is_shared = evidence->is_shared;
    iteration->commits = store_log(workspace->store, &goal->spec.base_head, &iteration->head);
    goal_begin_write(workspace, goal, WRITE_PLAIN);
    ledger_add_iteration(workspace->ledger, goal->id, iteration);
    ledger_see(workspace->ledger, goal->id, iteration->tree.hex);
    ledger_see(workspace->ledger, goal->id, evidence->left.hex);
    ledger_refresh(workspace->ledger, goal);
    return workspace_commit(workspace, error);
}

/* `verdict` stays NULL if the next judge gave none. */
static bool ask_next_judge(Attempt *attempt, const ClaimRecord *record, const char *fingerprint,
                           Verdict **verdict, GError **error)
{
    const ClaimRequest *request = attempt->request;
    const Settings *settings = &request->goal->spec.settings;
    guint place = attempt->verdicts->len;
    const char *judge = spec_judge_at(&request->goal->spec, place);
    goal_announce(request->workspace, request->goal, "asking the judge (%s)", judge);
    if (!judge_is_model(judge)) {
        *verdict = verdict_by_rules(&attempt->grounds);
        return true;
    }
    Hearing hearing = {
        .workspace = request->workspace,
        .record = record,
        .options = { judge, place ? NULL : settings->judge_model, settings->judge_timeout },
        .place = place,
        .deadline = request->deadline,
        .watch = &attempt->watch,
        .fingerprint = fingerprint,
    };
    bool ok = hearing_hold(&hearing, verdict, error);
    attempt->grounds.judge_failure = attempt->judge_failure = hearing.failure;
    attempt->has_advanced |= hearing.has_advanced;
    return ok;
}

static bool awaits_judge(Attempt *attempt)
{
    is_cancelled(attempt);
    g_autoptr(Decision) so_far = decide(&attempt->grounds);
    return decision_awaits_judge(so_far);
}

/* Asks one judge after another, until there is a decision or one of them fails. */
static bool consult_judges(Attempt *attempt, const Subject *subject, const Examiner *examiner,
                           GError **error)
{
    const ClaimRequest *request = attempt->request;
    if (!awaits_judge(attempt))
        return true;
    g_autoptr(ClaimRecord) record =
        claim_record_load(request->workspace, request->goal, request->iteration->n,
                          attempt->evidence->changes, error);
    if (!record)
        return false;
    record->criteria = attempt->criteria;
    g_autofree char *fingerprint = claim_record_fingerprint(record);
    do {
        Verdict *verdict =
            attempt->verdicts->len
                ? NULL
                : ledger_verdict_for(request->workspace->ledger, request->goal->id, fingerprint);
        attempt->is_repeat = verdict;
        if (!verdict && !ask_next_judge(attempt, record, fingerprint, &verdict, error))
            return false;
        if (!verdict)
            break;
        g_ptr_array_add(attempt->verdicts, verdict);
        if (verdict->prompt_sha256 && !verdict->is_overruled &&
            (verdict->outcome == OUTCOME_NOT_ACHIEVED || verdict->outcome == OUTCOME_BLOCKED))
            attempt->fingerprint = g_strdup(fingerprint);
        if (!examine_again(attempt->evidence, subject, examiner, error))
            return false;
    } while (awaits_judge(attempt));
    return true;
}

static bool gather_grounds(Attempt *attempt, GError **error)
{
    const ClaimRequest *request = attempt->request;
    Workspace *workspace = request->workspace;
    Ledger *ledger = workspace->ledger;
    const Goal *goal = request->goal;
    g_autoptr(Iteration) baseline = ledger_iteration(ledger, goal->id, 0, DETAIL_BRIEF);
    g_autofree char *ignore_rules = ledger_ignore_rules(ledger, goal->id);
    g_autoptr(GBytes) dependencies = ledger_dependencies(ledger, goal->id);
    g_autoptr(GPtrArray) hidden = ledger_hidden_files(ledger, goal->id);
    g_autoptr(GPtrArray) additions = ledger_additions(ledger, goal->id, G_MAXINT);
    g_autoptr(Plan) plan = ledger_plan(ledger, goal->id);
    g_auto(EarlierRuns) earlier = ledger_earlier_runs(ledger, goal, request->iteration->n);
    attempt->grounds.criteria = attempt->criteria = ledger_criteria(ledger, goal->id, G_MAXINT);
    if (!ledger_ok(ledger, error))
        return false;
    attempt->grounds.has_upstream_work = !object_id_equal(&baseline->tree, &goal->spec.base_tree);
    const Subject subject = { .spec = &goal->spec,
                              .claim = request->iteration->claim->kind,
                              .earlier = &earlier,
                              .base_ignore_rules = ignore_rules,
                              .base_skipped = baseline->skipped,
                              .base_dependencies = dependencies,
                              .hidden = hidden,
                              .additions = additions,
                              .plan_files = plan ? plan->files : NULL };
    const Examiner examiner = { workspace->place,         workspace->store, &attempt->watch,
                                checks_deadline(request), announce,         attempt };
    if (!(attempt->grounds.evidence = attempt->evidence = examine(&subject, &examiner, error)))
        return false;
    attempt->evidence->is_shared = others_are_at_work(workspace, goal);
    return record_evidence(request, attempt->evidence, error) &&
           consult_judges(attempt, &subject, &examiner, error);
}

/* What the user needs to know, should this step end the loop. */
static char *detail_of(const Iteration *iteration)
{
    const Decision *decision = iteration->decision;
    if (!decision->is_settled || conditions_unmet(decision->conditions, CONDITION_STILL))
        return decision_reason(decision);
    if (iteration->claim->kind == CLAIM_BLOCKED && decision->outcome != OUTCOME_WAITING)
        return g_strdup(iteration->claim->text);
    return decision->outcome == OUTCOME_WAITING || decision->outcome == OUTCOME_BLOCKED
               ? g_strdup(decision->feedback)
               : NULL;
}

/* It is made under the write lock, so that a pause or a message that came first always wins. */
static bool record_decision(Attempt *attempt, GError **error)
{
    const ClaimRequest *request = attempt->request;
    Ledger *ledger = request->workspace->ledger;
    Goal *goal = request->goal;
    Iteration *iteration = request->iteration;
    goal_begin_write(request->workspace, goal, WRITE_DURABLE);
    attempt->grounds.has_lapsed |= !is_open(request);
    Decision *decision = iteration->decision = decide(&attempt->grounds);
    decision->time = clock_now();
    ledger_add_decision(ledger, goal->id, iteration->n, decision);
    /* A verdict that decided nothing stands only in its condition, and in the log. */
    bool is_judged = decision->is_settled && !decision_is_by_gate(decision);
    for (guint i = 0; is_judged && i < attempt->criteria->all->len; i++) {
        const Criterion *criterion = attempt->criteria->all->pdata[i];
        if (criterion->since == iteration->n)
            ledger_add_criterion(ledger, goal->id, criterion);
    }
    for (guint i = 0; is_judged && i < attempt->verdicts->len; i++) {
        Verdict *verdict = attempt->verdicts->pdata[i];
        verdict->iteration = iteration->n;
        verdict->time = decision->time;
        ledger_add_verdict(ledger, goal->id, verdict,
                           i + 1 == attempt->verdicts->len ? attempt->fingerprint : NULL);
    }
    attempt->is_repeat &= is_judged;
    g_autofree char *detail = detail_of(iteration);
    goal_step(request->workspace, goal,
              (Step){ .kind = request->is_last ? STEP_LAST_DECISION : STEP_DECISION,
                      .claim = iteration->claim->id,
                      .claim_kind = iteration->claim->kind,
                      .progressed = attempt->has_advanced,
                      .decision = decision },
              detail);
    goal->activity.time = clock_now();
    g_clear_pointer(&goal->activity.doing, g_free);
    ledger_set_activity(ledger, goal);
    ledger_refresh(ledger, goal);
    return workspace_commit(request->workspace, error);
}

bool claim_settle(const ClaimRequest *request, bool *is_repeat, GError **error)
{
    g_auto(Attempt) attempt = {
        .request = request,
        .watch = { is_cancelled, &attempt },
        .verdicts = verdicts_new(),
    };
    attempt.grounds = (Grounds){ .spec = &request->goal->spec,
                                 .claim = request->iteration->claim->kind,
                                 .verdicts = attempt.verdicts,
                                 .amend = request->amend };
    boundary_look_again();
    bool ok = is_cancelled(&attempt) ||
              (gather_grounds(&attempt, error) && record_decision(&attempt, error));
    *is_repeat = attempt.is_repeat;
    return ok;
}
