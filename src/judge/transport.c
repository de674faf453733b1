/* What every judge that is a program has in common. */
#include "internal.h"

#include "goalctl/base/place.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"

#include <string.h>

#define LAST_WORDS 600

char *judge_program(const char *name, GError **error)
{
    char *path = agent_program(name);
    if (!path)
        failure(error,
                "cannot find the judge '%s' on PATH or in ~/.local/bin; install it, or start a "
                "goal with another --judge",
                name);
    return path;
}

bool judge_write_config(const char *path, cJSON *config, const char *users_path,
                        const char *const *keys, GError **error)
{
    g_autoptr(cJSON) users = json_read_object(users_path, NULL);
    for (; *keys; keys++)
        cJSON_AddItemToObject(config, *keys, cJSON_Duplicate(json_get(users, *keys), true));
    g_autofree char *text = json_print(config);
    return file_write(path, text, 0600, error);
}

Process *judge_run(const JudgeRequest *request, const ProcessSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) env = strings_new();
    strings_addf(env, INSIDE_VARIABLE "=%s", request->guard);
    if (request->model)
        strings_addf(env, "GOALCTL_JUDGE_MODEL=%s", request->model);
    for (const char *const *change = spec->env; change && *change; change++)
        strings_addf(env, "%s", *change);
    g_ptr_array_add(env, NULL);

    ProcessSpec full = *spec;
    full.env = (const char *const *)env->pdata;
    full.dir = spec->dir ? spec->dir : request->root;
    full.input_length = spec->input ? strlen(spec->input) : 0;
    full.timeout = MAX(request->deadline - clock_steady(), 1);
    full.max_output = spec->listener ? 0 : MAX(spec->max_output, MAX_REPLY);
    full.watch = request->watch;
    return sandbox_try(&full, request->read_only, NULL, error);
}

static char *last_words(const GString *text)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    size_t length = MIN(text->len, LAST_WORDS);
    text_append_uncoloured(plain, text->str + text->len - length, length);
    return text_summary(plain->str, LAST_WORDS);
}

bool judge_ended_well(const Process *process, GError **error)
{
    g_autofree char *elapsed = duration_text(process->elapsed / SECOND * SECOND +
                                             (process->elapsed % SECOND > 500 ? SECOND : 0));
    g_autofree char *complaint = last_words(process->err), *said = last_words(process->out);
    switch (process->ending) {
    case PROCESS_TIMED_OUT:
        return failure(error, "the judge timed out after %s; see --judge-timeout", elapsed);
    case PROCESS_CANCELLED:
        return failure(error, "the judge was stopped, since the goal is no longer active");
    case PROCESS_OVERFLOWED:
        return failure(error, "the judge's reply is longer than 4 MiB");
    case PROCESS_DISMISSED:
        return true;
    case PROCESS_EXITED:
        break;
    }
    return !process->status ||
           failure(error, "the judge exited with status %d%s%s", process->status,
                   *complaint || *said ? ": " : "", *complaint ? complaint : said);
}

void judge_spend(const JudgeRequest *request, int64_t tokens)
{
    if (request->tokens)
        *request->tokens = tokens_add(*request->tokens, tokens);
}

bool judge_run_plain(const JudgeRequest *request, const ProcessSpec *spec, GString *reply,
                     GError **error)
{
    g_autoptr(Process) process = judge_run(request, spec, error);
    if (!process)
        return false;
    g_string_append_len(reply, process->out->str, (gssize)process->out->len);
    return judge_ended_well(process, error);
}

static bool feed(const char *bytes, size_t length, GString *reply, void *client)
{
    return acp_client_feed(client, bytes, length, reply);
}

bool judge_run_acp(const JudgeRequest *request, const ProcessSpec *spec, const AcpTask *task,
                   GString *reply, GError **error)
{
    g_autoptr(GString) greeting = g_string_new(NULL);
    g_autoptr(AcpClient) client = acp_client_new(task, reply, greeting);
    ProcessSpec conversation = *spec;
    conversation.input = greeting->str;
    conversation.converses = true;
    conversation.listener = feed;
    conversation.listener_data = client;
    g_autoptr(Process) process = judge_run(request, &conversation, error);
    judge_spend(request, acp_client_tokens(client));
    return process && judge_ended_well(process, error) && acp_client_finish(client, error);
}
