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

typedef struct Trials Trials;

/* Sets the SortedChanges of `trials`. */
void changes_sort(Trials *trials, const GPtrArray *changes);
/* The text of a file with several parts, when those that are `reverted` are the baseline's. */
GString *sorted_change_text(const SortedChange *sorted, Parts reverted);

/* ---- roles.c ---- */

typedef enum { ROLE_SOURCE, ROLE_TEST, ROLE_BOTH } Role;

/* From each file that the checks ran tests from, to whether all of those were doctests. */
GHashTable *files_collected(const GPtrArray *checks);
Role role_of(const Trials *trials, const Change *change);
bool file_defines_tests(Store *store, const ObjectId *tree, const char *path);
/* The checks ran tests from a file in the language of `path`. */
bool has_collected_like(const Trials *trials, const char *path);
bool were_tests_edited(const Trials *trials);
/* The test files that the change is about. NULL if it may affect any, as a helper does. */
GPtrArray *touched_test_files(const Trials *trials);
/* The runner names files in the language of `path`, and so would have named that one. */
bool tells_files_like(const TestList *list, const char *path);

/* ---- variants.c ---- */

/* The submitted tree, with some parts put back, and then the files of one part broken. */
typedef struct {
    Parts reverted, broken;
    const char *victim; /* if set, the one file of that part to break */
} Variant;

typedef struct {
    Variant variant;
    const GPtrArray *scope;
    Run *run;
} Tried;

/* What all the experiments of one claim share. */
struct Trials {
    const Subject *subject;
    const Examiner *examiner;
    const Evidence *evidence;
    double load;        /* the share of one processor that the checks kept busy */
    GPtrArray *changes; /* SortedChanges */
    Parts present;
    Scratch *scratch;        /* made when first needed */
    char *no_scratch;        /* why there is none */
    Obstacle obstacle;       /* once there is one, it holds up all that follows */
    GHashTable *collected;   /* from files_collected */
    GPtrArray *touched;      /* from touched_test_files */
    bool knows_hidden_files; /* which of them hold tests, and so must be seen to run */
    bool has_runner_changed;
};

/* The experiments on one check. Each variant is run at most once. */
typedef struct {
    Trials *trials;
    const Run *check; /* in the work tree */
    GArray *tried;
    const GPtrArray *scope;   /* the test files to which variants are now narrowed, or NULL */
    GPtrArray *failing_files; /* the scope of the baseline's control */
    Parts old_parts;          /* what its run of the old tests put back */
    Run *results[N_RUN_VIEWS];
    bool has_timed_out;
    Parts unread; /* it gave the same result with their files broken */
} Series;

/* What the experiments add to the evidence. */
typedef struct {
    GPtrArray *runs, *findings, *fixed, *changed, *disputed;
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

/* ---- named.c. Those that give a text give the doubt that is left, or NULL. ---- */

bool series_has_in_scope(const Series *series, const Test *test);
/* A test that also fails in the control counts as skipped. Both `run` and the check have lists. */
char *discount_spoiled_tests(Series *series, Run *run);
/* Sets `by_tests`, unless nothing but the exit status tells how it went. */
char *go_by_tests(Series *series, Run *run);
bool reaches_tests_of(const Series *series, const Run *run, const Run *other);
bool has_named_failure(const Run *run); /* of a test, and not of a file that did not load */
bool died_in_a_test(const Run *run);

/* ---- signs.c ---- */

/* Both give the first such line that `other` did not print as well, or NULL. */
char *sign_of_denial(const Run *run, const Run *other);
char *sign_of_lost_connection(const Run *run, const Run *other);

/* ---- services.c ---- */

/* The line in which `run` misses a server that the scratch kept from it, or NULL. It may run the
 * control. */
char *sign_of_missed_service(Series *series, const Run *run);

/* Makes `run` inconclusive. If it was refused a service, the remark names that and its cure. */
void give_up_on(Run *run, const char *doubt);

/* Makes `run` inconclusive, naming the cure, if its result may come from a service that it was
 * refused. If only some tests may depend on that, it just names it. It may run the control. */
bool doubt_for_want_of_service(Series *series, Run *run);
/* The result that an experiment would have again, since it was refused a service before; or NULL.
 */
Run *earlier_refusal(const Series *series, RunView view);

/* ---- control.c ---- */

/* Two variants that have been run differ in that part alone, and in their results. `submitted`,
 * unless NULL, stands in for a control that has not been run. */
bool is_seen_to_matter(const Series *series, Parts part, const Run *submitted);
/* The result with those parts put back: inconclusive, unless its controls hold. */
Run *controlled_run(Series *series, RunView view, Parts reverted);
/* The same, on the touched test files alone if that gives a result. */
Run *narrowed_run(Series *series, RunView view, Parts reverted);
bool looks_like_tests(const Run *check);
/* Another of `all` runs the tests, and this one does not seem to. */
bool is_linter(const Series *series, const GPtrArray *all);
/* It has nothing to say in that view, and that is no doubt. */
bool is_bystander(const Series *series, RunView view, const GPtrArray *all);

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

extern const Experiment old_tests_experiment, new_tests_experiment, baseline_experiment;

void plans_add(GArray *plans, Parts reverted, Parts broken, bool may_fail);
/* These three are for all the Series of a claim together. */
void hidden_tests_run(Trials *trials, const GPtrArray *all);
void confirm_edited_tests(const Trials *trials, const GPtrArray *all, Results *results);
/* Called once, when every check has been reported on. */
void report_lack_of_proof(const Trials *trials, Results *results);
/* Its check and results, side by side. */
Lists series_lists(Series *series);
/* Excuses the failures of `check`, which is that of `series`, that the baseline has too. */
void excuse_known_failures(Series *series, Run *check);
/* What the check gives on the baseline's tree, now or earlier; NULL if that is not known. */
const Run *baseline_result(Series *series);
/* The result of that experiment, if it was done and is conclusive; else NULL. */
const Run *series_result(const Series *series, RunView view);

/* ---- experiments.c ---- */

void experiments_run(Results *results, const Subject *subject, const Examiner *examiner,
                     Evidence *evidence, double load);
