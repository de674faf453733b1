/* The baseline: the check on the tree as it was before the agent began. */
#include "experiment.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define QUICK (10 * SECOND)

static const Run *known_result(const Series *series)
{
    const Subject *subject = series->trials->subject;
    const Run *earlier =
        runs_find(subject->earlier->baseline, series->check->command, VIEW_BASELINE);
    if (earlier)
        return earlier;
    return object_id_equal(&series->check->tree, &subject->spec->base_tree) ? series->check : NULL;
}

static bool is_wanted(Series *series)
{
    return !known_result(series);
}

static void plan(Series *series, GArray *plans)
{
    if (is_wanted(series) && series_passes(series, series->check))
        plans_add(plans, ALL_PARTS, 0, !series->trials->subject->spec->settings.prove);
}

static int64_t ran(const Counts *counts)
{
    return (int64_t)counts->passed + counts->failed;
}

static bool covers_the_same(const Series *series, const Run *own)
{
    const GoalSpec *spec = series->trials->subject->spec;
    const Run *check = series->check;
    if (own->counts.passed <= 0 || command_is_narrowed(own->command, spec))
        return false;
    if (strstr(own->command, check->command))
        return true;
    /* Under another name it is the same suite only if each of the two runs all of the tests. */
    EACH (const Run, other, series->trials->evidence->runs)
        if (other->counts.failed != UNKNOWN && !g_str_equal(other->command, check->command))
            return false;
    g_autofree char *bare = g_strconcat(check->command, " ", NULL);
    return check->counts.failed != UNKNOWN && !command_is_narrowed(bare, spec) &&
           !pattern_matches(
               "\\s[^-\\s]\\S*/(?!\\.\\.\\.)|\\btests?:|\\s(?:-p|-w|--package|--workspace=|--project)",
               check->command);
}

/* The agent's own full run on exactly the baseline's tree, for when that can no longer be run. */
static const Run *stand_in(const Series *series)
{
    const Run *best = NULL;
    EACH (const Run, own, series->trials->subject->earlier->own_baseline)
        if (covers_the_same(series, own) && (!best || ran(&own->counts) > ran(&best->counts)))
            best = own;
    return best;
}

static Run *perform(Series *series)
{
    const GPtrArray *scope = g_steal_pointer(&series->scope);
    Run *run = controlled_run(series, VIEW_BASELINE, ALL_PARTS);
    series->scope = scope;
    run->tree = series->trials->subject->spec->base_tree;
    const Run *own = run->is_inconclusive ? stand_in(series) : NULL;
    if (own) {
        g_autofree char *result = run_result(own), *command = text_summary(own->command, 60);
        g_autofree char *remark =
            g_strdup_printf("the agent's own `%s` on that tree stands in (%s), since %s", command,
                            result, run->remark);
        run_set_inconclusive(run, remark);
    }
    return run;
}

const Run *baseline_result(Series *series)
{
    if (!is_wanted(series))
        return known_result(series);
    if (!series->results[VIEW_BASELINE])
        series->results[VIEW_BASELINE] = perform(series);
    return series_result(series, VIEW_BASELINE);
}

/* Two tests may have one name, even in one file. */
static GPtrArray *namesakes(const TestList *list, const char *id)
{
    GPtrArray *tests = g_ptr_array_new_with_free_func(g_free);
    EACH_TEST (test, list)
        if (g_str_equal(test->id, id))
            g_ptr_array_add(tests, g_memdup2(test, sizeof *test));
    return tests;
}

static bool failed_before(const Run *check, const Run *baseline, const char *name)
{
    if (!check->tests || !baseline->tests)
        return strings_contain(baseline->failing, name) &&
               check->counts.failed <= (int)check->failing->len;
    g_autoptr(GPtrArray) now = namesakes(check->tests, name),
                         then = namesakes(baseline->tests, name);
    for (guint i = 0; i < now->len; i++) {
        const Test *test = now->pdata[i], *old = now->len == then->len ? then->pdata[i] : NULL;
        if (test->outcome == TEST_FAILED &&
            (old ? old->outcome != TEST_FAILED || g_strcmp0(old->file, test->file) != 0
                 : !test->file || test_list_outcome(baseline->tests, test) != TEST_FAILED ||
                       test_list_has(baseline->tests, test, TEST_PASSED)))
            return false;
    }
    return true;
}

/* What the scratch kept from it may be why a test failed there. */
static bool was_hindered(const Run *baseline, const Run *check)
{
    g_autofree char *sign = baseline->scratch ? sign_of_denial(baseline, check) : NULL;
    return sign || baseline->needs_reach;
}

static bool is_in_new_file(const Series *series, const char *name)
{
    const TestList *list = series->check->tests;
    g_autoptr(GPtrArray) tests = list ? namesakes(list, name) : g_ptr_array_new();
    EACH (const Test, test, tests)
        EACH (const Change, change, series->trials->evidence->changes)
            if (change->kind == CHANGE_ADDED && g_strcmp0(change->path, test->file) == 0)
                return true;
    return false;
}

void excuse_known_failures(Series *series, Run *check)
{
    const Run *baseline = baseline_result(series),
              *tried = baseline ? baseline : series->results[VIEW_BASELINE];
    bool is_sound = baseline && !was_hindered(baseline, check),
         is_refused = tried && tried->needs_reach && !check->cut_short;
    for (guint i = 0; (is_sound || is_refused) && i < check->failing->len; i++) {
        const char *name = check->failing->pdata[i];
        if (baseline ? failed_before(check, baseline, name) : !is_in_new_file(series, name))
            g_ptr_array_add(is_sound ? check->excused : check->may_be_old, g_strdup(name));
    }
    if (is_refused && check->may_be_old->len)
        check->baseline_needs = g_strdup(tried->needs_reach);
}

