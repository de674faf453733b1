/* Telling tests that fail from tests that never ran. A failing test may print anything, so a
 * runner's words count only as that runner prints them, and other signs only if no test ran. */
#include "experiment.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_QUOTED 160
#define LINE_WITH(source) "^(.{0,300}?(?:" source ").*)$"

static char *line_with(const char *source, const char *output)
{
    g_autofree char *line = g_strdup_printf(LINE_WITH("%s"), source);
    return pattern_capture(line, output);
}

static bool names_changed_file(const Trials *trials, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    EACH (const SortedChange, sorted, trials->changes) {
        g_autofree char *old = g_path_get_basename(sorted->change->old_path);
        if (g_str_equal(old, name))
            return true;
    }
    EACH (const HiddenFile, file, trials->subject->hidden) {
        g_autofree char *hidden = g_path_get_basename(file->path);
        if (g_str_equal(hidden, name))
            return true;
    }
    return false;
}

/* What the baseline prints as well does not come from a changed interface. */
static char *compiler_error(const Run *run, const Series *series)
{
    const Run *baseline = variant_find(series, (Variant){ ALL_PARTS, 0, NULL });
    bool is_baseline = baseline == run && series->trials->present & PART_SOURCE;
    if (!baseline)
        baseline =
            runs_find(series->trials->subject->earlier->baseline, run->command, VIEW_BASELINE);
    EACH_MATCH (match, "^([^\\s:]+):\\d+:(?:\\d+:)? (?:fatal )?error: (?!Failure!).*",
                run->output) {
        g_autofree char *line = g_match_info_fetch(match, 0), *path = g_match_info_fetch(match, 1);
        if (!is_baseline && names_changed_file(series->trials, path) &&
            !(baseline && baseline->output && strstr(baseline->output, line)))
            return g_steal_pointer(&line);
    }
    return NULL;
}

char *loading_failure(const Run *run, const Series *series)
{
    bool ran_tests = run->counts.passed > 0 || run->counts.failed > 0;
    if (run->exit <= 0 || !run->output ||
        (ran_tests && pattern_matches(all_toolchains()->failed_assertion, run->output)))
        return NULL;
    g_autofree char *line = line_with(all_toolchains()->load_failure, run->output);
    /* Runners that came earlier in the check may have passed. */
    if (!line && run->counts.failed <= 0)
        line = compiler_error(run, series);
    if (!line && run->counts.failed <= 0)
        line = line_with(all_toolchains()->missing_input, run->output);
    /* What a passing run prints as well is only noise. */
    if (!line || (series->check->exit == 0 && strstr(series->check->output, line)))
        return NULL;
    return text_summary(line, MAX_QUOTED);
}

char *failure_line(const Run *run)
{
    static const char *const signs[] = {
        LINE_WITH(
            "Permission denied|Read-only file|cross-device|No space left|[Cc]onnection refused"
            "|unreachable|No such file|not found|too large for"),
        "^(?![-=_!*]{3})(.*(?i:error|fail|not ok|cannot|unable).*)", /* and no banner */
        "^(.*\\S.*)\\s*\\z",
    };
    for (size_t i = 0; run->output && i < G_N_ELEMENTS(signs); i++) {
        g_autofree char *line = pattern_capture(signs[i], run->output);
        if (line)
            return text_summary(line, MAX_QUOTED);
    }
    return g_strdup("it printed nothing");
}

bool only_misses_names(const Run *run)
{
    return run->failing->len && pattern_matches(all_toolchains()->missing_name, run->output) &&
           !pattern_matches(all_toolchains()->failed_assertion, run->output);
}

void drop_unloaded_files(Run *run)
{
    g_autofree char *line =
        run->output ? line_with(all_toolchains()->load_failure, run->output) : NULL;
    for (guint i = run->failing->len; line && i--;)
        if (pattern_matches("\\b_FailedTest\\b|\\A[^:]*\\.(?:py|[cm]?[jt]sx?)\\z",
                            run->failing->pdata[i]))
            g_ptr_array_remove_index(run->failing, i);
}
