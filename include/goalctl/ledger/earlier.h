/* What an examination needs to know of a goal's runs. */
#pragma once

#include "goalctl/ledger.h"
#include "goalctl/model/subject.h"

/* Those that came before the claim of iteration `n`. */
EarlierRuns ledger_earlier_runs(Ledger *ledger, const Goal *goal, int n);
