/* One iteration in detail, and the log of verdicts. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_BAR 20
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

void view_verdict(Page *page, const Verdict *verdict)
{
    page_line(page, STYLE_BOLD, "Verdict: ");
    page_add(page, outcome_style(verdict->outcome), "%s", outcome_names[verdict->outcome]);
    page_add(page, STYLE_PLAIN, ", by %s", verdict->by);
    EACH (const Requirement, requirement, verdict->requirements) {
        page_line(page, requirement->grade == GRADE_PROVEN ? STYLE_GOOD : STYLE_BAD, "  %-12s ",
                  grade_names[requirement->grade]);
        page_prose(page, STYLE_PLAIN, requirement->text);
    }
    if (*verdict->evidence && !g_str_has_prefix(verdict->feedback, verdict->evidence)) {
        page_line(page, STYLE_DIM, "  %-12s ", "evidence");
        page_prose(page, STYLE_PLAIN, verdict->evidence);
    }
    if (*verdict->feedback) {
        page_line(page, STYLE_DIM, "  %-12s ", "feedback");
        page_prose(page, STYLE_PLAIN, verdict->feedback);
    }
}

static void run_headline(Page *page, const Run *run, guint number)
{
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run);
    page_line(page, STYLE_NOTABLE, "  %u. ", number);
    page_add(page, STYLE_PLAIN, "%s", command);
    page_line(page, STYLE_DIM, "     %s: ", run_label(run));
    page_prose(page,
               run->exit == 0                            ? STYLE_GOOD
               : run->exit == UNKNOWN && !run->timed_out ? STYLE_NOTABLE
                                                         : STYLE_BAD,
               result);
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
    }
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

void view_iteration(Page *page, const Goal *goal, const Iteration *iteration)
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
    if (iteration->n) {
        heading(page, "Changes since the iteration before");
        view_stat(page, iteration->changes);
    } else {
        add_quoted(page, "Objective", goal->spec.objective);
    }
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
    g_autofree char *title =
        iteration->claim
            ? g_strdup_printf("The agent's claim (%s)", claim_kind_names[iteration->claim->kind])
            : NULL;
    add_quoted(page, title, iteration->claim ? iteration->claim->text : NULL);
    add_quoted(page, "The agent's last message", iteration->last_message);
    if (iteration->verdict || iteration->judge_failed)
        page_gap(page);
    if (iteration->verdict)
        view_verdict(page, iteration->verdict);
    else if (iteration->judge_failed)
        page_line(page, STYLE_BAD, "The judge gave no verdict; `goalctl log g%d` says why.",
                  goal->id);
}

void view_output(Page *page, const Iteration *iteration)
{
    guint number = 0;
    EACH (const Run, run, iteration->runs) {
        run_headline(page, run, ++number);
        page_block(page, "", run->output ? run->output : "(no output is stored)");
        page_gap(page);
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
    entry_headline(page, goal, call->iteration, call->time);
    page_add(page, STYLE_PLAIN, "  asked %s%s%s%s, which took %s", call->judge,
             call->model ? " with " : "", call->model ? call->model : "",
             call->is_second_opinion ? " for a second opinion" : "", duration);
    page_block(page, "  | ", reply);
    if (call->error)
        page_field(page, "no verdict", STYLE_BAD, call->error);
}

void view_log(Page *page, Ledger *ledger, const Goal *goal)
{
    g_autoptr(GPtrArray) verdicts = ledger_verdicts(ledger, goal->id),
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
