/* Devin as a judge: `devin -p` under a read-only configuration, or `devin acp` in ask mode. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_EXPORT (64 * MIB)
/* With ACP_BACKEND, which Devin Desktop exports, a child ignores the stored login. */
#define CLEAN_ENVIRONMENT LIST("ACP_BACKEND", "DEVIN_PERMISSION_MODE", "DEVIN_SANDBOX")

/* A denied call ends the turn with no answer, so what is denied is also taken off the menu.
 * Without setup_complete, Devin waits at a setup screen. */
static const char read_only_config[] =
    "{\"shell\": {\"setup_complete\": true},"
    " \"read_config_from\": {\"claude\": false},"
    " \"subagents_enabled\": false,"
    " \"disabled_tools\": [\"exec\", \"edit\", \"write\", \"apply_patch\", \"notebook_edit\","
    "  \"write_to_process\", \"run_subagent\", \"request_scope\", \"webfetch\", \"web_search\"],"
    " \"permissions\": {\"deny\": [\"Write(**)\", \"edit\", \"write\", \"notebook_edit\","
    "  \"write_to_process\", \"run_subagent\", \"request_scope\", \"mcp_call_tool\"]}}";

/* It replaces the user's, and so drops their hooks and allow list. */
static bool write_config(const char *path, GError **error)
{
    g_autofree char *users_path =
        g_build_filename(g_get_user_config_dir(), "devin/config.json", NULL);
    g_autoptr(cJSON) users = json_read_object(users_path, NULL),
                     config = cJSON_Parse(read_only_config);
    for (const char *const *key = LIST("version", "devin", "proxy"); *key; key++)
        cJSON_AddItemToObject(config, *key, cJSON_Duplicate(json_get(users, *key), true));
    g_autofree char *text = json_print(config);
    return file_write(path, text, 0600, error);
}

/* Stdout joins every message with no separator, while the export keeps the last one apart. */
static bool read_answer(const char *export_path, const Process *process, GString *reply,
                        GError **error)
{
    g_autoptr(GString) text = file_read(export_path, MAX_EXPORT, NULL);
    g_autoptr(cJSON) export = text ? json_parse(text->str, text->len, NULL) : NULL;
    const char *answer = export ? NULL : process->out->str;
    const cJSON *step, *steps = json_get(export, "steps");
    cJSON_ArrayForEach (step, steps)
        if (g_strcmp0(json_text(step, "source"), "agent") == 0)
            answer = json_text(step, "message");
    if (answer && strlen(answer) > MAX_REPLY)
        return failure(error, "the judge's reply is longer than 4 MiB");
    g_string_append(reply, answer ? answer : "");
    g_autofree char *warning = text_summary(process->err->str, 300);
    return reply->len ||
           failure(error, "devin exited 0 with no answer%s%s", *warning ? ": " : "", warning);
}

static bool ask_by_print(const JudgeRequest *request, GString *reply, GError **error)
{
    g_autofree char *devin = judge_program("devin", error);
    g_autoptr(TempFolder) scratch = devin ? temp_folder_new(NULL, error) : NULL;
    if (!scratch)
        return false;
    g_autofree char *config = g_build_filename(scratch, "config.json", NULL),
                    *prompt = g_build_filename(scratch, "prompt.md", NULL);
    g_autofree char *export = g_build_filename(scratch, "export.json", NULL);
    if (!write_config(config, error) || !file_write(prompt, request->prompt, 0600, error))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, devin, "--config", config, "--permission-mode", "normal",
                            "--respect-workspace-trust", "false", "--export", export, NULL);
    if (request->model)
        g_strv_builder_add_many(words, "--model", request->model, NULL);
    g_strv_builder_add_many(words, "--prompt-file", prompt, "-p",
                            NULL); /* -p takes the next word */
    g_auto(GStrv) argv = g_strv_builder_end(words);
    g_autoptr(Process) process = judge_run(
        request, &(ProcessSpec){ .argv = (const char *const *)argv, .env = CLEAN_ENVIRONMENT },
        error);
    if (!process)
        return false;
    if (judge_ended_well(process, error))
        return read_answer(export, process, reply, error);
    if (process->ending == PROCESS_EXITED &&
        pattern_matches("(?i)login cancel|not logged in|please log in|not authenticated",
                        process->err->str))
        (*error)->code = ERROR_LOGIN;
    return false;
}

static char *stored_credential(const char *name)
{
    g_autofree char *path = g_build_filename(g_get_user_data_dir(), "devin/credentials.toml", NULL);
    g_autoptr(GString) text = file_read(path, 64 * KIB, NULL);
    g_autofree char *assignment =
        g_strdup_printf("^[ \\t]*%s[ \\t]*=[ \\t]*[\"']([^\"'\\n]+)[\"']", name);
    return text ? pattern_capture(assignment, text_without_bom(text->str)) : NULL;
}

static char *api_key(void)
{
    const char *key = g_getenv("WINDSURF_API_KEY");
    return key && *key ? g_strdup(key) : stored_credential("windsurf_api_key");
}

bool devin_has_key(void)
{
    g_autofree char *key = api_key();
    return key;
}

bool judge_ask_devin_acp(const JudgeRequest *request, GString *reply, GError **error)
{
    g_autofree char *devin = judge_program("devin", error);
    g_autofree char *key = api_key(), *server = stored_credential("api_server_url");
    const AcpTask task = { .dir = request->root,
                           .prompt = request->prompt,
                           .needs_read_only_mode = true,
                           .api_key = key,
                           .api_server = server };
    const ProcessSpec spec = { .argv = LIST(devin, "acp", request->model ? "--model" : NULL,
                                            request->model),
                               .env = CLEAN_ENVIRONMENT };
    return devin && judge_run_acp(request, &spec, &task, reply, error);
}

bool devin_ask(const JudgeRequest *request, G_GNUC_UNUSED const char *argument, GString *reply,
               GError **error)
{
    g_autoptr(GError) first = NULL, second = NULL;
    if (ask_by_print(request, reply, &first))
        return true;
    if (!g_error_matches(first, GOALCTL_ERROR, ERROR_LOGIN))
        return failure(error, "%s", first->message);
    return judge_ask_devin_acp(request, reply, &second) ||
           failure(error, "%s; then %s%s", first->message, second->message,
                   g_error_matches(second, GOALCTL_ERROR, ERROR_LOGIN)
                       ? "; run `devin auth login`, or set WINDSURF_API_KEY"
                       : "");
}
