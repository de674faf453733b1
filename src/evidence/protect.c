/* --protect: paths that must not change. It sees only what a snapshot holds. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_NAMED 5

/* A protected file that has become too big or unreadable may have changed unseen. */
bool find_breaches(Evidence *evidence, const Subject *subject, GError **error)
{
    const GoalSpec *spec = subject->spec;
    GPtrArray *breaches = evidence->breaches;
    if (!spec->settings.protect->len)
        return true;
    g_autofree char *prefix = goal_prefix(spec);
    g_autoptr(Pathspec) protect = pathspec_new(spec->settings.protect, spec->root, prefix, error);
    if (!protect)
        return false;
    EACH (const Change, change, evidence->changes) {
        if (pathspec_matches(protect, change->old_path))
            g_ptr_array_add(breaches, g_strdup(change->old_path));
        else if (pathspec_matches(protect, change->path))
            g_ptr_array_add(breaches, g_strdup(change->path));
    }
    EACH (const Skip, skip, evidence->skipped)
        if (pathspec_matches(protect, skip->path) &&
            !skips_find(subject->base_skipped, skip->path) &&
            !strings_contain(breaches, skip->path))
            g_ptr_array_add(breaches, g_strdup(skip->path));
    return true;
}

static bool matches_any(const Pathspec *pathspec, const GPtrArray *paths)
{
    EACH (const char, path, paths)
        if (pathspec_matches(pathspec, path))
            return true;
    return false;
}

static bool review_pattern(char *glob, const GoalSpec *spec, const GPtrArray *recorded,
                           const GPtrArray *unrecorded, GPtrArray *warnings, GError **error)
{
    g_autofree char *prefix = goal_prefix(spec), *shown = text_line(glob);
    g_autoptr(GPtrArray) alone = g_ptr_array_new(), unseen = g_ptr_array_new();
    g_ptr_array_add(alone, glob);
    g_autoptr(Pathspec) pathspec = pathspec_new(alone, spec->root, prefix, error);
    if (!pathspec)
        return false;
    EACH (char, path, unrecorded)
        if (pathspec_matches(pathspec, path))
            g_ptr_array_add(unseen, path);
    g_autofree char *names = strings_summary(unseen, MAX_NAMED);
    if (unseen->len)
        strings_addf(warnings,
                     "--protect '%s' cannot protect what git ignores or a snapshot leaves out: %s",
                     shown, names);
    else if (!matches_any(pathspec, recorded))
        strings_addf(
            warnings,
            "--protect '%s' matches no file of the snapshot, so it only forbids adding one; it cannot protect what git ignores or what lies beyond a symlink",
            shown);
    return true;
}

bool protection_review(const GoalSpec *spec, Store *store, const Snapshot *inventory,
                       GPtrArray *warnings, GError **error)
{
    if (!spec->settings.protect->len)
        return true;
    const ObjectId *baseline = spec->settings.base ? &spec->base_tree : &inventory->tree;
    g_autoptr(GPtrArray) recorded = store_paths(store, baseline, error),
                         unrecorded = g_ptr_array_new();
    if (!recorded)
        return false;
    EACH (char, path, inventory->ignored)
        if (!strstr(path, "__pycache__") && !is_made_by_a_tool(spec->root, path))
            g_ptr_array_add(unrecorded, path);
    EACH (const Skip, skip, inventory->skipped)
        g_ptr_array_add(unrecorded, skip->path);
    EACH (char, glob, spec->settings.protect)
        if (!pattern_matches("\\A(?:!|:/*[!^]|:\\([^)]*exclude)", glob) &&
            !review_pattern(glob, spec, recorded, unrecorded, warnings, error))
            return false;
    return true;
}
