/* `goalctl run` as a goal's owner. Its host is the agent that it drives, as --agent names it. */
#pragma once

#include "goalctl/model/goal.h"

/* This process, as the driver of `agent`. It borrows the string. */
Owner owner_of_run(char *agent);
/* `run` drives the goal, or was the last to. */
bool owner_is_run(const Owner *owner);
/* It still does, as far as is known: one in another container may be at work unseen. */
bool owner_is_driving(const Owner *owner);
/* The command that goes on with a run's goal; NULL for any other. */
char *goal_run_command(const Goal *goal);
/* The same for a goal that has a Branch, which may never have had an owner. */
char *goal_command_to_take(const Goal *goal);
