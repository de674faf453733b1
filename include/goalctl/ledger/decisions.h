/* The order in which verdicts were given, whatever the clock said, and which one still stands. */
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

/* The feedback of the last judge that weighed the work, if it refused it; else NULL. No gate closes
 * that, and neither does the `checks` judge. */
char *ledger_open_feedback(Ledger *ledger, int goal);
