/* Everything that a judge is shown about one claim. */
#pragma once

#include "goalctl/model/addition.h"
#include "goalctl/model/command.h"
#include "goalctl/model/goal.h"
#include "goalctl/model/iteration.h"
#include "goalctl/model/plan.h"

typedef struct {
    Run *run;     /* with output */
    guint number; /* among the runs of its own iteration, as `show` counts them */
} NumberedRun;

GPtrArray *numbered_runs_new(void);
/* Adds a copy. */
void numbered_runs_add(GPtrArray *runs, const Run *run, guint number);

/* A file that the objective or the plan names, as the baseline has it. */
typedef struct {
    char *path, *text;
} Document;

GPtrArray *documents_new(void);
/* Takes over `text`. */
void documents_add(GPtrArray *documents, const char *path, char *text);

typedef struct {
    Goal *goal;
    Iteration *iteration;
    GPtrArray *additions; /* oldest first */
    Plan *plan;           /* or NULL */
    Criteria *criteria;   /* lent by the caller, who sets it */
    GPtrArray *documents;
    GPtrArray *changes;  /* since the baseline, with patches */
    GPtrArray *runs;     /* NumberedRuns: this iteration's, then earlier ones that still count */
    GPtrArray *commands; /* ShellCommands, oldest first */
    Verdict *earlier;    /* the last one that a judge gave, or NULL */
    bool is_untested;    /* source changed, and no test did */
    bool is_outdated;    /* the work tree is no longer this iteration's */
} ClaimRecord;

void claim_record_free(ClaimRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClaimRecord, claim_record_free)
