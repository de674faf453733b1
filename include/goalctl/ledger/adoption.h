/* A goal's baseline is provisional until a session first takes the goal. */
#pragma once

#include "goalctl/ledger.h"

bool ledger_was_adopted(Ledger *ledger, int goal);
/* The last iteration of any other goal in its work tree, if that is newer than its baseline. */
Iteration *ledger_last_of_others(Ledger *ledger, int goal);
/* Gives iteration 0 the time, tree, head and skips of `baseline`. */
void ledger_replace_baseline(Ledger *ledger, int goal, const Iteration *baseline);
/* Replaces its ignore rules, and forgets its dependencies and remote tips. */
void ledger_reset_surroundings(Ledger *ledger, int goal, const char *ignore_rules);
