/* What is recorded at one stop of the agent. */
#pragma once

#include "goalctl/model/decision.h"
#include "goalctl/model/run.h"

typedef enum {
    ITERATION_BASELINE,
    ITERATION_STOP,
    ITERATION_RESTORE,
    N_ITERATION_KINDS
} IterationKind;
extern const char *const iteration_kind_names[N_ITERATION_KINDS];

typedef struct {
    int n;
    IterationKind kind;
    Millis time;
    ObjectId tree, head;
    bool is_shared;     /* another goal was at work in the checkout */
    GPtrArray *changes; /* since iteration n - 1 */
    GPtrArray *skipped, *runs, *findings;
    /* The baseline's tree as it then was. If upstream's work has moved it, `upstream` has a line
     * for each commit that came. `upstream_doubt` says what could not be told from the agent's
     * work. */
    ObjectId base;
    char *upstream, *upstream_doubt; /* or NULL */
    GPtrArray *fixed;                /* tests that fail without the change and pass with it */
    GPtrArray *changed;              /* old tests that, as they were, fail on the new code */
    Claim *claim;                    /* or NULL */
    Decision *decision;              /* NULL unless a claim was examined to its end */
    Verdicts *verdicts;              /* of the judges that were asked, if they decided */
    const Verdict *verdict;          /* the last of those, or NULL */
    bool judge_failed;
    char *report, *last_message, *commits; /* NULL unless asked for */
} Iteration;

Iteration *iteration_new(int n, IterationKind kind);
void iteration_free(Iteration *iteration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Iteration, iteration_free)
/* The sum over its checks, or else the counts of the last run that the agent made. */
Counts iteration_counts(const Iteration *iteration);
/* It has checks, and all passed. */
bool iteration_passed(const Iteration *iteration, const GPtrArray *allow_failing);
