/* Claude Code as an agent: `claude -p`, whose stream tells of each message. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/usage.h"

#include <string.h>

#define MAX_OUTPUT_FILE (32 * MIB)

typedef struct {
    Agent *agent;
    const TurnListener *listener;
    Turn *turn;
    GHashTable *commands; /* of the shell calls under way, by their ids */
    char *message_id;     /* the last one counted */
    int64_t unsettled;    /* tokens of the messages that no result has summed up yet */
    char *complaint;
    bool has_result;
    bool is_at_work; /* again, as when a background task has ended after a result */
} Stream;

static void stream_clear(Stream *stream)
{
    g_hash_table_unref(stream->commands);
    g_free(stream->message_id);
    g_free(stream->complaint);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stream, stream_clear)

static bool has_type(const cJSON *object, const char *type)
{
    return g_strcmp0(json_text(object, "type"), type) == 0;
}

/* A message comes once for each of its blocks. */
static void take_message(Stream *stream, const cJSON *message)
{
    const TurnListener *listener = stream->listener;
    if (g_strcmp0(json_text(message, "id"), stream->message_id) != 0) {
        g_free(stream->message_id);
        stream->message_id = g_strdup(json_text(message, "id"));
        stream->unsettled =
            tokens_add(stream->unsettled, usage_of_claude(json_get(message, "usage")));
    }
    const cJSON *block, *blocks = json_get(message, "content");
    cJSON_ArrayForEach (block, blocks) {
        const char *id = json_text(block, "id"), *tool = json_text(block, "name"),
                   *command = json_text(json_get(block, "input"), "command");
        if (has_type(block, "text") && json_text(block, "text"))
            listener->remarks(REMARK_MESSAGE, json_text(block, "text"), listener->data);
        if (!has_type(block, "tool_use") || !id || !tool)
            continue;
        bool is_shell = command && g_str_equal(tool, "Bash");
        if (is_shell)
            g_hash_table_insert(stream->commands, g_strdup(id), g_strdup(command));
        listener->remarks(REMARK_COMMAND, is_shell ? command : tool, listener->data);
    }
}

/* No error does not prove status 0, and an error with no status is a command that never ran. */
static void take_tool_result(const Stream *stream, const cJSON *block, const cJSON *details)
{
    const char *id = json_text(block, "tool_use_id"),
               *whole = json_text(details, "persistedOutputPath");
    g_autoptr(GString) persisted = whole ? file_read(whole, MAX_OUTPUT_FILE, NULL) : NULL;
    ToolCall call = {
        .command = id ? g_hash_table_lookup(stream->commands, id) : NULL,
        .output = persisted && persisted->len ? persisted->str : json_text(block, "content"),
        .exit = UNKNOWN,
    };
    if (cJSON_IsTrue(json_get(block, "is_error"))) {
        call.exit = pattern_number("\\AExit code (\\d{1,3})$", json_text(block, "content"));
        if (call.exit == UNKNOWN)
            call.command = NULL;
    } else if (details && !json_text(details, "backgroundTaskId") &&
               !json_text(details, "exitMeaning") &&
               !cJSON_IsTrue(json_get(details, "interrupted"))) {
        call.exit = 0;
    }
    stream->listener->used_tool(&call, stream->listener->data);
    if (id)
        g_hash_table_remove(stream->commands, id);
}

/* `usage` leaves out what subagents spent. */
static int64_t tokens_of_result(const cJSON *result)
{
    int64_t sum = UNKNOWN;
    const cJSON *model, *models = json_get(result, "model_usage_since_last_result");
    cJSON_ArrayForEach (model, models)
        sum = tokens_add(sum, usage_of_claude_model(model));
    return sum != UNKNOWN ? sum : usage_of_claude(json_get(result, "usage"));
}

static void take_result(Stream *stream, const cJSON *result)
{
    Turn *turn = stream->turn;
    const char *text = json_text(result, "result"), *subtype = json_text(result, "subtype");
    stream->has_result = true;
    stream->is_at_work = false;
    stream->unsettled = UNKNOWN;
    turn->tokens = tokens_add(turn->tokens, tokens_of_result(result));
    turn->refusals += cJSON_GetArraySize(json_get(result, "permission_denials"));
    turn->ending = g_strcmp0(subtype, "error_max_turns") == 0 ? TURN_CUT_SHORT : TURN_FINISHED;
    g_clear_pointer(&stream->complaint, g_free);
    if (!cJSON_IsTrue(json_get(result, "is_error"))) {
        turn_set_message(turn, text);
        return;
    }
    if (!text)
        text = cJSON_GetStringValue(cJSON_GetArrayItem(json_get(result, "errors"), 0));
    stream->complaint = g_strdup(text ? text : "");
}

static void take_line(const cJSON *line, void *data)
{
    Stream *stream = data;
    const cJSON *block, *message = json_get(line, "message"),
                        *blocks = json_get(message, "content");
    stream->is_at_work |=
        has_type(line, "assistant") || g_strcmp0(json_text(line, "subtype"), "init") == 0;
    if (has_type(line, "assistant")) {
        agent_set_session(stream->agent, json_text(line, "session_id"));
        take_message(stream, message);
    } else if (has_type(line, "user")) {
        cJSON_ArrayForEach (block, blocks)
            if (has_type(block, "tool_result"))
                take_tool_result(stream, block, json_get(line, "tool_use_result"));
    } else if (has_type(line, "result")) {
        agent_set_session(stream->agent, json_text(line, "session_id"));
        take_result(stream, line);
    }
}

static bool has_result(void *data)
{
    const Stream *stream = data;
    return stream->has_result && !stream->is_at_work;
}

static GStrv command_line(const Agent *agent)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, agent->program, "-p", "--output-format", "stream-json",
                            "--verbose", NULL);
    if (agent->session)
        g_strv_builder_add_many(words, "--resume", agent->session, NULL);
    g_strv_builder_addv(words, (const char **)(void *)agent->args);
    g_strv_builder_add(words, "--allowedTools");
    g_autoptr(GPtrArray) rules = verb_rules(agent->goalctl, "Bash(", ":*)");
    EACH (const char, rule, rules)
        g_strv_builder_add(words, rule);
    return g_strv_builder_end(words);
}

bool claude_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    g_auto(Stream) stream = {
        .agent = agent,
        .listener = &request->listener,
        .turn = turn,
        .commands = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .unsettled = UNKNOWN,
    };
    g_auto(GStrv) argv = command_line(agent);
    g_autoptr(Process) process =
        turn_stream(agent, request, argv, take_line, (Finish){ has_result, &stream }, error);
    if (!process)
        return false;
    turn->tokens = tokens_add(turn->tokens, stream.unsettled);
    if (turn->ending == TURN_CUT_SHORT &&
        (process->ending == PROCESS_EXITED || process->ending == PROCESS_DISMISSED))
        return true;
    return turn_ended_well(turn, request, process, stream.complaint, error) &&
           (stream.has_result || failure(error, "it exited with no result"));
}
