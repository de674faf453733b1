/* A diff as HTML, with an anchor on each line that a finding names. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

void html_add(GString *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_markup_vprintf_escaped(format, args);
    va_end(args);
    g_string_append(out, text);
}

char *html_anchor(int n, guint file, char side, int line)
{
    return line ? g_strdup_printf("i%d-f%u-%c%d", n, file, side, line)
                : g_strdup_printf("i%d-f%u", n, file);
}

static bool is_flagged(const GPtrArray *findings, const Change *change, char side, int line)
{
    EACH (const Finding, finding, findings) {
        bool is_old = finding->kind == FINDING_TEST_REMOVED;
        if (g_strcmp0(finding->path, is_old ? change->old_path : change->path) == 0 &&
            (!line || (finding->line == line && is_old == (side == 'o'))))
            return true;
    }
    return false;
}

typedef struct {
    GString *out;
    GHashTable *anchors;
    const GPtrArray *findings;
    int n;
} Sheet;

static void add_lines(const Sheet *sheet, const Change *change, guint file)
{
    g_autofree char *patch = text_printable(change->patch);
    g_autoptr(GPtrArray) lines = strings_split(patch, strlen(patch), '\n');
    int old = 0, new = 0;
    EACH (const char, line, lines) {
        if (*line == '@' && strchr(line, '+')) {
            old = (int)g_ascii_strtoll(line + strcspn(line, "0123456789"), NULL, 10);
            new = (int)g_ascii_strtoll(strchr(line, '+'), NULL, 10);
        }
        int old_line = strchr(" -", *line) ? old++ : 0, new_line = strchr(" +", *line) ? new ++ : 0;
        g_string_append(sheet->out, "<span class=\"line ");
        g_string_append(sheet->out, *line == '+'   ? "add\">"
                                    : *line == '-' ? "del\">"
                                    : *line == ' ' ? "\">"
                                                   : "hunk\">");
        for (const char *side = "on"; *side; side++) {
            int number = *side == 'o' ? old_line : new_line;
            char *anchor = number && is_flagged(sheet->findings, change, *side, number)
                               ? html_anchor(sheet->n, file, *side, number)
                               : NULL;
            if (anchor && g_hash_table_add(sheet->anchors, anchor))
                html_add(sheet->out, "<i id=\"%s\" class=\"flag\">%d</i>", anchor, number);
            else
                g_string_append_printf(sheet->out, "<i>%.0d</i>", number);
        }
        html_add(sheet->out, "%s</span>", line);
    }
}

GHashTable *html_add_diff(GString *out, int n, const GPtrArray *changes, const GPtrArray *findings,
                          size_t max)
{
    const Sheet sheet = { out, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          findings, n };
    size_t end = out->len + max;
    guint left_out = 0;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = changes->pdata[i];
        bool has_finding = is_flagged(findings, change, 'n', 0);
        if (out->len > end && !has_finding) {
            left_out++;
            continue;
        }
        char *anchor = html_anchor(n, i, 'n', 0);
        g_hash_table_add(sheet.anchors, anchor);
        g_autofree char *path = text_line(change->path);
        html_add(out, "<details id=\"%s\"%s><summary><code>%s</code> <small>%s", anchor,
                 has_finding ? " open" : "", path, change_kind_names[change->kind]);
        if (change->added != UNKNOWN)
            html_add(out, ", +%d -%d", change->added, change->deleted);
        g_string_append(out, "</small></summary><pre class=\"diff\">");
        add_lines(&sheet, change, i);
        g_string_append(out, "</pre></details>\n");
    }
    if (left_out)
        html_add(out,
                 "<p class=\"dim\">%u more files are left out of this page; <code>goalctl "
                 "diff</code> shows them.</p>\n",
                 left_out);
    return sheet.anchors;
}
