/* A claim, and what was made of it. */
#pragma once

#include "goalctl/base/ancestry.h"
#include "goalctl/base/time.h"
#include "goalctl/model/change.h"
#include "goalctl/model/condition.h"

#define MAX_AGENT_TEXT MIB /* a report, a claim or a message */

/* The agent's verbs. */
typedef enum { CLAIM_DONE, CLAIM_BLOCKED, CLAIM_WAIT, CLAIM_PROGRESS, N_CLAIM_KINDS } ClaimKind;
extern const char *const claim_kind_names[N_CLAIM_KINDS];

/* Only these count as claims. The others are notes, which no check or judge answers. */
bool claim_kind_is_judged(ClaimKind kind);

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
    GRADE_DROPPED, /* by the user */
    N_GRADES
} Grade;
extern const char *const outcome_names[N_OUTCOMES];
extern const char *const grade_names[N_GRADES];

#define BY_GATE "gate" /* stands for the judge, where a claim got no further than a gate */

/* Neither proven nor dropped. */
bool grade_is_gap(Grade grade);

typedef enum { CITED_OTHER, CITED_FILE, CITED_TEST, CITED_RUN, CITED_MESSAGE, N_CITED } Cited;
extern const char *const cited_names[N_CITED];

/* One thing that a judge points to for a grade, and what goalctl found there. */
typedef struct {
    char *text; /* as the judge wrote it */
    Cited kind;
    Status status; /* met if it exists and, for a test or a run, passed */
    char *path;    /* the file, or the test's if that is known, from the root; or NULL */
    int number;    /* the line in it, or the number of the run or the message; or 0 */
} Citation;

typedef GPtrArray Citations; /* owns each Citation */
Citations *citations_new(void);
Citation *citations_add(Citations *citations, const char *text);

typedef struct {
    Grade grade;
    char *id;   /* of its criterion; NULL if the verdict is on the whole, or by rules */
    char *text; /* the criterion's, if it has one */
    char *why;  /* what else the judge said on its line, or why goalctl lowered it; or NULL */
    Citations *see;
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
    bool is_on_whole;    /* a script gave it, which grades no criteria */
    bool has_ids;        /* the judge named criteria by their ids */
    bool is_defective;   /* it is a no only since the judge, asked twice, left a doubt */
    bool is_overruled;   /* goalctl found fault with the reply, so it may be worth asking again.
                          * It is not stored. */
} Verdict;

Verdict *verdict_new(Outcome outcome, const char *by, const char *evidence, const char *feedback);
Requirement *verdict_require(Verdict *verdict, Grade grade, const char *text);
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
    char *prompt, *reply; /* NULL once freed by gc; the reply also until the judge has ended */
    char *error;          /* NULL if it gave a verdict */
} JudgeCall;

void judge_call_free(JudgeCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JudgeCall, judge_call_free)
