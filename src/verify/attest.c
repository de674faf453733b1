/* From a verdict in the ledger to what a note says of it. */
#include "attest.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/git/commits.h"
#include "goalctl/judge.h"
#include "goalctl/ledger/criteria.h"
#include "goalctl/ledger/decisions.h"
#include "goalctl/model/addition.h"
#include "goalctl/model/finding.h"
#include "goalctl/verify.h"

#define MAX_NAMED 10
#define MAX_LINES 50 /* of each kind, in one paragraph */

static void add_line(GPtrArray *lines, const char *kind, const char *text)
{
    if (lines->len < MAX_LINES)
        strings_addf(lines, "%s%s%s", kind ? kind : "", kind ? " | " : "", text);
    else if (lines->len == MAX_LINES)
        strings_addf(lines, "and more");
}

/* Only the first judge is given a model, and an amendment may have changed that since. */
static char *name_judge(Ledger *ledger, const Goal *goal, const Iteration *iteration, guint index)
{
    const Verdict *verdict = iteration->verdicts->pdata[index];
    g_autoptr(Goal) then =
        !index && verdict->prompt_sha256 ? ledger_goal_at(ledger, goal->id, iteration->n) : NULL;
    const char *model = then ? then->spec.settings.judge_model : NULL;
    return model ? g_strdup_printf("%s (%s)", verdict->by, model) : g_strdup(verdict->by);
}

/* The judges who gave the outcome share one paragraph. A model speaks for them, if one is there. */
static void add_judges(Attestation *attestation, Workspace *workspace, const Goal *goal,
                       const Iteration *iteration)
{
    const Verdict *speaker = NULL;
    GString *names = g_string_new(NULL);
    bool has_model = false;
    for (guint i = 0; i < iteration->verdicts->len; i++) {
        const Verdict *verdict = iteration->verdicts->pdata[i];
        g_autofree char *name = name_judge(workspace->ledger, goal, iteration, i);
        has_model |= judge_is_model(verdict->by);
        if (iteration->verdicts->len > 1)
            add_line(attestation->opinions, outcome_names[verdict->outcome], name);
        if (verdict->outcome != attestation->outcome)
            continue;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
        if (!speaker || !speaker->prompt_sha256)
            speaker = verdict;
    }
    attestation->judge = g_string_free(speaker ? names : g_string_assign(names, BY_GATE), false);
    if (!speaker)
        return;
    attestation->prompt_sha256 = g_strdup(speaker->prompt_sha256);
    EACH (const Requirement, requirement, speaker->requirements)
        add_line(attestation->requirements, grade_names[requirement->grade], requirement->text);
    if (speaker->is_on_whole)
        strings_addf(attestation->remarks, "the verdict is on the whole, and grades no criteria");
    if (!has_model)
        strings_addf(attestation->remarks, "no model read the objective");
}

/* Those that the claim was held to. A grade counts only if the claim's condition rests on it. */
static void add_criteria(Attestation *attestation, Ledger *ledger, const Goal *goal,
                         const Iteration *iteration)
{
    g_autoptr(Criteria) criteria = ledger_criteria(ledger, goal->id, iteration->n);
    EACH (const Condition, condition, iteration->decision->conditions) {
        if (condition->kind != CONDITION_CRITERION)
            continue;
        const Criterion *criterion = criteria_find(criteria, condition->subject);
        bool counts = criterion && criterion->is_graded && condition->status != STATUS_UNKNOWN;
        attestation_add_criterion(attestation, condition->subject,
                                  counts ? (int)criterion->grade : UNKNOWN,
                                  criterion ? criterion->text : "");
    }
    g_autofree char *only = strings_summary(goal->spec.settings.only, 10);
    if (*only)
        strings_addf(attestation->remarks,
                     "the criteria are only a part of the plan, picked by --only %s", only);
    if (criteria->all->len && !attestation->criteria->len && attestation_approves(attestation))
        strings_addf(attestation->remarks,
                     "an earlier verdict listed criteria, which this one did not go by");
}

/* Where the hidden tests lie, and how the user is notified, is nobody else's business. */
static char *public_options(const char *options)
{
    return pattern_replace("(?<!\\S)--(?:hidden|notify)[ =]\\K(?:'[^']*'|\\\\.|[^\\s'])+", options,
                           "[private]");
}

static void add_request(Attestation *attestation, Workspace *workspace, const Goal *goal, int n)
{
    attestation->objective = g_strdup(goal->spec.objective);
    if (goal->spec.origin == ORIGIN_COMMIT_MESSAGES)
        strings_addf(attestation->remarks, "the objective is the author's own commit messages");
    g_autoptr(GPtrArray) additions = ledger_additions(workspace->ledger, goal->id, n);
    EACH (const Addition, addition, additions) {
        if (addition->kind == ADDITION_MESSAGE) {
            attestation->messages++;
            continue;
        }
        g_autofree char *options = public_options(addition->options);
        g_autofree char *line = g_strjoin(" ", options ? options : "", addition->text, NULL);
        add_line(attestation->amendments, NULL, g_strstrip(line));
    }
}

static void remark_on(Attestation *attestation, const char *what, const GPtrArray *names)
{
    g_autofree char *listed = strings_summary(names, MAX_LINES);
    if (names->len)
        strings_addf(attestation->remarks, "%s: %s", what, listed);
}

static void add_allowances(Attestation *attestation, Ledger *ledger, const Goal *goal,
                           const Iteration *iteration)
{
    g_autoptr(Goal) then = ledger_goal_at(ledger, goal->id, iteration->n);
    if (then)
        remark_on(attestation, "the user allowed, with --allow-changed",
                  then->spec.settings.allow_changed);
    remark_on(attestation, "old tests whose expectation was changed", iteration->changed);
    EACH (const Run, run, iteration->runs)
        if (run_is_check(run))
            remark_on(attestation, "excused, since they failed at the baseline", run->excused);
}

