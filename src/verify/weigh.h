/* The parts of `verify`: weighing one tree's verdicts, and explaining a no. */
#pragma once

#include "goalctl/git/commits.h"
#include "goalctl/verify.h"

typedef struct {
    const char *dir;
    const VerifyOptions *options;
    Store *store;
    NoteIndex *notes;
    const Signers *signers; /* or NULL */
    Millis now;
    Commit head, base; /* the merge base, or none */
} Verifier;

/* ---- weigh.c ---- */

/* What the notes say of one tree. Its attestations are lent by the index. */
typedef struct {
    GPtrArray *approvals;  /* that count, and that nothing overrules; newest first */
    Attestation *deciding; /* the first of those, else the one that `problem` is about, or NULL */
    char *problem;         /* NULL if there is an approval, or no verdict at all */
} Weighing;

/* Fails only if a signature could not be checked. */
bool weigh_tree(const Verifier *verifier, const ObjectId *tree, Weighing *weighing, GError **error);
void weighing_clear(Weighing *weighing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Weighing, weighing_clear)
/* Maps each tree from which approvals lead to `tree`, in hex, to the first of them. It may stop
 * on reaching `wanted`. */
GHashTable *trace_back(const Verifier *verifier, const ObjectId *tree, const ObjectId *wanted,
                       GError **error);

/* ---- explain.c ---- */

/* Sets the result's problem, cure and gaps. `head` is the weighing of the commit's own tree. */
bool explain_refusal(const Verifier *verifier, const Weighing *head, Verification *result,
                     GError **error);
