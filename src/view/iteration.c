/* One iteration in detail, and the log of verdicts. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_BAR 20
#define MAX_IDS 10
#define MAX_PATH_COLUMN 50
#define MAX_QUOTED (4 * KIB)

Style outcome_style(Outcome outcome)
{
    return outcome == OUTCOME_ACHIEVED  ? STYLE_GOOD
           : outcome == OUTCOME_WAITING ? STYLE_NOTABLE
                                        : STYLE_BAD;
}

static void heading(Page *page, const char *title)
{
    page_gap(page);
    page_line(page, STYLE_BOLD, "%s", title);
}

static char *change_name(const Change *change)
{
    g_autofree char *name = change->kind == CHANGE_RENAMED
                                ? g_strconcat(change->old_path, " => ", change->path, NULL)
                                : g_strconcat(change->path,
                                              change->kind == CHANGE_ADDED     ? " (new)"
                                              : change->kind == CHANGE_DELETED ? " (gone)"
                                                                               : "",
                                              NULL);
    return text_line(name);
}

static void add_bar(Page *page, Style style, char sign, int lines, int most)
{
    g_autofree char *bar = g_strnfill(
        (gsize)(most <= MAX_BAR ? lines : ((int64_t)lines * MAX_BAR + most - 1) / most), sign);
    page_add(page, style, "%s", bar);
}

void view_stat(Page *page, const GPtrArray *changes)
{
    int widest = 0, most = 0;
    EACH (const Change, change, changes) {
        g_autofree char *name = change_name(change);
        widest = CLAMP(text_width(name), widest, MAX_PATH_COLUMN);
        most = MAX(most, change->added + change->deleted);
    }
    EACH (const Change, change, changes) {
        g_autofree char *name = change_name(change);
        page_line(page, STYLE_PLAIN, "  %s%*s | ", name, MAX(widest - text_width(name), 0), "");
        if (change->added == UNKNOWN) {
            page_add(page, STYLE_DIM, "not text");
            continue;
        }
        page_add(page, STYLE_PLAIN, "%4d ", change->added + change->deleted);
        add_bar(page, STYLE_GOOD, '+', change->added, most);
        add_bar(page, STYLE_BAD, '-', change->deleted, most);
    }
    g_autofree char *summary = changes_summary(changes);
    page_line(page, STYLE_PLAIN, "  %s", changes->len ? summary : "no change");
}

static void add_requirement(Page *page, const Requirement *requirement)
{
    g_autofree char *text = requirement->id
                                ? g_strjoin(" ", requirement->id, requirement->text, NULL)
                                : g_strdup(requirement->text);
    page_line(page, grade_style(requirement->grade), "  %-12s ", grade_names[requirement->grade]);
    page_prose(page, STYLE_PLAIN, text);
    if (requirement->why && *requirement->why) {
        page_line(page, STYLE_DIM, "%15swhy: ", "");
        page_prose(page, STYLE_PLAIN, requirement->why);
    }
    EACH (const Citation, citation, requirement->see) {
        page_line(page, STYLE_DIM, "%15ssee: ", "");
        page_add(page, STYLE_PLAIN, "%s", citation->text);
        if (citation_fault(citation))
            page_add(page, STYLE_BAD, " (%s)", citation_fault(citation));
    }
}

void view_verdict(Page *page, const Verdict *verdict)
{
    page_line(page, STYLE_BOLD, "Verdict: ");
    page_add(page, outcome_style(verdict->outcome), "%s", outcome_names[verdict->outcome]);
    page_add(page, STYLE_PLAIN, "%s, by %s", verdict->is_on_whole ? " on the whole" : "",
             verdict->by);
    EACH (const Requirement, requirement, verdict->requirements)
        add_requirement(page, requirement);
    if (*verdict->evidence && !g_str_has_prefix(verdict->feedback, verdict->evidence)) {
        page_line(page, STYLE_DIM, "  %-12s ", "evidence");
        page_prose(page, STYLE_PLAIN, verdict->evidence);
    }
    if (*verdict->feedback) {
        page_line(page, STYLE_DIM, "  %-12s ", "feedback");
        page_prose(page, STYLE_PLAIN, verdict->feedback);
    }
}

static Style run_style(const Run *run)
{
    if (run->is_inconclusive || (run->exit == UNKNOWN && !run->timed_out))
        return STYLE_NOTABLE;
    /* To fail without the change is no fault. */
    if (run->view == VIEW_BASELINE || run->view == VIEW_NEW_TESTS)
        return STYLE_PLAIN;
    return !run->timed_out && !run_failed(run) ? STYLE_GOOD : STYLE_BAD;
}

