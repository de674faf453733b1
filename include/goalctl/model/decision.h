/* What was made of a claim: its conditions, and what follows from them. */
#pragma once

#include "goalctl/model/condition.h"
#include "goalctl/model/verdict.h"

typedef struct {
    Conditions *conditions;
    Millis time;
    bool is_settled; /* otherwise the claim has no verdict, and the next two say nothing */
    Outcome outcome;
    char *feedback; /* for the agent */
} Decision;

Decision *decision_new(void);
void decision_free(Decision *decision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decision, decision_free)
/* Each of these is false for NULL. */
bool decision_is_settled(const Decision *decision);
/* It was settled against the claim by a gate, whatever any judge said. */
bool decision_is_by_gate(const Decision *decision);
bool decision_needs_user(const Decision *decision);
/* Why the claim was not accepted, for the user, with any cure. "" if it was. */
char *decision_reason(const Decision *decision);
