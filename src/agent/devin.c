/* Devin as an agent: `devin -p`, which tells what it did only afterwards, in its export. */
#include "internal.h"

#include "goalctl/agent/devin.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"
#include "goalctl/base/version.h"

#include <sys/stat.h>

#define MAX_EXPORT (256 * MIB)
#define DAEMON_SINCE "3000.13.4"

void devin_configure_in_process(cJSON *config)
{
    cJSON_DeleteItemFromObjectCaseSensitive(config, "process_model");
    json_add_text(config, "process_model", "in-process");
}

void devin_begin_command(GStrvBuilder *words, const char *program)
{
    g_autofree char *version = version_of_program(program);
    g_strv_builder_add(words, program);
    if (!version || !version_is_older(version, DAEMON_SINCE))
        g_strv_builder_add_many(words, "--process-model", "in-process", NULL);
}

/* A member that is absent is added; one of another type gives NULL. */
static cJSON *container(cJSON *parent, const char *key, int type)
{
    cJSON *found = json_get(parent, key);
    if (!found && parent)
        found =
            (type == cJSON_Array ? cJSON_AddArrayToObject : cJSON_AddObjectToObject)(parent, key);
    return found && found->type == type ? found : NULL;
}

/* No option allows a command, so Devin gets a copy of the user's settings with the verbs added.
 * Without setup_complete, it waits at a setup screen. */
static bool write_config(const char *path, const char *goalctl, GError **error)
{
    g_autofree char *users = g_build_filename(g_get_user_config_dir(), "devin/config.json", NULL);
    g_autoptr(cJSON) config = json_read_object(users, error);
    if (!config)
        return false;
    devin_configure_in_process(config);
    cJSON *shell = container(config, "shell", cJSON_Object),
          *allowed =
              container(container(config, "permissions", cJSON_Object), "allow", cJSON_Array);
    if (shell && !json_get(shell, "setup_complete"))
        cJSON_AddTrueToObject(shell, "setup_complete");
    g_autoptr(GPtrArray) rules = verb_rules(goalctl, "Exec(", ")");
    EACH (const char, rule, rules)
        if (allowed)
            json_add_text(allowed, NULL, rule);
    g_autofree char *text = json_print(config);
    return file_write(path, text, 0600, error);
}

static bool has_option(const Agent *agent, const char *option)
{
    g_autofree char *joined = g_strconcat(option, "=", NULL);
    for (char **arg = agent->args; *arg; arg++)
        if (g_str_equal(*arg, option) || g_str_has_prefix(*arg, joined))
            return true;
    return false;
}

/* A resumed session ignores the permission mode that it is given. */
static bool can_resume(const Agent *agent)
{
    return !has_option(agent, "--permission-mode") && !g_getenv("DEVIN_PERMISSION_MODE");
}

/* -p takes the next word, so it comes last. */
static GStrv command_line(const Agent *agent, const char *config, const char *export,
                          const char *prompt)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (has_option(agent, "--process-model"))
        g_strv_builder_add(words, agent->program);
    else
        devin_begin_command(words, agent->program);
    if (config)
        g_strv_builder_add_many(words, "--config", config, NULL);
    g_strv_builder_addv(words, (const char **)(void *)agent->args);
    if (agent->session)
        g_strv_builder_add_many(words, "--resume", agent->session, NULL);
    g_strv_builder_add_many(words, "--export", export, "--prompt-file", prompt, "-p", NULL);
    return g_strv_builder_end(words);
}

static const char *result_of(const cJSON *step, const cJSON *call)
{
    const cJSON *result, *results = json_get(json_get(step, "observation"), "results");
    cJSON_ArrayForEach (result, results)
        if (g_strcmp0(json_text(result, "source_call_id"), json_text(call, "tool_call_id")) == 0)
            return json_text(result, "content");
    return NULL;
}

static bool keeps_files(const char *tool, const char *command, const char *goalctl)
{
    return command_is_verb(command, goalctl) ||
           (tool && g_strv_contains(LIST("read", "grep", "glob", "todo_write"), tool));
}

