/* notes and verify. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/verify.h"

#include <string.h>

/* The current goal alone if `name` or --commit narrows it; else every goal of this work tree. */
static bool export_goals(Workspace *workspace, const char *name, const ExportOptions *options,
                         Export *result, GError **error)
{
    if (name || options->revision) {
        g_autoptr(Goal) goal = goal_find(workspace, name, error);
        return goal && goal_export(workspace, goal, options, result, error);
    }
    g_autoptr(GPtrArray) goals = goals_list(workspace, error);
    for (guint i = 0; goals && i < goals->len; i++)
        if (!goal_export(workspace, goals->pdata[i], options, result, error))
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

/* The goal whose verdict the user most likely came to export. */
static Goal *awaited_goal(Workspace *workspace, const char *name, bool has_notes, GError **error)
{
    g_autoptr(GPtrArray) goals = name || has_notes ? NULL : goals_list(workspace, NULL);
    for (guint i = goals ? goals->len : 0; i--;)
        if (((Goal *)goals->pdata[i])->standing.state == STATE_COMPLETE)
            return goal_ref(goals->pdata[i]);
    return goal_find(workspace, name, error);
}

/* It fails if it has nothing to show, or if all that is new is a verdict that it cannot place. */
static bool export(const Call *call, const ExportOptions *options, GError **error)
{
    Workspace *workspace = call->workspace;
    const char *name = call_argument(call, 1);
    g_auto(Export) result = { 0 };
    if (!export_goals(workspace, name, options, &result, error))
        return false;
    bool has_notes = result.commits && result.commits->len;
    g_autoptr(Goal) goal = awaited_goal(workspace, name, has_notes || options->revision, error);
    if (!goal)
        return false;
    if (has_notes)
        print_export(&result);
    if (has_notes && (options->revision || goal->standing.state != STATE_COMPLETE))
        return true;
    g_autofree char *shortfall = export_shortfall(workspace, goal, &result);
    if (!shortfall)
        return true;
    if (!result.added && !(has_notes && object_id_equal(&goal->tree, &goal->spec.base_tree)))
        return failure(error, "%s", shortfall);
    warn("%s", shortfall);
    return true;
}

typedef struct {
    Workspace *workspace;
    const ExportOptions *options;
} Push;

/* It comes after the fetch, so that our verdicts can be put in order with the remote's. */
static bool export_for_push(void *data, GError **error)
{
    const Push *push = data;
    g_auto(Export) exported = { 0 };
    if (!export_goals(push->workspace, NULL, push->options, &exported, error))
        return false;
    if (exported.added)
        print_export(&exported);
    return true;
}

static bool exchange(const Call *call, const ExportOptions *options, bool pushes, GError **error)
{
    Workspace *workspace = call->workspace;
    g_autofree char *remote = call_argument(call, 1) ? g_strdup(call_argument(call, 1))
                                                     : notes_default_remote(workspace->store);
    const BeforePush before_push = { export_for_push, &(Push){ workspace, options } };
    Sync sync;
    int withheld = 0;
    if (pushes ? !notes_push(workspace->store, remote, &before_push, &sync, &withheld, error)
               : !notes_fetch(workspace->store, remote, &sync, error))
        return false;
    if (sync == SYNC_UPDATED)
        say(pushes ? "Pushed the notes to %s." : "Fetched and merged the notes from %s.", remote);
    else if (sync == SYNC_UP_TO_DATE)
        say("The notes are up to date with %s.", remote);
    else if (!withheld)
        say(pushes ? "There are no notes to push to %s: no commit has a judged tree."
                   : "%s has no notes yet.",
            remote);
    g_autofree char *notes = text_count(withheld, "note");
    if (withheld)
        say("Kept back %s: only those on HEAD's history, or on commits that %s has, are pushed.",
            notes, remote);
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
    const char *revision = call->values[OPT_COMMIT], *key_path = call->values[OPT_SIGN];
    if (action == FETCH && (revision || key_path))
        return misuse(error, "--%s is for export and push", revision ? "commit" : "sign");
    g_autoptr(SigningKey) key = NULL;
    if (!notes_available(call->workspace->store, error) ||
        (key_path && !(key = signing_key_open(call->dir, key_path, error))))
        return false;
    const ExportOptions options = { .revision = revision, .key = key };
    return action == EXPORT ? export(call, &options, error)
                            : exchange(call, &options, action == PUSH, error);
}

bool run_verify(Call *call, GError **error)
{
    VerifyOptions options = { .revision = call_argument(call, 0),
                              .base = call->values[OPT_BASE],
                              .signers = call->values[OPT_SIGNERS],
                              .requires_model = call->values[OPT_REQUIRE_MODEL] };
    const char *dots = options.revision ? strstr(options.revision, "..") : NULL;
    if (dots && options.base)
        return misuse(error, "give either --base or a range, and not both");
    g_autofree char *left =
        dots ? g_strndup(options.revision, (size_t)(dots - options.revision)) : NULL;
    if (dots) {
        const char *right = dots + (dots[2] == '.' ? 3 : 2);
        options.base = *left ? left : "HEAD";
        options.revision = *right ? right : NULL;
    }
    g_auto(Verification) result = { 0 };
    if (!commit_verify(call->dir, &options, &result, error))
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
