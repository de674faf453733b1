/* The user's hidden tests, laid over the submitted tree. Only their counts and names may be told,
 * so nothing that the check printed goes into a remark. */
#include "experiment.h"

static bool is_wanted(Series *series)
{
    const Trials *trials = series->trials;
    EACH (const Run, check, trials->evidence->runs)
        if (check->role == RUN_GATE && !series_passes(series, check))
            return false;
    return trials->present & PART_HIDDEN;
}

/* Some hidden file is new and defines tests, and none takes the place of other tests. */
static bool adds_tests(const Trials *trials)
{
    g_autofree char *prefix = goal_prefix(trials->subject->spec);
    bool adds = false;
    EACH (const HiddenFile, file, trials->subject->hidden) {
        g_autofree char *path = g_strconcat(prefix, file->path, NULL),
                        *replaced =
                            store_text(trials->examiner->store, &trials->evidence->tree, path);
        const Language *language = language_of(path);
        if (replaced)
            return false;
        adds |= language && pattern_matches(language->test, file->content.bytes->str);
    }
    return adds;
}

static const char *doubt_that_all_ran(const Series *series, const Run *run)
{
    const Counts *with = &run->counts, *without = &series->check->counts;
    if (with->passed == UNKNOWN || without->passed == UNKNOWN)
        return NULL;
    if (with->skipped > without->skipped)
        return "the check skips some of the hidden tests";
    bool has_more =
        (int64_t)with->passed + with->failed > (int64_t)without->passed + without->failed;
    return !has_more && adds_tests(series->trials)
               ? "the check runs no more tests with them than without, so it leaves them out"
               : NULL;
}

/* Takes over `run`, and gives the first repeat that does not pass, if there is one. */
static Run *repeat_if_lucky(const Series *series, Run *run)
{
    for (int i = 0; i < REPEATS && earlier_failure(series->trials->subject, run); i++) {
        g_autoptr(Run) again = variant_try(series, (Variant){ PART_HIDDEN, 0 });
        if (series_passes(series, again))
            continue;
        again->view = VIEW_HIDDEN;
        if (again->exit == UNKNOWN) {
            run_set_inconclusive(again, again->remark);
        } else {
            g_free(again->remark);
            again->remark = g_strdup("they pass on these very files only some of the time");
        }
        run_free(run);
        return g_steal_pointer(&again);
    }
    return run;
}

static Run *perform(Series *series)
{
    Run *run = controlled_run(series, VIEW_HIDDEN, PART_HIDDEN);
    if (run->is_inconclusive)
        return run;
    g_autofree char *line = loading_failure(run, series);
    g_free(run->remark);
    run->remark = line ? g_strdup("they do not compile or load against this code") : NULL;
    if (!series_passes(series, run))
        return run;
    const char *doubt = doubt_that_all_ran(series, run);
    if (!doubt)
        return repeat_if_lucky(series, run);
    if (run->counts.skipped == series->check->counts.skipped)
        series->unread |= PART_HIDDEN; /* another check may be the one that runs them */
    run_set_inconclusive(run, doubt);
    return run;
}

const Experiment hidden_experiment = { .view = VIEW_HIDDEN,
                                       .is_wanted = is_wanted,
                                       .perform = perform };
