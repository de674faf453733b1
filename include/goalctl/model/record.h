/* Everything that a judge is shown about one claim. */
#pragma once

#include "goalctl/model/goal.h"
#include "goalctl/model/iteration.h"

/* All but the goal is already masked. */
typedef struct {
    Goal *goal;
    char *objective;
    Iteration *iteration;
    GPtrArray *messages; /* the user's, oldest first */
    GPtrArray *changes;  /* since the baseline, with patches */
    GPtrArray *runs;     /* with output */
    Verdict *earlier;    /* the last one that a judge gave, or NULL */
    bool is_outdated;    /* the work tree is no longer this iteration's */
} ClaimRecord;

void claim_record_free(ClaimRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClaimRecord, claim_record_free)
