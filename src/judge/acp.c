/* One question over the Agent Client Protocol, version 1: JSON-RPC, one message a line. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define PROTOCOL_VERSION 1
#define MAX_MESSAGE (16 * MIB)
#define AUTHENTICATION_REQUIRED (-32000)
#define METHOD_NOT_FOUND (-32601)

/* The request that awaits its answer. */
typedef enum { INITIALIZING, OPENING, AUTHENTICATING, SETTING_MODE, PROMPTING, FINISHED } Phase;

struct AcpClient {
    const AcpTask *task;
    GString *answer, *line, *out;
    Phase phase;
    int last_id;
    char *session, *auth_method;
    char *mode, *mode_option; /* the latter is NULL where session/set_mode sets it */
    GHashTable *tool_kinds;   /* by the id of the call */
    bool has_authenticated;
    GError *error;
};

static void send_message(const AcpClient *client, cJSON *message)
{
    cJSON_AddStringToObject(message, "jsonrpc", "2.0");
    g_autofree char *text = json_print(message);
    g_string_append_printf(client->out, "%s\n", text);
}

/* Takes over `params`. */
static void request(AcpClient *client, Phase phase, const char *method, cJSON *params)
{
    g_autoptr(cJSON) message = cJSON_CreateObject();
    cJSON_AddNumberToObject(message, "id", ++client->last_id);
    cJSON_AddStringToObject(message, "method", method);
    cJSON_AddItemToObject(message, "params", params);
    send_message(client, message);
    client->phase = phase;
}

static void give_up(AcpClient *client, ErrorCode code, const char *what, const char *detail)
{
    g_autofree char *brief = text_summary(detail ? detail : "", 300);
    g_set_error(&client->error, GOALCTL_ERROR, (int)code, "the ACP agent %s%s%s", what,
                *brief ? ": " : "", brief);
    client->phase = FINISHED;
}

static cJSON *session_params(const AcpClient *client)
{
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "sessionId", client->session);
    return params;
}

static void open_session(AcpClient *client)
{
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "cwd", client->task->dir);
    cJSON_AddArrayToObject(params, "mcpServers");
    request(client, OPENING, "session/new", params);
}

static void send_prompt(AcpClient *client)
{
    cJSON *params = session_params(client),
          *block = json_append_object(cJSON_AddArrayToObject(params, "prompt"));
    json_add_text(block, "type", "text");
    json_add_text(block, "text", client->task->prompt);
    g_string_truncate(client->answer, 0);
    request(client, PROMPTING, "session/prompt", params);
}

/* The item of `array` whose `key` is `value`. */
static const cJSON *find_item(const cJSON *array, const char *key, const char *value)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        if (g_strcmp0(json_text(item, key), value) == 0)
            return item;
    return NULL;
}

static const cJSON *mode_option(const cJSON *holder)
{
    const cJSON *options = json_get(holder, "configOptions"),
                *option = find_item(options, "id", "mode");
    return option ? option : find_item(options, "category", "mode");
}

/* An option's values may stand in groups. */
static void collect_modes(GPtrArray *ids, const cJSON *items, const char *key)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, items)
        if (json_text(item, key))
            g_ptr_array_add(ids, g_strdup(json_text(item, key)));
        else
            collect_modes(ids, json_get(item, "options"), key);
}

/* The protocol has two ways to set a mode, and the option is the newer. */
static void choose_mode(AcpClient *client, const cJSON *session)
{
    const cJSON *option = mode_option(session);
    g_autoptr(GPtrArray) offered = strings_new();
    collect_modes(offered, json_get(option, "options"), "value");
    guint option_values = offered->len, index = 0;
    collect_modes(offered, json_get(json_get(session, "modes"), "availableModes"), "id");
    client->mode = g_strdup(client->task->policy->choose_mode(offered));
    if (!client->mode) {
        send_prompt(client);
        return;
    }
    cJSON *params = session_params(client);
    if (g_ptr_array_find_with_equal_func(offered, client->mode, g_str_equal, &index) &&
        index >= option_values) {
        json_add_text(params, "modeId", client->mode);
        request(client, SETTING_MODE, "session/set_mode", params);
        return;
    }
    client->mode_option = g_strdup(json_text(option, "id") ? json_text(option, "id") : "mode");
    json_add_text(params, "configId", client->mode_option);
    json_add_text(params, "value", client->mode);
    request(client, SETTING_MODE, "session/set_config_option", params);
}

