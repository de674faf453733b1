/* The end of the page: every iteration, newest first. */
#include "html.h"

#include "goalctl/base/text.h"

#define MAX_DIFF (96 * KIB)
#define MAX_FILES 300
#define MAX_GAPS 10
#define MAX_OUTPUT (32 * KIB)
#define MAX_DETAILED_CLAIMS 30
#define MAX_DETAILED_OTHERS 50 /* the latest of each get diffs and output */
#define LEAST_FOLD 3           /* iterations in a row with no claim, which then take one row */

static void add_summary(GString *out, const Iteration *iteration)
{
    g_autofree char *time = time_local(iteration->time, "%Y-%m-%d %H:%M"),
                    *changes = changes_summary(iteration->changes);
    html_add(out,
             "<details class=\"iteration\" id=\"i%d\"><summary><b>Iteration %d</b> <span "
             "class=\"dim\">%s</span> ",
             iteration->n, iteration->n, time);
    if (iteration->kind == ITERATION_BASELINE)
        g_string_append(out, "before any work");
    else
        html_add(out, "%s", iteration->changes->len ? changes : "no change");
    if (iteration->kind == ITERATION_RESTORE)
        g_string_append(out, ", kept before the user put older files back");
    if (iteration_is_claim(iteration)) {
        Style style;
        const char *outcome = claim_outcome_words(iteration, &style);
        html_add(out, " <span class=\"tag %s\">%s</span>", html_class(style), outcome);
    }
    g_string_append(out, "</summary>\n");
}

static void add_gaps(Entries *entries, const Verdict *verdict)
{
    if (verdict_request(verdict))
        entries_add(entries, STYLE_PLAIN, "judge asks", NULL, verdict_request(verdict));
    guint gaps = 0;
    EACH (const Requirement, requirement, verdict->requirements)
        if (grade_is_gap(requirement->grade) && ++gaps <= MAX_GAPS)
            entries_add_requirement(entries, requirement);
    if (gaps > MAX_GAPS)
        entry_say(entries_add(entries, STYLE_DIM, "open", NULL, NULL), "%u more", gaps - MAX_GAPS);
}

static void add_agents_words(Entries *entries, const Iteration *iteration)
{
    if (!iteration->claim)
        return;
    entries_add(entries, STYLE_PLAIN, "agent says", NULL, iteration->claim->text);
    if (iteration->report && *iteration->report)
        entries_add(entries, STYLE_PLAIN, "its report", NULL, iteration->report);
}

static void add_results(Entries *entries, const Report *report, const Iteration *iteration)
{
    entries_add_verdicts(entries, report->ledger, report->goal, iteration);
    EACH (const Verdict, verdict, iteration->verdicts)
        if (!verdict_is_by_rules(verdict))
            add_gaps(entries, verdict);
    /* A failure that was allowed later was not allowed then. */
    g_autoptr(Goal) terms = report->goal->amendment && iteration->runs->len
                                ? ledger_goal_at(report->ledger, report->goal->id, iteration->n)
                                : NULL;
    EACH (const Run, run, iteration->runs)
        entries_add_run(entries, terms ? terms : report->goal, run);
    entries_add_findings(entries, iteration);
}

/* Of the last claim, only what the parts above have left out. */
static void add_untold_runs(Entries *entries, const Report *report, const Iteration *iteration)
{
    entry_say(entries_add(entries, STYLE_DIM, "results", NULL, NULL), "They are given above");
    EACH (const Run, run, iteration->runs)
        if (run->role == RUN_OBSERVED)
            entries_add_run(entries, report->terms, run);
}

static void add_omission(Entries *entries, const Report *report, const Iteration *iteration,
                         bool is_detailed)
{
    if (!iteration->runs->len && !iteration->changes->len)
        return;
    g_autofree char *command =
        g_strdup_printf("goalctl show g%d:%d", report->goal->id, iteration->n);
    if (report->goal->is_collected)
        entry_say(entries_add(entries, STYLE_DIM, "not kept", NULL, NULL),
                  "Its diff and output have since been deleted from goalctl's record");
    else if (!is_detailed)
        entry_say(
            entries_add(entries, STYLE_DIM, "left out", command, NULL),
            "This page has the diff and output of later iterations only. For these, start from");
}

/* Findings are about the diff from the baseline, so that is the one that a claim shows. */
static GPtrArray *changes_of(const Report *report, const Iteration *iteration, GError **error)
{
    if (iteration_is_claim(iteration))
        return report_diff(report, &iteration->base, &iteration->tree, error);
    g_autoptr(Iteration) previous =
        ledger_iteration(report->ledger, report->goal->id, iteration->n - 1, DETAIL_BRIEF);
    return previous ? report_diff(report, &previous->tree, &iteration->tree, error) : changes_new();
}

