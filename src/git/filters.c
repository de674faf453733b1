/* Which files an outside program (git-lfs, git-crypt, iconv) stands in front of. */
#include "goalctl/base/text.h"
#include "store.h"

#include <string.h>

/* libgit2 looks at every attributes file anew for each path, so past this many git is quicker. */
#define FEW 100
#define ATTRIBUTES "filter", "working-tree-encoding"

bool store_is_filtered(Store *store, const char *path)
{
    const char *names[] = { ATTRIBUTES }, *values[G_N_ELEMENTS(names)];
    return store_open(store, NULL) &&
           git_attr_get_many(values, store->repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path,
                             G_N_ELEMENTS(names), names) == 0 &&
           (GIT_ATTR_HAS_VALUE(values[0]) || GIT_ATTR_HAS_VALUE(values[1]));
}

/* Like libgit2 here, git is given an empty index. It answers with a path, a name and a value. */
static bool add_by_git(GHashTable *filtered, const Store *store, const GPtrArray *paths)
{
    g_autoptr(GString) input = g_string_new(NULL);
    EACH (const char, path, paths)
        g_string_append_len(input, path, (gssize)strlen(path) + 1);
    g_autofree char *index =
        g_strconcat("GIT_INDEX_FILE=", store->place->state_dir, "/no-index", NULL);
    const GitCall call = { .args = LIST("check-attr", "-z", "--stdin", "--all"),
                           .env = LIST(index),
                           .input = input };
    g_autoptr(GPtrArray) fields = list_git(store, &call, NULL);
    for (guint i = 0; fields && i + 2 < fields->len; i += 3)
        if (g_strv_contains(LIST(ATTRIBUTES), fields->pdata[i + 1]) &&
            !g_strv_contains(LIST("set", "unset"), fields->pdata[i + 2]))
            g_hash_table_add(filtered, g_strdup(fields->pdata[i]));
    return fields;
}

GHashTable *filtered_among(Store *store, const GPtrArray *paths)
{
    GHashTable *filtered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (paths->len > FEW && add_by_git(filtered, store, paths))
        return filtered;
    EACH (const char, path, paths)
        if (store_is_filtered(store, path))
            g_hash_table_add(filtered, g_strdup(path));
    return filtered;
}
