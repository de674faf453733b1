/* Experiments: a check, run on a tree in which some parts of the change are put back. */
#pragma once

#include "internal.h"

/* ---- parts.c ---- */

typedef enum {
    PART_TESTS = 1 << 0,  /* tests, their data, and whatever says how they run */
    PART_BUILD = 1 << 1,  /* edits to a build file that may serve either of the others */
    PART_SOURCE = 1 << 2, /* everything else */
    ALL_PARTS = PART_TESTS | PART_BUILD | PART_SOURCE,
    PART_HIDDEN = 1 << 3, /* the hidden tests, which "putting back" lays over the tree */
} Part;
typedef unsigned Parts;

/* A changed file, with the parts that its edits belong to. */
typedef struct {
    const Change *change;
    Parts parts;
    GPtrArray *pieces; /* its text in order, if it has several parts; else NULL */
} SortedChange;

GPtrArray *changes_sort(const GPtrArray *changes, const GoalSpec *spec, Store *store,
                        const ObjectId *tree);
/* The text of a file with several parts, when those that are `reverted` are the baseline's. */
GString *sorted_change_text(const SortedChange *sorted, Parts reverted);

/* ---- variants.c ---- */

/* The submitted tree, with some parts put back, and then the files of one part broken. */
typedef struct {
    Parts reverted, broken;
} Variant;

/* What all the experiments of one claim share. */
typedef struct {
    const Subject *subject;
    const Examiner *examiner;
    const Evidence *evidence;
    double load;        /* the share of one processor that the checks kept busy */
    GPtrArray *changes; /* SortedChanges */
    Parts present;
    Scratch *scratch;  /* made when first needed */
    char *no_scratch;  /* why there is none */
    Obstacle obstacle; /* once there is one, it holds up all that follows */
} Trials;

/* The experiments on one check. Each variant is run at most once. */
typedef struct {
    Trials *trials;
    const Run *check; /* in the work tree */
    GArray *tried;
    Run *results[N_RUN_VIEWS];
    bool has_timed_out;
    Parts unread; /* it gave the same result with their files broken */
} Series;

/* What the experiments add to the evidence. */
typedef struct {
    GPtrArray *runs, *findings, *fixed;
    bool has_proof;
} Results;

bool trials_have_scratch(Trials *trials);
/* Makes `scratch` that variant. */
bool variant_build(Trials *trials, Scratch *scratch, Variant variant, GError **error);
bool series_may_run(const Series *series, GError **error);
/* Takes over `run`, as that variant's result. */
void series_keep(Series *series, Variant variant, Run *run);
Series *series_new(Trials *trials, const Run *check);
void series_free(Series *series);
/* As it came out, with no control. If it has no exit status, its remark says why. */
const Run *variant_run(Series *series, Variant variant);
/* The same, but run anew and not kept. */
Run *variant_try(const Series *series, Variant variant);
/* Fills in `run`, from a scratch that variant_build has made. Like run_execute, on any thread. */
void variant_execute(const Series *series, Run *run, Scratch *scratch);
/* NULL unless it has been run already. */
const Run *variant_find(const Series *series, Variant variant);
bool series_passes(const Series *series, const Run *run);
/* Both ran to their end, and with other results. */
bool results_differ(const Run *a, const Run *b);

/* ---- together.c ---- */

/* A variant that will be wanted. */
typedef struct {
    Variant variant;
    bool may_fail; /* its failure accuses nobody, and so need not be seen again alone */
} Plan;

/* Runs them side by side, if the machine has the room and each can have a network of its own.
 * Whatever is not kept is run alone when it is asked for. */
void variants_run_together(Series *series, const GArray *plans);

/* ---- loading.c ---- */

/* The line that shows that the run ended before it reached its tests, or NULL. */
char *loading_failure(const Run *run, const Series *series);
/* The line of its output that best says why it failed. */
char *failure_line(const Run *run);
/* Drops from its failing tests the files that a runner lists there when it cannot load them. */
void drop_unloaded_files(Run *run);
/* Its tests fail for want of a name, and none of them on an assertion. */
bool only_misses_names(const Run *run);

/* ---- services.c ---- */

/* Makes `run` inconclusive, naming the cure, if its result may come from a service that it was
 * refused. It may run the control. */
bool doubt_for_want_of_service(Series *series, Run *run);
/* The result that an experiment would have again, since it was refused a service before; or NULL.
 */
Run *earlier_refusal(const Series *series, RunView view);

/* ---- control.c ---- */

/* The result with those parts put back: inconclusive, unless its controls hold. */
Run *controlled_run(Series *series, RunView view, Parts reverted);
bool looks_like_tests(const Run *check);

/* ---- One row for each experiment ---- */

typedef struct {
    RunView view;
    bool (*is_wanted)(Series *series);
    /* Adds the Plans of what it will run, if it is wanted and all goes as usual. It runs nothing.
     */
    void (*plan)(Series *series, GArray *plans);
    Run *(*perform)(Series *series);
    /* Called for every check, once all its experiments are done. */
    void (*report)(Series *series, Results *results);
} Experiment;

extern const Experiment hidden_experiment, old_tests_experiment, new_tests_experiment,
    baseline_experiment;

void plans_add(GArray *plans, Parts reverted, Parts broken, bool may_fail);
/* Called once, when every check has been reported on. */
void report_lack_of_proof(const Trials *trials, Results *results);
/* What the check gives on the baseline's tree, now or earlier; NULL if that is not known. */
const Run *baseline_result(Series *series);
/* The result of that experiment, if it was done and is conclusive; else NULL. */
const Run *series_result(const Series *series, RunView view);

/* ---- experiments.c ---- */

void experiments_run(Results *results, const Subject *subject, const Examiner *examiner,
                     const Evidence *evidence, double load);
