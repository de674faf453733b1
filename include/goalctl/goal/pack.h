/* Packing the snapshot store. Nobody has to ask for it: from time to time in a long goal, and when
 * a goal stops being active, `goalctl pack` is started in the background if it is worth it. */
#pragma once

#include "goalctl/goal.h"

/* Names goalctl's own program, which must stay valid. Until then, nothing is started. */
void packing_set_program(const char *program);
/* It never waits. */
void packing_on_iteration(const Workspace *workspace, const Goal *goal);
/* It waits a moment, which is enough for most, since the machine may be about to go away. */
void packing_on_ending(const Workspace *workspace);
/* Packs now, unless another process is doing so. */
bool workspace_pack(Workspace *workspace, GError **error);
