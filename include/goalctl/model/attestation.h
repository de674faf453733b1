/* A verdict as a git note carries it. */
#pragma once

#include "goalctl/model/change.h"
#include "goalctl/model/verdict.h"

typedef struct {
    bool is_damaged;
    Outcome outcome;
    Millis time;
    ObjectId tree;
    char *id, *objective, *judge, *prompt_sha256;
    GPtrArray *requirements, *checks, *findings, *remarks; /* lines of text */
} Attestation;

Attestation *attestation_new(void);
void attestation_free(Attestation *attestation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attestation, attestation_free)

typedef struct {
    ObjectId commit, tree;
    bool is_verified;
    Attestation *attestation; /* the deciding one, else one on the commit for another tree */
    char *problem;            /* NULL if verified */
} Verification;

void verification_clear(Verification *verification);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)
