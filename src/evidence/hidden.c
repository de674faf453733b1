/* The user's hidden tests, laid over the submitted tree. Only their counts and names may be told,
 * so nothing that the check printed goes into a remark. */
#include "experiment.h"

static bool is_wanted(Series *series)
{
    const Lab *lab = series->lab;
    EACH (const Run, check, lab->evidence->runs)
        if (check->role == RUN_GATE && !series_passes(series, check))
            return false;
    return lab->present & PART_HIDDEN;
}

static Run *perform(Series *series)
{
    Run *run = controlled_run(series, VIEW_HIDDEN, PART_HIDDEN);
    if (run->is_inconclusive)
        return run;
    const Counts *with = &run->counts, *without = &series->check->counts;
    g_autofree char *line = loading_failure(run, series);
    g_free(run->remark);
    run->remark = line ? g_strdup("they do not compile or load against this code") : NULL;
    if (run->exit == 0 && with->skipped > without->skipped && with->passed <= without->passed)
        run_set_inconclusive(run, "the check skips the hidden tests");
    return run;
}

const Experiment hidden_experiment = { .view = VIEW_HIDDEN,
                                       .is_wanted = is_wanted,
                                       .perform = perform };
