/* A diff as HTML, with anchors on its files and lines. */
#include "html.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_OPEN_ROWS 400       /* a longer patch, such as a lock file's, starts folded, */
#define MAX_OPEN_TOTAL 1000     /* and past this all do, unless they have a finding */
#define ROW_BYTES 100           /* of a long line, before it wraps */
#define MAX_FLAGGED (256 * KIB) /* a file with a finding is not cut to make room for others */

typedef struct {
    GString *out;
    const Sheet *sheet;
    Places *places;
    const Change *change;
    char *id;
    GPtrArray *findings; /* those about this file */
} File;

static bool is_about_old_side(const Finding *finding)
{
    return finding->kind == FINDING_TEST_REMOVED;
}

static void add_number(const File *file, int number, bool is_old, const char *text)
{
    g_autofree char *anchor = g_strdup_printf("%s-%c%d", file->id, is_old ? 'o' : 'n', number);
    bool is_flagged = false, is_citable = number && !is_old && file->sheet->is_main;
    EACH (Finding, finding, file->findings) {
        if (!number || finding->line != number || is_about_old_side(finding) != is_old)
            continue;
        places_add_record(file->places, finding, anchor);
        is_flagged = true;
    }
    if (is_citable)
        places_add_line(file->places, file->change->path, number, text, anchor);
    if (is_flagged || is_citable)
        g_string_append_printf(file->out, "<i id=\"%s\"%s>%d</i>", anchor,
                               is_flagged ? " class=\"flag\"" : "", number);
    else
        g_string_append_printf(file->out, "<i>%.0d</i>", number);
}

/* Spaces at the end of a changed line may be all that changed. */
static void add_text(GString *out, const char *line)
{
    size_t length = strlen(line);
    while (strchr("+-", *line) && length > 1 && strchr(" \t", line[length - 1]))
        length--;
    g_autofree char *seen = g_strndup(line, length);
    if (line[length])
        html_add(out, "<span>%s<mark>%s</mark></span>", seen, line + length);
    else
        html_add(out, "<span>%s</span>", line);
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
        add_number(file, old && strchr(" -", *line) ? old++ : 0, true, line);
        add_number(file, new &&strchr(" +", *line) ? new ++ : 0, false, line);
        add_text(file->out, line);
        g_string_append(file->out, "</div>");
    }
}

/* About how many rows it takes on a screen. */
static size_t rows_of(const Change *change)
{
    size_t rows = strlen(change->patch) / ROW_BYTES;
    for (const char *at = change->patch; (at = strchr(at, '\n')); at++)
        rows++;
    return rows;
}

static void add_file(const File *file, size_t allowance, bool may_be_open)
{
    int left;
    const Change *change = file->change;
    bool is_flagged = file->findings->len;
    g_autofree char *title = change_title(change), *size = change_size(change),
                    *patch = patch_opening(
                        change->patch, is_flagged ? MAX(allowance, MAX_FLAGGED) : allowance, &left);
    bool is_open = (may_be_open || is_flagged) && rows_of(change) <= MAX_OPEN_ROWS;
    html_add(file->out,
             "<details class=\"file\"%s><summary><code>%s</code> <small>%s</small>"
             "</summary><div class=\"diff\" id=\"%s\">",
             is_open ? " open" : "", title, size, file->id);
    add_lines(file, patch);
    if (left)
        html_add(file->out, "<p>Lines left out of this page: %d.</p>", left);
    g_string_append(file->out, "</div></details>\n");
}

static void add_file_list(GString *out, const Sheet *sheet)
{
    g_string_append(out, "<ul class=\"files\">\n");
    for (guint i = 0; i < sheet->changes->len; i++) {
        g_autofree char *title = change_title(sheet->changes->pdata[i]),
                        *size = change_size(sheet->changes->pdata[i]);
        html_add(out, "<li><a href=\"#%s-f%u\"><code>%s</code></a> <small>%s</small></li>\n",
                 sheet->id, i, title, size);
    }
    g_string_append(out, "</ul>\n");
}

static bool is_short(const GPtrArray *changes)
{
    size_t total = 0;
    EACH (const Change, change, changes) {
        size_t rows = rows_of(change);
        total += rows <= MAX_OPEN_ROWS ? rows : 0;
    }
    return total <= MAX_OPEN_TOTAL;
}

void html_add_diff(GString *out, const Sheet *sheet, Places *places)
{
    size_t allowance = patches_allowance(sheet->changes, sheet->room);
    bool may_be_open = sheet->is_main && is_short(sheet->changes);
    guint left_out = 0;
    if (sheet->is_main && sheet->changes->len > 1)
        add_file_list(out, sheet);
    for (guint i = 0; i < sheet->changes->len; i++) {
        const Change *change = sheet->changes->pdata[i];
        g_autofree char *id = g_strdup_printf("%s-f%u", sheet->id, i);
        g_autoptr(GPtrArray) findings = g_ptr_array_new();
        EACH (Finding, finding, sheet->findings) {
            const char *path = is_about_old_side(finding) ? change->old_path : change->path;
            if (g_strcmp0(finding->path, path) == 0) {
                g_ptr_array_add(findings, finding);
                places_add_record(places, finding, id);
            }
        }
        if (sheet->is_main)
            places_add_file(places, change->path, id);
        if (i < sheet->max_files || findings->len)
            add_file(&(File){ out, sheet, places, change, id, findings }, allowance, may_be_open);
        else
            left_out++;
    }
    if (left_out)
        html_add(out, "<p class=\"lead\">Files left out of this iteration: %u.</p>\n", left_out);
}
