#include "goalctl/base.h"

const GRegex *pattern(const char *source)
{
    static GHashTable *compiled;
    if (!compiled)
        compiled = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(compiled, source);
    if (regex)
        return regex;

    /* GLib's default also ends a line at byte 0x85, which is part of many UTF-8 characters. */
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE |
                               G_REGEX_DUPNAMES | G_REGEX_NEWLINE_ANYCRLF;
    g_autoptr(GError) error = NULL;
    regex = g_regex_new(source, flags, 0, &error);
    g_assert_no_error(error);
    g_hash_table_insert(compiled, g_strdup(source), regex);
    return regex;
}

bool pattern_matches(const char *source, const char *text)
{
    return g_regex_match(pattern(source), text, 0, NULL);
}

char *pattern_capture(const char *source, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern(source), text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}
