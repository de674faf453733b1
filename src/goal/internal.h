#pragma once

#include "goalctl/goal.h"
#include "goalctl/model/record.h"

/* ---- workspace.c ---- */

/* Makes the state folder and the ledger if need be, and holds LOCK_START until it is closed. */
Workspace *workspace_create(const char *dir, GError **error);
/* Fails, naming its own, if the goal belongs to another work tree. */
bool goal_is_here(const Workspace *workspace, const Goal *goal, GError **error);
/* Under the goal's frozen settings. */
bool goal_snapshot(Workspace *workspace, const Goal *goal, Snapshot *snapshot, bool takes_inventory,
                   GError **error);

/* ---- lock.c. The system releases a lock when its process dies, so none is ever stale. ---- */

/* A goal's own lock is its id, and is held for a whole Stop or restore. */
enum { LOCK_START = 0, LOCK_PACK = G_MAXINT - 1, LOCK_STORE = G_MAXINT };
#define GC_PATIENCE (2 * MINUTE) /* how long to wait for a gc to release LOCK_STORE */
typedef enum { LOCK_SHARED, LOCK_EXCLUSIVE } LockMode;

bool lock_take(Workspace *workspace, int lock, LockMode mode, Millis patience, GError **error);
void lock_release(const Workspace *workspace, int lock);
bool lock_is_held_elsewhere(Workspace *workspace, int lock);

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
/* The session's live goals, after it has adopted what it may, which it also adds to `adopted`.
 * Tells of orphans at its start. */
GPtrArray *session_goals(Workspace *workspace, const Event *event, GPtrArray *adopted,
                         GPtrArray *notices, GError **error);
/* Hooks look only in the session's own work tree, unless it has been pointed to another. */
bool session_add_folder(const Event *event, const char *dir, GError **error);
GPtrArray *session_other_folders(const Event *event);

/* ---- warnings.c, hidden.c and upstream.c ---- */

/* Fails if a judge or a pattern of its settings is not well formed. */
bool goal_vet(const Goal *goal, GError **error);
void goal_warn(const Workspace *workspace, const Goal *goal, Millis stop_timeout,
               GPtrArray *warnings);
/* The HiddenFiles of --hidden, if any, whose path it makes absolute from `dir`. Fails if they
 * cannot be used, or if --prove cannot be. */
GPtrArray *hidden_tests_read(GoalSpec *spec, const char *dir, GError **error);
/* Moves the goal's baseline by what a pull, merge or rebase has brought since its last claim. */
bool goal_follow_upstream(Workspace *workspace, Goal *goal, GError **error);

/* ---- adoption.c ---- */

typedef enum {
    ADOPTER_AT_WORK, /* in mid-turn: the work tree may hold its own edits, which must be judged */
    ADOPTER_AT_REST,
} Adopter;

/* Call it before a session takes a goal. If that is its first, the baseline moves to the work tree,
 * or for an adopter at work, to where another goal last left it. */
bool goal_renew_baseline(Workspace *workspace, Goal *goal, Adopter adopter, GError **error);

/* ---- iteration.c ---- */

/* The iteration after the goal's last, with its head, changes and skips. */
Iteration *iteration_begin(Workspace *workspace, const Goal *goal, IterationKind kind,
                           const Snapshot *snapshot, GError **error);

/* ---- mailbox.c: the agent's folder ---- */

/* Makes whatever is missing, as after `git clean`. */
bool mailbox_prepare(const Goal *goal, GError **error);
/* Removes the goal's own folder, unless it holds files that goalctl does not write. */
void mailbox_empty(const Goal *goal);
bool mailbox_write(const char *path, const char *text, GError **error);
char *mailbox_report(const Goal *goal);
/* Gives NULL with no error if there is none, and ERROR_USAGE if the file is no claim. */
Claim *mailbox_claim(const Goal *goal, GError **error);
/* With a `token`, only if the file still holds that claim. */
void mailbox_drop_claim(const Goal *goal, const char *token);

/* ---- prompt.c ---- */

/* The requests that name no goal's folder yet. */
void prompt_start_goal(const Event *event, GPtrArray *notices);
/* What follows when the event's session has taken a goal. */
void prompt_take_goal(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices);
/* Gives false if `workspace` has nothing to do with the request. */
bool prompt_control(Workspace *workspace, const Event *event, GPtrArray *notices, GError **error);
bool prompt_deliver(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                    GError **error);

/* ---- activity.c ---- */

bool activity_record(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                     GError **error);

/* ---- stop.c, stop_record.c, wait.c and claim.c ---- */

typedef struct {
    Workspace *workspace;
    Goal *goal;
    const char *last_message; /* the agent's, or NULL */
    Millis deadline;          /* on the steady clock, short of the host's time-out */
    Watch watch;              /* refreshes the goal, and cancels when it is no longer active */
    GString *news;            /* for the agent if the goal goes on, else for the user */
} Stop;

bool goal_handle_stop(Workspace *workspace, Goal *goal, const Event *event, GPtrArray *notices,
                      GError **error);
/* The part of the host's time-out that a Stop may use. */
Millis stop_allowance(Millis stop_timeout);
/* An iteration with the agent's report, message and commits. Takes over `claim`, if any. */
Iteration *stop_iteration(const Stop *stop, const Snapshot *snapshot, Claim *claim, GError **error);
/* Within a transaction: a step that knows the activity and progress since the last Stop. */
Step stop_step(const Stop *stop, StepKind kind, const Iteration *iteration);
/* Records a Stop that is not examined. */
bool stop_record(const Stop *stop, Claim *wait, Millis waited, GError **error);
/* The same for one with no claim, while `task` runs in the background. The agent `may_rest` until
 * that wakes it, if it would otherwise be sent back for nothing. */
bool stop_record_beside_task(const Stop *stop, const char *task, bool *may_rest, GError **error);
/* Both take over `claim`. */
bool stop_wait(const Stop *stop, Claim *claim, GError **error);
bool stop_examine(const Stop *stop, Claim *claim, GError **error);
/* Runs --wait-for, after a `waiting` verdict. */
bool stop_await_event(const Stop *stop, GError **error);

/* ---- record.c and judging.c ---- */

/* `changes` is the diff from the baseline if that is at hand, else NULL. Secret files are withheld
 * in place. */
ClaimRecord *claim_record_load(Workspace *workspace, Goal *goal, int n, GPtrArray *changes,
                               GError **error);
/* Equal for two claims that a judge could not tell apart by their evidence. */
char *claim_record_fingerprint(const ClaimRecord *record);
/* Gives a verdict, or else a `call` whose error says why not. `call` stays NULL if no model was
 * asked. */
Verdict *judge_claim(Workspace *workspace, const ClaimRecord *record, const JudgeOptions *options,
                     const Watch *watch, JudgeCall **call);

/* ---- export.c ---- */

/* Exports if HEAD has the completed tree, and says what was or can be done. It may give NULL. */
char *export_on_completion(Workspace *workspace, const Goal *goal);
