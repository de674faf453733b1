/* What reviews need of the ledger. */
#pragma once

#include "goalctl/ledger.h"

/* Those of every work tree that are neither complete nor cleared. */
GPtrArray *ledger_open_reviews(Ledger *ledger);
/* Gives a new goal the messages and amendments of another. Its own settings stay as they are. */
void ledger_copy_additions(Ledger *ledger, int from, const Goal *to);
/* With the plan and what the user dropped, but with no grades. */
void ledger_copy_criteria(Ledger *ledger, int from, int to);
