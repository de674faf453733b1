/* Devin as a judge: `devin -p` under a read-only configuration, or `devin acp` in ask mode. */
#include "internal.h"

#include "goalctl/agent/devin.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/place.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"

#include <string.h>

#define MAX_EXPORT (64 * MIB)

/* A denied call ends the turn with no answer, so what is denied is also taken off the menu.
 * Without setup_complete, Devin waits at a setup screen. */
static const char read_only_config[] =
    "{\"shell\": {\"setup_complete\": true},"
    " \"read_config_from\": {\"agents_standard\": false, \"claude\": false, \"copilot\": false,"
    "  \"cloud\": false, \"codex\": false, \"kiro\": false,"
    "  \"cursor\": false, \"opencode\": false, \"windsurf\": false, \"zed\": false},"
    " \"subagents_enabled\": false,"
    " \"disabled_tools\": [\"exec\", \"edit\", \"write\", \"apply_patch\", \"notebook_edit\","
    "  \"write_to_process\", \"run_subagent\", \"sidekick\", \"request_scope\", \"webfetch\","
    "  \"web_search\"],"
    " \"permissions\": {\"deny\": [\"Write(**)\", \"edit\", \"write\", \"notebook_edit\","
    "  \"write_to_process\", \"run_subagent\", \"sidekick\", \"request_scope\","
    "  \"mcp_call_tool\"]}}";

/* How Devin is started, so that neither the user's configuration nor the project's reaches it. */
typedef struct {
    Workdir *workdir;
    char *program, *config;
    GStrv env;
} Launch;

static void launch_clear(Launch *launch)
{
    workdir_free(launch->workdir);
    g_free(launch->program);
    g_free(launch->config);
    g_strfreev(launch->env);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launch, launch_clear)

/* Devin's own hooks, rules, skills and MCP servers, which no setting turns off. Names are compared
 * as a file system that ignores letter case would. */
static bool is_devins_own(const char *path)
{
    return pattern_matches("(?i)/(?:\\.devin/(?!goal(?:\\.json)?\\z)[^/]+"
                           "|\\.agents|\\.cognition|\\.mcp\\.json)\\z",
                           path);
}

static bool configures_devin(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_devins_own(path))
            return true;
        bool is_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (is_link ? g_ascii_strcasecmp(name, ".devin") == 0
                    : !g_str_equal(name, ".git") && configures_devin(path))
            return true;
    }
    return false;
}

/* It replaces the user's, and so drops their hooks and allow list. */
static bool write_config(const char *path, const JudgeRequest *request, WorkdirKind kind,
                         GError **error)
{
    g_autoptr(cJSON) config = cJSON_Parse(read_only_config);
    devin_configure_in_process(config);
    cJSON *allowed = NULL;
    const char *const *folder = LIST(request->root, request->attachments);
    for (folder += kind == WORKDIR_PROJECT; *folder; folder++) {
        g_autofree char *glob = pattern_replace("[][*?{}()\\\\]", *folder, "?"),
                        *rule = g_strdup_printf("Read(%s/**)", glob);
        if (!allowed)
            allowed = cJSON_AddArrayToObject(json_get(config, "permissions"), "allow");
        json_add_text(allowed, NULL, rule);
    }
    g_autofree char *users = g_build_filename(g_get_user_config_dir(), "devin/config.json", NULL);
    return judge_write_config(path, config, users, LIST("version", "devin", "proxy"), error);
}

static bool launch_prepare(Launch *launch, const JudgeRequest *request, GError **error)
{
    launch->program = judge_program("devin", error);
    g_autoptr(Place) place = launch->program ? place_find(request->root, error) : NULL;
    if (!place)
        return false;
    WorkdirKind kind = configures_devin(place->root) ? WORKDIR_EMPTY : WORKDIR_PROJECT;
    launch->workdir = workdir_new(request, kind, error);
    if (!launch->workdir)
        return false;
    /* `devin acp` is not known to obey --config. With ACP_BACKEND, which Devin Desktop exports, a
     * child ignores the stored login. */
    g_autofree char *config_home = g_strconcat("XDG_CONFIG_HOME=", launch->workdir->scratch, NULL);
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    g_strv_builder_add_many(env, config_home, "ACP_BACKEND", "DEVIN_PERMISSION_MODE",
                            "DEVIN_SANDBOX", "DEVIN_PROJECT_DIR", NULL);
    launch->env = g_strv_builder_end(env);

    launch->config = g_build_filename(launch->workdir->scratch, "devin/config.json", NULL);
    return write_config(launch->config, request, kind, error);
}

