/* The state machine of a goal. It does no I/O. */
#pragma once

#include "goalctl/base/settings.h"
#include "goalctl/model/decision.h"

#define MAX_WAITING (4 * HOUR)

typedef enum {
    STATE_ACTIVE,
    STATE_COMPLETE,
    STATE_WAITING,
    STATE_BLOCKED,
    STATE_PAUSED,
    STATE_JUDGE_ERROR,
    STATE_CLEARED,
    STATE_QUEUED, /* it has no work tree yet, and so no baseline */
    N_STATES
} GoalState;
typedef enum {
    REASON_NONE,
    REASON_ACHIEVED,
    REASON_OUTSIDE_EVENT,
    REASON_JUDGE_BLOCKED,
    REASON_AGENT_BLOCKED,
    REASON_USER,
    REASON_STALLED,
    REASON_MAX_ITERATIONS,
    REASON_MAX_TIME,
    REASON_MAX_CLAIMS,
    REASON_CHECK_TIMEOUT,
    REASON_JUDGE_FAILED,
    REASON_UNSETTLED,
    REASON_MAX_TOKENS,
    REASON_AGENT_FAILED,
    REASON_NEEDS_USER,
    REASON_REJECTED, /* a review was */
    N_REASONS,
} Reason;
extern const char *const state_names[N_STATES];
extern const char *const reason_names[N_REASONS];

#define MAX_IN_A_ROW 3 /* failed attempts, `blocked` verdicts or `blocked` claims */

/* Since the goal began or was last resumed. */
typedef struct {
    Millis since, waited;
    int stops, claims;
    int idle, stuck; /* stops in a row with no activity; with no progress */
    int attempts;    /* begun in a row without reaching a verdict */
    int toolless;    /* stops in a row with no tool call and no claim, whatever the tree did */
    int voids;       /* claims in a row whose tree did not stand still */
    int timeouts, blocked_verdicts, blocked_claims;
    int64_t earlier_tokens; /* spent before that moment, and so outside --max-tokens */
} Counters;

typedef struct {
    GoalState state;
    Reason reason;
    Counters counters;
    int64_t open_claim; /* committed and still without a verdict, or 0 */
} Standing;

typedef enum {
    STEP_STOP,          /* with no claim */
    STEP_WAIT,          /* a stop that asks to wait */
    STEP_PROGRESS,      /* one that says work goes on, which withdraws a kept claim */
    STEP_ATTEMPT,       /* a claim is about to be examined */
    STEP_DECISION,      /* about that claim, which ends the stop */
    STEP_LAST_DECISION, /* the same, and it ends the goal */
    STEP_BEGIN,         /* a queued goal has its work tree */
    STEP_AGENT_FAILED,  /* its program did, for good */
    STEP_MESSAGE,       /* or an amendment: from the user, like the rest */
    STEP_PAUSE,
    STEP_RESUME,
    STEP_CLEAR,
    N_STEP_KINDS,
} StepKind;

typedef struct {
    StepKind kind;
    Millis now;
    int64_t tokens; /* all that the goal is known to have spent */
    bool used_tools, progressed;
    int64_t claim;
    ClaimKind claim_kind;
    Millis waited;
    const Decision *decision;
    Reason reason; /* for STEP_CLEAR, if that is not the user's */
} Step;

/* The only way that a goal changes state. A step that does not apply changes nothing. */
Standing loop_advance(Standing standing, const Settings *settings, const Step *step);
bool state_is_live(GoalState state); /* it can still be worked on */
/* A decision about that claim would count. */
bool loop_awaits(const Standing *standing, int64_t claim);
