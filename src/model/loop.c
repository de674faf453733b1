#include "goalctl/model/loop.h"

#define MAX_TIMEOUTS 2
#define MAX_VOIDS 2
#define LEAST_WAIT MINUTE /* what a wait costs, so that tiny ones also use up the allowance */

bool state_is_live(GoalState state)
{
    return state != STATE_COMPLETE && state != STATE_CLEARED;
}

bool loop_awaits(const Standing *standing, int64_t claim)
{
    return standing->state == STATE_ACTIVE && claim && standing->open_claim == claim;
}

static Standing moved(Standing standing, GoalState state, Reason reason)
{
    standing.state = state;
    standing.reason = reason;
    return standing;
}

static bool reached(int64_t value, int64_t cap)
{
    return cap && value >= cap;
}

/* The end of every stop that would otherwise be blocked. */
static Standing within_caps(Standing standing, const Settings *settings, const Step *step)
{
    const Counters *counters = &standing.counters;
    if (reached(counters->claims, settings->max_claims) && !standing.open_claim)
        return moved(standing, STATE_PAUSED, REASON_MAX_CLAIMS);
    if (reached(counters->stops, settings->max_iterations))
        return moved(standing, STATE_PAUSED, REASON_MAX_ITERATIONS);
    if (reached(step->now - counters->since, settings->max_time))
        return moved(standing, STATE_PAUSED, REASON_MAX_TIME);
    if (reached(step->tokens - counters->earlier_tokens, settings->max_tokens))
        return moved(standing, STATE_PAUSED, REASON_MAX_TOKENS);
    if (reached(counters->idle, settings->stall_idle) ||
        reached(counters->stuck, settings->stall_no_progress) ||
        reached(counters->toolless, settings->stall_no_progress))
        return moved(standing, STATE_PAUSED, REASON_STALLED);
    return standing;
}

static void count_stop(Counters *counters, bool was_busy, bool progressed)
{
    counters->stops++;
    counters->idle = was_busy || progressed ? 0 : counters->idle + 1;
    counters->stuck = progressed ? 0 : counters->stuck + 1;
    counters->toolless = was_busy ? 0 : counters->toolless + 1;
}

/* The attempt counts as failed until it is known to be otherwise: the hook may be killed. */
static Standing attempt(Standing standing, const Step *step)
{
    Counters *counters = &standing.counters;
    if (counters->attempts >= MAX_IN_A_ROW)
        return moved(standing, STATE_JUDGE_ERROR, REASON_JUDGE_FAILED);
    count_stop(counters, true, step->progressed);
    counters->attempts++;
    if (standing.open_claim != step->claim) {
        standing.open_claim = step->claim;
        counters->claims++;
        counters->blocked_claims =
            step->claim_kind == CLAIM_BLOCKED ? counters->blocked_claims + 1 : 0;
    }
    return standing;
}

static bool has_timed_out(const Decision *decision)
{
    EACH (const Condition, condition, decision->conditions)
        if (condition->timed_out)
            return true;
    return false;
}

static bool is_void(const Decision *decision)
{
    const Condition *obstacle = conditions_obstacle(decision->conditions);
    return obstacle && obstacle->kind == CONDITION_STILL;
}

static Reason reason_for_refusal(const Decision *decision)
{
    if (decision->outcome == OUTCOME_WAITING)
        return REASON_OUTSIDE_EVENT;
    if (decision->outcome == OUTCOME_BLOCKED)
        return REASON_JUDGE_BLOCKED;
    return has_timed_out(decision) ? REASON_CHECK_TIMEOUT
           : is_void(decision)     ? REASON_UNSETTLED
                                   : REASON_REJECTED;
}

