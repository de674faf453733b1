#include "internal.h"

#include "goalctl/model/finding.h"

#define MAX_OF_A_KIND 50

void earlier_runs_clear(EarlierRuns *earlier)
{
    g_clear_pointer(&earlier->recent_runs, g_ptr_array_unref);
    g_clear_pointer(&earlier->baseline_runs, g_ptr_array_unref);
    g_clear_pointer(&earlier->last_passes, g_ptr_array_unref);
    g_clear_pointer(&earlier->ignore_rules, g_free);
}

/* Caches, virtualenvs and build folders ignore themselves, and say what they are. */
static bool is_made_by_a_tool(const char *root, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    for (const char *const *mark = LIST("CACHEDIR.TAG", "pyvenv.cfg", "meson-info"); *mark;
         mark++) {
        g_autofree char *file = g_build_filename(root, folder, *mark, NULL);
        g_autofree char *beside =
            g_build_filename(root, folder, g_str_has_suffix(path, "/") ? ".." : ".", *mark, NULL);
        if (!g_str_equal(folder, ".") && (file_exists(file) || file_exists(beside)))
            return true;
    }
    return false;
}

static bool report_hidden(const Lab *lab, GPtrArray *findings, const Snapshot *inventory,
                          const char *earlier_rules, GError **error)
{
    g_autoptr(GPtrArray) hidden = ignore_newly_hidden(lab->store, inventory, earlier_rules, error);
    if (!hidden)
        return false;
    EACH (const char, path, hidden)
        if (!is_made_by_a_tool(lab->place->root, path))
            findings_add(findings, FINDING_IGNORE_CHANGED, path, 0,
                         "only an ignore rule made since the baseline keeps '%s' out of the diff",
                         path);
    return true;
}

static int strong_first(const void *a, const void *b)
{
    return (*(Finding *const *)b)->is_strong - (*(Finding *const *)a)->is_strong;
}

/* Masks them, and keeps only the first of a great many. */
static GPtrArray *tidied(const GPtrArray *findings, const Masker *masker, const GPtrArray *skipped)
{
    GPtrArray *kept = findings_new();
    guint counts[N_FINDING_KINDS] = { 0 };
    EACH (const Finding, finding, findings) {
        if ((finding->path && skips_find(skipped, finding->path)) ||
            ++counts[finding->kind] > MAX_OF_A_KIND)
            continue;
        g_autofree char *detail = masker_apply(masker, finding->detail);
        findings_add(kept, finding->kind, finding->path, finding->line, "%s", detail)->is_strong =
            finding->is_strong;
    }
    for (FindingKind kind = 0; kind < N_FINDING_KINDS; kind++)
        if (counts[kind] > MAX_OF_A_KIND)
            findings_add(kept, kind, NULL, 0, "and %u more of this kind",
                         counts[kind] - MAX_OF_A_KIND);
    g_ptr_array_sort(kept, strong_first);
    return kept;
}

bool lab_examine(const Lab *lab, Iteration *iteration, const Snapshot *inventory,
                 const GPtrArray *changes, const EarlierRuns *earlier, GError **error)
{
    findings_from_diff(iteration->findings, lab->store, lab->spec, &iteration->tree, changes);
    if (!report_hidden(lab, iteration->findings, inventory, earlier->ignore_rules, error))
        return false;
    /* A runner's configuration that is hidden from the diff must not survive into the reruns. */
    g_autoptr(GPtrArray) hidden = changes_new(), all = g_ptr_array_new();
    EACH (const Finding, finding, iteration->findings)
        if (finding->kind == FINDING_IGNORE_CHANGED &&
            config_kind_of(finding->path, lab->spec) == CONFIG_RUNNER)
            g_ptr_array_add(all, changes_add(hidden, CHANGE_ADDED, finding->path, finding->path));
    EACH (Change, change, changes)
        g_ptr_array_add(all, change);
    reruns_add(lab, iteration, all, earlier);
    findings_from_runs(iteration, lab->spec, earlier);
    g_autoptr(GPtrArray) raw = iteration->findings;
    iteration->findings = tidied(raw, lab->masker, iteration->skipped);
    return true;
}
