#pragma once

#include "internal.h"

#include "goalctl/model/command.h"

/* The event's shell command, masked and shortened; NULL if it has none that a judge should see. */
ShellCommand *command_to_keep(const Goal *goal, const Event *event);
