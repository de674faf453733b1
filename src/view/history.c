/* The table of iterations. Its columns add up to less than 80. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <inttypes.h>

#define MAX_IDS 5
#define LEAST_FOLD 4 /* iterations hidden by one row */

typedef struct {
    int64_t files, added, deleted;
} Churn;

typedef struct {
    Page *page;
    char *day;
    Iteration *held[LEAST_FOLD]; /* the last of a run of uneventful ones, not yet shown */
    int run, first_hidden;
    Churn hidden;
    GPtrArray *additions;
    guint next_addition;
} Table;

static char *compact(int64_t number)
{
    if (number == UNKNOWN)
        return g_strdup("?");
    return number < 10000     ? g_strdup_printf("%" PRId64, number)
           : number < 1000000 ? g_strdup_printf("%" PRId64 "k", number / 1000)
                              : g_strdup_printf("%" PRId64 "M", MIN(number / 1000000, 999));
}

static void add_churn(Churn *churn, const Iteration *iteration)
{
    churn->files += iteration->changes->len;
    EACH (const Change, change, iteration->changes) {
        churn->added += MAX(change->added, 0);
        churn->deleted += MAX(change->deleted, 0);
    }
}

static void add_churn_cells(Page *page, const Churn *churn)
{
    g_autofree char *files = compact(churn->files), *added = compact(churn->added),
                    *deleted = compact(churn->deleted);
    g_autofree char *plus = g_strconcat("+", added, NULL), *minus = g_strconcat("-", deleted, NULL);
    page_add(page, churn->files ? STYLE_PLAIN : STYLE_DIM, "%5s ", churn->files ? files : "-");
    page_add(page, STYLE_GOOD, "%5s ", churn->files ? plus : "");
    page_add(page, STYLE_BAD, "%-5s ", churn->files ? minus : "");
}

static void add_tests_cell(Page *page, const Goal *goal, const Iteration *iteration)
{
    Counts counts = iteration_counts(iteration);
    bool has_checks = false,
         passed = iteration_passed(iteration, goal->spec.settings.allow_failing);
    EACH (const Run, run, iteration->runs)
        has_checks |= run_is_check(run);
    g_autofree char *good = compact(counts.passed), *bad = compact(counts.failed),
                    *skipped = compact(counts.skipped);
    g_autofree char *cell = counts.failed != UNKNOWN
                                ? g_strdup_printf("%s/%s/%s", good, bad, skipped)
                                : g_strdup(!has_checks ? ""
                                           : passed    ? "passed"
                                                       : "failed");
    page_add(page, (has_checks ? !passed : counts.failed > 0) ? STYLE_BAD : STYLE_GOOD, "%-14s ",
             cell);
}

static void add_findings_cell(Page *page, const Iteration *iteration)
{
    guint strong = strong_findings(iteration);
    g_autofree char *cell =
        strong ? g_strdup_printf("%u (%u!)", iteration->findings->len, MIN(strong, 99))
               : g_strdup_printf("%.0u", iteration->findings->len);
    page_add(page, strong ? STYLE_BAD : STYLE_NOTABLE, "%-8s ", cell);
}

/* A line between the rows, for what no column holds. */
static void add_aside(Page *page, Style style, const char *label, const char *text)
{
    const Line *line = page_line(page, style, "      %s%s", label, *label ? ": " : "");
    g_autofree char *brief = text_summary(text, page->width - text_width(line->text->str));
    page_add(page, style, "%s", brief);
}

static void add_remarks(Page *page, const Iteration *iteration)
{
    g_autoptr(GPtrArray) remarks = claim_remarks(iteration);
    if (iteration->decision) {
        g_autoptr(GPtrArray) ids = criterion_ids(iteration->decision->conditions, STATUS_FAILED);
        g_autofree char *names = strings_summary(ids, MAX_IDS);
        if (ids->len)
            strings_addf(remarks, "not proven: %s", names);
    }
    g_autofree char *list = strings_summary(remarks, remarks->len);
    if (remarks->len)
        add_aside(page, STYLE_DIM, "", list);
    EACH (const Verdict, verdict, iteration->verdicts)
        if (iteration->verdicts->len > 1)
            add_aside(page, STYLE_DIM, outcome_names[verdict->outcome], verdict->by);
}

static void add_row(Table *table, const Goal *goal, const Iteration *iteration)
{
    Page *page = table->page;
    g_autofree char *day = time_local(iteration->time, "%Y-%m-%d"),
                    *time = time_local(iteration->time, "%H:%M");
    bool is_new_day = table->day && !g_str_equal(day, table->day);
    if (is_new_day)
        page_line(page, STYLE_DIM, "      %s", day);
    page_line(page, STYLE_NOTABLE, "%5d ", iteration->n)->iteration = iteration->n;
    page_add(page, STYLE_PLAIN, "%s ", time);
    if (iteration->kind == ITERATION_BASELINE)
        page_add(page, STYLE_DIM, "baseline, on %s", day);
    g_free(table->day);
    table->day = g_steal_pointer(&day);
    if (iteration->kind == ITERATION_BASELINE)
        return;
    Churn churn = { 0 };
    add_churn(&churn, iteration);
    add_churn_cells(page, &churn);
    add_tests_cell(page, goal, iteration);
    add_findings_cell(page, iteration);
    page_add(page, STYLE_PLAIN, "%-8s ",
             iteration->claim ? claim_kind_names[iteration->claim->kind] : "");
    const Decision *decision = iteration->decision;
    if (decision_is_settled(decision))
        page_add(page, outcome_style(decision->outcome), "%s%s", outcome_names[decision->outcome],
                 decision_is_by_gate(decision) ? " gate" : "");
    else if (iteration->judge_failed)
        page_add(page, STYLE_BAD, "judge failed");
    else if (decision)
        page_add(page, STYLE_NOTABLE, "no verdict");
    else if (iteration->kind == ITERATION_RESTORE)
        page_add(page, STYLE_DIM, "before a restore");
    add_remarks(page, iteration);
}

