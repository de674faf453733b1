#pragma once

#include "goalctl/goal/mailbox.h"
#include "goalctl/goal/start.h"
#include "goalctl/model/command.h"
#include "goalctl/session.h"

/* ---- goals.c ---- */

/* The session's live goals, after it has adopted what it may, which it also adds to `adopted`.
 * Tells of orphans at its start. */
GPtrArray *session_goals(Workspace *workspace, const Event *event, GPtrArray *adopted,
                         GPtrArray *notices, GError **error);
/* Hooks look only in the session's own work tree, unless it has been pointed to another. */
bool session_add_folder(const Event *event, const char *dir, GError **error);
GPtrArray *session_other_folders(const Event *event);

/* ---- prompt.c ---- */

/* The requests that name no goal's folder yet. */
void prompt_start_goal(const Event *event, GPtrArray *notices);
/* What follows when the event's session has taken a goal. */
void prompt_take_goal(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices);
/* Gives false if `workspace` has nothing to do with the request. */
bool prompt_control(Workspace *workspace, const Event *event, GPtrArray *notices, GError **error);
bool prompt_deliver(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                    GError **error);

/* ---- commands.c ---- */

/* The event's shell command, shortened; NULL if it has none that a judge should see. */
ShellCommand *command_to_keep(const Goal *goal, const Event *event);

/* ---- stop.c, stop_record.c, wait.c and stop_claim.c ---- */

typedef struct {
    Workspace *workspace;
    Goal *goal;
    const char *last_message; /* the agent's, or NULL */
    Millis deadline;          /* on the steady clock, short of the host's time-out */
    Watch watch;              /* refreshes the goal, and cancels when it is no longer active */
    GString *news;            /* for the agent if the goal goes on, else for the user */
} Stop;

/* An iteration with the agent's report and message. Takes over `claim`, if any. */
Iteration *stop_iteration(const Stop *stop, Claim *claim, GError **error);
/* Within a transaction: a step that knows the activity and progress since the last Stop. */
Step stop_step(const Stop *stop, StepKind kind, const Iteration *iteration);
/* Records a Stop that is not examined. Takes over `note`, which is a wait, progress or NULL. */
bool stop_record(const Stop *stop, Claim *note, Millis waited, GError **error);
/* The same for one with no claim, while `task` runs in the background. The agent `may_rest` until
 * that wakes it, if it would otherwise be sent back for nothing. */
bool stop_record_beside_task(const Stop *stop, const char *task, bool *may_rest, GError **error);
/* Both take over `claim`. */
bool stop_wait(const Stop *stop, Claim *claim, GError **error);
bool stop_examine(const Stop *stop, Claim *claim, GError **error);
/* Runs --wait-for, after a `waiting` verdict. */
bool stop_await_event(const Stop *stop, GError **error);
