/* The report as a comment on a pull request. Recorded text stands only in code spans and fences,
 * where nothing is markup, a link or a mention. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_COMMENT                                                                                \
    ((size_t)60000)  /* GitHub takes 65,536 characters, and a job may add its own                  \
                      */
#define MAX_SPAN 200 /* longer text reads better in a fence */
#define FENCE_WIDTH 100
#define LEAST_PATCH 200 /* a shorter opening tells nothing */

/* They are halved until the report fits. */
typedef struct {
    size_t text, patches; /* bytes: of each text, and of all patches */
    guint entries, files, criteria;
} Limits;

/* Backticks that outrun any in `text`. */
static char *fence_for(const char *text, size_t least)
{
    size_t length = least, run = 0;
    for (const char *at = text; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        length = MAX(length, run + 1);
    }
    return g_strnfill(length, '`');
}

static void add_span(GString *out, const char *line)
{
    g_autofree char *fence = fence_for(line, 1);
    const char *pad = fence[1] ? " " : "";
    g_string_append_printf(out, " %s%s%s%s%s", fence, pad, line, pad, fence);
}

/* `lines` ends with a line break. */
static void add_fence(GString *out, const char *margin, const char *language, const char *lines)
{
    g_autofree char *fence = fence_for(lines, 3);
    g_string_append_printf(out, "%s%s%s\n%s%s%s\n", margin, fence, language, lines, margin, fence);
}

static void add_prose(GString *out, const char *text, size_t max)
{
    g_autofree char *brief = text_abridge(text, max);
    if (strlen(brief) <= MAX_SPAN && !strchr(brief, '\n')) {
        add_span(out, brief);
        g_string_append_c(out, '\n');
        return;
    }
    g_autoptr(Page) page = page_new(FENCE_WIDTH);
    page_line(page, STYLE_PLAIN, "  ");
    page_prose(page, STYLE_PLAIN, brief);
    g_autoptr(GString) lines = page_render(page, false);
    add_fence(g_string_append_c(out, '\n'), "  ", "text", lines->str);
}

static const char *sign_of(Style style)
{
    static const char *const signs[N_STYLES] = {
        [STYLE_GOOD] = "✅ ", [STYLE_BAD] = "❌ ", [STYLE_NOTABLE] = "⚠️ "
    };
    return signs[style] ? signs[style] : "";
}

static void add_code(GString *out, const char *line, size_t max)
{
    g_autofree char *code = g_strndup(line, text_fit(line, max)),
                    *marked = g_strconcat(code, line[strlen(code)] ? "…" : "", NULL);
    add_span(out, marked);
}

/* A criterion keeps to one item, so its prose is folded into spans. */
static void add_folded(GString *out, const char *lead, const char *text, size_t max)
{
    if (!text)
        return;
    g_autofree char *line = text_summary(text, (int)max);
    add_span(g_string_append(out, lead), line);
}

static void add_row(GString *out, const Entry *entry, size_t max)
{
    g_autofree char *row = entry_row(entry), *see = entry_citations(entry);
    add_folded(out, "", row, max);
    if (entry->says)
        g_string_append_printf(out, "<br>%s.", entry->says);
    add_folded(out, "<br>Why:", entry->why, max);
    add_folded(out, "<br>See:", see, max);
    g_string_append_c(out, '\n');
}

static void add_entry(GString *out, const Entry *entry, const Limits *limits)
{
    g_string_append_printf(out, "- %s**%c%s:**", sign_of(entry->style),
                           g_ascii_toupper(*entry->label), entry->label + 1);
    if (entry->criterion || entry->pointer || entry->why) {
        add_row(out, entry, limits->text);
        return;
    }
    if (entry->says)
        g_string_append_printf(out, " %s%s", entry->says,
                               entry->code && !strchr(entry->says, ':') ? ":" : ".");
    if (entry->code)
        add_code(out, entry->code, limits->text);
    if (entry->text)
        add_prose(g_string_append(out, entry->code ? "<br>" : ""), entry->text, limits->text);
    else
        g_string_append_c(out, '\n');
}

static void add_file_list(GString *out, const GPtrArray *changes, guint max)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < MIN(changes->len, max); i++) {
        g_autofree char *title = change_title(changes->pdata[i]),
                        *size = change_size(changes->pdata[i]);
        g_string_append_printf(lines, "%s (%s)\n", title, size);
    }
    if (changes->len > max)
        g_string_append_printf(lines, "and %u more, which do not fit here\n", changes->len - max);
    add_fence(out, "", "text", lines->str);
}