/* Stdout joins every message with no separator, while the export keeps the last one apart. */
static bool read_answer(const JudgeRequest *request, const char *export_path,
                        const Process *process, GString *reply, GError **error)
{
    g_autoptr(GString) text = file_read(export_path, MAX_EXPORT, NULL);
    g_autoptr(cJSON) export = text ? json_parse(text->str, text->len, NULL) : NULL;
    judge_spend(request, usage_of_devin(json_get(export, "final_metrics")));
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

static bool ask_by_print(const JudgeRequest *request, const Launch *launch, GString *reply,
                         GError **error)
{
    g_autofree char *prompt = g_build_filename(launch->workdir->scratch, "prompt.md", NULL),
                    *export = g_build_filename(launch->workdir->scratch, "export.json", NULL);
    if (!file_write(prompt, launch->workdir->prompt, 0600, error))
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    devin_begin_command(words, launch->program);
    g_strv_builder_add_many(words, "--config", launch->config, "--permission-mode", "normal",
                            "--respect-workspace-trust", "false", "--export", export, NULL);
    if (request->model)
        g_strv_builder_add_many(words, "--model", request->model, NULL);
    g_strv_builder_add_many(words, "--prompt-file", prompt, "-p",
                            NULL); /* -p takes the next word */
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const ProcessSpec spec = { .argv = (const char *const *)argv,
                               .dir = launch->workdir->path,
                               .env = (const char *const *)launch->env };
    g_autoptr(Process) process = judge_run(request, &spec, error);
    if (!process)
        return false;
    if (judge_ended_well(process, error))
        return read_answer(request, export, process, reply, error);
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

static cJSON *key_login(void)
{
    g_autofree char *key = api_key(), *server = stored_credential("api_server_url");
    if (!key)
        return NULL;
    cJSON *login = cJSON_CreateObject(), *meta = cJSON_AddObjectToObject(login, "_meta");
    json_add_text(login, "methodId", "windsurf-api-key");
    json_add_text(meta, "api_key", key);
    if (server)
        json_add_text(meta, "api_server_url", server);
    return login;
}

static bool ask_by_acp(const JudgeRequest *request, const Launch *launch, GString *reply,
                       GError **error)
{
    g_autoptr(cJSON) login = key_login();
    const AcpTask task = { .dir = launch->workdir->path,
                           .prompt = launch->workdir->prompt,
                           .policy = &acp_ask_mode,
                           .login = login };
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    devin_begin_command(words, launch->program);
    g_strv_builder_add_many(words, "acp", request->model ? "--model" : NULL, request->model, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const ProcessSpec spec = {
        .argv = (const char *const *)argv,
        .dir = launch->workdir->path,
        .env = (const char *const *)launch->env,
    };
    return judge_run_acp(request, &spec, &task, reply, error);
}

bool judge_ask_devin_acp(const JudgeRequest *request, GString *reply, GError **error)
{
    g_auto(Launch) launch = { 0 };
    return launch_prepare(&launch, request, error) && ask_by_acp(request, &launch, reply, error);
}

bool devin_ask(const JudgeRequest *request, G_GNUC_UNUSED const char *argument, GString *reply,
               GError **error)
{
    g_auto(Launch) launch = { 0 };
    if (!launch_prepare(&launch, request, error))
        return false;
    g_autoptr(GError) first = NULL, second = NULL;
    if (ask_by_print(request, &launch, reply, &first))
        return true;
    if (!g_error_matches(first, GOALCTL_ERROR, ERROR_LOGIN))
        return failure(error, "%s", first->message);
    return ask_by_acp(request, &launch, reply, &second) ||
           failure(error, "%s; then %s%s", first->message, second->message,
                   g_error_matches(second, GOALCTL_ERROR, ERROR_LOGIN)
                       ? "; run `devin auth login`, or set WINDSURF_API_KEY"
                       : "");
}
