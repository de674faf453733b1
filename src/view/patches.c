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

char *patch_opening(const char *patch, size_t max, int *lines_left)
{
    size_t length = strlen(patch), kept = MIN(length, max);
    while (kept && kept < length && patch[kept - 1] != '\n')
        kept--;
    *lines_left = 0;
    for (const char *at = patch + kept; *at; at++)
        *lines_left += *at == '\n' || !at[1];
    g_autofree char *opening = g_strndup(patch, kept);
    return text_printable(opening);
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
        return g_strdup(kind);
    return g_strdup_printf("%s, +%d -%d", kind, change->added, change->deleted);
}
