/* Experiments: a check, run on a tree in which some parts of the change are put back. */
#pragma once

#include "internal.h"

/* ---- parts.c ---- */

typedef enum {
    PART_TESTS = 1 << 0,  /* tests, their data, and whatever says how they run */
    PART_BUILD = 1 << 1,  /* edits to a build file that may serve either of the others */
    PART_SOURCE = 1 << 2, /* everything else */
    ALL_PARTS = PART_TESTS | PART_BUILD | PART_SOURCE,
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
    GPtrArray *changes; /* SortedChanges */
    Parts present;
    Scratch *scratch; /* made when first needed */
    char *no_scratch; /* why there is none */
} Lab;

/* The experiments on one check. Each variant is run at most once. */
typedef struct {
    Lab *lab;
    const Run *check; /* in the work tree */
    GArray *tried;
    Run *results[N_RUN_VIEWS];
    bool ignores_tests; /* it was seen not to read them, and does not look like a test run */
} Series;

bool lab_has_scratch(Lab *lab);
Series series_new(Lab *lab, const Run *check);
void series_clear(Series *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)
/* As it came out, with no control. If it has no exit status, its remark says why. */
const Run *variant_run(Series *series, Variant variant);
/* NULL unless it has been run already. */
const Run *variant_find(const Series *series, Variant variant);
bool series_passes(const Series *series, const Run *run);

/* ---- loading.c ---- */

/* The line that shows that the run ended before it reached its tests, or NULL. */
char *loading_failure(const Run *run, const Series *series);
/* The line of its output that best says why it failed. */
char *failure_line(const Run *run);
/* Its tests fail for want of a name, and none of them on an assertion. */
bool only_misses_names(const Run *run);

/* ---- control.c ---- */

/* The result with those parts put back: inconclusive, unless its controls hold. */
Run *controlled_run(Series *series, RunView view, Parts reverted);

/* ---- One row for each experiment ---- */

typedef struct {
    RunView view;
    bool (*is_wanted)(Series *series);
    Run *(*perform)(Series *series);
    /* Called for every check, once all its experiments are done. */
    void (*report)(Series *series, GPtrArray *findings);
} Experiment;

extern const Experiment old_tests_experiment, baseline_experiment;

/* What the check gives on the baseline's tree, now or earlier; NULL if that is not known. */
const Run *baseline_result(Series *series);
/* The result of that experiment, if it was done and is conclusive; else NULL. */
const Run *series_result(const Series *series, RunView view);

/* ---- experiments.c ---- */

void experiments_run(GPtrArray *runs, GPtrArray *findings, const Subject *subject,
                     const Examiner *examiner, const Evidence *evidence);
