/* The history as one page for a reviewer. All recorded text passes through `add_text`. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_DIFF (256 * KIB)
#define MAX_OUTPUT (32 * KIB)
#define MAX_TEXT (32 * KIB)
#define MAX_DETAILED_CLAIMS 30
#define MAX_DETAILED_OTHERS 50 /* the latest of each get diffs and output */

typedef struct {
    GString *out;
    Store *store;
    const Goal *goal;
    const Masker *masker;
} Document;

static const char *class_of(Style style)
{
    return style == STYLE_GOOD  ? "good"
           : style == STYLE_BAD ? "bad"
           : style == STYLE_DIM ? "dim"
                                : "notable";
}

static void add_text(const Document *document, const char *opening, const char *text,
                     const char *closing)
{
    g_autofree char *masked = masker_apply(document->masker, text),
                    *brief = text_abridge(masked, MAX_TEXT), *printable = text_printable(brief);
    g_string_append(document->out, opening);
    html_add(document->out, "%s", printable);
    g_string_append(document->out, closing);
}

static void add_fact(const Document *document, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    html_add(document->out, "<dt>%s</dt>", label);
    add_text(document, "<dd>", text, "</dd>\n");
}

static void add_verdict(const Document *document, const Verdict *verdict)
{
    g_string_append(document->out, "<dl>");
    html_add(document->out, "<dt>Verdict</dt><dd><b class=\"%s\">%s</b>",
             class_of(outcome_style(verdict->outcome)), outcome_names[verdict->outcome]);
    add_text(document, ", by ", verdict->by, "</dd>\n");
    EACH (const Requirement, requirement, verdict->requirements) {
        html_add(document->out, "<dt class=\"%s\">%s</dt>",
                 requirement->grade == GRADE_PROVEN ? "good" : "bad",
                 grade_names[requirement->grade]);
        add_text(document, "<dd>", requirement->text, "</dd>\n");
    }
    add_fact(document, "Evidence",
             g_str_has_prefix(verdict->feedback, verdict->evidence) ? NULL : verdict->evidence);
    add_fact(document, "Feedback", verdict->feedback);
    g_string_append(document->out, "</dl>\n");
}

static char *anchor_of(const Finding *finding, int n, const GPtrArray *changes, GHashTable *anchors)
{
    bool is_old = finding->kind == FINDING_TEST_REMOVED;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        if (g_strcmp0(finding->path, is_old ? change->old_path : change->path) != 0)
            continue;
        g_autofree char *line = html_anchor(n, i, is_old ? 'o' : 'n', finding->line);
        return g_hash_table_contains(anchors, line) ? g_steal_pointer(&line)
                                                    : html_anchor(n, i, 'n', 0);
    }
    return NULL;
}

static void add_findings(const Document *document, const Iteration *iteration,
                         const GPtrArray *changes, GHashTable *anchors)
{
    if (iteration->findings->len)
        g_string_append(document->out, "<h4>Findings</h4><ul>");
    EACH (const Finding, finding, iteration->findings) {
        g_autofree char *text = finding_text(finding),
                        *anchor = anchor_of(finding, iteration->n, changes, anchors);
        add_text(document, finding->is_strong ? "<li class=\"bad\">" : "<li>", text, "");
        if (anchor)
            html_add(document->out, " <a href=\"#%s\">see the diff</a>", anchor);
        g_string_append(document->out, "</li>\n");
    }
    if (iteration->findings->len)
        g_string_append(document->out, "</ul>");
}

static void add_runs(const Document *document, const Iteration *iteration)
{
    if (iteration->runs->len)
        g_string_append(document->out, "<h4>Runs</h4>");
    EACH (const Run, run, iteration->runs) {
        g_autofree char *result = run_result(run),
                        *excerpt = output_excerpt(run->output ? run->output : "(not on this page)",
                                                  MAX_OUTPUT);
        add_text(document, "<details><summary><code>", run->command, "</code> ");
        html_add(document->out, "<small>%s</small> <span class=\"%s\">", run_label(run),
                 run->exit == 0         ? "good"
                 : run->exit == UNKNOWN ? "notable"
                                        : "bad");
        add_text(document, "", result, "</span></summary>");
        add_text(document, "<pre>", excerpt, "</pre></details>\n");
    }
}

