/* The order in which verdicts were given, whatever the clock said. */
#pragma once

#include "goalctl/ledger.h"

typedef struct {
    int goal, iteration;
    Millis time;
    Outcome outcome;
} VerdictKey;

/* VerdictKeys, oldest first: the deciding verdict of each iteration with that tree, in any goal. */
GArray *ledger_verdicts_on(Ledger *ledger, const ObjectId *tree);
