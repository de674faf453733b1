/* Putting a dossier before a judge. */
#include "internal.h"

#include "goalctl/judge.h"

#include <string.h>

static bool attach(const Dossier *dossier, const Prompt *prompt, GError **error)
{
    if (prompt->attachments->len && !mailbox_prepare(dossier->goal, error))
        return false;
    EACH (const Attachment, attachment, prompt->attachments)
        if (!mailbox_write(attachment->path, attachment->text, error))
            return false;
    return true;
}

static Verdict *ask_model(Workspace *workspace, const Dossier *dossier, const Bench *bench,
                          const Watch *watch, JudgeCall *call)
{
    const Goal *goal = dossier->goal;
    const Place *place = workspace->place;
    g_autoptr(Prompt) prompt = prompt_build(dossier);
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    const Sandbox sandbox = { .read_only = LIST(goal->root, place->state_dir, place->common_dir) };
    Millis start = clock_steady();
    const Hearing hearing = {
        .judge = bench->judge,
        .model = bench->model,
        .root = goal->root,
        .dir = goal->dir,
        .guard = place->state_dir,
        .prompt = prompt->text,
        .deadline = start + bench->timeout,
        .sandbox = goal->settings.no_sandbox ? NULL : &sandbox,
        .watch = watch,
    };
    bool has_answered = attach(dossier, prompt, &problem) && judge_ask(&hearing, reply, &problem);
    call->duration = clock_steady() - start;
    call->prompt = g_strdup(prompt->text);
    call->reply = g_utf8_make_valid(reply->str, (gssize)reply->len);
    Verdict *verdict = has_answered ? reply_read(call->reply, prompt->fence, &problem) : NULL;
    if (verdict)
        verdict->prompt_sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, prompt->text, -1);
    else
        call->error = masker_apply(workspace_masker(workspace), problem->message);
    return verdict;
}

Verdict *trial_hold(Workspace *workspace, const Dossier *dossier, const Bench *bench,
                    const Watch *watch, JudgeCall **call)
{
    const Masker *masker = workspace_masker(workspace);
    if (!judge_is_model(bench->judge))
        return judge_by_checks(dossier);
    *call = g_new(JudgeCall, 1);
    **call = (JudgeCall){ .iteration = dossier->iteration->n,
                          .time = clock_now(),
                          .judge = masker_apply(masker, bench->judge),
                          .model = g_strdup(bench->model) };
    Verdict *verdict = ask_model(workspace, dossier, bench, watch, *call);
    if (!verdict)
        return NULL;
    verdict->by = g_strdup((*call)->judge);
    masker_rewrite(masker, &verdict->evidence);
    masker_rewrite(masker, &verdict->feedback);
    EACH (Requirement, requirement, verdict->requirements)
        masker_rewrite(masker, &requirement->text);
    return verdict;
}

bool goal_ask_devin(const char *prompt, const Bench *bench, GString *reply, GError **error)
{
    g_autoptr(Place) place = place_find(".", error);
    if (!place)
        return false;
    const Hearing hearing = {
        .model = bench->model,
        .root = place->dir,
        .dir = place->dir,
        .guard = place->state_dir,
        .prompt = prompt,
        .deadline = clock_steady() + bench->timeout,
    };
    return judge_ask_devin_acp(&hearing, reply, error);
}
