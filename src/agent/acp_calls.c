/* What an ACP agent says of its tool calls. A later word need only tell what has changed. The
 * protocol leaves a shell's command and status to each agent. */
#include "internal.h"

#include "goalctl/base/pattern.h"

#define MAX_OPEN_CALLS 1000 /* more than this are calls that will never be said to have ended */

static void call_free(void *data)
{
    AcpToolCall *call = data;
    g_free(call->kind);
    g_free(call->title);
    g_free(call->command);
    g_free(call->workdir);
    g_free(call->output);
    g_free(call);
}

GHashTable *acp_calls_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, call_free);
}

static void take(char **field, const char *value)
{
    if (!value)
        return;
    char *copy = g_strdup(value);
    g_free(*field);
    *field = copy;
}

static char *text_of(const cJSON *fields)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *item, *items = json_get(fields, "content");
    cJSON_ArrayForEach (item, items) {
        const char *part = json_text(json_get(item, "content"), "text");
        g_string_append(text, part ? part : "");
    }
    /* Gemini CLI gives a terminal's screen, with each line padded to its width. */
    return text->len ? pattern_replace("(?<! ) ++$", text->str, "") : NULL;
}

static void take_ending(AcpToolCall *call, const cJSON *raw)
{
    const cJSON *item, *items = json_get(raw, "contents");
    cJSON_ArrayForEach (item, items)
        if (json_get(item, "exitCode"))
            raw = item;
    take(&call->workdir, json_text(raw, "cwd"));
    for (const char *const *key = LIST("exitCode", "exit_code"); *key; key++)
        if (cJSON_IsNumber(json_get(raw, *key)))
            call->exit = MAX(json_get(raw, *key)->valueint, UNKNOWN);
}

static void take_shell(AcpToolCall *call, const cJSON *fields, bool titles_are_commands)
{
    const cJSON *input = json_get(fields, "rawInput");
    g_autofree char *text = text_of(fields);
    if (titles_are_commands) {
        g_autofree char *folder =
            text && !call->command ? pattern_capture("\\A\\[in (.+?)\\]", text) : NULL;
        take(&call->workdir, folder);
        take(&call->command, call->title);
    }
    take(&call->command, json_text(input, "command"));
    take(&call->workdir, json_text(input, "workdir"));
    take(&call->workdir, json_text(input, "cwd"));
    if (json_text(fields, "sessionUpdate") &&
        (call->is_over || g_str_equal(json_text(fields, "sessionUpdate"), "tool_call_update")))
        take(&call->output, text);
    take_ending(call, json_get(fields, "rawOutput"));
}

AcpToolCall *acp_calls_update(GHashTable *calls, const cJSON *fields, bool titles_are_commands)
{
    const char *id = json_text(fields, "toolCallId"), *status = json_text(fields, "status");
    AcpToolCall *call = id ? g_hash_table_lookup(calls, id) : NULL;
    if (!call) {
        if (g_hash_table_size(calls) >= MAX_OPEN_CALLS)
            g_hash_table_remove_all(calls);
        call = g_new(AcpToolCall, 1);
        *call = (AcpToolCall){ .exit = UNKNOWN };
        g_hash_table_insert(calls, g_strdup(id ? id : ""), call);
    }
    take(&call->kind, json_text(fields, "kind"));
    take(&call->title, json_text(fields, "title"));
    call->has_failed = g_strcmp0(status, "failed") == 0;
    call->is_over = call->has_failed || g_strcmp0(status, "completed") == 0;
    if (g_strcmp0(call->kind, "execute") == 0)
        take_shell(call, fields, titles_are_commands);
    take(&call->command, json_text(json_get(fields, "_meta"), "cognition.ai/editableCommand"));
    return call;
}
