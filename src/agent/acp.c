/* A session of the Agent Client Protocol, version 1: JSON-RPC, one message a line. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"

#define PROTOCOL_VERSION 1
#define AUTHENTICATION_REQUIRED (-32000)
#define METHOD_NOT_FOUND (-32601)

/* The request that awaits its answer. */
typedef enum { INITIALIZING, OPENING, AUTHENTICATING, SETTING_MODE, PROMPTING, FINISHED } Phase;

struct AcpClient {
    const AcpTask *task;
    GString *answer, *out;
    JsonLines lines;
    Phase phase;
    int last_id;
    char *session, *auth_method;
    char *mode, *mode_option; /* the latter is NULL where session/set_mode sets it */
    GHashTable *calls;
    bool has_authenticated, is_gemini, was_cut_short;
    int64_t tokens, running_total;
    bool counts_each_turn; /* and not the whole session, as the protocol says */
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

static void send_prompt(AcpClient *client, const char *prompt)
{
    cJSON *params = session_params(client),
          *block = json_append_object(cJSON_AddArrayToObject(params, "prompt"));
    json_add_text(block, "type", "text");
    json_add_text(block, "text", prompt);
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
    if (client->task->policy->choose_mode)
        client->mode = g_strdup(client->task->policy->choose_mode(offered));
    if (!client->mode) {
        send_prompt(client, client->task->prompt);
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
    client->is_gemini =
        g_strcmp0(json_text(json_get(result, "agentInfo"), "name"), "gemini-cli") == 0;
    client->counts_each_turn = client->is_gemini;
    client->auth_method = unattended_method(json_get(result, "authMethods"));
    open_session(client);
}

/* A count that has not grown is no running total. */
static void take_usage(AcpClient *client, int64_t count)
{
    if (count == UNKNOWN)
        return;
    client->counts_each_turn |= client->running_total && count <= client->running_total;
    client->tokens = client->counts_each_turn ? count : count - client->running_total;
    client->running_total = count;
}

static void end_turn(AcpClient *client, const cJSON *result)
{
    const char *reason = json_text(result, "stopReason");
    take_usage(client, usage_of_acp(json_get(result, "usage")));
    client->phase = FINISHED;
    client->was_cut_short =
        reason && g_strv_contains(LIST("max_tokens", "max_turn_requests"), reason);
    if (g_strcmp0(reason, "end_turn") != 0)
        give_up(client, ERROR_FAILED, "did not finish its answer", reason);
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
            send_prompt(client, client->task->prompt);
        break;
    default:
        end_turn(client, result);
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

static void take_call(const AcpClient *client, const cJSON *update)
{
    const AcpPolicy *policy = client->task->policy;
    const AcpToolCall *call = acp_calls_update(client->calls, update, client->is_gemini);
    if (policy->observe)
        policy->observe(call, policy->data);
    if (call->is_over)
        g_hash_table_remove(client->calls, json_text(update, "toolCallId"));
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
    if (json_text(update, "toolCallId"))
        take_call(client, update);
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
        const AcpPolicy *policy = client->task->policy;
        const AcpToolCall *call =
            acp_calls_update(client->calls, json_get(params, "toolCall"), client->is_gemini);
        const char *kind = policy->permits(call, policy->data) ? "allow_once" : "reject_once";
        const char *choice =
            json_text(find_item(json_get(params, "options"), "kind", kind), "optionId");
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

/* The agent's own ids may collide with ours. */
static void take_message(const cJSON *message, void *data)
{
    AcpClient *client = data;
    if (client->error)
        return;
    const char *method = json_text(message, "method");
    const cJSON *id = json_get(message, "id");
    if (method && id)
        answer_request(client, message);
    else if (g_strcmp0(method, "session/update") == 0)
        take_update(client, json_get(json_get(message, "params"), "update"));
    else if (client->phase == FINISHED || cJSON_GetNumberValue(id) != client->last_id)
        return;
    else if (cJSON_IsObject(json_get(message, "error")))
        take_error(client, json_get(message, "error"));
    else
        take_result(client, json_get(message, "result"));
}

AcpClient *acp_client_new(const AcpTask *task, GString *answer, GString *out)
{
    AcpClient *client = g_new(AcpClient, 1);
    *client = (AcpClient){ .task = task,
                           .answer = answer,
                           .out = out,
                           .lines = json_lines(take_message, client),
                           .calls = acp_calls_new(),
                           .tokens = UNKNOWN };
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
    json_lines_feed(bytes, length, NULL, &client->lines);
    if (!client->error && (client->lines.is_overlong || client->answer->len > MAX_REPLY))
        give_up(client, ERROR_FAILED, "said too much", "a reply may have 4 MiB");
    if (client->phase != FINISHED && client->lines.is_damaged)
        give_up(client, ERROR_FAILED, "sent a message that is not JSON", NULL);
    return client->phase != FINISHED;
}

bool acp_client_has_session(const AcpClient *client)
{
    return client->session;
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

bool acp_client_was_cut_short(const AcpClient *client)
{
    return client->was_cut_short;
}

int64_t acp_client_tokens(const AcpClient *client)
{
    return client->tokens;
}

void acp_client_prompt(AcpClient *client, const char *prompt, GString *out)
{
    g_clear_error(&client->error);
    g_hash_table_remove_all(client->calls);
    client->out = out;
    client->tokens = UNKNOWN;
    client->was_cut_short = false;
    client->has_authenticated = true; /* a new session would begin with the first prompt again */
    send_prompt(client, prompt);
}

void acp_client_free(AcpClient *client)
{
    if (!client)
        return;
    json_lines_clear(&client->lines);
    g_free(client->session);
    g_free(client->auth_method);
    g_free(client->mode);
    g_free(client->mode_option);
    g_hash_table_unref(client->calls);
    g_clear_error(&client->error);
    g_free(client);
}
