/* A claim, and what was made of it. */
#pragma once

#include "goalctl/base/ancestry.h"
#include "goalctl/base/time.h"
#include "goalctl/model/change.h"

#define MAX_AGENT_TEXT MIB /* a report, a claim or a message */

typedef enum { CLAIM_DONE, CLAIM_BLOCKED, CLAIM_WAIT, N_CLAIM_KINDS } ClaimKind;
extern const char *const claim_kind_names[N_CLAIM_KINDS];

typedef struct {
    int64_t id;
    char *token; /* random, so that a claim that is read twice counts once */
    ClaimKind kind;
    char *text;
    Millis wait;        /* for CLAIM_WAIT: how long, */
    ProcessId wait_pid; /* or until this process ends */
} Claim;

void claim_free(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_free)

typedef enum {
    OUTCOME_NOT_ACHIEVED,
    OUTCOME_ACHIEVED,
    OUTCOME_WAITING,
    OUTCOME_BLOCKED,
    N_OUTCOMES
} Outcome;
typedef enum {
    GRADE_MISSING,
    GRADE_PROVEN,
    GRADE_CONTRADICTED,
    GRADE_INCOMPLETE,
    GRADE_WEAK,
    N_GRADES
} Grade;
extern const char *const outcome_names[N_OUTCOMES];
extern const char *const grade_names[N_GRADES];

#define BY_GATE "gate" /* stands for the judge, where a claim got no further than a gate */

typedef struct {
    Grade grade;
    char *text;
} Requirement;

typedef struct {
    int iteration;
    Millis time;
    ObjectId tree; /* that it is about */
    Outcome outcome;
    char *by;
    GPtrArray *requirements;
    char *evidence, *feedback;
    char *prompt_sha256; /* NULL if no model was asked */
} Verdict;

Verdict *verdict_new(Outcome outcome, const char *by, const char *evidence, const char *feedback);
void verdict_require(Verdict *verdict, Grade grade, const char *text);
void verdict_free(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)
typedef GPtrArray Verdicts; /* owns each Verdict */
Verdicts *verdicts_new(void);

typedef struct {
    int iteration;
    Millis time, duration;
    char *judge, *model;
    bool is_second_opinion;
    int64_t tokens;       /* or UNKNOWN */
    char *prompt, *reply; /* NULL once freed by gc */
    char *error;          /* NULL if it gave a verdict */
} JudgeCall;

void judge_call_free(JudgeCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JudgeCall, judge_call_free)
