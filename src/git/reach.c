/* Which commits some revisions reach. */
#include "upstream.h"

GPtrArray *list_commits(Store *store, const char *format, const GString *revisions, GError **error)
{
    const GitCall call = { .args = LIST("log", "-z", "--no-show-signature", "--encoding=UTF-8",
                                        "--topo-order", "--reverse", format, "--ignore-missing",
                                        "--stdin", "--"),
                           .input = revisions };
    return list_git(store, &call, error);
}

GHashTable *commits_reached(Store *store, const GString *revisions, GError **error)
{
    g_autoptr(GPtrArray) ids = list_commits(store, "--format=%H", revisions, error);
    if (!ids)
        return NULL;
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const char, id, ids)
        g_hash_table_add(set, g_strdup(id));
    return set;
}

void append_known_commits(GString *revisions, const Outset *outset)
{
    g_string_append_printf(revisions, "^%s\n", outset->head.hex);
    EACH_PAIR (ref, tip, outset->remote_tips)
        g_string_append_printf(revisions, "^%s\n", (const char *)tip);
}

bool outset_precedes(const Outset *outset, Millis time)
{
    return time + SECOND > outset->time;
}
