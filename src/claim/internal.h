#pragma once

#include "decide.h"

#include "goalctl/claim.h"
#include "goalctl/goal/lifecycle.h"
#include "goalctl/model/record.h"

/* ---- record.c ---- */

/* `changes` is the diff from the baseline if that is at hand, else NULL. Secret files are withheld
 * in place. */
ClaimRecord *claim_record_load(Workspace *workspace, Goal *goal, int n, GPtrArray *changes,
                               GError **error);
/* Equal for two claims that a judge could not tell apart by their evidence. */
char *claim_record_fingerprint(const ClaimRecord *record);

/* ---- judging.c ---- */

/* Gives a verdict, or else NULL and a call whose error says why not. */
Verdict *ask_model(Workspace *workspace, const ClaimRecord *record, const JudgeOptions *options,
                   const Watch *watch, JudgeCall **made);
