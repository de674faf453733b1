/* A report as annotations on a pull request. */
#pragma once

#include "goalctl/view.h"

/* Workflow commands for GitHub Actions, one a line: an error for each failed condition and strong
 * finding, a warning for each other finding, and a notice for each condition that could not be
 * settled. Only the weightiest ten of a level are given, since GitHub shows no more. Recorded text
 * is escaped, so the result is to be printed as it is. */
char *report_workflow_commands(const Report *report);