/* Only the last call that could change files is known to have left them as they are now. */
static void report_calls(const Agent *agent, const cJSON *first_step, const TurnListener *listener)
{
    ToolCall last = { .exit = UNKNOWN };
    bool has_calls = false;
    for (const cJSON *step = first_step; step; step = step->next) {
        const cJSON *call, *calls = json_get(step, "tool_calls");
        cJSON_ArrayForEach (call, calls) {
            const cJSON *input = json_get(call, "arguments");
            const char *tool = json_text(call, "function_name"), *output = result_of(step, call),
                       *command = g_strcmp0(tool, "exec") == 0 ? json_text(input, "command") : NULL;
            has_calls = true;
            if (tool)
                listener->remarks(REMARK_COMMAND, command ? command : tool, listener->data);
            if (keeps_files(tool, command, agent->goalctl))
                continue;
            int status = pattern_number("^Exit code: (\\d{1,3})\\s*\\z", output);
            last = (ToolCall){ status == UNKNOWN ? NULL : command, output,
                               json_text(input, "workdir"), status };
        }
    }
    if (has_calls)
        listener->used_tool(&last, listener->data);
}

/* The export of a resumed session may hold its earlier turns too, and then so do its counts. */
static void take_export(Agent *agent, const cJSON *export, const TurnListener *listener, Turn *turn)
{
    const cJSON *step, *steps = json_get(export, "steps"), *prompt = NULL;
    const char *answer = NULL;
    int prompts = 0;
    cJSON_ArrayForEach (step, steps) {
        if (g_strcmp0(json_text(step, "source"), "user") == 0) {
            prompt = step;
            prompts++;
            answer = NULL;
        } else if (g_strcmp0(json_text(step, "source"), "agent") == 0) {
            answer = json_text(step, "message");
        }
    }
    if (prompts < 2)
        agent->session_tokens = 0;
    if (can_resume(agent))
        agent_set_session(agent, json_text(export, "session_id"));
    turn->tokens = agent_tokens_since(agent, usage_of_devin(json_get(export, "final_metrics")));
    turn_set_message(turn, answer);
    report_calls(agent, prompt, listener);
}

typedef struct {
    const char *path;
    off_t size; /* when it was last read */
    bool has_answer;
} Export;

static cJSON *read_export(const char *path)
{
    g_autoptr(GString) text = file_read(path, MAX_EXPORT, NULL);
    return text ? json_parse(text->str, text->len, NULL) : NULL;
}

/* An export that ends in anything but an answer may be of a run that goes on. */
static bool has_result(void *data)
{
    Export *export = data;
    struct stat status;
    if (stat(export->path, &status) < 0 || status.st_size == export->size)
        return export->has_answer;
    export->size = status.st_size;
    g_autoptr(cJSON) whole = read_export(export->path);
    const cJSON *steps = json_get(whole, "steps"),
                *last = cJSON_GetArrayItem(steps, cJSON_GetArraySize(steps) - 1);
    const char *message = json_text(last, "message");
    export->has_answer = g_strcmp0(json_text(last, "source"), "agent") == 0 && message &&
                         *message && !cJSON_GetArraySize(json_get(last, "tool_calls"));
    return export->has_answer;
}

bool devin_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    g_autoptr(TempFolder) scratch = temp_folder_new(NULL, error);
    if (!scratch)
        return false;
    g_autofree char *export_path = g_build_filename(scratch, "export.json", NULL);
    g_autofree char *config =
        has_option(agent, "--config") ? NULL : g_build_filename(scratch, "config.json", NULL);
    if (config && !write_config(config, agent->goalctl, error))
        return false;
    g_auto(GStrv) argv = command_line(agent, config, export_path, request->prompt_file);
    /* With this, which Devin Desktop exports, it ignores the stored login. */
    g_auto(GStrv) env = strv_concat(request->env, LIST("ACP_BACKEND"));
    ProcessSpec spec = turn_process(agent, request);
    spec.argv = (const char *const *)argv;
    spec.env = (const char *const *)env;
    const Finish finish = { has_result, &(Export){ .path = export_path } };
    g_autoptr(Process) process = turn_run_prose(agent, request, spec, finish, turn, error);
    if (!process)
        return false;

    turn->needs_user =
        process->ending == PROCESS_EXITED && process->status &&
        pattern_matches("Refusing to run in an untrusted workspace", process->err->str);
    if (turn->needs_user)
        return failure(
            error,
            "it refused to run in an untrusted workspace; start `devin` there and trust the folder, or pass --agent-arg=--respect-workspace-trust=false");

    g_autoptr(cJSON) export = read_export(export_path);
    if (export) {
        g_clear_pointer(&turn->message, g_free);
        take_export(agent, export, &request->listener, turn);
    }
    /* A call that is refused or denied ends the turn, with status 0 and no answer. */
    turn->refusals = pattern_matches("rejected a tool call", process->err->str);
    if (!turn->message || !*turn->message)
        turn->ending = TURN_CUT_SHORT;
    return turn_ended_well(turn, request, process, NULL, error);
}
