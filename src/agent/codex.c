/* Codex as an agent: `codex exec`, whose stream tells of each item. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/usage.h"

typedef struct {
    Agent *agent;
    const TurnListener *listener;
    Turn *turn;
    char *complaint;
    bool has_completed;
} Stream;

/* It reports `/bin/bash -lc 'COMMAND'`. */
static char *without_shell(const char *line)
{
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (line && g_shell_parse_argv(line, &count, &words, NULL) && count == 3 &&
        g_str_has_suffix(words[0], "sh") && pattern_matches("\\A-l?c\\z", words[1]))
        return g_strdup(words[2]);
    return g_strdup(line);
}

static void take_item(const Stream *stream, const cJSON *item, bool is_over)
{
    const TurnListener *listener = stream->listener;
    const char *type = json_text(item, "type"), *text = json_text(item, "text");
    if (g_strcmp0(type, "agent_message") == 0 && text) {
        turn_set_message(stream->turn, text);
        if (is_over)
            listener->remarks(REMARK_MESSAGE, text, listener->data);
    }
    if (!type || g_strv_contains(LIST("agent_message", "reasoning", "error"), type))
        return;
    g_autofree char *command = without_shell(json_text(item, "command"));
    if (!is_over) {
        listener->remarks(REMARK_COMMAND, command ? command : type, listener->data);
        return;
    }
    const cJSON *code = json_get(item, "exit_code");
    ToolCall call = { .exit = UNKNOWN };
    if (g_strcmp0(json_text(item, "status"), "declined") == 0)
        stream->turn->refusals++;
    else if (cJSON_IsNumber(code))
        call = (ToolCall){ command, json_text(item, "aggregated_output"), NULL,
                           MAX(code->valueint, UNKNOWN) };
    listener->used_tool(&call, listener->data);
}

static void take_line(const cJSON *line, void *data)
{
    Stream *stream = data;
    const char *type = json_text(line, "type");
    if (!type)
        return;
    if (g_str_equal(type, "thread.started")) {
        agent_set_session(stream->agent, json_text(line, "thread_id"));
    } else if (g_str_equal(type, "item.started") || g_str_equal(type, "item.completed")) {
        take_item(stream, json_get(line, "item"), g_str_equal(type, "item.completed"));
    } else if (g_str_equal(type, "turn.completed")) {
        int64_t spent = agent_tokens_since(stream->agent, usage_of_codex(json_get(line, "usage")));
        stream->turn->tokens = tokens_add(stream->turn->tokens, spent);
        stream->has_completed = true;
    } else if (g_str_equal(type, "turn.failed")) {
        const char *message = json_text(json_get(line, "error"), "message");
        g_free(stream->complaint);
        stream->complaint = g_strdup(message ? message : "");
    }
}

static bool has_result(void *data)
{
    const Stream *stream = data;
    return stream->has_completed || stream->complaint;
}

/* Options such as --sandbox count only before `resume`. */
static GStrv command_line(const Agent *agent)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, agent->program, "exec", NULL);
    g_strv_builder_addv(words, (const char **)(void *)agent->args);
    g_strv_builder_add(words, "--json");
    if (agent->session)
        g_strv_builder_add_many(words, "resume", agent->session, NULL);
    g_strv_builder_add(words, "-");
    return g_strv_builder_end(words);
}

bool codex_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    Stream stream = { .agent = agent, .listener = &request->listener, .turn = turn };
    g_auto(GStrv) argv = command_line(agent);
    g_autoptr(Process) process =
        turn_stream(agent, request, argv, take_line, (Finish){ has_result, &stream }, error);
    g_autofree char *complaint = stream.complaint;
    return process && turn_ended_well(turn, request, process, complaint, error) &&
           (stream.has_completed || failure(error, "it exited before its turn was complete"));
}