static void add_summary(const Document *document, const Iteration *iteration, bool is_open)
{
    g_autofree char *time = time_local(iteration->time, "%Y-%m-%d %H:%M"),
                    *changes = changes_summary(iteration->changes);
    html_add(document->out,
             "<details class=\"iteration\" id=\"i%d\"%s><summary><b>%d</b> <span "
             "class=\"dim\">%s</span> %s",
             iteration->n, is_open ? " open" : "", iteration->n, time,
             iteration->n ? changes : "baseline");
    if (iteration->claim)
        html_add(document->out, " · claim: %s", claim_kind_names[iteration->claim->kind]);
    if (iteration->findings->len)
        html_add(document->out, " · %u finding%s", iteration->findings->len,
                 iteration->findings->len == 1 ? "" : "s");
    if (iteration->verdict)
        html_add(document->out, " · <b class=\"%s\">%s</b>",
                 class_of(outcome_style(iteration->verdict->outcome)),
                 outcome_names[iteration->verdict->outcome]);
    g_string_append(document->out, iteration->judge_failed
                                       ? " · <b class=\"bad\">the judge failed</b></summary>\n"
                                       : "</summary>\n");
}

/* Findings are about the diff from the baseline, so that is the one that a claim shows. */
static bool add_iteration(const Document *document, const Iteration *iteration,
                          const ObjectId *previous, bool is_detailed, GError **error)
{
    const Goal *goal = document->goal;
    bool has_diff = is_detailed && !goal->is_collected;
    g_autoptr(GPtrArray) changes =
        has_diff ? diff_trees(document->store, iteration->claim ? &goal->spec.base_tree : previous,
                              &iteration->tree, DIFF_PATCHES, error)
                 : changes_new();
    if (!changes)
        return false;
    diff_hide_secrets(document->store, changes, document->masker);
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(GHashTable) anchors =
        html_add_diff(diff, iteration->n, changes, iteration->findings, MAX_DIFF);

    add_summary(document, iteration,
                iteration->verdict && is_detailed &&
                    (iteration->findings->len || iteration->n == goal->iterations));
    if (iteration->verdict)
        add_verdict(document, iteration->verdict);
    add_findings(document, iteration, changes, anchors);
    add_runs(document, iteration);
    if (changes->len)
        g_string_append_printf(document->out, "<h4>Changes since the %s</h4>%s",
                               iteration->claim ? "baseline" : "iteration before", diff->str);
    g_autoptr(GPtrArray) paths = changes_paths(iteration->changes);
    g_autofree char *names = strings_summary(paths, 10);
    g_string_append(document->out, "<dl>");
    add_fact(document, "Changed", has_diff ? NULL : names);
    EACH (const Skip, skip, iteration->skipped) {
        g_autofree char *text = is_detailed ? g_strconcat(skip->path, ": ", skip->why, NULL) : NULL;
        add_fact(document, "Left out", text);
    }
    add_fact(document, "Agent's claim", iteration->claim ? iteration->claim->text : NULL);
    add_fact(document, "Agent's report", iteration->claim ? iteration->report : NULL);
    add_fact(document, "Tree", iteration->tree.hex);
    g_string_append(document->out, "</dl></details>\n");
    return true;
}

