/* An agent's session, as its host's hooks or `run` tell of it. */
#pragma once

#include "goalctl/goal.h"

/* Acts on a hook's event, and gives the Notices for the host to word. It never fails: an error is
 * a notice too, and one that lets the agent stop. */
GPtrArray *goal_handle_event(const Event *event);

/* Its parts, for a caller that knows the goal. Each adds to `notices`. */
bool activity_record(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                     GError **error);
bool goal_handle_stop(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                      GError **error);
/* Gives a notice that instructs the agent its goal's additions, criteria and open feedback, and
 * writes them out whole in the agent's folder. Any other notice is left alone. */
void notice_complete(Workspace *workspace, Notice *notice);
