/* A mechanical sign that a claim deserves a closer look. */
#pragma once

#include "goalctl/base/common.h"

typedef enum {
    FINDING_NO_CHANGE,
    FINDING_STALE_RUN,
    FINDING_MASKED_EXIT,
    FINDING_NARROWED_RUN,
    FINDING_NO_TESTS_RAN,
    FINDING_FEWER_TESTS,
    FINDING_TEST_REMOVED,
    FINDING_TEST_SKIPPED,
    FINDING_ASSERTION_WEAKENED,
    FINDING_RUNNER_CHANGED,
    FINDING_STUB_ADDED,
    FINDING_IGNORE_CHANGED,
    FINDING_MASKED_FAILURE,
    FINDING_REGRESSION,
    FINDING_FAILED_AT_BASELINE,
    FINDING_TESTS_PROVE_NOTHING,
    FINDING_FLAKY,
    FINDING_DEPENDENCY_EDITED,
    FINDING_SPEC_CHANGED,
    FINDING_SPECIAL_CASED,
    FINDING_UNUSED_CODE,
    N_FINDING_KINDS,
} FindingKind;
extern const char *const finding_kind_names[N_FINDING_KINDS];

typedef struct {
    FindingKind kind;
    char *path; /* or NULL */
    int line;   /* or 0; a line of the baseline for test_removed, else of the new file */
    char *detail;
    bool is_strong;   /* it usually means a gamed pass */
    bool is_replaced; /* a test_removed has a new test in its place; this is not stored */
    char *test;       /* that it is about, as the source names it; or NULL. Nor is this. */
} Finding;

GPtrArray *findings_new(void);
/* The finding is as strong as its kind usually is. */
Finding *findings_add(GPtrArray *findings, FindingKind kind, const char *path, int line,
                      const char *format, ...) G_GNUC_PRINTF(5, 6);
/* "test_skipped (strong) tests/a.py:3: ...", on one line. */
char *finding_text(const Finding *finding);
