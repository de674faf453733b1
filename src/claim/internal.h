#pragma once

#include "decide.h"

#include "goalctl/claim.h"
#include "goalctl/goal/lifecycle.h"
#include "goalctl/model/record.h"

/* ---- record.c ---- */

/* `changes` is the diff from the baseline if that is at hand, else NULL. Secret files are withheld
 * in place. */
ClaimRecord *claim_record_load(Workspace *workspace, Goal *goal, int n, GPtrArray *changes,
                               GError **error);
/* Equal for two claims that a judge could not tell apart by their evidence. */
char *claim_record_fingerprint(const ClaimRecord *record);

/* ---- judging.c ---- */

typedef struct {
    Workspace *workspace;
    const ClaimRecord *record; /* whose criteria gain those that the judge adds */
    JudgeOptions options;      /* its time-out is for each call */
    guint place;               /* among the goal's judges */
    Millis deadline;           /* for all calls, on the steady clock */
    const Watch *watch;
    const char *fingerprint; /* the record's; NULL for a second opinion */
    /* These two are set by it. */
    char *failure;     /* why there is no verdict, for the caller to free */
    bool has_advanced; /* some criteria were graded that a later attempt need not ask about */
} Hearing;

/* Records each call. A judge that gives no verdict is no error. */
bool hearing_hold(Hearing *hearing, Verdict **verdict, GError **error);

/* ---- citations.c ---- */

typedef struct Sources Sources;

Sources *sources_new(Workspace *workspace, const ClaimRecord *record);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)
void citations_check(Citations *citations, void *sources);
