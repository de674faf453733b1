/* Claude Code as a judge. */
#include "internal.h"

#include "goalctl/base/usage.h"

/* The settings that say how to reach a model, and as whom. */
#define LOGIN_SETTINGS                                                                             \
    LIST("apiKeyHelper", "env", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh",         \
         "forceLoginMethod", "forceLoginOrgUUID", "modelOverrides")

/* --restricted ignores the user's settings along with the project's. They may hold a key, so they
 * are handed back in a file, and not on the command line. */
static bool write_login_settings(const char *path, GError **error)
{
    const char *folder = g_getenv("CLAUDE_CONFIG_DIR");
    g_autofree char *users_path =
        folder && *folder ? g_build_filename(folder, "settings.json", NULL)
                          : g_build_filename(g_get_home_dir(), ".claude/settings.json", NULL);
    g_autoptr(cJSON) settings = cJSON_CreateObject();
    return judge_write_config(path, settings, users_path, LOGIN_SETTINGS, error);
}

/* Leaves only the answer in the process's output, or the words of its failure. With Claude Code's
 * `verbose` setting, the result is the last of a list of messages. */
static void unwrap_result(const JudgeRequest *request, Process *process)
{
    g_autoptr(cJSON) output = json_parse(process->out->str, process->out->len, NULL);
    const cJSON *result =
        cJSON_IsArray(output) ? cJSON_GetArrayItem(output, cJSON_GetArraySize(output) - 1) : output;
    if (g_strcmp0(json_text(result, "type"), "result") != 0)
        return;
    judge_spend(request, usage_of_claude(json_get(result, "usage")));
    if (json_text(result, "result"))
        g_string_assign(process->out, json_text(result, "result"));
}

/* --tools makes it read-only; the other flags drop hooks, CLAUDE.md and the project's settings. */
bool claude_ask(const JudgeRequest *request, G_GNUC_UNUSED const char *argument, GString *reply,
                GError **error)
{
    g_autofree char *claude = judge_program("claude", error);
    g_autoptr(TempFolder) scratch = claude ? temp_folder_new(NULL, error) : NULL;
    if (!scratch)
        return false;
    g_autofree char *settings = g_build_filename(scratch, "settings.json", NULL);
    if (!write_login_settings(settings, error))
        return false;
    const ProcessSpec spec = {
        .argv = LIST(claude, "-p", "--safe-mode", "--restricted", "--tools", "Read,Grep,Glob",
                     "--permission-mode", "dontAsk", "--strict-mcp-config", "--add-dir",
                     request->attachments ? request->attachments : request->root,
                     "--no-session-persistence", "--output-format", "json", "--settings", settings,
                     request->model ? "--model" : NULL, request->model),
        .input = request->prompt,
    };
    g_autoptr(Process) process = judge_run(request, &spec, error);
    if (!process)
        return false;
    unwrap_result(request, process);
    g_string_append(reply, process->out->str);
    return judge_ended_well(process, error);
}
