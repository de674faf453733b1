/* From a verdict in the ledger to what a note says of it. */
#pragma once

#include "goalctl/git/notes.h"
#include "goalctl/goal.h"

/* `iteration` has a verdict. */
Attestation *attest(Workspace *workspace, const Goal *goal, const Iteration *iteration);
/* Fills in ours->after, from the ledger and the `notes`. A fresh verdict was given just now. */
void attest_order(Workspace *workspace, NoteIndex *notes, Attestation *ours, bool is_fresh);
/* The goal's last iteration that has a verdict, or NULL. */
Iteration *last_judged(Workspace *workspace, const Goal *goal);
/* Names the paths outside the goal's folder in which two trees differ; NULL if there are none. */
char *changes_outside(Store *store, const GoalSpec *spec, const ObjectId *base,
                      const ObjectId *tree);
