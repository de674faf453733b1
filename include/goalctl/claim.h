/* Settling a claim: examine it, ask the judges, decide and record. Whoever makes the claim, and
 * whatever is then said to them, is the caller's business. */
#pragma once

#include "goalctl/goal.h"

typedef struct {
    Workspace *workspace;
    Goal *goal;
    Iteration
        *iteration;     /* its claim is the goal's open one. It gains the evidence and decision. */
    Millis deadline;    /* on the steady clock */
    const Watch *watch; /* must refresh the goal */
    const char *amend;  /* the command by which the user gives this goal an option */
    bool is_last;       /* the goal ends with this attempt, whatever comes of it */
} ClaimRequest;

/* The caller holds the goal's lock. `is_repeat` tells that the verdict is an equal claim's. A claim
 * that gets no verdict is no error. */
bool claim_settle(const ClaimRequest *request, bool *is_repeat, GError **error);

typedef struct {
    const char *judge, *model; /* NULL for the goal's own */
    Millis timeout;            /* 0 likewise */
} JudgeOptions;

/* A second opinion, which is logged and changes no state. */
Verdict *claim_rejudge(Workspace *workspace, Goal *goal, int n, const JudgeOptions *options,
                       bool *is_outdated, GError **error);
/* Sends one prompt to `devin acp` in its read-only mode. */
bool ask_devin(const char *prompt, const JudgeOptions *options, GString *reply, GError **error);
