/* The report as one page. history.html is its frame and its style. */
#include "html.h"

#include "goalctl/base/text.h"

#define MAX_DIFF (2 * MIB)
#define MAX_OUTPUT (256 * KIB)
#define MAX_REASONS_SEEN 2 /* so that a phone's first screen reaches what is left to do */
#define MAX_TEXT_SEEN 400

static bool has_iterations(const Report *report)
{
    return report->goal->spec.origin == ORIGIN_GOAL;
}

static void add_figures(GString *out, const Report *report)
{
    g_string_append(out, "<ul class=\"figures\">\n");
    for (const Figure *figure = report->figures;
         figure < report->figures + N_FIGURES && figure->label; figure++)
        html_add(out, "<li><span>%s</span> <b class=\"%s\">%s</b> <span>%s</span></li>\n",
                 figure->label, html_class(figure->style), figure->value,
                 figure->note ? figure->note : "");
    g_string_append(out, "</ul>\n<nav aria-label=\"Sections\">");
    for (Part part = PART_REQUEST; part < N_PARTS; part++)
        if (report_has_part(report, part))
            html_add(out, "<a href=\"#%s\">%s</a> ", part_words[part].id, part_words[part].title);
    if (has_iterations(report))
        g_string_append(out, "<a href=\"#iterations\">Every iteration</a>");
    g_string_append(out, "</nav>\n");
}

static void open_section(GString *out, const PartWords *words)
{
    html_add(out, "<section id=\"%s\"><h2>%s</h2>\n", words->id, words->title);
    if (words->lead)
        html_add(out, "<p class=\"lead\">%s</p>\n", words->lead);
}

/* Gives the change as HTML, and fills `places`. */
static GString *lay_out_change(const Report *report, Places *places)
{
    g_autoptr(GPtrArray) none = findings_new();
    const Sheet sheet = { .id = "change",
                          .changes = report->changes,
                          .findings = report->change_is_judged ? report->judged->findings : none,
                          .room = MAX_DIFF,
                          .max_files = G_MAXUINT,
                          .is_main = true };
    const GPtrArray *criteria = report->progress.criteria->all;
    for (guint i = 0; i < criteria->len; i++) {
        g_autofree char *anchor = g_strdup_printf("c%u", i + 1);
        places_add_record(places, criteria->pdata[i], anchor);
    }
    for (Part part = 0; part < N_PARTS; part++)
        places_expect(places, &report->parts[part]);
    GString *diff = g_string_new(NULL);
    html_add_diff(diff, &sheet, places);
    return diff;
}

static Layout layout_of(const Report *report, Part part, const Places *places)
{
    Layout layout = { .places = places, .max_output = MAX_OUTPUT };
    if (part <= PART_REQUEST)
        layout.max_seen = MAX_TEXT_SEEN;
    if (part == PART_VERDICT && report_has_part(report, PART_TO_DO))
        layout.max_entries = MAX_REASONS_SEEN;
    return layout;
}

static void add_parts(GString *out, const Report *report)
{
    g_autoptr(Places) places = places_new();
    g_autoptr(GString) diff = lay_out_change(report, places);
    for (Part part = 0; part < N_PARTS; part++) {
        if (part == (report_has_part(report, PART_TO_DO) ? PART_REQUEST : PART_VERDICT))
            add_figures(out, report);
        if (!report_has_part(report, part))
            continue;
        open_section(out, &part_words[part]);
        g_autofree char *total =
            part == PART_CHANGE && report->changes->len ? changes_summary(report->changes) : NULL;
        if (total)
            html_add(out, "<p class=\"lead\">From start to finish: %s.</p>\n", total);
        const Layout layout = layout_of(report, part, places);
        html_add_entries(out, &report->parts[part], &layout);
        g_string_append_printf(out, "%s</section>\n", total ? diff->str : "");
    }
}

char *report_html(const Report *report, GError **error)
{
    static const PartWords iterations = {
        "iterations", "Every iteration", "The files were recorded each time that the agent stopped."
    };
    const Entry *request = report->parts[PART_REQUEST].entries->pdata[0];
    g_autofree char *subject = text_summary(request->text ? request->text : "", 100),
                    *source = report_source(report),
                    *title = g_markup_printf_escaped("%s: %s", report->headline, subject),
                    *footer = g_markup_escape_text(source, -1);
    g_autoptr(GString) body = g_string_new(NULL);
    html_add(body,
             "<header class=\"%s\"><h1>%s</h1><p class=\"subject\">%s</p><p>%s</p></header>\n",
             html_class(report->style), report->headline, subject, report->summary);
    add_parts(body, report);
    if (has_iterations(report)) {
        open_section(body, &iterations);
        if (!html_add_iterations(body, report, error))
            return NULL;
        g_string_append(body, "</section>\n");
    }
    if (!ledger_ok(report->ledger, error))
        return NULL;
    return text_fill(
        embedded_file("src/view/history.html"),
        LIST("title", title, "body", body->str, "source", footer, "version", GOALCTL_VERSION));
}
