/* What each form of `run` does with one goal, and says of it. */
#pragma once

#include "goalctl/run.h"
#include "internal.h"

/* Drives a goal that is ours. `was_interrupted` tells that a signal ended it. */
bool drive(const Call *call, Workspace *workspace, Goal *goal, DriveOptions options, bool is_new,
           GPtrArray *notices, bool *was_interrupted, GError **error);
char *folder_of_run(const Call *call);
/* With the run's own options. `goal` is NULL for the queue. */
char *command_to_go_on(const Call *call, const Goal *goal);
int exit_status_of(const Goal *goal);
/* Where a goal stands, on stdout, or with --json on stderr. */
void tell_standing(const Call *call, const GPtrArray *notices, const char *more);

/* ---- backlog.c ---- */

bool run_on_branch(Call *call, const DriveOptions *options, Workspace *checkout, Goal *goal,
                   GError **error);
bool run_the_queue(Call *call, const DriveOptions *options, Workspace *checkout, GError **error);
