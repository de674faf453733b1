/* Fitting a change into a report. */
#include "report.h"

#include "goalctl/base/text.h"

#include <string.h>

size_t patches_allowance(const GPtrArray *changes, size_t room)
{
    g_autofree size_t *sizes = g_new(size_t, changes->len);
    for (guint i = 0; i < changes->len; i++)
        sizes[i] = strlen(((const Change *)changes->pdata[i])->patch);
    size_t fits = 0, too_much = room + 1;
    while (too_much - fits > 1) {
        size_t tried = fits + (too_much - fits) / 2, total = 0;
        for (guint i = 0; i < changes->len; i++)
            total += MIN(sizes[i], tried);
        if (total <= room)
            fits = tried;
        else
            too_much = tried;
    }
    return fits;
}

bool patch_mixes_endings(const char *patch)
{
    bool has_crlf = false, has_lf = false;
    for (const char *line = patch, *end; (end = strchr(line, '\n')); line = end + 1) {
        /* After a line that has no ending at all comes "\\ No newline at end of file". */
        if (end == line || !strchr("+- ", *line) || end[1] == '\\')
            continue;
        has_crlf |= end[-1] == '\r';
        has_lf |= end[-1] != '\r';
    }
    return has_crlf && has_lf;
}

static char *mark_unseen(const char *lines, bool marks_endings)
{
    static const char *const marks[][2] = { { "\r\n", "^M\n" },
                                            { "\xef\xbb\xbf", "\\ufeff" },
                                            { "\xe2\x80\x8b", "\\u200b" } };
    char *text = g_strdup(lines);
    for (size_t i = !marks_endings; i < G_N_ELEMENTS(marks); i++) {
        g_auto(GStrv) pieces = g_strsplit(text, marks[i][0], -1);
        g_free(text);
        text = g_strjoinv(marks[i][1], pieces);
    }
    return text;
}

char *patch_opening(const char *patch, size_t max, int *lines_left)
{
    size_t length = strlen(patch), kept = MIN(length, max);
    while (kept && kept < length && patch[kept - 1] != '\n')
        kept--;
    *lines_left = 0;
    for (const char *at = patch + kept; *at; at++)
        *lines_left += *at == '\n' || !at[1];
    g_autofree char *opening = g_strndup(patch, kept),
                    *marked = mark_unseen(opening, patch_mixes_endings(patch));
    return text_printable(marked);
}

char *change_title(const Change *change)
{
    g_autofree char *title = change->kind == CHANGE_RENAMED
                                 ? g_strconcat(change->old_path, " → ", change->path, NULL)
                                 : g_strdup(change->path);
    return text_line(title);
}

char *change_size(const Change *change)
{
    const char *kind = change_kind_names[change->kind];
    if (change->added == UNKNOWN)
        return g_strdup_printf("%s, not text", kind);
    if (!change->added && !change->deleted)
        return g_strdup(change->kind == CHANGE_MODIFIED ? "only its mode changed" : kind);
    return g_strdup_printf("%s, +%d -%d", kind, change->added, change->deleted);
}