static bool confirm_mode(AcpClient *client, const char *current, const char *lapse)
{
    if (g_strcmp0(current, client->mode) == 0)
        return true;
    g_autofree char *what =
        g_strdup_printf("%s its %s mode, and is in", lapse, client->task->policy->mode_name);
    give_up(client, ERROR_FAILED, what, current ? current : "an unknown one");
    return false;
}

/* Nobody is there to answer a method that opens a browser. */
static char *unattended_method(const cJSON *methods)
{
    const cJSON *method;
    cJSON_ArrayForEach (method, methods) {
        const char *id = json_text(method, "id");
        if (id && !pattern_matches("(?i)browser|oauth|login|chatgpt", id))
            return g_strdup(id);
    }
    return NULL;
}

/* An agent that lacks our version answers with its own. */
static void take_greeting(AcpClient *client, const cJSON *result)
{
    const cJSON *version = json_get(result, "protocolVersion");
    if (version && cJSON_GetNumberValue(version) != PROTOCOL_VERSION) {
        g_autofree char *theirs = json_print(version);
        give_up(client, ERROR_FAILED,
                "does not speak protocol version " G_STRINGIFY(PROTOCOL_VERSION) ", but", theirs);
        return;
    }
    client->auth_method = unattended_method(json_get(result, "authMethods"));
    open_session(client);
}

static void take_result(AcpClient *client, const cJSON *result)
{
    const char *text;
    switch (client->phase) {
    case INITIALIZING:
        take_greeting(client, result);
        break;
    case AUTHENTICATING:
        open_session(client);
        break;
    case OPENING:
        g_free(client->session);
        g_clear_pointer(&client->mode, g_free);
        g_clear_pointer(&client->mode_option, g_free);
        if ((client->session = g_strdup(json_text(result, "sessionId"))))
            choose_mode(client, result);
        else
            give_up(client, ERROR_FAILED, "opened no session", NULL);
        break;
    case SETTING_MODE:
        text = json_text(mode_option(result), "currentValue");
        if (!client->mode_option || confirm_mode(client, text, "did not switch to"))
            send_prompt(client);
        break;
    default:
        text = json_text(result, "stopReason");
        client->phase = FINISHED;
        if (g_strcmp0(text, "end_turn") != 0)
            give_up(client, ERROR_FAILED, "did not finish its answer", text);
    }
}

static void take_error(AcpClient *client, const cJSON *error)
{
    const cJSON *login = client->task->login;
    bool needs_login = cJSON_GetNumberValue(json_get(error, "code")) == AUTHENTICATION_REQUIRED ||
                       client->phase == AUTHENTICATING;
    if (!needs_login || (!login && !client->auth_method) || client->has_authenticated) {
        give_up(client, needs_login ? ERROR_LOGIN : ERROR_FAILED,
                needs_login ? "is not logged in" : "failed", json_text(error, "message"));
        return;
    }
    client->has_authenticated = true;
    cJSON *params = login ? cJSON_Duplicate(login, true) : cJSON_CreateObject();
    if (!login)
        json_add_text(params, "methodId", client->auth_method);
    request(client, AUTHENTICATING, "authenticate", params);
}

/* A later word on a tool call, even a request for permission, need only say what has changed. */
static const char *kind_of_call(const AcpClient *client, const cJSON *call)
{
    const char *id = json_text(call, "toolCallId"), *kind = json_text(call, "kind");
    if (!id)
        return kind;
    if (kind)
        g_hash_table_insert(client->tool_kinds, g_strdup(id), g_strdup(kind));
    return g_hash_table_lookup(client->tool_kinds, id);
}

static void watch_mode(AcpClient *client, const cJSON *update)
{
    const char *current =
        client->mode_option ? json_text(mode_option(update), "currentValue") : NULL;
    if (!current)
        current = json_text(update, "currentModeId");
    if (current && client->mode && client->phase == PROMPTING)
        confirm_mode(client, current, "has left");
}

static void take_update(AcpClient *client, const cJSON *update)
{
    kind_of_call(client, update);
    watch_mode(client, update);
    const char *kind = json_text(update, "sessionUpdate"),
               *text = json_text(json_get(update, "content"), "text");
    const cJSON *meta = json_get(update, "_meta");
    if (client->phase != PROMPTING || json_get(meta, "cognition.ai/subagent_context") ||
        json_get(meta, "cognition.ai/displayMessage"))
        return;
    if (text && g_strcmp0(kind, "agent_message_chunk") == 0)
        g_string_append(client->answer, text);
    else if (g_strcmp0(kind, "tool_call") == 0 && client->answer->len)
        g_string_append_c(client->answer, '\n');
}

