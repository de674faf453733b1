#include "subfolder.h"

#include "goalctl/base/pattern.h"

#include <string.h>

char *way_up(const char *root, const char *dir)
{
    GString *way = g_string_new(NULL);
    for (const char *at = dir + strlen(root); (at = strchr(at, '/')); at++)
        g_string_append(way, "../");
    return g_string_free(way, false);
}

/* A lone & would send the `cd` to the background too, and leave the rest of the line behind. */
char *check_from_below(const char *check, const char *up)
{
    const char *joint = pattern_matches("(?<![&<>|])&(?!&)", check) ? ";" : " &&";
    return *up ? g_strconcat("cd ", up, joint, " ", check, NULL) : g_strdup(check);
}

char *pathspec_from_top(const char *text)
{
    if (g_str_has_prefix(text, ":(") && strchr(text, ')'))
        return g_strconcat(":(top,", text + 2, NULL);
    if (*text == ':' || *text == '!')
        return g_strconcat(":/", *text == '!' ? "!:" : "", text + 1, NULL);
    return g_strconcat(strchr("/^", *text) ? ":/:" : ":/", text, NULL);
}

char *check_at_root(const char *check, const char *up)
{
    g_autofree char *way = pattern_capture("\\Acd ([./]+)(?:;| &&) ", check);
    return g_strcmp0(way, up) == 0 ? g_strdup(strchr(check + strcspn(check, ";&"), ' ') + 1) : NULL;
}
