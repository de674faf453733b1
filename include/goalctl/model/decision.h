/* From evidence and verdicts to the outcome of a claim. This is the only place that can say that a
 * goal is complete, and it does no I/O. */
#pragma once

#include "goalctl/model/subject.h"

typedef enum {
    DECISION_NO_RESULT,   /* a gate gave none, so the claim stays open */
    DECISION_NEEDS_JUDGE, /* nothing stands against it yet; without a verdict it stays open */
    DECISION_REJECTED,    /* by a gate */
    DECISION_VOID,        /* the tree did not stand still */
    DECISION_JUDGED,      /* a judge's verdict other than `achieved` stands */
    DECISION_COMPLETE,
    N_DECISION_KINDS,
} DecisionKind;

typedef struct {
    DecisionKind kind;
    Outcome outcome;
    bool timed_out; /* a gate did */
    char *reason;   /* for the user, where no judge gave it; else NULL */
    char *feedback; /* for the agent, if it is rejected or void; else NULL */
} Decision;

/* `verdicts` are those that judges have given about this claim so far. */
Decision decide(const Subject *subject, const Evidence *evidence, const GPtrArray *verdicts);
void decision_clear(Decision *decision);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)
