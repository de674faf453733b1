/* The agent's shell commands that were no test runs. */
#pragma once

#include "goalctl/ledger.h"
#include "goalctl/model/command.h"

/* Keeps only as many of an iteration's as ledger_commands gives. */
void ledger_add_command(Ledger *ledger, int goal, int iteration, const ShellCommand *command);
/* The last 20, oldest first. */
GPtrArray *ledger_commands(Ledger *ledger, int goal, int up_to_iteration);
