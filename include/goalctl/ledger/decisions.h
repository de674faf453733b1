/* The order in which verdicts were given, whatever the clock said. */
#pragma once

#include "goalctl/ledger.h"

typedef struct {
    int goal, iteration;
    Millis time;
    Outcome outcome;
} VerdictKey;

/* VerdictKeys, oldest first: of each settled claim with that tree, in any goal; or of that goal. */
GArray *ledger_verdicts_on(Ledger *ledger, const ObjectId *tree);
GArray *ledger_verdicts_of(Ledger *ledger, int goal);
