/* What several views need to know of a goal, and no record holds ready. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/addition.h"

#include <string.h>

static char *without_hidden_path(const char *options)
{
    g_auto(GStrv) words = NULL;
    if (!strstr(options, "--hidden"))
        return g_strdup(options);
    if (!g_shell_parse_argv(options, NULL, &words, NULL))
        return g_strdup("--hidden");
    GString *out = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool takes_next = g_str_equal(*word, "--hidden") && word[1];
        g_autofree char *shown = takes_next || g_str_has_prefix(*word, "--hidden=")
                                     ? g_strdup("--hidden (not shown)")
                                     : text_shell_word(*word);
        g_string_append_printf(out, "%s%s", out->len ? " " : "", shown);
        word += takes_next;
    }
    return g_string_free(out, false);
}

GPtrArray *additions_to_show(Ledger *ledger, const Goal *goal)
{
    GPtrArray *additions = ledger_additions(ledger, goal->id, G_MAXINT);
    EACH (Addition, addition, additions) {
        g_autofree char *options = addition->options;
        addition->options = without_hidden_path(options);
    }
    return additions;
}

GPtrArray *upstream_commits(const Iteration *iteration)
{
    const char *lines = iteration->upstream ? iteration->upstream : "";
    return strings_split(lines, strlen(lines), '\n');
}

char *counts_text(const Counts *counts)
{
    g_autoptr(GPtrArray) parts = strings_new();
    if (counts->passed != UNKNOWN)
        strings_addf(parts, "%d passed", counts->passed);
    if (counts->failed > 0)
        strings_addf(parts, "%d failed", counts->failed);
    if (counts->skipped > 0)
        strings_addf(parts, "%d skipped", counts->skipped);
    return strings_summary(parts, parts->len);
}

guint requirements_proven(const Verdict *verdict)
{
    guint proven = 0;
    EACH (const Requirement, requirement, verdict->requirements)
        proven += requirement->grade == GRADE_PROVEN;
    return proven;
}
