/* The steps of a goal's life, from which each way in builds its own. */
#pragma once

#include "goalctl/goal/lock.h"

/* ---- workspace.c ---- */

/* Makes the state folder and the ledger if need be, and holds LOCK_START until it is closed. */
Workspace *workspace_create(const char *dir, GError **error);
/* Drops what is cached about the secrets of another work tree, which is gone. */
void workspace_forget_work_tree(const Workspace *workspace, const char *root);
/* Fails, naming its own, if the goal belongs to another work tree. */
bool goal_is_here(const Workspace *workspace, const Goal *goal, GError **error);
/* Under the goal's frozen settings. */
bool goal_snapshot(Workspace *workspace, const Goal *goal, Snapshot *snapshot, bool takes_inventory,
                   GError **error);

/* ---- transition.c: begin, any steps, then workspace_commit ---- */

typedef enum { WRITE_PLAIN, WRITE_DURABLE } Durability;

/* Opens a transaction, and brings `goal` up to date within it. */
void goal_begin_write(Workspace *workspace, Goal *goal, Durability durability);
/* `detail` is kept if the step takes the goal out of `active`. */
void goal_step(Workspace *workspace, Goal *goal, Step step, const char *detail);
/* Then runs `notify` for each goal that left `active`. */
bool workspace_commit(Workspace *workspace, GError **error);
/* Tells `status` what the Stop hook is busy with. */
void goal_announce(Workspace *workspace, Goal *goal, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* ---- owner.c ---- */

bool owner_is_gone(const Owner *owner);
bool owner_is_session(const Owner *owner, const Event *event);
Owner owner_of_event(const Event *event); /* it borrows the event's strings */
/* Within a transaction. */
void goal_set_owner(Workspace *workspace, Goal *goal, const Owner *owner);
/* Another goal in the checkout has a session that is alive, and was lately seen at work. */
bool others_are_at_work(Workspace *workspace, const Goal *goal);

/* ---- adoption.c and upstream.c ---- */

typedef enum {
    ADOPTER_AT_WORK, /* in mid-turn: the work tree may hold its own edits, which must be judged */
    ADOPTER_AT_REST,
} Adopter;

/* Call it before a session takes a goal. If that is its first, the baseline moves to the work tree,
 * or for an adopter at work, to where another goal last left it. */
bool goal_renew_baseline(Workspace *workspace, Goal *goal, Adopter adopter, GError **error);
/* Makes the work tree, as it is now, the baseline. */
bool goal_take_baseline(Workspace *workspace, Goal *goal, GError **error);
/* Moves the goal's baseline by what a pull, merge or rebase has brought since its last claim. */
bool goal_follow_upstream(Workspace *workspace, Goal *goal, GError **error);

/* ---- iteration.c ---- */

/* The iteration after the goal's last, with its head, changes and skips. */
Iteration *iteration_begin(Workspace *workspace, const Goal *goal, IterationKind kind,
                           const Snapshot *snapshot, GError **error);
/* The same for a stop, of the work tree as it is. */
Iteration *iteration_take(Workspace *workspace, const Goal *goal, GError **error);

/* ---- spending.c ---- */

/* Adds to the agent's tokens, in a transaction of its own. UNKNOWN adds nothing. Call it before the
 * Stop that ends the turn, since that is where --max-tokens acts. */
bool goal_spend(Workspace *workspace, Goal *goal, int64_t tokens, GError **error);
/* Within a transaction: nobody has worked on the goal since its last activity, so that gap is no
 * working time. */
void goal_end_rest(Workspace *workspace, Goal *goal);
/* Within a transaction: the user steps in. The gap before that is working time only if work is
 * known to be going on, since a turn may have died hours ago. */
void goal_interrupt(Workspace *workspace, Goal *goal);

/* ---- abandoned.c: a review that ends without its decision ---- */

#define REVIEW_INTERRUPTED "The review was interrupted."

/* Clears the goal, unless it is finished already. */
bool review_end(Workspace *workspace, Goal *goal, Reason reason, const char *why, GError **error);
/* If it is a review whose process has died, makes it read as cleared. It writes nothing. */
void review_presume_ended(Workspace *workspace, Goal *goal);
/* Records the same of every such review. The caller runs none itself. */
bool reviews_end_abandoned(Workspace *workspace, GError **error);
