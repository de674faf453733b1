/* The table of experiments. */
#include "experiment.h"

#include "goalctl/model/finding.h"

/* In the order in which they matter, if time is short. */
static const Experiment *const experiments[] = { &old_tests_experiment, &baseline_experiment };

static void run_series(Series *series, GPtrArray *findings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++) {
        const Experiment *experiment = experiments[i];
        if (!series->results[experiment->view] && experiment->is_wanted(series))
            series->results[experiment->view] = experiment->perform(series);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
        experiments[i]->report(series, findings);
}

/* A runner's configuration that only an ignore rule hides is part of the change too. */
static GPtrArray *hidden_runners(const Evidence *evidence, const GoalSpec *spec)
{
    GPtrArray *hidden = changes_new();
    EACH (const Finding, finding, evidence->findings)
        if (finding->kind == FINDING_IGNORE_CHANGED &&
            config_kind_of(finding->path, spec) == CONFIG_RUNNER)
            changes_add(hidden, CHANGE_ADDED, finding->path, finding->path);
    return hidden;
}

/* A linter beside the tests has nothing to say about the old ones, and that is no doubt. */
static void drop_bystanders(GPtrArray *runs, const GPtrArray *bystanders)
{
    bool were_tests_read = false;
    EACH (const Run, run, runs)
        were_tests_read |= run->view == VIEW_OLD_TESTS && !run->is_inconclusive;
    EACH (Run, run, bystanders)
        if (were_tests_read)
            g_ptr_array_remove(runs, run);
}

void experiments_run(GPtrArray *runs, GPtrArray *findings, const Subject *subject,
                     const Examiner *examiner, const Evidence *evidence)
{
    if (!evidence->runs->len)
        return;
    g_autoptr(GPtrArray) hidden = hidden_runners(evidence, subject->spec), all = g_ptr_array_new();
    g_ptr_array_extend(all, hidden, NULL, NULL);
    g_ptr_array_extend(all, evidence->changes, NULL, NULL);
    g_autoptr(GPtrArray) sorted =
                             changes_sort(all, subject->spec, examiner->store, &evidence->tree),
                         bystanders = g_ptr_array_new();
    Lab lab = { .subject = subject, .examiner = examiner, .evidence = evidence, .changes = sorted };
    EACH (const SortedChange, change, sorted)
        lab.present |= change->parts;
    EACH (const Run, check, evidence->runs) {
        if (check->exit == UNKNOWN)
            continue;
        g_auto(Series) series = series_new(&lab, check);
        run_series(&series, findings);
        if (series.ignores_tests && series.results[VIEW_OLD_TESTS])
            g_ptr_array_add(bystanders, series.results[VIEW_OLD_TESTS]);
        for (size_t i = 0; i < G_N_ELEMENTS(experiments); i++)
            if (series.results[experiments[i]->view])
                g_ptr_array_add(runs, g_steal_pointer(&series.results[experiments[i]->view]));
    }
    drop_bystanders(runs, bystanders);
    scratch_free(lab.scratch);
    g_free(lab.no_scratch);
}
