/* How upstream's work has moved a goal's baseline. */
#pragma once

#include "goalctl/ledger.h"

/* The commit, in hex, at each ref that tracked a remote's default branch when the goal began. */
void ledger_add_remote_tips(Ledger *ledger, int goal, GHashTable *tips);
GHashTable *ledger_remote_tips(Ledger *ledger, int goal);
/* What holds from the goal's next iteration on. Either text may be NULL. */
void ledger_set_upstream(Ledger *ledger, const Goal *goal, const ObjectId *base,
                         const char *commits, const char *doubt);
