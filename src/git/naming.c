/* Which spellings of a name git takes for the same. */
#include "store.h"

/* Full normalisation would also replace characters that macOS leaves alone, such as the ohm sign.
 */
char *name_precompose(const char *name)
{
    if (g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL))
        return g_strdup(name);
    GString *composed = g_string_new(NULL);
    while (*name) {
        gunichar letter = g_utf8_get_char(name), joined;
        while (*(name = g_utf8_next_char(name)) &&
               g_unichar_compose(letter, g_utf8_get_char(name), &joined))
            letter = joined;
        g_string_append_unichar(composed, letter);
    }
    return g_string_free(composed, false);
}

bool naming_read(Naming *naming, const char *root, GError **error)
{
    const GitCall call = { .args = LIST("config", "--type=bool", "-z", "--get-regexp",
                                        "^core\\.(ignorecase|precomposeunicode)$"),
                           .dir = root,
                           .may_find_nothing = true };
    g_autoptr(GPtrArray) records = list_git(NULL, &call, error);
    if (!records)
        return false;
    *naming = 0;
    EACH (const char, record, records) {
        Naming setting =
            g_str_has_prefix(record, "core.ignorecase") ? NAMING_IGNORES_CASE : NAMING_PRECOMPOSES;
        *naming = g_str_has_suffix(record, "\ntrue") ? *naming | setting : *naming & ~setting;
    }
    return true;
}