/* Ends a run of uneventful iterations: a short one in full, a long one as a fold and its last. */
static void flush(Table *table, const Goal *goal)
{
    int held = MIN(table->run, LEAST_FOLD);
    bool folds = table->run > LEAST_FOLD;
    for (int i = table->run - held; i < table->run; i++) {
        g_autoptr(Iteration) iteration = g_steal_pointer(&table->held[i % LEAST_FOLD]);
        if (folds && i < table->run - 1) {
            add_churn(&table->hidden, iteration);
            continue;
        }
        if (folds) {
            page_line(table->page, STYLE_DIM, "    … %5s ", "");
            add_churn_cells(table->page, &table->hidden);
            page_add(table->page, STYLE_DIM, "iterations %d to %d, with no claim or test",
                     table->first_hidden, iteration->n - 1);
        }
        add_row(table, goal, iteration);
    }
    table->run = 0;
    table->hidden = (Churn){ 0 };
}

static void hold(Table *table, Iteration *iteration)
{
    if (!table->run)
        table->first_hidden = iteration->n;
    Iteration **slot = &table->held[table->run++ % LEAST_FOLD];
    if (*slot)
        add_churn(&table->hidden, *slot);
    iteration_free(*slot);
    *slot = iteration;
}

/* What the user said before iteration `n`, and has not been shown. */
static void add_additions(Table *table, const Goal *goal, int n)
{
    for (; table->next_addition < table->additions->len; table->next_addition++) {
        const Addition *addition = table->additions->pdata[table->next_addition];
        if (addition->iteration > n)
            return;
        flush(table, goal);
        g_autofree char *text = addition_text(addition);
        add_aside(table->page, STYLE_ACCENT, addition_label(addition), text);
    }
}

static void add_upstream(Table *table, const Goal *goal, const Iteration *iteration)
{
    flush(table, goal);
    g_autoptr(GPtrArray) commits = upstream_commits(iteration);
    g_autofree char *count = text_count(commits->len, "commit"),
                    *text = g_strdup_printf("the baseline has moved, by %s in all", count);
    add_aside(table->page, STYLE_ACCENT, "upstream", text);
}

static void add_footer(Page *page, const Goal *goal, int last_good, const ObjectId *good_tree)
{
    g_autofree char *why = goal_explanation(goal), *brief = text_summary(why, 4 * PAGE_WIDTH);
    g_autofree char *cost = cost_text(goal);
    page_gap(page);
    if (goal->activity.doing)
        page_field(page, "now", STYLE_ACCENT, goal->activity.doing);
    if (*brief) {
        page_gap(page);
        page_prose(page, STYLE_PLAIN, brief);
    }
    if (last_good != UNKNOWN)
        page_line(page, STYLE_PLAIN, "The checks last passed at g%d:%d", goal->id, last_good);
    if (last_good != UNKNOWN && (object_id_equal(good_tree, &goal->tree) || goal->is_collected))
        page_add(page, STYLE_PLAIN, ".");
    else if (last_good != UNKNOWN)
        page_add(page, STYLE_PLAIN, "; `goalctl restore g%d:%d` goes back there.", goal->id,
                 last_good);
    page_line(page, STYLE_DIM, "Cost: ");
    page_prose(page, STYLE_DIM, cost);
}

void view_history(Page *page, Ledger *ledger, const Goal *goal, bool folds)
{
    goal_headline(page, goal);
    page_line(page, STYLE_BOLD, "%5s %-5s %5s %8s    %-14s %-8s %-8s %s", "#", "time", "files",
              "lines", "pass/fail/skip", "findings", "claim", "verdict");
    int last_good = UNKNOWN;
    ObjectId good_tree = { "" }, base = { "" };
    ledger_begin_reading(ledger);
    g_autoptr(GPtrArray) additions = additions_to_show(ledger, goal);
    Table table = { .page = page, .additions = additions };
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) iteration = ledger_iteration(ledger, goal->id, n, DETAIL_BRIEF);
        if (!iteration)
            break;
        add_additions(&table, goal, n);
        if (n && !object_id_equal(&base, &iteration->base))
            add_upstream(&table, goal, iteration);
        base = iteration->base;
        if (iteration_passed(iteration, goal->spec.settings.allow_failing)) {
            last_good = n;
            good_tree = iteration->tree;
        }
        if (folds && iteration->kind == ITERATION_STOP && !iteration->claim &&
            !iteration->runs->len) {
            hold(&table, g_steal_pointer(&iteration));
            continue;
        }
        flush(&table, goal);
        add_row(&table, goal, iteration);
    }
    ledger_end_reading(ledger);
    flush(&table, goal);
    add_additions(&table, goal, G_MAXINT);
    g_free(table.day);
    add_footer(page, goal, last_good, &good_tree);
}