static void add_outcome(const Document *document, Ledger *ledger)
{
    const Goal *goal = document->goal;
    g_autofree char *state = goal_state_text(goal), *why = goal_explanation(goal),
                    *checks = goal_checks_text(goal);
    g_autofree char *iterations = text_count(goal->iterations, "iteration"),
                    *claims = text_count(goal->claims, "claim");
    html_add(document->out, "<h1>Goal g%d is <span class=\"%s\">%s</span></h1>\n", goal->id,
             class_of(state_style(goal->standing.state)), state);
    add_text(document, "<p class=\"objective\">", goal->spec.objective, "</p>\n<dl>");
    add_fact(document, "Outcome", why);
    html_add(document->out, "<dt>Work</dt><dd>%s, %s</dd>", iterations, claims);
    add_fact(document, "Checks", checks);
    add_fact(document, "Last tree", goal->tree.hex);
    g_string_append(document->out, "</dl>\n");
    g_autoptr(GPtrArray) verdicts = ledger_verdicts(ledger, goal->id);
    if (verdicts->len) {
        const Verdict *last = verdicts->pdata[verdicts->len - 1];
        html_add(document->out, "<h2>The last verdict, at <a href=\"#i%d\">iteration %d</a></h2>\n",
                 last->iteration, last->iteration);
        add_verdict(document, last);
    }
}

/* The baseline's counts come from its rerun, which is recorded with the first claim. */
static GArray *chart_points(Ledger *ledger, const Goal *goal)
{
    GArray *points = g_array_new(false, false, sizeof(ChartPoint));
    g_autoptr(Iteration) baseline = iteration_new(0, ITERATION_BASELINE);
    g_ptr_array_extend_and_steal(baseline->runs, ledger_baseline_runs(ledger, goal));
    EACH (Run, run, baseline->runs)
        run->view = VIEW_SUBMITTED;
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) iteration =
            n ? ledger_iteration(ledger, goal->id, n, DETAIL_BRIEF) : g_steal_pointer(&baseline);
        if (!iteration)
            break;
        ChartPoint point = { n, iteration_counts(iteration),
                             iteration->claim && iteration->claim->kind != CLAIM_WAIT,
                             iteration->verdict &&
                                 iteration->verdict->outcome == OUTCOME_ACHIEVED };
        if (point.is_claim || point.counts.failed != UNKNOWN ||
            goal->iterations < MAX_DETAILED_OTHERS)
            g_array_append_val(points, point);
    }
    return points;
}

static int first_detailed_claim(const GArray *points)
{
    int claims = 0;
    for (guint i = points->len; i--;)
        if (g_array_index(points, ChartPoint, i).is_claim && ++claims == MAX_DETAILED_CLAIMS)
            return g_array_index(points, ChartPoint, i).n;
    return 0;
}

char *history_html(Ledger *ledger, Store *store, const Goal *goal, const Masker *masker,
                   GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    const Document document = { body, store, goal, masker };
    g_autoptr(GArray) points = chart_points(ledger, goal);
    add_outcome(&document, ledger);
    g_string_append(body, "<h2>Tests by iteration</h2>\n");
    html_add_chart(body, points);
    g_string_append(body, "<h2>Iterations</h2>\n");
    int first_claim = first_detailed_claim(points);
    ObjectId previous = goal->spec.base_tree;
    for (int n = 0; n <= goal->iterations; n++) {
        g_autoptr(Iteration) brief = ledger_iteration(ledger, goal->id, n, DETAIL_BRIEF);
        bool is_detailed =
            brief && (brief->claim ? n >= first_claim : n > goal->iterations - MAX_DETAILED_OTHERS);
        g_autoptr(Iteration) iteration = is_detailed
                                             ? ledger_iteration(ledger, goal->id, n, DETAIL_FULL)
                                             : g_steal_pointer(&brief);
        if (!iteration)
            break;
        if (!add_iteration(&document, iteration, &previous, is_detailed, error))
            return NULL;
        previous = iteration->tree;
    }
    g_autofree char *id = g_strdup_printf("g%d", goal->id);
    return ledger_ok(ledger, error)
               ? text_fill(embedded_file("src/view/history.html"),
                           LIST("id", id, "body", body->str, "version", GOALCTL_VERSION))
               : NULL;
}
