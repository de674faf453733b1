/* A diff as HTML, with an anchor on each line that a finding names. */
#include "html.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_OPEN_LINES 400      /* a longer patch, such as a lock file's, starts folded */
#define MAX_FLAGGED (256 * KIB) /* a file with a finding is not cut to make room for others */

typedef struct {
    GString *out;
    GHashTable *anchors;
    char *id;
    GPtrArray *findings; /* those about this file */
} File;

static bool is_about_old_side(const Finding *finding)
{
    return finding->kind == FINDING_TEST_REMOVED;
}

static void add_number(const File *file, int number, bool is_old)
{
    g_autofree char *anchor = NULL;
    EACH (Finding, finding, file->findings) {
        if (!number || finding->line != number || is_about_old_side(finding) != is_old)
            continue;
        if (!anchor)
            anchor = g_strdup_printf("%s-%c%d", file->id, is_old ? 'o' : 'n', number);
        g_hash_table_insert(file->anchors, finding, g_strdup(anchor));
    }
    if (anchor)
        html_add(file->out, "<i id=\"%s\" class=\"flag\">%d</i>", anchor, number);
    else
        g_string_append_printf(file->out, "<i>%.0d</i>", number);
}

static const char *line_class(char sign)
{
    switch (sign) {
    case '+':
        return " class=\"add\"";
    case '-':
        return " class=\"del\"";
    case ' ':
        return "";
    default:
        return " class=\"hunk\"";
    }
}

static void add_lines(const File *file, const char *patch)
{
    g_autoptr(GPtrArray) lines = strings_split(patch, strlen(patch), '\n');
    int old = 0, new = 0;
    EACH (const char, line, lines) {
        if (*line == '@' && strchr(line, '+')) {
            old = (int)g_ascii_strtoll(line + strcspn(line, "0123456789"), NULL, 10);
            new = (int)g_ascii_strtoll(strchr(line, '+'), NULL, 10);
        }
        if (*line == '[') /* a huge patch has lost its middle, and so its numbering */
            old = new = 0;
        g_string_append_printf(file->out, "<div%s>", line_class(*line));
        add_number(file, old && strchr(" -", *line) ? old++ : 0, true);
        add_number(file, new &&strchr(" +", *line) ? new ++ : 0, false);
        html_add(file->out, "<span>%s</span></div>", line);
    }
}

static void add_file(const File *file, const Change *change, size_t allowance, bool is_open)
{
    int left;
    bool is_flagged = file->findings->len;
    g_autofree char *title = change_title(change), *size = change_size(change),
                    *patch = patch_opening(
                        change->patch, is_flagged ? MAX(allowance, MAX_FLAGGED) : allowance, &left);
    is_open &= change->added + change->deleted <= MAX_OPEN_LINES;
    html_add(file->out,
             "<details class=\"file\" id=\"%s\"%s><summary><code>%s</code> <small>%s</small>"
             "</summary><div class=\"diff\">",
             file->id, is_open || is_flagged ? " open" : "", title, size);
    add_lines(file, patch);
    if (left)
        html_add(file->out, "<p>Lines left out of this page: %d.</p>", left);
    g_string_append(file->out, "</div></details>\n");
}

GHashTable *html_add_diff(GString *out, const Sheet *sheet)
{
    GHashTable *anchors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    size_t allowance = patches_allowance(sheet->changes, sheet->room);
    guint left_out = 0;
    for (guint i = 0; i < sheet->changes->len; i++) {
        const Change *change = sheet->changes->pdata[i];
        g_autofree char *id = g_strdup_printf("%s-f%u", sheet->id, i);
        g_autoptr(GPtrArray) findings = g_ptr_array_new();
        EACH (Finding, finding, sheet->findings) {
            const char *path = is_about_old_side(finding) ? change->old_path : change->path;
            if (g_strcmp0(finding->path, path) == 0) {
                g_ptr_array_add(findings, finding);
                g_hash_table_insert(anchors, finding, g_strdup(id));
            }
        }
        if (i < sheet->max_files || findings->len)
            add_file(&(File){ out, anchors, id, findings }, change, allowance, sheet->is_open);
        else
            left_out++;
    }
    if (left_out)
        html_add(out, "<p class=\"lead\">Files left out of this step: %u.</p>\n", left_out);
    return anchors;
}
