/* The report in a terminal. */
#include "report.h"

#include "goalctl/base/text.h"

#define MAX_TEXT (4 * KIB)
#define MAX_ENTRIES 40
#define LABEL "  %-13s"

static void add_entry(Page *page, const Entry *entry)
{
    g_autofree char *text = entry->text ? text_abridge(entry->text, MAX_TEXT) : NULL;
    const struct {
        const char *text;
        Style style;
    } lines[] = { { entry->says, STYLE_PLAIN },
                  { entry->code, STYLE_ACCENT },
                  { text, STYLE_PLAIN } };
    const char *label = entry->label;
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (!lines[i].text)
            continue;
        page_line(page, entry->style == STYLE_PLAIN ? STYLE_DIM : entry->style, LABEL, label);
        page_prose(page, lines[i].style, lines[i].text);
        label = "";
    }
}

static void add_part(Page *page, const Report *report, Part part)
{
    const GPtrArray *entries = report->parts[part].entries;
    page_gap(page);
    page_line(page, STYLE_BOLD, "%s", part_words[part].title);
    if (part_words[part].lead) {
        page_line(page, STYLE_DIM, "  ");
        page_prose(page, STYLE_DIM, part_words[part].lead);
    }
    guint shown = part == PART_REQUEST ? entries->len : MIN(entries->len, MAX_ENTRIES);
    for (guint i = 0; i < shown; i++)
        add_entry(page, entries->pdata[i]);
    if (shown < entries->len)
        page_line(page, STYLE_DIM, LABEL "and %u more", "", entries->len - shown);
    if (part == PART_CHANGE && report->changes->len) {
        view_stat(page, report->changes);
        page_add(page, STYLE_DIM, "; `goalctl diff g%d:%d` prints every line", report->goal->id,
                 report->final->n);
    }
}

void view_report(Page *page, const Report *report)
{
    page_line(page, report->style, "%s. ", report->headline);
    page_gap(page);
    page_prose(page, STYLE_PLAIN, report->summary);
    for (Part part = 0; part < N_PARTS; part++)
        if (report_has_part(report, part))
            add_part(page, report, part);
}
