/* Where a shell line of the agent's does its work. */
#pragma once

#include "goalctl/model/spec.h"

/* Whether `command`, started in the absolute folder `start`, runs its tests in the goal's work
 * tree. It does not if it goes to a folder that only running it would tell. */
bool command_runs_in_tree(const char *command, const char *start, const GoalSpec *spec);