static void run_headline(Page *page, const Run *run, guint number)
{
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run);
    page_line(page, STYLE_NOTABLE, "  %u. ", number);
    page_add(page, STYLE_PLAIN, "%s", command);
    page_line(page, STYLE_DIM, "     %s: ", run_label(run));
    page_prose(page, run_style(run), result);
}

static void add_circumstances(Page *page, const Run *run)
{
    static const char *const places[N_SCRATCH_MEANS] = { [SCRATCH_NONE] = "the work tree",
                                                         [SCRATCH_OVERLAY] = "a scratch overlay",
                                                         [SCRATCH_COPY] = "a scratch copy",
                                                         [SCRATCH_AUTO] = "a scratch tree" };
    if (run->confinement == CONFINEMENT_UNKNOWN)
        return;
    g_autofree char *duration = duration_text(run->duration);
    page_line(page, STYLE_DIM, "     took %s in %s, ", duration, places[run->scratch]);
    if (run->confinement == CONFINEMENT_NONE)
        page_add(page, STYLE_DIM, "unconfined");
    else
        page_add(page, STYLE_DIM, "confined by %s", confinement_names[run->confinement]);
}

static void add_runs(Page *page, const Iteration *iteration)
{
    guint number = 0;
    EACH (const Run, run, iteration->runs) {
        if (!number++)
            heading(page, "Runs (`--output N` shows one)");
        run_headline(page, run, number);
        if (run->view == VIEW_SUBMITTED && !object_id_equal(&run->tree, &iteration->tree))
            page_add(page, STYLE_NOTABLE, " (stale)");
        g_autofree char *names = strings_summary(run->failing, 10);
        if (*names) {
            page_line(page, STYLE_DIM, "     failing: ");
            page_prose(page, STYLE_PLAIN, names);
        }
        g_autofree char *excused = strings_summary(run->excused, 10);
        if (*excused) {
            page_line(page, STYLE_DIM, "     excused: ");
            page_prose(page, STYLE_PLAIN, excused);
        }
        if (run->cut_short) {
            page_line(page, STYLE_DIM, "     cut short: ");
            page_prose(page, STYLE_PLAIN, run->cut_short);
        }
        add_circumstances(page, run);
    }
    if (iteration->fixed->len)
        heading(page, "Tests that fail without the change and pass with it");
    EACH (const char, test, iteration->fixed)
        page_line(page, STYLE_GOOD, "  %s", test);
    if (iteration->changed->len)
        heading(page, "Changed tests, which fail as they were and prove nothing");
    EACH (const char, test, iteration->changed)
        page_line(page, STYLE_NOTABLE, "  %s", test);
}

static void add_quoted(Page *page, const char *title, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *brief = text_abridge(text, MAX_QUOTED);
    heading(page, title);
    page_line(page, STYLE_PLAIN, "  ");
    page_prose(page, STYLE_PLAIN, brief);
}

/* The baseline and the latest iteration have all of it, and any other what had been said by then.
 */
static void add_request(Page *page, Ledger *ledger, const Goal *goal, int n)
{
    g_autoptr(GPtrArray) additions = additions_to_show(ledger, goal);
    heading(page, "What was asked");
    g_autofree char *objective = n ? text_summary(goal->spec.objective, 4 * PAGE_WIDTH)
                                   : text_abridge(goal->spec.objective, MAX_QUOTED);
    page_field(page, "objective", STYLE_PLAIN, objective);
    EACH (const Addition, addition, additions) {
        if (addition->iteration > n && n != 0 && n != goal->iterations)
            break;
        g_autofree char *text = addition_text(addition), *brief = text_abridge(text, MAX_QUOTED);
        page_field(page, addition_label(addition), STYLE_PLAIN, brief);
        page_add(page, STYLE_DIM, " (after g%d:%d)", goal->id, addition->iteration - 1);
    }
}

