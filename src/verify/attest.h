/* From a verdict in the ledger to what a note says of it. */
#pragma once

#include "goalctl/git/notes.h"
#include "goalctl/goal.h"

/* `iteration` is settled. */
Attestation *attest(Workspace *workspace, const Goal *goal, const Iteration *iteration);
/* Fills in ours->after, from the ledger and the `notes`. A fresh verdict was given just now. */
void attest_order(Workspace *workspace, NoteIndex *notes, Attestation *ours, bool is_fresh);
