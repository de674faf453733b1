/* One run of a command, with what its output told. */
#pragma once

#include "goalctl/base/sandbox.h"
#include "goalctl/base/settings.h"
#include "goalctl/model/change.h"
#include "goalctl/model/refusal.h"
#include "goalctl/model/tests.h"

#define MAX_FAILING_NAMES 1000

typedef enum { RUN_GATE, RUN_DETECTED, RUN_WAIT, RUN_OBSERVED, N_RUN_ROLES } RunRole;
typedef enum {
    VIEW_SUBMITTED,
    VIEW_BASELINE,
    VIEW_OLD_TESTS, /* the baseline's tests on the submitted source */
    VIEW_NEW_TESTS, /* the submitted tests on the baseline's source */
    VIEW_HIDDEN,    /* the submitted tree with the user's hidden tests laid over it */
    N_RUN_VIEWS
} RunView;
extern const char *const run_role_names[N_RUN_ROLES];
extern const char *const run_view_names[N_RUN_VIEWS];

/* What kept a run from its result, if only the user can remove that. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_SERVICE,
    OBSTACLE_TIME,
    OBSTACLE_SCRATCH,
    OBSTACLE_SANDBOX
} Obstacle;

typedef struct {
    int passed, failed, skipped; /* each may be UNKNOWN */
} Counts;

typedef struct {
    int64_t id;
    int iteration;
    char *command;
    RunRole role;
    RunView view;
    ObjectId tree;
    int exit;
    bool timed_out;
    Millis duration;
    Counts counts;
    GPtrArray *failing;    /* names */
    TestList *tests;       /* NULL unless each one is known; from the ledger, unless asked for */
    const GPtrArray *only; /* lent while it runs: the paths of the test files to run; or NULL */
    char *remark;          /* why it was not run, or what could not be read */
    char *cut_short;       /* why it may not have reached all of its tests, or NULL */
    bool hides_failure;    /* it exited 0, though a test failed, as behind a pipe */
    bool by_tests;         /* an experiment whose tests decide, and not its exit status */
    GPtrArray *excused;    /* of `failing`: those known from the baseline, or allowed to change */
    GPtrArray *may_be_old; /* of `failing`: those that a refused baseline leaves open; not stored */
    char *baseline_needs;  /* if there are any, that baseline's needs_reach */
    int spoiled;           /* its skipped tests that pass in the work tree; not stored */
    bool is_inconclusive;  /* it proves nothing, and `remark` says why */
    char *needs_reach;     /* if that is for want of a service: the options that allow it */
    Obstacle obstacle;     /* not stored */
    GPtrArray *refusals;   /* Refusals; not stored */
    ScratchMeans scratch;  /* SCRATCH_NONE in the work tree */
    Confinement confinement;
    char *output; /* masked; NULL unless asked for */
} Run;

Run *run_new(const char *command, RunRole role, RunView view, const ObjectId *tree);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
Run *run_copy(const Run *run);
GPtrArray *runs_new(void);
const Run *runs_find(const GPtrArray *runs, const char *command, RunView view);
/* Gives it that list, and the counts and failing names that follow. */
void run_set_tests(Run *run, TestList *list);
/* It ran to its end, and something failed, even if that is allowed. */
bool run_failed(const Run *run);
/* Drops its result, since that proves nothing. */
void run_set_inconclusive(Run *run, const char *cause);
/* A check that goalctl ran on the agent's work as it stood. */
bool run_is_check(const Run *run);
/* It has failing tests, and each is one of `names` or is excused. */
bool run_fails_only(const Run *run, const GPtrArray *names);
/* It exited 0, or it reached every test and those that failed are among `allow_failing`. */
bool run_passed(const Run *run, const GPtrArray *allow_failing);
/* "exit 1; 3 passed, 1 failed" */
char *run_result(const Run *run);
/* NULL unless it ran in a scratch tree. */
const char *run_scratch_name(const Run *run);
/* "check", "rerun on the baseline", ... */
const char *run_label(const Run *run);

/* Appends the lines of `text` that tell of a failure, with their neighbours, while `out` is shorter
 * than `max`. */
void output_append_failures(GString *out, const char *text, size_t length, size_t max);
/* At most about `max` bytes of a run's output: its failures, wherever they are, and its end. */
char *output_excerpt(const char *output, size_t max);
