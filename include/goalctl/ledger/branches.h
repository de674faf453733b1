/* Goals that have a Branch. A goal's home is the work tree in which it was queued. */
#pragma once

#include "goalctl/ledger.h"

void ledger_add_branch(Ledger *ledger, const Goal *goal);
void ledger_set_branch(Ledger *ledger, const Goal *goal); /* all but `is_dropped` */
void ledger_drop_branch(Ledger *ledger, int goal);        /* unless it is committed */
/* Reads goal->branch again. */
void ledger_refresh_branch(Ledger *ledger, Goal *goal);
/* The goal now belongs to the work tree through which the ledger was opened. */
void ledger_move_goal(Ledger *ledger, const Goal *goal);

/* Each gives the first such goal after the id `after`, or NULL. */
/* Of this home's queue, with something still to be done. */
Goal *ledger_next_unfinished(Ledger *ledger, int after);
/* Of this home's queue, and last heard of at `since` or later. */
Goal *ledger_next_queued(Ledger *ledger, int after, Millis since);
/* Of any home. */
Goal *ledger_next_with_work_tree(Ledger *ledger, int after);

/* Of this home's queue: the last goal that was committed at `since` or later; or NULL. */
Goal *ledger_last_committed(Ledger *ledger, Millis since);