/* Of the hidden tests it gives only the counts. */
static void add_evidence(Attestation *attestation, const Iteration *iteration)
{
    EACH (const Run, run, iteration->runs) {
        g_autofree char *result = run_result(run);
        if (run_is_check(run))
            add_line(attestation->checks, result, run->command);
        else if (run->view == VIEW_HIDDEN)
            strings_addf(attestation->remarks, "with the user's hidden tests: %s", result);
    }
    EACH (const char, test, iteration->fixed)
        add_line(attestation->fixed, NULL, test);
    EACH (const Finding, finding, iteration->findings) {
        g_autofree char *text = finding_text(finding);
        add_line(attestation->findings, NULL, text);
    }
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    EACH (Skip, skip, iteration->skipped)
        g_ptr_array_add(unseen, skip->path);
    g_autofree char *names = strings_summary(unseen, MAX_NAMED);
    if (unseen->len)
        strings_addf(attestation->remarks,
                     "not judged, and perhaps different from the commit when the checks ran: %s",
                     names);
    if (iteration->is_shared)
        strings_addf(attestation->remarks, "another goal shared the checkout");
}

char *changes_outside(Store *store, const GoalSpec *spec, const ObjectId *base,
                      const ObjectId *tree)
{
    g_autofree char *prefix = goal_prefix(spec);
    if (!*prefix)
        return NULL;
    g_autoptr(GPtrArray) changes = diff_trees(store, base, tree, DIFF_PATHS, NULL),
                         paths = g_ptr_array_new();
    if (!changes)
        return g_strdup("unknown, since the snapshots are gone");
    EACH (Change, change, changes) {
        if (!g_str_has_prefix(change->path, prefix))
            g_ptr_array_add(paths, change->path);
        else if (!g_str_has_prefix(change->old_path, prefix))
            g_ptr_array_add(paths, change->old_path);
    }
    return paths->len ? strings_summary(paths, MAX_NAMED) : NULL;
}

Attestation *attest(Workspace *workspace, const Goal *goal, const Iteration *iteration)
{
    Attestation *attestation = attestation_new();
    attestation->outcome = iteration->decision->outcome;
    attestation->time = iteration->decision->time;
    EACH (const Condition, condition, iteration->decision->conditions)
        g_ptr_array_add(attestation->conditions, condition_line(condition));
    attestation->tree = iteration->tree;
    attestation->base = iteration->base;
    add_criteria(attestation, workspace->ledger, goal, iteration);
    if (attestation_approves(attestation))
        attestation->change =
            store_change_id(workspace->store, &attestation->base, &iteration->tree);
    attestation->folder = goal_folder(&goal->spec);
    attestation->outside =
        changes_outside(workspace->store, &goal->spec, &iteration->base, &iteration->tree);
    attestation->id = g_strdup_printf("g%d:%d", goal->id, iteration->n);
    if (goal->spec.origin == ORIGIN_COMMIT_MESSAGES)
        attestation->messages_of = iteration->head;
    add_request(attestation, workspace, goal, iteration->n);
    add_judges(attestation, workspace, goal, iteration);
    add_evidence(attestation, iteration);
    add_allowances(attestation, workspace->ledger, goal, iteration);
    return attestation;
}

static bool has_same(NoteIndex *notes, const Attestation *wanted)
{
    g_autoptr(GPtrArray) found = note_index_about(notes, &wanted->tree);
    EACH (const Attestation, attestation, found)
        if (attestation_is_same(attestation, wanted))
            return true;
    return false;
}

/* Whether a verdict from another ledger came before ours, as far as one clock can show. */
static bool came_before(Store *store, const Attestation *theirs, const Attestation *ours)
{
    Millis now = clock_now();
    /* Theirs is dated in our future, so nobody can tell; and any doubt is a no. */
    if (!attestation_approves(ours) && theirs->time > now)
        return true;
    g_autoptr(NoteIndex) then = ours->time <= now ? note_index_before(store, ours->time) : NULL;
    return then && has_same(then, theirs);
}

static void add_once(GPtrArray *names, const char *name)
{
    if (!strings_contain(names, name))
        g_ptr_array_add(names, g_strdup(name));
}

void attest_order(Workspace *workspace, NoteIndex *notes, Attestation *ours, bool is_fresh)
{
    bool approves = attestation_approves(ours), is_earlier = true;
    g_autoptr(GPtrArray) own = strings_new();
    g_autoptr(GArray) keys = ledger_verdicts_on(workspace->ledger, &ours->tree);
    for (guint i = 0; i < keys->len; i++) {
        const VerdictKey *key = &g_array_index(keys, VerdictKey, i);
        g_autofree char *id = g_strdup_printf("g%d:%d", key->goal, key->iteration);
        g_autofree char *name = verdict_name(id, key->time);
        add_once(own, name);
        is_earlier &= !g_str_equal(id, ours->id);
        if (is_earlier && (key->outcome == OUTCOME_ACHIEVED) != approves)
            add_once(ours->after, name);
    }
    g_autoptr(GPtrArray) found = note_index_about(notes, &ours->tree);
    EACH (const Attestation, other, found) {
        /* An objection keeps what an earlier export knew. An approval takes no note's word. */
        if (!approves && attestation_is_same(other, ours))
            EACH (const char, name, other->after)
                add_once(ours->after, name);
        g_autofree char *name = verdict_name(other->id, other->time);
        if (!other->time || attestation_approves(other) == approves || strings_contain(own, name) ||
            attestation_follows(other, ours))
            continue;
        if (is_fresh || came_before(workspace->store, other, ours))
            add_once(ours->after, name);
    }
}
