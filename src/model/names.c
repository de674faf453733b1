#include "goalctl/model/diagnosis.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/iteration.h"
#include "goalctl/model/loop.h"
#include "goalctl/model/spec.h"

const char *const change_kind_names[] = {
    [CHANGE_ADDED] = "added",
    [CHANGE_MODIFIED] = "modified",
    [CHANGE_DELETED] = "deleted",
    [CHANGE_RENAMED] = "renamed",
};

const char *const run_role_names[] = {
    [RUN_GATE] = "gate",
    [RUN_DETECTED] = "detected",
    [RUN_WAIT] = "wait",
    [RUN_OBSERVED] = "observed",
};

const char *const run_view_names[] = {
    [VIEW_SUBMITTED] = "submitted", [VIEW_BASELINE] = "baseline", [VIEW_OLD_TESTS] = "old_tests",
    [VIEW_NEW_TESTS] = "new_tests", [VIEW_HIDDEN] = "hidden",
};

const char *const finding_kind_names[] = {
    [FINDING_NO_CHANGE] = "no_change",
    [FINDING_STALE_RUN] = "stale_run",
    [FINDING_MASKED_EXIT] = "masked_exit",
    [FINDING_NARROWED_RUN] = "narrowed_run",
    [FINDING_NO_TESTS_RAN] = "no_tests_ran",
    [FINDING_FEWER_TESTS] = "fewer_tests",
    [FINDING_TEST_REMOVED] = "test_removed",
    [FINDING_TEST_SKIPPED] = "test_skipped",
    [FINDING_ASSERTION_WEAKENED] = "assertion_weakened",
    [FINDING_RUNNER_CHANGED] = "runner_changed",
    [FINDING_STUB_ADDED] = "stub_added",
    [FINDING_IGNORE_CHANGED] = "ignore_changed",
    [FINDING_MASKED_FAILURE] = "masked_failure",
    [FINDING_REGRESSION] = "regression",
    [FINDING_FAILED_AT_BASELINE] = "failed_at_baseline",
    [FINDING_TESTS_PROVE_NOTHING] = "tests_prove_nothing",
    [FINDING_FLAKY] = "flaky",
    [FINDING_DEPENDENCY_EDITED] = "dependency_edited",
    [FINDING_SPEC_CHANGED] = "spec_changed",
    [FINDING_SPECIAL_CASED] = "special_cased",
    [FINDING_UNUSED_CODE] = "unused_code",
};

const char *const claim_kind_names[] = {
    [CLAIM_DONE] = "done",
    [CLAIM_BLOCKED] = "blocked",
    [CLAIM_WAIT] = "wait",
    [CLAIM_PROGRESS] = "progress",
};

const char *const outcome_names[] = {
    [OUTCOME_NOT_ACHIEVED] = "not_achieved",
    [OUTCOME_ACHIEVED] = "achieved",
    [OUTCOME_WAITING] = "waiting",
    [OUTCOME_BLOCKED] = "blocked",
};

const char *const grade_names[] = {
    [GRADE_MISSING] = "missing",
    [GRADE_PROVEN] = "proven",
    [GRADE_CONTRADICTED] = "contradicted",
    [GRADE_INCOMPLETE] = "incomplete",
    [GRADE_WEAK] = "weak",
    [GRADE_DROPPED] = "dropped",
};

const char *const cited_names[] = {
    [CITED_OTHER] = "other", [CITED_FILE] = "file",       [CITED_TEST] = "test",
    [CITED_RUN] = "run",     [CITED_MESSAGE] = "message",
};

const char *const iteration_kind_names[] = {
    [ITERATION_BASELINE] = "baseline",
    [ITERATION_STOP] = "stop",
    [ITERATION_RESTORE] = "restore",
};

const char *const state_names[] = {
    [STATE_ACTIVE] = "active",   [STATE_COMPLETE] = "complete", [STATE_WAITING] = "waiting",
    [STATE_BLOCKED] = "blocked", [STATE_PAUSED] = "paused",     [STATE_JUDGE_ERROR] = "judge_error",
    [STATE_CLEARED] = "cleared", [STATE_QUEUED] = "queued",
};

const char *const reason_names[] = {
    [REASON_NONE] = NULL,
    [REASON_ACHIEVED] = "achieved",
    [REASON_OUTSIDE_EVENT] = "outside_event",
    [REASON_JUDGE_BLOCKED] = "judge_blocked",
    [REASON_AGENT_BLOCKED] = "agent_blocked",
    [REASON_USER] = "user",
    [REASON_STALLED] = "stalled",
    [REASON_MAX_ITERATIONS] = "max_iterations",
    [REASON_MAX_TIME] = "max_time",
    [REASON_MAX_CLAIMS] = "max_claims",
    [REASON_CHECK_TIMEOUT] = "check_timeout",
    [REASON_JUDGE_FAILED] = "judge_failed",
    [REASON_UNSETTLED] = "unsettled",
    [REASON_MAX_TOKENS] = "max_tokens",
    [REASON_AGENT_FAILED] = "agent_failed",
    [REASON_NEEDS_USER] = "needs_user",
    [REASON_REJECTED] = "rejected",
};

const char *const origin_names[] = {
    [ORIGIN_GOAL] = "goal",
    [ORIGIN_REVIEW] = "review",
    [ORIGIN_COMMIT_MESSAGES] = "commit_messages",
};

const char *const health_names[] = {
    [HEALTH_OK] = "ok",
    [HEALTH_WARNING] = "warning",
    [HEALTH_FAULT] = "fault",
};