static void answer_request(const AcpClient *client, const cJSON *message)
{
    g_autoptr(cJSON) response = cJSON_CreateObject();
    cJSON_AddItemToObject(response, "id", cJSON_Duplicate(json_get(message, "id"), true));
    if (g_str_equal(json_text(message, "method"), "session/request_permission")) {
        const cJSON *params = json_get(message, "params");
        const cJSON *call = json_get(params, "toolCall");
        const AcpPolicy *policy = client->task->policy;
        bool is_permitted = policy->permits(
            &(AcpToolCall){ kind_of_call(client, call), json_text(call, "title") }, policy->data);
        const char *choice = json_text(find_item(json_get(params, "options"), "kind",
                                                 is_permitted ? "allow_once" : "reject_once"),
                                       "optionId");
        cJSON *outcome =
            cJSON_AddObjectToObject(cJSON_AddObjectToObject(response, "result"), "outcome");
        json_add_text(outcome, "outcome", choice ? "selected" : "cancelled");
        if (choice)
            json_add_text(outcome, "optionId", choice);
    } else {
        cJSON *error = cJSON_AddObjectToObject(response, "error");
        cJSON_AddNumberToObject(error, "code", METHOD_NOT_FOUND);
        json_add_text(error, "message", "Method not found");
    }
    send_message(client, response);
}

/* A line that is not JSON is a banner or a log. The agent's own ids may collide with ours. */
static void take_line(AcpClient *client)
{
    g_autoptr(cJSON) message = json_parse(client->line->str, client->line->len, NULL);
    const char *method = json_text(message, "method");
    const cJSON *id = json_get(message, "id");
    if (method && id)
        answer_request(client, message);
    else if (g_strcmp0(method, "session/update") == 0)
        take_update(client, json_get(json_get(message, "params"), "update"));
    else if (cJSON_GetNumberValue(id) != client->last_id)
        return;
    else if (cJSON_IsObject(json_get(message, "error")))
        take_error(client, json_get(message, "error"));
    else
        take_result(client, json_get(message, "result"));
}

AcpClient *acp_client_new(const AcpTask *task, GString *answer, GString *out)
{
    AcpClient *client = g_new(AcpClient, 1);
    *client = (AcpClient){ .task = task, .answer = answer, .line = g_string_new(NULL), .out = out };
    client->tool_kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cJSON *params = cJSON_CreateObject();
    cJSON_AddNumberToObject(params, "protocolVersion", PROTOCOL_VERSION);
    cJSON *capabilities = cJSON_AddObjectToObject(params, "clientCapabilities"),
          *files = cJSON_AddObjectToObject(capabilities, "fs");
    cJSON_AddFalseToObject(files, "readTextFile");
    cJSON_AddFalseToObject(files, "writeTextFile");
    cJSON_AddFalseToObject(capabilities, "terminal");
    cJSON *info = cJSON_AddObjectToObject(params, "clientInfo");
    json_add_text(info, "name", "goalctl");
    json_add_text(info, "version", GOALCTL_VERSION);
    request(client, INITIALIZING, "initialize", params);
    return client;
}

bool acp_client_feed(AcpClient *client, const char *bytes, size_t length, GString *out)
{
    client->out = out;
    for (const char *end = bytes + length; bytes < end && client->phase != FINISHED;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        g_string_append_len(client->line, bytes, (newline ? newline : end) - bytes);
        bytes = newline ? newline + 1 : end;
        if (newline) {
            take_line(client);
            g_string_truncate(client->line, 0);
        }
        if (!client->error && (client->line->len > MAX_MESSAGE || client->answer->len > MAX_REPLY))
            give_up(client, ERROR_FAILED, "said too much", "a reply may have 4 MiB");
    }
    return client->phase != FINISHED;
}

bool acp_client_finish(AcpClient *client, GError **error)
{
    if (client->phase != FINISHED)
        give_up(client, ERROR_FAILED, "left before it had answered", NULL);
    if (!client->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&client->error));
    return false;
}

void acp_client_free(AcpClient *client)
{
    if (!client)
        return;
    g_string_free(client->line, true);
    g_free(client->session);
    g_free(client->auth_method);
    g_free(client->mode);
    g_free(client->mode_option);
    g_hash_table_unref(client->tool_kinds);
    g_clear_error(&client->error);
    g_free(client);
}
