/* The report as one page. history.html is its frame and its style. */
#include "html.h"

#include "goalctl/base/text.h"

#define MAX_DIFF (2 * MIB)
#define MAX_OUTPUT (256 * KIB)

static bool has_steps(const Report *report)
{
    return report->goal->spec.origin == ORIGIN_GOAL;
}

static void add_header(GString *out, const Report *report, const char *subject)
{
    html_add(out,
             "<header class=\"%s\"><h1>%s</h1><p class=\"subject\">%s</p><p>%s</p></header>\n"
             "<ul class=\"figures\">\n",
             html_class(report->style), report->headline, subject, report->summary);
    for (const Figure *figure = report->figures;
         figure < report->figures + N_FIGURES && figure->label; figure++)
        html_add(out, "<li><span>%s</span> <b class=\"%s\">%s</b> <span>%s</span></li>\n",
                 figure->label, html_class(figure->style), figure->value,
                 figure->note ? figure->note : "");
    g_string_append(out, "</ul>\n<nav aria-label=\"Sections\">");
    for (Part part = 0; part < N_PARTS; part++)
        if (report_has_part(report, part))
            html_add(out, "<a href=\"#%s\">%s</a> ", part_words[part].id, part_words[part].title);
    if (has_steps(report))
        g_string_append(out, "<a href=\"#steps\">Every step</a>");
    g_string_append(out, "</nav>\n");
}

static void open_section(GString *out, const PartWords *words)
{
    html_add(out, "<section id=\"%s\"><h2>%s</h2>\n", words->id, words->title);
    if (words->lead)
        html_add(out, "<p class=\"lead\">%s</p>\n", words->lead);
}

static void add_parts(GString *out, const Report *report)
{
    g_autoptr(GPtrArray) none = findings_new();
    const Sheet sheet = { .id = "change",
                          .changes = report->changes,
                          .findings = report->change_is_judged ? report->judged->findings : none,
                          .room = MAX_DIFF,
                          .max_files = G_MAXUINT,
                          .is_open = true };
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autoptr(GHashTable) anchors = html_add_diff(diff, &sheet);
    for (Part part = 0; part < N_PARTS; part++) {
        if (!report_has_part(report, part))
            continue;
        open_section(out, &part_words[part]);
        g_autofree char *total =
            part == PART_CHANGE && report->changes->len ? changes_summary(report->changes) : NULL;
        if (total)
            html_add(out, "<p class=\"lead\">From start to finish: %s.</p>\n", total);
        html_add_entries(out, &report->parts[part], anchors, MAX_OUTPUT);
        g_string_append_printf(out, "%s</section>\n", total ? diff->str : "");
    }
}

char *report_html(const Report *report, GError **error)
{
    static const PartWords steps = { "steps", "Every step",
                                     "The files were recorded each time that the agent stopped." };
    const Entry *request = report->parts[PART_REQUEST].entries->pdata[0];
    g_autofree char *subject = text_summary(request->text ? request->text : "", 100),
                    *source = report_source(report),
                    *title = g_markup_printf_escaped("%s: %s", report->headline, subject),
                    *footer = g_markup_escape_text(source, -1);
    g_autoptr(GString) body = g_string_new(NULL);
    add_header(body, report, subject);
    add_parts(body, report);
    if (has_steps(report)) {
        open_section(body, &steps);
        if (!html_add_steps(body, report, error))
            return NULL;
        g_string_append(body, "</section>\n");
    }
    if (!ledger_ok(report->ledger, error))
        return NULL;
    return text_fill(
        embedded_file("src/view/history.html"),
        LIST("title", title, "body", body->str, "source", footer, "version", GOALCTL_VERSION));
}
