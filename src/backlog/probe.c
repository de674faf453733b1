/* Refusing a goal whose check is seen to read the checkout. Under bubblewrap no check can, and so
 * one that needs to would fail whatever the agent did. Elsewhere it would pass on the wrong code.
 */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"
#include "goalctl/goal/start.h"
#include "goalctl/scratch.h"

#include <string.h>

typedef struct {
    const GoalSpec *spec;
    const Cover *cover;
    Examiner examiner;
    const char *command;
} Probe;

static bool names_checkout(const char *command, const char *checkout)
{
    g_autofree char *home = path_resolve(g_get_home_dir());
    g_autoptr(GString) text = g_string_new(command);
    for (const char *const *spelling = LIST("${HOME}", "$HOME", "~"); *spelling; spelling++)
        g_string_replace(text, *spelling, home, 0);
    g_autofree char *without = relocated_text(&(Move){ checkout, "" }, text->str);
    return !g_str_equal(without, text->str);
}

bool checks_vet(const Goal *goal, const char *checkout, GError **error)
{
    g_autoptr(GPtrArray) checks = checks_of(&goal->spec);
    g_autofree char *cure = g_strdup_printf(
        ", with `goalctl amend g%d --no-checks` and then `goalctl amend g%d --check COMMAND`",
        goal->id, goal->id);
    EACH (const char, command, checks)
        if (names_checkout(command, checkout))
            return failure(
                error,
                "the check `%s` names the checkout, %s, so it would not read the goal's work tree; give it relative paths%s",
                command, checkout, goal->id ? cure : "");
    return true;
}

static bool is_cleared(void *data)
{
    const Job *job = data;
    g_autoptr(Goal) goal = ledger_goal(job->workspace->ledger, job->goal->id);
    return !goal || goal->standing.state != STATE_QUEUED;
}

static Run *run_check(const Probe *probe, bool may_read_checkout)
{
    Cover cover = *probe->cover;
    cover.is_readable = may_read_checkout;
    sandbox_cover(&cover);
    Run *run = run_in_work_tree(probe->spec, &probe->examiner, probe->command,
                                probe->spec->detected_check ? RUN_DETECTED : RUN_GATE,
                                &probe->spec->base_tree);
    sandbox_cover(probe->cover);
    return run;
}

/* Runs it with the checkout in sight, and fails if it loads a file from there. */
static Run *run_traced(const Probe *probe, GError **error)
{
    g_autoptr(TempFolder) traces = temp_folder_new(NULL, error);
    if (!traces)
        return NULL;
    g_autoptr(GPtrArray) variables = trace_variables(traces);
    GHashTable *former = variables_new();
    variables_set(former, variables);
    g_autoptr(Run) run = run_check(probe, true);
    variables_restore(former);
    g_autofree char *file = trace_find(traces, probe->cover->checkout);
    if (!file)
        return g_steal_pointer(&run);
    failure(
        error,
        "the check `%s` imports %s from the checkout, and not from the goal's work tree; keep the virtualenv inside the project, or let the check keep PYTHONPATH, as in PYTHONPATH=DIR:$PYTHONPATH",
        probe->command, file);
    return NULL;
}

static bool does_better(const Run *run, const Run *other)
{
    return run->exit != UNKNOWN && other->exit != UNKNOWN &&
           ((!run_failed(run) && run_failed(other)) ||
            run->counts.passed > MAX(other->counts.passed, 0));
}

/* A test may fail by chance, only the first time, or every other time. */
static bool needs_checkout(const Probe *probe, const Run *hidden, const Run *seen)
{
    static const bool may_read[] = { false, false, true, true, false };
    if (!does_better(seen, hidden))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(may_read); i++) {
        g_autoptr(Run) again = run_check(probe, may_read[i]);
        if (!(may_read[i] ? does_better(again, hidden) : does_better(seen, again)))
            return false;
    }
    return true;
}

static Run *run_hidden(const Probe *probe, GError **error)
{
    g_autoptr(Run) hidden = run_check(probe, false);
    if (!run_failed(hidden))
        return g_steal_pointer(&hidden);
    g_autoptr(Run) seen = run_traced(probe, error);
    if (!seen)
        return NULL;
    if (!needs_checkout(probe, hidden, seen))
        return g_steal_pointer(&hidden);
    g_autofree char *with = run_result(seen), *without = run_result(hidden);
    failure(
        error,
        "the check `%s` reads the checkout, %s: it gives \"%s\" while that is in sight, and \"%s\" while it is hidden; move into the project the link, install or build folder that leads there, or run the goal in the checkout",
        probe->command, probe->cover->checkout, with, without);
    return NULL;
}

bool checks_probe(Job *job, GPtrArray *baseline, GError **error)
{
    Workspace *workspace = job->workspace;
    const GoalSpec *spec = &job->goal->spec;
    g_autoptr(GPtrArray) checks = checks_of(spec);
    bool can_hide = checks->len && !spec->settings.no_sandbox && sandbox_works(NULL);
    Probe probe = { spec,
                    redirect_cover(job->redirect),
                    { .place = workspace->place,
                      .store = workspace->store,
                      .watch = &(Watch){ is_cleared, job },
                      .deadline = clock_steady() + REVIEW_TIME },
                    NULL };
    EACH (const char, command, checks) {
        /* The last one may have rewritten files, as a formatter does. */
        g_auto(Snapshot) now = { 0 };
        if (!goal_snapshot(workspace, job->goal, &now, false, error))
            return false;
        lock_release(workspace, LOCK_STORE);
        probe.command = command;
        g_autoptr(Run) run = can_hide ? run_hidden(&probe, error) : run_traced(&probe, error);
        if (!run)
            return false;
        if (run->exit != UNKNOWN && !run->is_inconclusive &&
            object_id_equal(&now.tree, &spec->base_tree))
            g_ptr_array_add(baseline, g_steal_pointer(&run));
    }
    return true;
}
