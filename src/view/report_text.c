/* The report in a terminal. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_TEXT (4 * KIB)
#define MAX_ENTRIES 40
#define LABEL "  %-13s"

/* Only the first line of an entry has its label. */
static void add_line(Page *page, const Entry *entry, const char **label, const char *lead,
                     Style style, const char *text)
{
    if (!text)
        return;
    g_autofree char *brief = text_abridge(text, MAX_TEXT);
    page_line(page, entry->style == STYLE_PLAIN ? STYLE_DIM : entry->style, LABEL, *label);
    page_add(page, STYLE_DIM, "%s", lead);
    if (text == entry->code && !strchr(brief, '\n')) /* so that it can be pasted */
        page_add(page, style, "%s", brief);
    else
        page_prose(page, style, brief);
    *label = "";
}

static void add_entry(Page *page, const Entry *entry)
{
    const char *label = entry->label;
    if (entry->criterion || entry->pointer) {
        g_autofree char *row = entry_row(entry);
        add_line(page, entry, &label, "", STYLE_PLAIN, row);
        add_line(page, entry, &label, "", STYLE_DIM, entry->says);
    } else {
        add_line(page, entry, &label, "", STYLE_PLAIN, entry->says);
        add_line(page, entry, &label, "", STYLE_ACCENT, entry->code);
        add_line(page, entry, &label, "", STYLE_PLAIN, entry->text);
    }
    add_line(page, entry, &label, "why: ", STYLE_PLAIN, entry->why);
    g_autofree char *see = entry_citations(entry);
    add_line(page, entry, &label, "see: ", STYLE_ACCENT, see);
}

/* The page has each run's output, and a terminal has no room for it. */
static void point_to_output(Page *page, const Report *report)
{
    for (guint i = 0; !report->goal->is_collected && i < report->judged->runs->len; i++) {
        const Run *run = report->judged->runs->pdata[i];
        if (run_is_check(run) && run_failed(run)) {
            page_line(page, STYLE_DIM, "  `goalctl show g%d:%d --output %u` prints what failed",
                      report->goal->id, report->judged->n, i + 1);
            return;
        }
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
    guint shown = part == PART_REQUEST || part == PART_CRITERIA ? entries->len
                                                                : MIN(entries->len, MAX_ENTRIES);
    for (guint i = 0; i < shown; i++)
        add_entry(page, entries->pdata[i]);
    if (shown < entries->len)
        page_line(page, STYLE_DIM, LABEL "and %u more", "", entries->len - shown);
    if (part == PART_TESTS)
        point_to_output(page, report);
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