static Standing settle(Standing standing, const Settings *settings, const Step *step)
{
    Counters *counters = &standing.counters;
    const Decision *decision = step->decision;
    Outcome outcome = decision->outcome;
    standing.open_claim = 0;
    counters->attempts = 0;
    counters->timeouts = has_timed_out(decision) ? counters->timeouts + 1 : 0;
    counters->voids = is_void(decision) ? counters->voids + 1 : 0;
    counters->blocked_verdicts = outcome == OUTCOME_BLOCKED ? counters->blocked_verdicts + 1 : 0;

    if (conditions_are_met(decision->conditions))
        return moved(standing, STATE_COMPLETE, REASON_ACHIEVED);
    if (step->kind == STEP_LAST_DECISION)
        return moved(standing, STATE_CLEARED, reason_for_refusal(decision));
    if (step->claim_kind == CLAIM_BLOCKED &&
        (outcome == OUTCOME_BLOCKED || counters->blocked_claims >= MAX_IN_A_ROW))
        return moved(standing, STATE_BLOCKED, REASON_AGENT_BLOCKED);
    if (counters->blocked_verdicts >= MAX_IN_A_ROW)
        return moved(standing, STATE_BLOCKED, REASON_JUDGE_BLOCKED);
    if (outcome == OUTCOME_WAITING && !settings->wait_for)
        return moved(standing, STATE_WAITING, REASON_OUTSIDE_EVENT);
    if (counters->timeouts >= MAX_TIMEOUTS)
        return moved(standing, STATE_PAUSED, REASON_CHECK_TIMEOUT);
    if (counters->voids >= MAX_VOIDS)
        return moved(standing, STATE_PAUSED, REASON_UNSETTLED);
    return within_caps(standing, settings, step);
}

static Standing conclude(Standing standing, const Settings *settings, const Step *step)
{
    if (!loop_awaits(&standing, step->claim))
        return within_caps(standing, settings, step);
    if (step->decision->is_settled)
        return settle(standing, settings, step);
    bool needs_user = decision_needs_user(step->decision);
    if (step->kind == STEP_LAST_DECISION)
        return moved(standing, STATE_CLEARED, needs_user ? REASON_NEEDS_USER : REASON_JUDGE_FAILED);
    if (needs_user)
        return moved(standing, STATE_PAUSED, REASON_NEEDS_USER);
    if (step->progressed) /* the judge got further through a long list */
        standing.counters.attempts = standing.counters.stuck = 0;
    if (standing.counters.attempts >= MAX_IN_A_ROW)
        return moved(standing, STATE_JUDGE_ERROR, REASON_JUDGE_FAILED);
    return within_caps(standing, settings, step);
}

static Standing advance_active(Standing standing, const Settings *settings, const Step *step)
{
    Counters *counters = &standing.counters;
    switch (step->kind) {
    case STEP_WAIT:
        if (counters->waited < MAX_WAITING) {
            counters->waited += MAX(step->waited, LEAST_WAIT);
            counters->stops++;
            counters->idle = counters->toolless = 0;
            counters->stuck = step->progressed ? 0 : counters->stuck;
            return within_caps(standing, settings, step);
        }
        G_GNUC_FALLTHROUGH;
    case STEP_STOP:
        count_stop(counters, step->used_tools, step->progressed);
        return within_caps(standing, settings, step);
    case STEP_PROGRESS:
        /* Beside a change, the verb shows an agent at work, even one that tells of no tool calls.
         */
        count_stop(counters, step->used_tools || step->progressed, step->progressed);
        standing.open_claim = 0;
        return within_caps(standing, settings, step);
    case STEP_ATTEMPT:
        return attempt(standing, step);
    case STEP_DECISION:
    case STEP_LAST_DECISION:
        return conclude(standing, settings, step);
    case STEP_AGENT_FAILED:
        return moved(standing, STATE_PAUSED, REASON_AGENT_FAILED);
    default:
        return standing;
    }
}

Standing loop_advance(Standing standing, const Settings *settings, const Step *step)
{
    if (!state_is_live(standing.state))
        return standing;
    if (step->kind == STEP_CLEAR)
        return moved(standing, STATE_CLEARED, step->reason ? step->reason : REASON_USER);
    if (step->kind == (standing.state == STATE_QUEUED ? STEP_BEGIN : STEP_RESUME)) {
        standing.counters = (Counters){ .since = step->now, .earlier_tokens = step->tokens };
        return moved(standing, STATE_ACTIVE, REASON_NONE);
    }
    if (step->kind == STEP_PAUSE &&
        (standing.state == STATE_ACTIVE || standing.state == STATE_WAITING))
        return moved(standing, STATE_PAUSED, REASON_USER);
    /* A claim that was made before the message knows nothing of it, and so lapses. */
    if (step->kind == STEP_MESSAGE) {
        standing.open_claim = 0;
        standing.counters.attempts = 0;
    }
    if (step->kind == STEP_MESSAGE && standing.state == STATE_WAITING) {
        standing.counters.idle = standing.counters.stuck = 0;
        return moved(standing, STATE_ACTIVE, REASON_NONE);
    }
    return standing.state == STATE_ACTIVE ? advance_active(standing, settings, step) : standing;
}
