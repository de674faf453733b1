/* What goalctl itself recorded. These parts stand outside the fence, so every name that the agent
 * could have chosen is kept to its own line. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_NAMED_FAILURES 20
#define MAX_COLUMNS 400

static char *or_else(GString *text, const char *fallback)
{
    return g_string_free(text->len ? text : g_string_assign(text, fallback), false);
}

char *facts_of_paths(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    g_autofree char *summary = changes_summary(record->changes);
    if (record->changes->len)
        g_string_printf(out, "%s\n", summary);
    EACH (const Change, change, record->changes) {
        g_autofree char *path = text_line(change->path), *old_path = text_line(change->old_path);
        g_string_append_printf(out, "- %s %s", change_kind_names[change->kind], path);
        if (change->kind == CHANGE_RENAMED)
            g_string_append_printf(out, " from %s", old_path);
        if (change->added != UNKNOWN)
            g_string_append_printf(out, " (+%d -%d)", change->added, change->deleted);
        g_string_append_c(out, '\n');
    }
    return or_else(out, "Nothing changed: the work tree is the same as when the goal began.");
}

char *facts_of_skipped(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Skip, skip, record->iteration->skipped) {
        g_autofree char *path = text_line(skip->path), *why = text_line(skip->why);
        g_string_append_printf(out, "- %s: %s\n", path, why);
    }
    return or_else(out, "None, apart from what git ignores.");
}

char *facts_of_commits(const ClaimRecord *record)
{
    const char *log = record->iteration->commits ? record->iteration->commits : "";
    g_autoptr(GPtrArray) commits = strings_split(log, strlen(log), '\n');
    GString *out = g_string_new(
        commits->len ? "Newest first. The subjects are the author's words, and prove nothing.\n"
                     : "");
    EACH (const char, commit, commits) {
        g_autofree char *line = text_summary(commit, MAX_COLUMNS);
        g_string_append_printf(out, "- %s\n", line);
    }
    return or_else(out, "None.");
}

static const char *freshness(const Run *run, const ClaimRecord *record)
{
    if (run->view != VIEW_SUBMITTED)
        return "";
    return object_id_equal(&run->tree, &record->iteration->tree) ? ", fresh" : ", STALE";
}

char *facts_of_runs(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    int number = 0;
    EACH (const Run, run, record->runs) {
        g_autofree char *command = text_summary(run->command, MAX_COLUMNS),
                        *result = run_result(run);
        g_string_append_printf(out, "%d. `%s` (%s%s): %s\n", ++number, command, run_label(run),
                               freshness(run, record), result);
        g_autofree char *names = strings_summary(run->failing, MAX_NAMED_FAILURES);
        if (*names)
            g_string_append_printf(out, "   failing: %s\n", names);
    }
    g_autofree char *allowed =
        strings_summary(record->goal->spec.settings.allow_failing, MAX_NAMED_FAILURES);
    if (out->len && *allowed)
        g_string_append_printf(out, "The user allows these tests to fail: %s\n", allowed);
    return or_else(out, "None: goalctl ran no check, and saw the agent run no test.");
}

char *facts_of_findings(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Finding, finding, record->iteration->findings) {
        g_autofree char *text = finding_text(finding);
        g_string_append_printf(out, "- %s\n", text);
    }
    return or_else(out, "None.");
}

char *facts_of_gaps(const ClaimRecord *record)
{
    const Verdict *earlier = record->earlier;
    if (!earlier)
        return g_strdup("None: no judge has seen this goal before.");
    GString *out = g_string_new(NULL);
    g_string_printf(out, "At iteration %d the verdict was %s.\n", earlier->iteration,
                    outcome_names[earlier->outcome]);
    EACH (const Requirement, requirement, earlier->requirements) {
        g_autofree char *text = text_summary(requirement->text, MAX_COLUMNS);
        if (requirement->grade != GRADE_PROVEN)
            g_string_append_printf(out, "- %s: %s\n", grade_names[requirement->grade], text);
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
    g_string_printf(out,
                    "This is iteration %d of goal g%d, with tree %s. Paths are relative to %s.",
                    iteration->n, goal->id, iteration->tree.hex, root);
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
