/* Putting a claim before a judge. */
#include "internal.h"

#include "goalctl/judge.h"

static bool attach(const Prompt *prompt, GError **error)
{
    EACH (const Attachment, attachment, prompt->attachments)
        if (!file_write(attachment->path, attachment->text, 0600, error))
            return false;
    return true;
}

Verdict *ask_model(Workspace *workspace, const ClaimRecord *record, const JudgeOptions *options,
                   const Watch *watch, JudgeCall **made)
{
    const Goal *goal = record->goal;
    const Place *place = workspace->place;
    JudgeCall *call = *made = g_new(JudgeCall, 1);
    *call = (JudgeCall){ .iteration = record->iteration->n,
                         .time = clock_now(),
                         .tokens = UNKNOWN,
                         .judge = g_strdup(options->judge),
                         .model = g_strdup(options->model) };
    g_autofree char *folder = g_strdup_printf("%s/judge/g%d", place->state_dir, goal->id);
    g_autoptr(Prompt) prompt = prompt_build(record, folder);
    g_autoptr(GString) reply = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    Millis start = clock_steady();
    const JudgeRequest request = {
        .judge = options->judge,
        .model = options->model,
        .root = goal->spec.root,
        .dir = goal->spec.dir,
        .attachments = prompt->attachments->len ? folder : NULL,
        .guard = place->state_dir,
        .prompt = prompt->text,
        .deadline = start + options->timeout,
        .read_only = goal->spec.settings.no_sandbox
                         ? NULL
                         : LIST(goal->spec.root, place->state_dir, place->common_dir),
        .watch = watch,
        .tokens = &call->tokens,
    };
    bool has_answered = attach(prompt, &problem) && judge_ask(&request, reply, &problem);
    folder_remove(folder);
    call->duration = clock_steady() - start;
    call->prompt = g_strdup(prompt->text);
    call->reply = g_utf8_make_valid(reply->str, (gssize)reply->len);
    Verdict *verdict = has_answered ? reply_read(call->reply, prompt->fence, &problem) : NULL;
    if (!verdict) {
        call->error = g_strdup(problem->message);
        return NULL;
    }
    verdict->prompt_sha256 = g_compute_checksum_for_string(G_CHECKSUM_SHA256, prompt->text, -1);
    verdict->by = g_strdup(call->judge);
    verdict->tree = record->iteration->tree;
    return verdict;
}

bool ask_devin(const char *prompt, const JudgeOptions *options, GString *reply, GError **error)
{
    g_autoptr(Place) place = place_find(".", error);
    if (!place)
        return false;
    const JudgeRequest request = {
        .model = options->model,
        .root = place->dir,
        .dir = place->dir,
        .guard = place->state_dir,
        .prompt = prompt,
        .deadline = clock_steady() + options->timeout,
    };
    return judge_ask_devin_acp(&request, reply, error);
}
