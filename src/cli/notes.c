/* notes and verify. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"
#include "goalctl/goal/notes.h"

/* The current goal alone if `name` or --commit narrows it; else every goal of this work tree. */
static bool export_goals(const Call *call, Workspace *workspace, const char *name, Export *result,
                         GError **error)
{
    const char *revision = call->values[OPT_COMMIT];
    if (name || revision) {
        g_autoptr(Goal) goal = goal_find(workspace, name, error);
        return goal && goal_export(workspace, goal, revision, result, error);
    }
    g_autoptr(GPtrArray) goals = goals_list(workspace, error);
    for (guint i = 0; goals && i < goals->len; i++)
        if (!goal_export(workspace, goals->pdata[i], NULL, result, error))
            return false;
    return goals;
}

static void print_export(const Export *result)
{
    g_autoptr(GPtrArray) commits = strings_new();
    EACH (const char, commit, result->commits)
        strings_addf(commits, "%.12s", commit);
    g_autofree char *names = strings_summary(commits, 5),
                    *verdicts = text_count(result->added, "verdict");
    if (result->added)
        say("Exported %s; `git log --notes=goal` shows the notes on %s.", verdicts, names);
    else
        say("The notes on %s are up to date.", names);
    if (result->differs)
        say("That commit's tree is not the one that was judged. Its note says so, and it will not "
            "verify.");
}

/* Fails, saying what is missing, unless the goal's last verdict is now on a commit. */
static bool explain_if_unexported(Workspace *workspace, const char *name, GError **error)
{
    g_autoptr(Goal) goal = goal_find(workspace, name, error);
    g_auto(Export) own = { 0 };
    if (!goal || !goal_export(workspace, goal, NULL, &own, error))
        return false;
    if (own.commits->len)
        return true;
    g_autoptr(GPtrArray) verdicts = ledger_verdicts(workspace->ledger, goal->id);
    if (!verdicts->len)
        return failure(error, "g%d has no verdict to export yet", goal->id);
    g_autoptr(Iteration) last =
        ledger_iteration(workspace->ledger, goal->id,
                         ((Verdict *)verdicts->pdata[verdicts->len - 1])->iteration, DETAIL_BRIEF);
    g_autofree char *paths =
        last && !goal->is_collected ? workspace_uncommitted(workspace, &last->tree) : NULL;
    return failure(error,
                   "no commit has a tree that was judged for g%d%s%s. Commit exactly that tree, or "
                   "attach the verdict anyway with --commit REV",
                   goal->id, paths ? "; HEAD differs from the last one in " : "",
                   paths ? paths : "");
}

static bool export(const Call *call, Workspace *workspace, GError **error)
{
    g_auto(Export) result = { 0 };
    if (!export_goals(call, workspace, call_argument(call, 1), &result, error))
        return false;
    bool has_notes = result.commits && result.commits->len;
    if (has_notes)
        print_export(&result);
    return (call->values[OPT_COMMIT] && has_notes) ||
           explain_if_unexported(workspace, call_argument(call, 1), error);
}

static bool exchange(const Call *call, Workspace *workspace, bool pushes, GError **error)
{
    g_autofree char *remote = call_argument(call, 1) ? g_strdup(call_argument(call, 1))
                                                     : notes_default_remote(workspace->store);
    g_auto(Export) exported = { 0 };
    Sync sync;
    if (pushes && !export_goals(call, workspace, NULL, &exported, error))
        return false;
    if (exported.added)
        print_export(&exported);
    if (!(pushes ? notes_push : notes_fetch)(workspace->store, remote, &sync, error))
        return false;
    masker_rewrite(workspace_masker(workspace), &remote);
    if (sync == SYNC_UPDATED)
        say(pushes ? "Pushed the notes to %s." : "Fetched and merged the notes from %s.", remote);
    else if (sync == SYNC_UP_TO_DATE)
        say("The notes are up to date with %s.", remote);
    else
        say(pushes ? "There are no notes to push to %s: no commit has a judged tree."
                   : "%s has no notes yet.",
            remote);
    return true;
}

bool run_notes(Call *call, GError **error)
{
    enum { EXPORT, PUSH, FETCH };
    static const char *const actions[] = {
        [EXPORT] = "export", [PUSH] = "push", [FETCH] = "fetch"
    };
    int action = ENUM_FROM_NAME(actions, call_argument(call, 0));
    if (action < 0)
        return misuse(error, "`notes` needs export, push or fetch");
    if (action == FETCH && call->values[OPT_COMMIT])
        return misuse(error, "--commit is for export and push");
    Workspace *workspace = call->workspace;
    return notes_available(workspace->store, error) &&
           (action == EXPORT ? export(call, workspace, error)
                             : exchange(call, workspace, action == PUSH, error));
}

bool run_verify(Call *call, GError **error)
{
    g_auto(Verification) result = { 0 };
    if (!commit_verify(call->dir, call_argument(call, 0) ? call_argument(call, 0) : "HEAD", &result,
                       error))
        return false;
    call->exit_status = !result.is_verified;
    if (call->values[OPT_JSON]) {
        print_json(verification_json(&result));
    } else if (call->values[OPT_MARKDOWN]) {
        g_autofree char *markdown = verification_markdown(&result);
        say("%s", g_strchomp(markdown));
    } else {
        g_autoptr(Page) page = page_new(PAGE_WIDTH);
        view_verification(page, &result);
        print_page(call, page);
    }
    return true;
}
