#include "goalctl/base/pattern.h"

#include <string.h>

#define LONG_TEXT (4 * KIB)

/* Machine code matches far faster, but takes longer to make than a short text does to match. */
static const GRegex *compile(const char *source, bool to_machine_code)
{
    static GHashTable *compiled[2];
    GHashTable **table = &compiled[to_machine_code];
    if (!*table)
        *table = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(*table, source);
    if (regex)
        return regex;

    /* GLib's default also ends a line at byte 0x85, which is part of many UTF-8 characters. */
    GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DUPNAMES |
                               G_REGEX_NEWLINE_ANYCRLF | (to_machine_code ? G_REGEX_OPTIMIZE : 0);
    g_autoptr(GError) error = NULL;
    regex = g_regex_new(source, flags, 0, &error);
    g_assert_no_error(error);
    g_hash_table_insert(*table, g_strdup(source), regex);
    return regex;
}

const GRegex *pattern(const char *source)
{
    return compile(source, true);
}

static const GRegex *pattern_for(const char *source, const char *text)
{
    return compile(source, strnlen(text, LONG_TEXT) == LONG_TEXT);
}

bool pattern_matches(const char *source, const char *text)
{
    return g_regex_match(pattern_for(source, text), text, 0, NULL);
}

char *pattern_capture(const char *source, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern_for(source, text), text, 0, &match) ? g_match_info_fetch(match, 1)
                                                                     : NULL;
}

char *pattern_replace(const char *source, const char *text, const char *replacement)
{
    return g_regex_replace(pattern_for(source, text), text, -1, 0, replacement, 0, NULL);
}

GMatchInfo *pattern_first_match(const char *source, const char *text)
{
    GMatchInfo *match = NULL;
    g_regex_match(pattern_for(source, text), text, 0, &match);
    return match;
}

int pattern_count(const char *source, const char *text)
{
    int count = 0;
    EACH_MATCH (match, source, text)
        count++;
    return count;
}

int pattern_number(const char *source, const char *text)
{
    g_autofree char *digits = text ? pattern_capture(source, text) : NULL;
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : UNKNOWN;
}
