#include "internal.h"

#include <string.h>

static bool continues_name(char c)
{
    return g_ascii_isalnum(c) || (c && strchr("._-", c)) || (unsigned char)c >= 0x80;
}

static char *with_path_replaced(const char *text, const char *root, const char *copy)
{
    GString *out = g_string_new(NULL);
    for (const char *found; (found = strstr(text, root)); text = found + strlen(root)) {
        g_string_append_len(out, text, found - text);
        const char *rest = found + strlen(root);
        bool leads_out = g_str_has_prefix(rest, "/..") && !continues_name(rest[strlen("/..")]);
        bool is_root = !continues_name(*rest) && !leads_out &&
                       !(out->len && continues_name(out->str[out->len - 1]));
        g_string_append(out, is_root ? copy : root);
    }
    return g_string_free(g_string_append(out, text), false);
}

static char *with_spaces_escaped(const char *path)
{
    GString *escaped = g_string_new(path);
    g_string_replace(escaped, " ", "\\ ", 0);
    return g_string_free(escaped, false);
}

char *relocated_text(const Move *move, const char *text)
{
    g_autofree char *moved = with_path_replaced(text, move->from, move->to);
    if (!strchr(move->from, ' '))
        return g_steal_pointer(&moved);
    g_autofree char *root = with_spaces_escaped(move->from), *copy = with_spaces_escaped(move->to);
    return with_path_replaced(moved, root, copy);
}

char *relocated_link(const Move *move, const char *path, const char *target)
{
    const char *root = move->from;
    g_autofree char *link = g_build_filename(root, path, NULL), *folder = g_path_get_dirname(link);
    g_autofree char *end = g_canonicalize_filename(target, folder);
    if (g_path_is_absolute(target))
        return path_is_within(end, root) ? g_strconcat(move->to, end + strlen(root), NULL)
                                         : g_strdup(target);
    return path_is_within(end, root) ? g_strdup(target) : g_steal_pointer(&end);
}
