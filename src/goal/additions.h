/* Bringing what the user said after a goal began to its agent. */
#pragma once

#include "goalctl/goal.h"

/* Gives a briefing or a continuation its goal's additions, and writes them out whole in the
 * agent's folder. Any other notice is left alone. */
void notice_attach_additions(Workspace *workspace, Notice *notice);
