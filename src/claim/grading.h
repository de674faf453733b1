/* From a judge's replies to one verdict on a goal's criteria. It does no I/O. */
#pragma once

#include "goalctl/judge.h"

#define BATCH_SIZE 30

/* Sets each citation's kind and status. */
typedef void CitationCheck(Citations *citations, void *data);

typedef struct {
    Criteria *criteria;         /* which gain those that the judge adds */
    const GPtrArray *additions; /* what the user said later */
    int iteration;
    bool is_of_work; /* the claim is that it is done, so each criterion needs a grade */
    bool
        may_be_on_whole; /* the judge is a script that has never used an id, and there is no plan */
    CitationCheck *check;
    void *data;
} GradingTerms;

typedef struct Grading Grading;

Grading *grading_new(const GradingTerms *terms);
void grading_free(Grading *grading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grading, grading_free)
/* What to ask next, which is lent; NULL once there is a verdict. */
const Question *grading_question(const Grading *grading);
/* Takes over the answer to that. */
void grading_take(Grading *grading, JudgeReply *reply);
/* "60 of 130 criteria", if it takes several calls; else NULL. */
char *grading_progress(const Grading *grading);
/* Sets neither `by`, `tree`, `time` nor `iteration`. */
Verdict *grading_verdict(Grading *grading);