static void add_upstream(Page *page, const Iteration *iteration)
{
    g_autoptr(GPtrArray) commits = upstream_commits(iteration);
    if (commits->len || iteration->upstream_doubt)
        heading(page, "Upstream's work, which has moved the baseline");
    EACH (const char, commit, commits)
        page_line(page, STYLE_PLAIN, "  %s", commit);
    if (iteration->upstream_doubt)
        page_field(page, "in doubt", STYLE_NOTABLE, iteration->upstream_doubt);
}

static void add_condition(Page *page, const Condition *condition)
{
    g_autofree char *subject = text_summary(condition->subject ? condition->subject : "", 200);
    const ConditionWords *words = &condition_kinds[condition->kind];
    bool is_untried = condition->status == STATUS_UNKNOWN && !condition->detail;
    page_line(page, status_style(condition->status), "  %-8s", status_names[condition->status]);
    page_add(page, STYLE_PLAIN, "%s: %s", words->name, *subject ? subject : words->holds);
    page_add(page, STYLE_DIM, "%s", is_untried ? " (not reached)" : "");
    for (const char *const *text = LIST(condition->detail, condition->cure); *text; text++) {
        page_line(page, STYLE_DIM, "%10s%s", "", *text == condition->cure ? "cure: " : "");
        page_prose(page, STYLE_PLAIN, *text);
    }
}

/* A few that are not met stand alone. Otherwise those of one status share a row. */
static void add_criterion_conditions(Page *page, const Conditions *conditions, Status status)
{
    g_autoptr(GPtrArray) ids = criterion_ids(conditions, status);
    if (status == STATUS_FAILED && ids->len <= MAX_IDS) {
        EACH (const Condition, condition, conditions)
            if (condition->kind == CONDITION_CRITERION && condition->status == status)
                add_condition(page, condition);
    } else if (ids->len) {
        g_autofree char *names = strings_summary(ids, MAX_IDS);
        page_line(page, status_style(status), "  %-8s", status_names[status]);
        page_add(page, STYLE_PLAIN, "%s: ", ids->len > 1 ? "criteria" : "criterion");
        page_prose(page, STYLE_PLAIN, names);
    }
}

void view_decision(Page *page, const Iteration *iteration)
{
    static const Status order[] = { STATUS_MET, STATUS_FAILED, STATUS_UNKNOWN };
    if (!iteration->decision)
        return;
    heading(page, "Conditions");
    EACH (const Condition, condition, iteration->decision->conditions)
        if (condition->kind != CONDITION_CRITERION)
            add_condition(page, condition);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        add_criterion_conditions(page, iteration->decision->conditions, order[i]);
    g_autoptr(GPtrArray) verdicts = verdicts_to_show(iteration);
    EACH (const Verdict, verdict, verdicts) {
        page_gap(page);
        view_verdict(page, verdict);
    }
}

void view_iteration(Page *page, Ledger *ledger, const Goal *goal, const Iteration *iteration)
{
    static const char *const kinds[N_ITERATION_KINDS] = { [ITERATION_BASELINE] = ", the baseline",
                                                          [ITERATION_STOP] = "",
                                                          [ITERATION_RESTORE] =
                                                              ", before a restore" };
    g_autofree char *time = time_local(iteration->time, "%Y-%m-%d %H:%M:%S %z");
    page_line(page, STYLE_NOTABLE, "iteration g%d:%d%s", goal->id, iteration->n,
              kinds[iteration->kind]);
    page_field(page, "time", STYLE_PLAIN, time);
    page_field(page, "tree", STYLE_PLAIN, iteration->tree.hex);
    page_field(page, "head", STYLE_PLAIN, *iteration->head.hex ? iteration->head.hex : "none");
    if (iteration->is_shared)
        page_field(page, "shared", STYLE_PLAIN, "another goal was at work in the checkout");
    if (iteration->n && iteration->n == goal->iterations) {
        g_autofree char *cost = cost_text(goal);
        page_field(page, "in all", STYLE_PLAIN, cost);
    }
    add_request(page, ledger, goal, iteration->n);
    if (iteration->n) {
        heading(page, "Changes since the iteration before");
        view_stat(page, iteration->changes);
    }
    add_upstream(page, iteration);
    if (iteration->skipped->len)
        heading(page, "Left out of the snapshot");
    EACH (const Skip, skip, iteration->skipped)
        page_line(page, STYLE_PLAIN, "  %s: %s", skip->path, skip->why);
    add_runs(page, iteration);
    if (iteration->findings->len)
        heading(page, "Findings");
    EACH (const Finding, finding, iteration->findings) {
        g_autofree char *text = finding_text(finding);
        page_line(page, STYLE_PLAIN, "  - ");
        page_prose(page, finding->is_strong ? STYLE_BAD : STYLE_PLAIN, text);
    }
    g_autofree char *title = iteration->claim
                                 ? g_strdup_printf("The agent's %s (%s)",
                                                   iteration_is_claim(iteration) ? "claim" : "word",
                                                   claim_kind_names[iteration->claim->kind])
                                 : NULL;
    add_quoted(page, title, iteration->claim ? iteration->claim->text : NULL);
    add_quoted(page, "The agent's last message", iteration->last_message);
    view_decision(page, iteration);
}

