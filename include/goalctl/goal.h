/* Where goals live, and how the user starts, names and steers them. Nothing here prints. */
#pragma once

#include "goalctl/ledger.h"
#include "goalctl/model/event.h"
#include "goalctl/snapshot.h"

/* ---- A work tree with its ledger and snapshots ---- */

typedef struct {
    Place *place;
    Ledger *ledger; /* NULL where no goal was ever started */
    Store *store;
    /* Hears what a Stop is busy with, as that changes. It may be NULL. */
    void (*on_announce)(const char *doing, void *data);
    void *announce_data;
    /* The rest is private. */
    Fd locks;
    GPtrArray *ended; /* goals that left `active` in the open transaction */
    bool has_ended_goal;
} Workspace;

/* Creates nothing. */
Workspace *workspace_open(const char *dir, LedgerAccess access, GError **error);
/* The same, but from a submodule or nested repository with no ledger it goes up to one that has. */
Workspace *workspace_find(const char *dir, LedgerAccess access, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)
/* A snapshot that is recorded nowhere, under the live goal's settings if there is one. */
bool workspace_snapshot(Workspace *workspace, Snapshot *snapshot, GPtrArray *warnings,
                        GError **error);

/* ---- Naming goals and iterations. An error lists what exists. ---- */

/* This work tree's, oldest first. A dead owner reads as released, and a dead hook as idle. */
GPtrArray *goals_list(Workspace *workspace, GError **error);
/* The same for every work tree of the repository. */
GPtrArray *goals_list_all(Workspace *workspace, GError **error);
/* With no `name`: the only live goal, else the newest. */
Goal *goal_find(Workspace *workspace, const char *name, GError **error);
/* Reads "g1:3" or "3". A bare number is of `context` if given, else of the current goal. */
Goal *goal_find_iteration(Workspace *workspace, const char *name, Goal *context, int *n,
                          GError **error);

typedef enum { VERB_PAUSE, VERB_RESUME, VERB_CLEAR, VERB_AMEND, VERB_CLAIM } Verb;

/* With no `name`: the one goal that `verb` could mean, looking first at those of `session`. */
Goal *goal_choose(Workspace *workspace, Verb verb, const char *name, const char *session,
                  GError **error);

/* ---- Starting and steering ---- */

typedef struct {
    const char *dir, *objective;
    const cJSON *flags;
    bool obeys_environment;
    Owner owner; /* empty until a session adopts it */
    Millis stop_timeout;
    const char *plan_text; /* for `--plan -`; or NULL */
} StartOptions;

Goal *goal_start(const StartOptions *options, GPtrArray *warnings, GError **error);
/* Pauses, resumes or clears. A resumed goal goes to `adopter` if that is given. */
bool goal_control(Workspace *workspace, Goal *goal, Verb verb, const Owner *adopter,
                  GError **error);

typedef struct {
    const char *text; /* added to the objective; it may be empty */
    const cJSON *flags;
    const char *dir; /* that a relative --hidden starts from */
    Millis stop_timeout;
} AmendOptions;

/* The baseline stays, and a claim under way lapses. If it fails, `goal` is only fit to be freed. */
bool goal_amend(Workspace *workspace, Goal *goal, const AmendOptions *options, GPtrArray *warnings,
                GError **error);

/* Fails, saying where to claim, if the goal's files are in another work tree than this one. With
 * no `goal`, it looks for an active one there. */
bool goal_check_work_tree(Workspace *workspace, const Goal *goal, GError **error);
/* Leaves a claim for the next Stop in place of any other, but notes of progress add up. It writes
 * only the agent's folder. */
bool goal_submit(const Goal *goal, const Claim *claim, GError **error);

/* ---- Going back ---- */

/* Fails, saying why, if gc has freed them. */
bool goal_has_snapshots(const Goal *goal, GError **error);

typedef struct {
    GPtrArray *changes; /* made, or to be made in a dry run */
    GPtrArray *left;    /* Skips: paths that differ, or may, and are left alone */
    GPtrArray *ignored; /* the topmost paths that git ignores, which are left alone too */
    int undo;           /* the iteration that holds the files as they were, or UNKNOWN */
} Restoration;

/* `only` may be NULL. If it fails with `undo` set, some files may have been written. */
bool goal_restore(Workspace *workspace, Goal *goal, int n, const Pathspec *only, bool dry_run,
                  Restoration *result, GError **error);
void restoration_clear(Restoration *restoration);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Restoration, restoration_clear)

/* ---- Housekeeping ---- */

typedef struct {
    GPtrArray *goals; /* newly freed */
    int64_t bytes;
} Collection;

/* Frees the finished goals that have been idle for `age`, and objects that no goal needs. */
bool workspace_collect(Workspace *workspace, Millis age, bool dry_run, Collection *result,
                       GError **error);
void collection_clear(Collection *collection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Collection, collection_clear)

typedef struct {
    const char *dir;
    const GPtrArray *hosts; /* the names of those that are armed */
    const char *hook_path;  /* the PATH that a hook last saw, or NULL */
    bool calls_judge;
} DoctorOptions;

/* Examines the settings, judge, checks, sandbox and ledger. */
void goal_diagnose(GPtrArray *diagnoses, const DoctorOptions *options);
