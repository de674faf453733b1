/* What goalctl itself recorded. These parts stand outside the fence, so every name that the agent
 * could have chosen is kept to its own line. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

static int by_matter(const void *a, const void *b)
{
    return (int)(*(Change *const *)a)->matter - (int)(*(Change *const *)b)->matter;
}

char *facts_of_paths(const ClaimRecord *record)
{
    if (!record->changes->len)
        return g_strdup("Nothing changed: the work tree is the same as the baseline.");
    GString *out = g_string_new(NULL);
    g_autofree char *summary = changes_summary(record->changes);
    g_string_printf(out, "%s\n", summary);
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    g_ptr_array_extend(changes, record->changes, NULL, NULL);
    g_ptr_array_sort(changes, by_matter);
    EACH (const Change, change, changes) {
        g_autofree char *path = text_line(change->path), *old_path = text_line(change->old_path);
        g_string_append_printf(out, "- %s %s", change_kind_names[change->kind], path);
        if (change->kind == CHANGE_RENAMED)
            g_string_append_printf(out, " from %s", old_path);
        if (change->added != UNKNOWN)
            g_string_append_printf(out, " (+%d -%d)", change->added, change->deleted);
        if (change_is_generated(change, record))
            g_string_append(out, ": by its name a lock or generated file, so not in the diff");
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

char *facts_of_skipped(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Skip, skip, record->iteration->skipped) {
        g_autofree char *path = text_line(skip->path), *why = text_line(skip->why);
        g_string_append_printf(out, "- %s: %s\n", path, why);
    }
    return g_string_free(out, false);
}

static void append_commits(GString *out, const char *log)
{
    g_autoptr(GPtrArray) commits = strings_split(log, strlen(log), '\n');
    EACH (const char, commit, commits) {
        g_autofree char *line = text_summary(commit, MAX_COLUMNS);
        g_string_append_printf(out, "- %s\n", line);
    }
}

char *facts_of_commits(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    if (record->iteration->commits && record->goal->spec.origin != ORIGIN_COMMIT_MESSAGES)
        append_commits(out, record->iteration->commits);
    return g_string_free(out, false);
}

char *facts_of_upstream(const ClaimRecord *record)
{
    const Iteration *iteration = record->iteration;
    GString *out = g_string_new(NULL);
    if (iteration->upstream_doubt && *iteration->upstream_doubt) {
        g_autofree char *doubt = text_summary(iteration->upstream_doubt, 2 * MAX_COLUMNS);
        g_string_append_printf(
            out,
            "goalctl could not tell all of upstream's work from the agent's, so the diff and the findings may hold some of it: %s\n",
            doubt);
    }
    if (iteration->upstream && *iteration->upstream) {
        g_string_append(out, "These commits came from the remote's default branch during the goal. "
                             "They are not the agent's work, and the baseline includes them:\n");
        append_commits(out, iteration->upstream);
    }
    return g_string_free(out, false);
}

char *facts_of_findings(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Finding, finding, record->iteration->findings) {
        g_autofree char *text = finding_text(finding);
        g_string_append_printf(out, "- %s\n", text);
    }
    return g_string_free(out, false);
}

char *facts_of_gaps(const ClaimRecord *record)
{
    const Verdict *earlier = record->earlier;
    if (!earlier)
        return g_strdup("");
    GString *out = g_string_new(NULL);
    g_string_printf(out, "At iteration %d the verdict was %s.\n", earlier->iteration,
                    outcome_names[earlier->outcome]);
    EACH (const Requirement, requirement, earlier->requirements) {
        if (!grade_is_gap(requirement->grade))
            continue;
        g_autofree char *id = text_line(requirement->id ? requirement->id : ""),
                        *text = text_summary(requirement->text, MAX_COLUMNS),
                        *why = text_summary(requirement->why ? requirement->why : "", MAX_COLUMNS);
        g_string_append_printf(out, "- %s: %s%s%s", grade_names[requirement->grade], id,
                               *id ? " " : "", text);
        if (*why)
            g_string_append_printf(out, " (%s)", why);
        g_string_append_c(out, '\n');
    }
    g_autofree char *feedback = text_summary(earlier->feedback, 10 * MAX_COLUMNS);
    g_string_append_printf(out, "The agent was told: %s\n", feedback);
    return g_string_free(out, false);
}

char *facts_of_setting(const ClaimRecord *record)
{
    const Goal *goal = record->goal;
    const Iteration *iteration = record->iteration;
    g_autofree char *root = text_line(goal->spec.root), *raw_prefix = goal_prefix(&goal->spec),
                    *prefix = text_line(raw_prefix);
    GString *out = g_string_new(NULL);
    if (goal->spec.origin == ORIGIN_GOAL)
        g_string_printf(out, "This is iteration %d of goal g%d", iteration->n, goal->id);
    else
        g_string_printf(out, "This is review g%d", goal->id);
    g_string_append_printf(
        out, ", with tree %s. The baseline is the tree before the work. Paths are relative to %s.",
        iteration->tree.hex, root);
    if (*prefix)
        g_string_append_printf(out, " The goal's folder, where checks run, is %s.", prefix);
    if (iteration->claim->kind == CLAIM_BLOCKED)
        g_string_append(out, "\nThe agent does not claim success. It says that it is blocked, so "
                             "no check was run. Answer blocked if only the user can remove the "
                             "obstacle. Otherwise answer not_achieved, and name a way on.");
    if (iteration->is_shared)
        g_string_append(out, "\nAnother goal was at work in this checkout, so some changes may not "
                             "be this agent's.");
    if (record->is_outdated)
        g_string_append(out, "\nThe files on disk have changed since this iteration. Where they "
                             "differ, go by the record.");
    if (goal->spec.settings.exclude->len) {
        g_autofree char *excluded =
                            strings_summary(goal->spec.settings.exclude, MAX_NAMED_FAILURES),
                        *brief = text_summary(excluded, MAX_COLUMNS);
        g_string_append_printf(out, "\nThe user keeps these paths out of the record: %s", brief);
    }
    return g_string_free(out, false);
}