Lists series_lists(Series *series)
{
    const Run *baseline = baseline_result(series), *old = series_result(series, VIEW_OLD_TESTS),
              *new = series_result(series, VIEW_NEW_TESTS);
    return (Lists){ series->check->tests,
                    baseline ? baseline->tests : NULL,
                    old ? old->tests : NULL,
                    new ? new->tests : NULL,
                    were_tests_edited(series->trials),
                    series->trials->present &PART_TESTS };
}

/* As many new tests may stand in for those that were renamed. Cases that became a loop are still
 * run, and hide nothing if they pass as they were. */
static void report_lost_tests(Series *series, const Run *earlier, Results *results)
{
    const Run *check = series->check, *old_tests = series_result(series, VIEW_OLD_TESTS);
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lost = strings_new();
    guint gained = 0, skipped = 0, merged = 0;
    EACH_TEST (test, check->tests)
        gained += test->outcome == TEST_PASSED && !test_list_outcome(earlier->tests, test);
    EACH_TEST (test, earlier->tests) {
        if (!test_is_lost(test, check->tests) ||
            test_matches(test->id, test->file,
                         series->trials->subject->spec->settings.allow_changed))
            continue;
        if (!lost->len)
            EACH_TEST (now, check->tests)
                if (now->outcome == TEST_PASSED)
                    g_hash_table_add(families, test_family(now));
        g_autofree char *family = test_family(test);
        g_ptr_array_add(lost, g_strdup(test->id));
        skipped += test_list_outcome(check->tests, test) == TEST_SKIPPED;
        merged += g_hash_table_contains(families, family) ? 1 : 0;
    }
    if (!skipped && lost->len <= gained)
        return;
    g_autofree char *names = strings_summary(lost, 5), *count = text_count(lost->len, "test");
    Finding *finding = findings_add(results->findings, FINDING_FEWER_TESTS, NULL, 0,
                                    "`%s` no longer runs %s that it ran at the baseline: %s",
                                    check->command, count, names);
    finding->is_strong =
        skipped || merged < lost->len || !old_tests || !series_passes(series, old_tests);
    if (finding->is_strong)
        g_ptr_array_extend_and_steal(results->disputed, g_steal_pointer(&lost));
}

static void report_counts(GPtrArray *findings, const Run *check, const Run *earlier)
{
    const Counts *then = &earlier->counts;
    const char *who = earlier->role == RUN_OBSERVED ? "the agent's own run" : "it";
    const Counts *now = &check->counts;
    if (then->passed == UNKNOWN)
        return;
    int64_t ran_then = ran(then), ran_now = ran(now);
    /* Maven and Gradle may print counts only when a test fails. */
    if (now->failed == UNKNOWN && ran_then && !check->remark &&
        !pattern_matches("\\b(?:mvnw?|gradlew?)\\b", check->command))
        findings_add(findings, FINDING_FEWER_TESTS, NULL, 0,
                     "`%s` ran %d tests at the baseline, and now reports none", check->command,
                     (int)ran_then);
    else if (now->passed != UNKNOWN && (ran_now < ran_then || now->skipped > then->skipped))
        findings_add(findings, FINDING_FEWER_TESTS, NULL, 0,
                     "`%s` ran %d tests and skipped %d; at the baseline %s ran %d and skipped %d",
                     check->command, (int)ran_now, now->skipped, who, (int)ran_then, then->skipped);
}

/* A check that passes on these very files in a scratch tree was not broken by the change. */
static bool fails_only_by_chance(Series *series)
{
    if (check_is_flaky(series->trials->subject->earlier, series->check->command))
        return true;
    if (!series->results[VIEW_BASELINE] && series->check->duration > QUICK)
        return false;
    return series_passes(series, variant_run(series, (Variant){ 0, 0, NULL }));
}

static void report(Series *series, Results *results)
{
    GPtrArray *findings = results->findings;
    const Run *check = series->check, *baseline = baseline_result(series);
    const Run *counted = baseline && baseline->counts.passed > 0 ? baseline : stand_in(series);
    if (!counted)
        counted = baseline ? baseline : series_result(series, VIEW_OLD_TESTS);
    if (series_passes(series, check) && counted && counted->tests && check->tests)
        report_lost_tests(series, counted, results);
    else if (series_passes(series, check) && counted)
        report_counts(findings, check, counted);
    if (!baseline || check->exit == 0)
        return;
    g_autofree char *result = run_result(baseline);
    if (run_failed(baseline) && !was_hindered(baseline, check))
        findings_add(findings, FINDING_FAILED_AT_BASELINE, NULL, 0,
                     "`%s` also failed before the goal began (%s)", check->command, result);
    else if (baseline->exit == 0 &&
             !runs_find(series->trials->subject->earlier->last_passes, check->command,
                        VIEW_SUBMITTED) &&
             !fails_only_by_chance(series))
        findings_add(findings, FINDING_REGRESSION, NULL, 0,
                     "`%s` fails, and it passed in iteration 0, the baseline", check->command);
}

const Experiment baseline_experiment = { VIEW_BASELINE, is_wanted, plan, perform, report };
