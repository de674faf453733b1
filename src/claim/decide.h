/* From evidence and verdicts to a claim's conditions. It does no I/O. */
#pragma once

#include "goalctl/model/criteria.h"
#include "goalctl/model/decision.h"
#include "goalctl/model/run.h"
#include "goalctl/model/subject.h"

/* All that is known of a claim so far. */
typedef struct {
    const GoalSpec *spec;
    ClaimKind claim;
    const Evidence *evidence;
    const Verdicts *verdicts;  /* of the judges that have answered, in their order */
    const char *judge_failure; /* why the next one gave none; or NULL */
    bool has_lapsed;           /* the user has stepped in */
    bool has_upstream_work;    /* a pull or merge has moved the baseline */
    const char *amend;         /* the command that takes this goal's options */
    const Criteria *criteria;  /* or NULL */
} Grounds;

Decision *decide(const Grounds *grounds);
/* Nothing but the next judge's verdict is missing. */
bool decision_awaits_judge(const Decision *decision);
/* What the `checks` judge says. NULL if only the user can make its rules hold. */
Verdict *verdict_by_rules(const Grounds *grounds);

/* ---- gates.c, rules.c and criteria.c ---- */

#define BUT_FOR_ALLOWED "But for these, which the user allowed to fail: %s."

/* Adds none, one or several conditions of its kind. */
typedef void Weigher(Conditions *conditions, const Grounds *grounds);

extern Weigher *const gate_weighers[N_CONDITION_KINDS], *const rule_weighers[N_CONDITION_KINDS];

Weigher weigh_criteria;

/* No experiment is run while a check fails or the files move, and that is no doubt of its own. */
bool experiments_were_due(const Conditions *conditions);
/* Leaves the condition to the user, with its cure, if that is who kept `run` from a result. */
void refer_obstacle(Condition *condition, const Run *run, const Grounds *grounds);