void view_output(Page *page, const Goal *goal, const Iteration *iteration)
{
    guint number = 0;
    EACH (const Run, run, iteration->runs) {
        run_headline(page, run, ++number);
        if (run->view == VIEW_HIDDEN)
            page_line(page, STYLE_DIM, "(only `goalctl show g%d:%d --output %u` prints this)",
                      goal->id, iteration->n, number);
        else
            page_block(page, "", run->output ? run->output : "(no output is stored)");
        page_gap(page);
    }
}

void view_tests(Page *page, const TestList *tests)
{
    static const Style styles[N_TEST_OUTCOMES] = {
        [TEST_PASSED] = STYLE_GOOD, [TEST_SKIPPED] = STYLE_NOTABLE, [TEST_FAILED] = STYLE_BAD
    };
    EACH_TEST (test, tests) {
        page_line(page, styles[test->outcome], "%-8s", test_outcome_names[test->outcome]);
        page_add(page, STYLE_PLAIN, "%s", test->id);
        if (test->file && !strstr(test->id, test->file))
            page_add(page, STYLE_DIM, "  %s", test->file);
    }
}

static void entry_headline(Page *page, const Goal *goal, int n, Millis time)
{
    g_autofree char *when = time_local(time, "%Y-%m-%d %H:%M:%S");
    if (page->lines->len)
        page_gap(page);
    page_line(page, STYLE_NOTABLE, "g%d:%d  ", goal->id, n);
    page_add(page, STYLE_PLAIN, "%s", when);
}

static void add_call(Page *page, const Goal *goal, const JudgeCall *call)
{
    g_autofree char *duration = duration_text(call->duration),
                    *reply = text_abridge(call->reply ? call->reply : "", 16 * MAX_QUOTED);
    bool is_answered = !judge_call_is_unanswered(call);
    entry_headline(page, goal, call->iteration, call->time);
    page_add(page, STYLE_PLAIN, "  asked %s%s%s%s, which %s%s", call->judge,
             call->model ? " with " : "", call->model ? call->model : "",
             call->is_second_opinion ? " for a second opinion" : "",
             is_answered ? "took " : UNANSWERED, is_answered ? duration : "");
    page_block(page, "  | ", reply);
    if (call->error)
        page_field(page, "no verdict", STYLE_BAD, call->error);
}

void view_log(Page *page, Ledger *ledger, const Goal *goal)
{
    g_autoptr(GPtrArray) verdicts = verdicts_to_log(ledger, goal),
                         calls = ledger_judge_calls(ledger, goal->id, UNKNOWN);
    guint next = 0;
    EACH (const Verdict, verdict, verdicts) {
        const JudgeCall *last = NULL;
        for (const JudgeCall *call;
             next < calls->len && (call = calls->pdata[next])->time <= verdict->time; next++)
            add_call(page, goal, last = call);
        if (!last || last->iteration != verdict->iteration)
            entry_headline(page, goal, verdict->iteration, verdict->time);
        view_verdict(page, verdict);
    }
    while (next < calls->len)
        add_call(page, goal, calls->pdata[next++]);
    if (!verdicts->len && !calls->len)
        page_line(page, STYLE_PLAIN, "No claim of g%d has been judged yet.", goal->id);
}
