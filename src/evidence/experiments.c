/* The table of experiments. */
#include "experiment.h"

#include "goalctl/model/finding.h"

/* Each reports after those before it. The hidden tests come before them all. */
static const Experiment *const experiments[] = { &old_tests_experiment, &new_tests_experiment,
                                                 &baseline_experiment };

static void perform(Series *series, const Experiment *experiment, const GPtrArray *all)
{
    bool is_idle = experiment->view != VIEW_BASELINE && is_linter(series, all) &&
                   (experiment->view == VIEW_NEW_TESTS || series->trials->touched);
    if (!is_idle && !series->results[experiment->view] && experiment->is_wanted(series))
        series->results[experiment->view] = experiment->perform(series);
}

/* If time is short, what a gate needs has been run. */
static void run_series(Series *series, const GPtrArray *all, Results *results)
{
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(Plan));
    for (size_t i = 0; !is_linter(series, all) && i < G_N_ELEMENTS(experiments); i++)
        experiments[i]->plan(series, plans);
    variants_run_together(series, plans);
    if (series->trials->subject->spec->settings.prove)
        perform(series, &new_tests_experiment, all);
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        perform(series, experiments[i], all);
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        if (!is_bystander(series, experiments[i]->view, all))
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

static void collect_runs(GPtrArray *runs, const GPtrArray *all)
{
    static const RunView views[] = { VIEW_HIDDEN, VIEW_OLD_TESTS, VIEW_NEW_TESTS, VIEW_BASELINE };
    EACH (const Series, series, all)
        for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
            if (series->results[views[i]] && !is_bystander(series, views[i], all))
                g_ptr_array_add(runs, run_copy(series->results[views[i]]));
}

void experiments_run(Results *results, const Subject *subject, const Examiner *examiner,
                     Evidence *evidence, double load)
{
    if (!evidence->runs->len)
        return;
    g_autoptr(GPtrArray) ignored = ignored_runners(evidence, subject->spec),
                         changes = g_ptr_array_new();
    g_ptr_array_extend(changes, ignored, NULL, NULL);
    g_ptr_array_extend(changes, evidence->changes, NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);
    g_autoptr(GHashTable) collected = files_collected(evidence->runs);
    Trials trials = { .subject = subject,
                      .examiner = examiner,
                      .evidence = evidence,
                      .load = load,
                      .collected = collected,
                      .present = subject->hidden->len ? PART_HIDDEN : 0 };
    changes_sort(&trials, changes);
    trials.touched = touched_test_files(&trials);
    EACH (const Finding, finding, evidence->findings)
        trials.has_runner_changed |= finding->kind == FINDING_RUNNER_CHANGED;
    EACH (Run, check, evidence->runs) {
        if (check->exit == UNKNOWN ||
            check != runs_find(evidence->runs, check->command, VIEW_SUBMITTED))
            continue;
        Series *series = series_new(&trials, check);
        g_ptr_array_add(all, series);
        if (subject->spec->settings.allow_known_failures && check->failing->len)
            excuse_known_failures(series, check);
    }
    if (subject->hidden->len) {
        hidden_tests_run(&trials, all);
        /* Runs whose output the agent may read get a scratch that has never held a hidden test. */
        g_clear_pointer(&trials.scratch, scratch_free);
    }
    EACH (Series, series, all)
        run_series(series, all, results);
    confirm_edited_tests(&trials, all, results);
    collect_runs(results->runs, all);
    report_lack_of_proof(&trials, results);
    scratch_free(trials.scratch);
    g_free(trials.no_scratch);
    g_ptr_array_unref(trials.changes);
    g_clear_pointer(&trials.touched, g_ptr_array_unref);
}
