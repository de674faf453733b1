/* Goals that get a branch and a work tree of their own, at once or from a queue.
 *
 * Such a goal is recorded as `queued`. A run takes it, enters it, drives it and finishes it. Each
 * step is recorded before it is taken, so the next run can repeat one that was cut short.
 * `checkout` is the user's own work tree, in which nothing is ever written. */
#pragma once

#include "goalctl/goal.h"

/* With an owner in `options`, the goal is that run's, and no queue's. */
Goal *backlog_add(const StartOptions *options, GPtrArray *warnings, GError **error);
/* Fails if no work could be committed, and names what the goals will not see. */
bool backlog_check(Workspace *checkout, GPtrArray *warnings, GError **error);

/* ---- take.c: which run has a goal ---- */

/* Whether `run --queue` would take it now. */
bool backlog_is_due(const Goal *goal);
/* Gives the next due goal after the id `after` to `owner`. Leaves `goal` NULL if there is none. */
bool backlog_take_next(Workspace *checkout, int after, const Owner *owner, Goal **goal,
                       GError **error);
/* Fails if another is at work on it. */
bool backlog_take(Workspace *checkout, Goal *goal, const Owner *owner, GError **error);
/* Lets go of a goal that was taken. `problem`, if there is one, is kept for `status`. */
bool backlog_release(Workspace *checkout, Goal *goal, const char *problem, bool is_set_aside,
                     GError **error);

/* ---- prepare.c and finish.c: a goal that was taken ---- */

typedef struct {
    Workspace *checkout;
    Workspace *workspace;      /* the goal's own; NULL if only its removal is left */
    Goal *goal;                /* as seen from there */
    struct Redirect *redirect; /* until job_free, the environment leads to its work tree */
} Job;

/* Makes the branch, the work tree and the baseline of a goal that is still queued. It starts from
 * the last goal of its queue that was committed after it was queued or `since`, else from HEAD. */
Job *backlog_enter(Workspace *checkout, Goal *goal, Millis since, GPtrArray *warnings,
                   GError **error);
void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)
/* For a complete goal: commits the work with its note, and removes the work tree unless something
 * is only there. Fails, with the cure, if the commit or the note is lacking. */
bool backlog_finish(Job *job, GError **error);

typedef struct {
    GPtrArray *removed; /* the paths of work trees */
    GPtrArray *kept;    /* a sentence for each that holds work which is nowhere else */
} Sweep;

/* Removes the work trees of goals that are cleared or committed. */
bool backlog_sweep(Workspace *workspace, bool dry_run, Sweep *sweep, GError **error);
void sweep_clear(Sweep *sweep);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)
