/* One thing that must be true for a goal to complete, and what a claim showed of it. */
#pragma once

#include "goalctl/base/common.h"

/* In the order in which they are weighed and told. */
typedef enum {
    CONDITION_CLAIM, /* listed only if it lapsed, or does not say that the work is done */
    CONDITION_PROTECT,
    CONDITION_CHECK,
    CONDITION_STILL,
    CONDITION_HIDDEN,
    CONDITION_PROOF,
    CONDITION_GATE, /* an earlier release's refusal, which did not record its kind */
    CONDITION_CHECKED,
    CONDITION_CHANGE,
    CONDITION_OLD_TESTS,
    CONDITION_FINDINGS,
    CONDITION_JUDGE,
    CONDITION_CRITERION,
    N_CONDITION_KINDS
} ConditionKind;

typedef enum {
    STAGE_GATE,  /* no judge is asked until it is met */
    STAGE_RULE,  /* it is what the `checks` judge goes by */
    STAGE_JUDGE, /* a judge says whether it is met */
} Stage;

typedef struct {
    const char *name;
    Stage stage;
    const char *holds;   /* "the check passes" */
    const char *refusal; /* a sentence for a stranger, for when it does not */
} ConditionWords;
extern const ConditionWords condition_kinds[N_CONDITION_KINDS];

typedef enum { STATUS_UNKNOWN, STATUS_MET, STATUS_FAILED, N_STATUSES } Status;
extern const char *const status_names[N_STATUSES];

typedef enum {
    MENDER_NOBODY, /* it is met, or waits for another condition, or may do if tried again */
    MENDER_AGENT,
    MENDER_USER,
    N_MENDERS
} Mender;
extern const char *const mender_names[N_MENDERS];

typedef struct {
    ConditionKind kind;
    char *subject; /* the command, the judge or the criterion's id; or NULL */
    Status status;
    Mender mender;
    char *detail;   /* why it is not met; or NULL */
    char *cure;     /* the command with which the user mends it; or NULL */
    char *advice;   /* what the agent is told besides; or NULL. It is not stored, */
    bool timed_out; /* nor is this. */
} Condition;

typedef GPtrArray Conditions; /* owns each Condition */

Conditions *conditions_new(void);
/* It starts as unknown. */
Condition *conditions_add(Conditions *conditions, ConditionKind kind, const char *subject);
void condition_set(Condition *condition, Status status, Mender mender, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* "failed | check | make test" */
char *condition_line(const Condition *condition);

/* The only thing that completes a goal, or lets a note approve. */
bool conditions_are_met(const Conditions *conditions);
/* The first of that kind that is not met, or NULL. */
const Condition *conditions_unmet(const Conditions *conditions, ConditionKind kind);
/* The one that best says why they are not all met, or NULL. */
const Condition *conditions_obstacle(const Conditions *conditions);
