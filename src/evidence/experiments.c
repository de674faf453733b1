/* The table of experiments. */
#include "experiment.h"

#include "goalctl/model/finding.h"

/* In the order in which they matter, if time is short. The hidden tests come before them all. */
static const Experiment *const experiments[] = { &old_tests_experiment, &new_tests_experiment,
                                                 &baseline_experiment };

static void perform(Series *series, const Experiment *experiment)
{
    if (!series->results[experiment->view] && experiment->is_wanted(series))
        series->results[experiment->view] = experiment->perform(series);
}

static void run_series(Series *series, Results *results)
{
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        experiments[i]->plan(series, plans);
    variants_run_together(series, plans);
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        perform(series, experiments[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        experiments[i]->report(series, results);
}

/* A runner's configuration that only an ignore rule hides is part of the change too. */
static GPtrArray *ignored_runners(const Evidence *evidence, const GoalSpec *spec)
{
    GPtrArray *ignored = changes_new();
    EACH (const Finding, finding, evidence->findings)
        if (finding->kind == FINDING_IGNORE_CHANGED &&
            config_kind_of(finding->path, spec) == CONFIG_RUNNER)
            changes_add(ignored, CHANGE_ADDED, finding->path, finding->path);
    return ignored;
}

/* A linter beside the tests has nothing to say about them, and that is no doubt. */
static bool is_bystander(const Series *series, RunView view, const GPtrArray *all)
{
    static const Parts tested[N_RUN_VIEWS] = {
        [VIEW_OLD_TESTS] = PART_TESTS, [VIEW_NEW_TESTS] = PART_SOURCE, [VIEW_HIDDEN] = PART_HIDDEN
    };
    if (!(series->unread & tested[view]) || series_result(series, view) ||
        (view != VIEW_HIDDEN && looks_like_tests(series->check)))
        return false;
    EACH (const Series, other, all)
        if (series_result(other, view) &&
            (looks_like_tests(other->check) || !looks_like_tests(series->check)))
            return true;
    return false;
}

static void collect_runs(GPtrArray *runs, const GPtrArray *all)
{
    static const RunView views[] = { VIEW_HIDDEN, VIEW_OLD_TESTS, VIEW_NEW_TESTS, VIEW_BASELINE };
    EACH (const Series, series, all)
        for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
            if (series->results[views[i]] && !is_bystander(series, views[i], all))
                g_ptr_array_add(runs, run_copy(series->results[views[i]]));
}

void experiments_run(Results *results, const Subject *subject, const Examiner *examiner,
                     const Evidence *evidence, double load)
{
    if (!evidence->runs->len)
        return;
    g_autoptr(GPtrArray) ignored = ignored_runners(evidence, subject->spec),
                         changes = g_ptr_array_new();
    g_ptr_array_extend(changes, ignored, NULL, NULL);
    g_ptr_array_extend(changes, evidence->changes, NULL, NULL);
    g_autoptr(GPtrArray) sorted =
                             changes_sort(changes, subject->spec, examiner->store, &evidence->tree),
                         all = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);
    Trials trials = { .subject = subject,
                      .examiner = examiner,
                      .evidence = evidence,
                      .load = load,
                      .changes = sorted,
                      .present = subject->hidden->len ? PART_HIDDEN : 0 };
    EACH (const SortedChange, change, sorted)
        trials.present |= change->parts;
    EACH (const Run, check, evidence->runs)
        if (check->exit != UNKNOWN &&
            check == runs_find(evidence->runs, check->command, VIEW_SUBMITTED))
            g_ptr_array_add(all, series_new(&trials, check));

    EACH (Series, series, all)
        perform(series, &hidden_experiment);
    /* Runs whose output the agent may read get a scratch that has never held a hidden test. */
    g_clear_pointer(&trials.scratch, scratch_free);
    EACH (Series, series, all)
        run_series(series, results);
    collect_runs(results->runs, all);
    report_lack_of_proof(&trials, results);
    scratch_free(trials.scratch);
    g_free(trials.no_scratch);
}