static void add_patches(GString *out, const GPtrArray *changes, size_t room)
{
    size_t allowance = patches_allowance(changes, room);
    if (allowance < LEAST_PATCH) {
        g_string_append(out, "\nThe diff does not fit here.\n");
        return;
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    EACH (const Change, change, changes) {
        int left;
        g_autofree char *title = change_title(change),
                        *opening = patch_opening(change->patch, allowance, &left);
        g_string_append_printf(lines, "=== %s\n%s", title, opening);
        if (lines->str[lines->len - 1] != '\n')
            g_string_append_c(lines, '\n');
        if (left)
            g_string_append_printf(lines, "[lines left out: %d]\n", left);
    }
    g_string_append(out, "\n<details><summary>The diff</summary>\n\n");
    add_fence(out, "", "diff", lines->str);
    g_string_append(out, "\n</details>\n");
}

static void add_part(GString *out, const Report *report, Part part, const Limits *limits)
{
    const GPtrArray *entries = report->parts[part].entries;
    g_string_append_printf(out, "\n### %s\n\n", part_words[part].title);
    if (part_words[part].lead)
        g_string_append_printf(out, "%s\n\n", part_words[part].lead);
    guint most = part == PART_CRITERIA ? limits->criteria : limits->entries;
    for (guint i = 0; i < MIN(entries->len, most) && out->len <= MAX_COMMENT; i++)
        add_entry(out, entries->pdata[i], limits);
    if (entries->len > most)
        g_string_append_printf(out, "- and %u more, which do not fit here\n", entries->len - most);
    if (part == PART_CHANGE && report->changes->len) {
        add_file_list(g_string_append(out, entries->len ? "\n" : ""), report->changes,
                      limits->files);
        add_patches(out, report->changes, limits->patches);
    }
}

static void add_figures(GString *out, const Report *report)
{
    g_autoptr(GString) rule = g_string_new(NULL), cells = g_string_new(NULL);
    for (const Figure *figure = report->figures;
         figure < report->figures + N_FIGURES && figure->label; figure++) {
        g_string_append_printf(out, "| %s ", figure->label);
        g_string_append(rule, "|---");
        g_string_append_printf(cells, "| %s**%s**%s%s ", sign_of(figure->style), figure->value,
                               figure->note ? "<br>" : "", figure->note ? figure->note : "");
    }
    g_string_append_printf(out, "|\n%s|\n%s|\n", rule->str, cells->str);
}

static GString *render(const Report *report, const Limits *limits)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "## %s%s\n\n%s\n\n", sign_of(report->style), report->headline,
                    report->summary);
    add_figures(out, report);
    for (Part part = 0; part < N_PARTS && out->len <= MAX_COMMENT; part++)
        if (report_has_part(report, part))
            add_part(out, report, part, limits);
    g_autofree char *source = report_source(report);
    g_string_append_printf(out, "\n<sub>%s</sub>\n", source);
    return out;
}

/* The diff goes first, then the longest texts and lists, and last the files and criteria. */
static void tighten(Limits *limits)
{
    if (limits->patches >= LEAST_PATCH) {
        limits->patches = limits->patches * 3 / 4;
    } else if (limits->text > MAX_SPAN) {
        limits->text /= 2;
        limits->entries /= 2;
    } else if (limits->files || limits->criteria) {
        limits->files = limits->files * 3 / 4;
        limits->criteria = limits->criteria * 7 / 8;
    } else {
        limits->entries /= 2;
    }
}

char *report_markdown(const Report *report)
{
    enum { MOST_ENTRIES = 256, MOST_FILES = 4000 };
    Limits limits = { 16 * (size_t)MAX_SPAN, 0, MOST_ENTRIES, MOST_FILES,
                      report->parts[PART_CRITERIA].entries->len };
    g_autoptr(GString) without_diff = render(report, &limits);
    if (without_diff->len <= MAX_COMMENT)
        limits.patches = MAX_COMMENT;
    for (;; tighten(&limits)) {
        g_autoptr(GString) out = render(report, &limits);
        if (out->len <= MAX_COMMENT)
            return g_strdup(out->str);
    }
}
