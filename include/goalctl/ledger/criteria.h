/* A goal's plan and criteria. Their grades come from its verdicts. */
#pragma once

#include "goalctl/ledger.h"
#include "goalctl/model/plan.h"

/* With its criteria. */
void ledger_add_plan(Ledger *ledger, int goal, const Plan *plan);
/* Without them. NULL if the goal has none. */
Plan *ledger_plan(Ledger *ledger, int goal);

/* As they stood after iteration `n`, each with its latest grade. A verdict on the whole
 * outdates the grades before it. G_MAXINT gives the present. */
Criteria *ledger_criteria(Ledger *ledger, int goal, int n);
/* Does nothing if the goal has that id already. */
void ledger_add_criterion(Ledger *ledger, int goal, const Criterion *criterion);
/* These two hold from iteration `n` on. `why` may be empty. */
void ledger_drop_criterion(Ledger *ledger, int goal, const char *id, int n, const char *why);
void ledger_report_criterion(Ledger *ledger, int goal, const char *id, int n);
bool ledger_judge_used_ids(Ledger *ledger, int goal, const char *judge);
