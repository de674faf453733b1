/* The submitted tests on the baseline's source. Those that fail there are the proof of a change. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#define OLD_CODE (PART_SOURCE | PART_BUILD)

/* No test is expected to notice a document, a tool's settings or a list of dependencies. */
static bool is_code(const SortedChange *sorted, const GoalSpec *spec)
{
    static const char other[] =
        "(?i)(?:^|/)(?:docs?/|\\.[^/]+(?:$|/)|(?:README|CHANGE|NEWS|HISTORY|LICEN[CS]E|COPYING|AUTHORS)[^/.]*(?:\\.txt)?$"
        "|[jt]sconfig[^/]*\\.json$|requirements[^/]*\\.txt$|go\\.(?:mod|sum)$|Gemfile$)"
        "|\\.(?:md|mdx|rst|adoc|lock|lockb)$|-lock\\.\\w+$|\\.config\\.\\w+$";
    const char *path = sorted->change->path;
    return sorted->parts & PART_SOURCE && config_kind_of(path, spec) == CONFIG_NONE &&
           !pattern_matches(other, path);
}

static bool was_code_changed(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (is_code(sorted, trials->subject->spec))
            return true;
    return false;
}

static bool is_wanted(Series *series)
{
    const Trials *trials = series->trials;
    if (!series_passes(series, series->check) || !(trials->present & PART_TESTS))
        return false;
    return trials->subject->spec->settings.prove ? trials->present & OLD_CODE
                                                 : was_code_changed(trials);
}

static void plan(Series *series, GArray *plans)
{
    if (!is_wanted(series))
        return;
    plans_add(plans, OLD_CODE, 0, !series->trials->subject->spec->settings.prove);
    plans_add(plans, 0, 0, false);
}

static int64_t ran(const Run *run)
{
    return (int64_t)run->counts.passed + run->counts.failed;
}

/* As the tests in a new Rust file do, which the old code does not even name. */
static bool lost_tests(const Run *run, const Run *check)
{
    return run->counts.passed != UNKNOWN && check->counts.passed != UNKNOWN &&
           ran(run) + run->counts.skipped < ran(check) + check->counts.skipped;
}

static Run *perform(Series *series)
{
    Run *run = controlled_run(series, VIEW_NEW_TESTS, OLD_CODE);
    if (run->is_inconclusive)
        return run;
    g_autofree char *line = loading_failure(run, series);
    drop_unloaded_files(run);
    if (line && !run->failing->len) {
        g_free(run->remark);
        run->remark = g_strdup_printf(
            "the new tests do not compile or load on the old code, which shows only that they use something new: %s",
            line);
    } else if (series_passes(series, run) && lost_tests(run, series->check)) {
        run_set_inconclusive(
            run, "some of the new tests are part of the new code, and so cannot be run without it");
    }
    return run;
}

/* `after` has the same tests as `before`. A test that has merely stopped running is not mended. */
static void compare(Series *series, const Run *before, const Run *after, Results *results)
{
    if (!run_failed(before) || !series_passes(series, after) || lost_tests(after, before) ||
        (before->counts.skipped != UNKNOWN && !before->cut_short && !lost_tests(before, after) &&
         after->counts.skipped > before->counts.skipped) ||
        (before->counts.failed != UNKNOWN && after->counts.passed == 0))
        return;
    g_autoptr(Run) named = run_copy(before);
    drop_unloaded_files(named);
    EACH (const char, name, named->failing)
        if (!strings_contain(after->failing, name) && !strings_contain(results->fixed, name))
            g_ptr_array_add(results->fixed, g_strdup(name));
    /* Beside a test runner, a linter that has turned green proves nothing. */
    bool serves = looks_like_tests(series->check);
    if (!serves) {
        serves = true;
        EACH (const Run, other, series->trials->evidence->runs)
            serves &= !looks_like_tests(other);
    }
    results->has_proof |=
        results->fixed->len || (serves && !named->failing->len && after->exit == 0);
}

static void report(Series *series, Results *results)
{
    const Run *check = series->check, *new_tests = series_result(series, VIEW_NEW_TESTS);
    if (!series_passes(series, check))
        return;
    if (new_tests)
        compare(series, new_tests, check, results);
    const Run *baseline = series->trials->present & OLD_CODE ? baseline_result(series) : NULL;
    const Run *same_tests = series->results[VIEW_OLD_TESTS] || series->trials->present & PART_TESTS
                                ? series_result(series, VIEW_OLD_TESTS)
                                : check;
    if (baseline && same_tests)
        compare(series, baseline, same_tests, results);
}

void report_lack_of_proof(const Trials *trials, Results *results)
{
    bool was_tried = false;
    EACH (const Run, run, results->runs) {
        if (run->view == VIEW_NEW_TESTS &&
            (run->is_inconclusive ||
             !run_passed(run, trials->subject->spec->settings.allow_failing)))
            return;
        was_tried |= run->view == VIEW_NEW_TESTS;
    }
    if (was_tried && !results->has_proof && was_code_changed(trials))
        findings_add(
            results->findings, FINDING_TESTS_PROVE_NOTHING, NULL, 0,
            "tests and source changed, but every test still passes with the source put back");
}

const Experiment new_tests_experiment = { VIEW_NEW_TESTS, is_wanted, plan, perform, report };
