/* What ignore rules keep out of the diff. */
#include "internal.h"

#include "goalctl/model/finding.h"

bool is_made_by_a_tool(const char *root, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char *const *mark =
             LIST("CACHEDIR.TAG", "pyvenv.cfg", "meson-info", "CMakeCache.txt");
         *mark; mark++) {
        g_autofree char *file = g_build_filename(root, folder, *mark, NULL);
        g_autofree char *beside =
            g_build_filename(root, folder, g_str_has_suffix(path, "/") ? ".." : ".", *mark, NULL);
        if (!g_str_equal(folder, ".") && (file_exists(file) || file_exists(beside)))
            return true;
    }
    return false;
}

bool findings_from_ignore_rules(GPtrArray *findings, const Subject *subject, Store *store,
                                const Snapshot *inventory, GError **error)
{
    g_autoptr(GPtrArray) hidden =
        ignore_newly_hidden(store, inventory, subject->base_ignore_rules, error);
    if (!hidden)
        return false;
    EACH (const char, path, hidden)
        if (!is_made_by_a_tool(subject->spec->root, path))
            findings_add(findings, FINDING_IGNORE_CHANGED, path, 0,
                         "only an ignore rule made since the baseline keeps '%s' out of the diff",
                         path);
    return true;
}