static bool add_iteration(GString *out, const Report *report, int n, bool is_detailed,
                          GError **error)
{
    g_autoptr(Iteration) iteration = ledger_iteration(report->ledger, report->goal->id, n,
                                                      is_detailed ? DETAIL_FULL : DETAIL_BRIEF);
    if (!iteration)
        return ledger_ok(report->ledger, error);
    bool is_shown_above = report->change_is_judged && n == report->judged->n;
    g_autoptr(GPtrArray) changes =
        is_detailed && !is_shown_above ? changes_of(report, iteration, error) : changes_new();
    if (!changes)
        return false;
    g_autofree char *id = g_strdup_printf("i%d", n);
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(Places) places = places_new();
    html_add_diff(diff, &(Sheet){ id, changes, iteration->findings, MAX_DIFF, MAX_FILES, false },
                  places);

    g_auto(Entries) entries = entries_new();
    add_agents_words(&entries, iteration);
    if (is_shown_above)
        add_untold_runs(&entries, report, iteration);
    else
        add_results(&entries, report, iteration);
    add_omission(&entries, report, iteration, is_detailed);
    entries_add(&entries, STYLE_DIM, "git tree", iteration->tree.hex, NULL);
    g_autofree char *names = changes_names(iteration->changes);
    if (!changes->len && iteration->changes->len)
        entries_add(&entries, STYLE_DIM, "changed", NULL, names);
    add_summary(out, iteration);
    html_add_entries(out, &entries, &(Layout){ .places = places, .max_output = MAX_OUTPUT });
    if (changes->len)
        g_string_append_printf(out, "<h3>%s</h3>\n%s",
                               iteration_is_claim(iteration) ? "The whole change, as it then was"
                                                             : "Changed in this iteration",
                               diff->str);
    g_string_append(out, "</details>\n");
    return true;
}

/* One for each iteration. The baseline's counts come from its rerun, at a claim. */
static GArray *chart_points(const Report *report)
{
    const Goal *goal = report->goal;
    GArray *points = g_array_new(false, false, sizeof(ChartPoint));
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) iteration =
            ledger_iteration(report->ledger, goal->id, n, DETAIL_BRIEF);
        if (!iteration)
            break;
        for (guint i = 0; !n && i < report->baseline->len; i++) {
            Run *run = run_copy(report->baseline->pdata[i]);
            run->view = VIEW_SUBMITTED;
            g_ptr_array_add(iteration->runs, run);
        }
        const ChartPoint point = { n, iteration_counts(iteration), iteration_is_claim(iteration),
                                   goal->standing.state == STATE_COMPLETE &&
                                       n == report->final->n };
        g_array_append_val(points, point);
    }
    return points;
}

static void add_chart(GString *out, const GArray *points)
{
    g_autoptr(GArray) telling = g_array_new(false, false, sizeof(ChartPoint));
    for (guint i = 0; i < points->len; i++) {
        const ChartPoint *point = &g_array_index(points, ChartPoint, i);
        if (point->is_claim || point->counts.failed != UNKNOWN)
            g_array_append_vals(telling, point, 1);
    }
    html_add_chart(out, telling);
}

/* The first iteration of the row of those with no claim that ends at `last`; a claim stands alone.
 */
static int first_of_row(const GArray *points, int last)
{
    int first = last;
    while (first > 0 && !g_array_index(points, ChartPoint, first).is_claim &&
           !g_array_index(points, ChartPoint, first - 1).is_claim)
        first--;
    return first;
}

bool html_add_iterations(GString *out, const Report *report, GError **error)
{
    g_autoptr(GArray) points = chart_points(report);
    add_chart(out, points);
    int claims = 0, others = 0;
    for (int n = (int)points->len - 1; n >= 0;) {
        int first = first_of_row(points, n);
        bool folds = n - first + 1 >= LEAST_FOLD;
        if (folds)
            html_add(out,
                     "<details class=\"iteration\"><summary><b>Iterations %d to %d</b> <span "
                     "class=\"dim\">work with no claim</span></summary>\n",
                     first, n);
        for (; n >= first; n--) {
            bool is_detailed = g_array_index(points, ChartPoint, n).is_claim
                                   ? ++claims <= MAX_DETAILED_CLAIMS
                                   : ++others <= MAX_DETAILED_OTHERS;
            if (!add_iteration(out, report, n, is_detailed, error))
                return false;
        }
        if (folds)
            g_string_append(out, "</details>\n");
    }
    return true;
}
