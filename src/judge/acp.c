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
    const char *mode;
    bool has_authenticated, sets_mode_as_option;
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

static const cJSON *mode_option(const cJSON *result)
{
    return find_item(json_get(result, "configOptions"), "id", "mode");
}

/* Refusing permissions is not enough: Devin starts in a mode that edits without asking. */
static void choose_mode(AcpClient *client, const cJSON *session)
{
    static const char *const read_only_modes[] = { "ask", "read-only" };
    const cJSON *option = mode_option(session),
                *modes = json_get(json_get(session, "modes"), "availableModes");
    client->mode = client->task->needs_read_only_mode ? read_only_modes[0] : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(read_only_modes) && !client->mode; i++)
        if (find_item(json_get(option, "options"), "value", read_only_modes[i]) ||
            find_item(modes, "id", read_only_modes[i]))
            client->mode = read_only_modes[i];
    if (!client->mode) {
        send_prompt(client);
        return;
    }
    cJSON *params = session_params(client);
    client->sets_mode_as_option = option || !find_item(modes, "id", client->mode);
    if (client->sets_mode_as_option)
        json_add_text(params, "configId", "mode");
    json_add_text(params, client->sets_mode_as_option ? "value" : "modeId", client->mode);
    request(client, SETTING_MODE,
            client->sets_mode_as_option ? "session/set_config_option" : "session/set_mode", params);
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

static void take_result(AcpClient *client, const cJSON *result)
{
    const char *text;
    switch (client->phase) {
    case INITIALIZING:
        client->auth_method = unattended_method(json_get(result, "authMethods"));
        G_GNUC_FALLTHROUGH;
    case AUTHENTICATING:
        open_session(client);
        break;
    case OPENING:
        g_free(client->session);
        if ((client->session = g_strdup(json_text(result, "sessionId"))))
            choose_mode(client, result);
        else
            give_up(client, ERROR_FAILED, "opened no session", NULL);
        break;
    case SETTING_MODE:
        text = json_text(mode_option(result), "currentValue");
        if (!client->sets_mode_as_option || g_strcmp0(text, client->mode) == 0)
            send_prompt(client);
        else
            give_up(client, ERROR_FAILED, "did not switch to its read-only mode, and is in",
                    text ? text : "an unknown one");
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
    const AcpTask *task = client->task;
    bool needs_login = cJSON_GetNumberValue(json_get(error, "code")) == AUTHENTICATION_REQUIRED ||
                       client->phase == AUTHENTICATING;
    const char *method = task->api_key ? "windsurf-api-key" : client->auth_method;
    if (!needs_login || !method || client->has_authenticated) {
        give_up(client, needs_login ? ERROR_LOGIN : ERROR_FAILED,
                needs_login ? "is not logged in" : "failed", json_text(error, "message"));
        return;
    }
    client->has_authenticated = true;
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, "methodId", method);
    if (task->api_key) {
        cJSON *meta = cJSON_AddObjectToObject(params, "_meta");
        json_add_text(meta, "api_key", task->api_key);
        if (task->api_server)
            json_add_text(meta, "api_server_url", task->api_server);
    }
    request(client, AUTHENTICATING, "authenticate", params);
}

static void take_update(const AcpClient *client, const cJSON *update)
{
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
        const char *kind = json_text(json_get(params, "toolCall"), "kind");
        bool only_reads = kind && g_strv_contains(LIST("read", "search"), kind);
        const char *choice = json_text(find_item(json_get(params, "options"), "kind",
                                                 only_reads ? "allow_once" : "reject_once"),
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
    g_clear_error(&client->error);
    g_free(client);
}
