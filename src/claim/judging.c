/* Putting a claim before a judge, in as many calls as its criteria take. */
#include "grading.h"
#include "internal.h"

#include "goalctl/ledger/criteria.h"

#include <inttypes.h>

typedef struct {
    Hearing *hearing;
    char *folder; /* of the attachments */
    Prompt *prompt;
    char *last_prompt_sha256;
    int calls;
    Millis longest; /* of the calls so far */
} Sitting;

static void sitting_clear(Sitting *sitting)
{
    folder_remove(sitting->folder);
    g_free(sitting->folder);
    prompt_free(sitting->prompt);
    g_free(sitting->last_prompt_sha256);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sitting, sitting_clear)

static bool attach(const Prompt *prompt, GError **error)
{
    EACH (const Attachment, attachment, prompt->attachments)
        if (!file_write(attachment->path, attachment->text, 0600, error))
            return false;
    return true;
}

/* Gives the reply, or else NULL and a call whose error says why not. */
static JudgeReply *make_call(const Sitting *sitting, JudgeCall *call)
{
    const Hearing *hearing = sitting->hearing;
    const GoalSpec *spec = &hearing->record->goal->spec;
    const Place *place = hearing->workspace->place;
    g_autoptr(GString) answer = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    Millis start = clock_steady();
    const JudgeRequest request = {
        .judge = call->judge,
        .model = call->model,
        .root = spec->root,
        .dir = spec->dir,
        .attachments = sitting->prompt->attachments->len ? sitting->folder : NULL,
        .guard = place->state_dir,
        .prompt = call->prompt,
        .deadline = MIN(start + hearing->options.timeout, hearing->deadline),
        .read_only = spec->settings.no_sandbox
                         ? NULL
                         : LIST(spec->root, place->state_dir, place->common_dir),
        .watch = hearing->watch,
        .tokens = &call->tokens,
    };
    bool has_answered = (sitting->longest || attach(sitting->prompt, &problem)) &&
                        judge_ask(&request, answer, &problem);
    call->duration = clock_steady() - start;
    call->reply = g_utf8_make_valid(answer->str, (gssize)answer->len);
    JudgeReply *reply =
        has_answered ? reply_read(call->reply, sitting->prompt->fence, &problem) : NULL;
    if (!reply)
        call->error = g_strdup(problem->message);
    return reply;
}

/* Names the next call among all attempts at one claim, so that a later one need not repeat it. */
static char *key_of_call(const Sitting *sitting, const Question *question)
{
    const Hearing *hearing = sitting->hearing;
    if (!hearing->fingerprint || !question->is_part)
        return NULL;
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%" PRId64 " %s %u %d", hearing->record->iteration->claim->id,
                    hearing->fingerprint, hearing->place, sitting->calls);
    EACH (const Criterion, criterion, question->criteria)
        g_string_append_printf(key, "|%s", criterion->id);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1);
}

static void remember_prompt(Sitting *sitting, const JudgeCall *call)
{
    g_free(sitting->last_prompt_sha256);
    sitting->last_prompt_sha256 =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, call->prompt, -1);
}

/* The call is recorded first, so that its prompt can be read while the judge thinks. */
static bool ask(Sitting *sitting, const Question *question, JudgeReply **reply, GError **error)
{
    Hearing *hearing = sitting->hearing;
    Ledger *ledger = hearing->workspace->ledger;
    const ClaimRecord *record = hearing->record;
    g_autofree char *key = key_of_call(sitting, question);
    sitting->calls++;
    g_autoptr(JudgeCall) call = key ? ledger_judge_call_for(ledger, record->goal->id, key) : NULL;
    if (call && (*reply = reply_read(call->reply, sitting->prompt->fence, NULL))) {
        remember_prompt(sitting, call);
        return true;
    }
    if (key && sitting->longest && clock_steady() + sitting->longest > hearing->deadline) {
        hearing->failure = g_strdup("the time for this stop ran out");
        return true;
    }
    judge_call_free(call);
    call = g_new(JudgeCall, 1);
    *call = (JudgeCall){ .iteration = record->iteration->n,
                         .time = clock_now(),
                         .tokens = UNKNOWN,
                         .judge = g_strdup(hearing->options.judge),
                         .model = g_strdup(hearing->options.model),
                         .is_second_opinion = !hearing->fingerprint,
                         .prompt = prompt_with_question(sitting->prompt, record, question) };
    remember_prompt(sitting, call);
    ledger_begin(ledger);
    int64_t row = ledger_begin_judge_call(ledger, record->goal->id, call);
    if (!ledger_commit(ledger, error))
        return false;
    g_autoptr(JudgeReply) answer = make_call(sitting, call);
    ledger_begin(ledger);
    ledger_end_judge_call(ledger, record->goal->id, row, call,
                          answer && !question->objection ? key : NULL);
    if (!ledger_commit(ledger, error))
        return false;
    sitting->longest = MAX(sitting->longest, MAX(call->duration, 1));
    hearing->has_advanced |= key && answer && !question->objection;
    hearing->failure = g_strdup(call->error);
    *reply = g_steal_pointer(&answer);
    return true;
}

static void tell_how_far(Hearing *hearing, const Grading *grading)
{
    g_autofree char *progress = grading_progress(grading), *cause = hearing->failure;
    hearing->failure =
        progress ? g_strdup_printf("%s, with %s graded", cause, progress) : g_steal_pointer(&cause);
}

bool hearing_hold(Hearing *hearing, Verdict **verdict, GError **error)
{
    Workspace *workspace = hearing->workspace;
    const ClaimRecord *record = hearing->record;
    const char *judge = hearing->options.judge;
    g_auto(Sitting) sitting = {
        .hearing = hearing,
        .folder = g_strdup_printf("%s/judge/g%d", workspace->place->state_dir, record->goal->id),
    };
    sitting.prompt = prompt_build(record, sitting.folder);
    g_autoptr(Sources) sources = sources_new(workspace, record);
    g_autoptr(Grading) grading = grading_new(&(GradingTerms){
        .criteria = record->criteria,
        .additions = record->additions,
        .iteration = record->iteration->n,
        .is_of_work = record->iteration->claim->kind == CLAIM_DONE,
        .may_be_on_whole = judge_is_script(judge) && !record->plan &&
                           !ledger_judge_used_ids(workspace->ledger, record->goal->id, judge),
        .check = citations_check,
        .data = sources,
    });
    for (const Question *question; (question = grading_question(grading));) {
        JudgeReply *reply = NULL;
        if (!ask(&sitting, question, &reply, error))
            return false;
        if (!reply) {
            tell_how_far(hearing, grading);
            return true;
        }
        grading_take(grading, reply);
    }
    g_autoptr(Verdict) given = grading_verdict(grading);
    /* Once, the agent may have left a gap that the judge passed over. Twice, it is the judge. */
    if (given->is_defective && hearing->fingerprint && record->earlier &&
        record->earlier->is_defective) {
        hearing->failure = g_strdup(given->feedback);
        hearing->has_advanced = false;
        return true;
    }
    *verdict = g_steal_pointer(&given);
    (*verdict)->prompt_sha256 = g_steal_pointer(&sitting.last_prompt_sha256);
    (*verdict)->by = g_strdup(judge);
    (*verdict)->tree = record->iteration->tree;
    return true;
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
