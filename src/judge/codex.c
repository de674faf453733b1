/* Codex as a judge. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"

#include <string.h>

#define MAX_EVENTS (64 * MIB) /* they hold the output of all that the judge ran */

/* Codex reads a project's .codex/, with its instructions and MCP servers, only if it is trusted. */
static char *distrust(const char *root)
{
    g_autofree char *path = path_resolve(root);
    GString *setting = g_string_new("projects={\"");
    for (const char *byte = path; *byte; byte++)
        if (g_ascii_iscntrl(*byte) || *byte == '"' || *byte == '\\')
            g_string_append_printf(setting, "\\u%04x", (unsigned)*byte);
        else
            g_string_append_c(setting, *byte);
    g_string_append(setting, "\"={trust_level=\"untrusted\"}}");
    return g_string_free(setting, false);
}

/* Trusted or not, Codex loads any skill that the prompt names, as the worker's claim may. */
static bool has_skills(const char *root)
{
    g_autofree char *shared = g_build_filename(root, ".agents/skills", NULL),
                    *own = g_build_filename(root, ".codex/skills", NULL);
    return file_exists(shared) || file_exists(own);
}

/* Leaves only the last message in the process's output, and a failure's words in its errors. */
static void unwrap_events(const JudgeRequest *request, Process *process)
{
    g_autoptr(GPtrArray) lines = strings_split(process->out->str, process->out->len, '\n');
    EACH (const char, line, lines) {
        g_autoptr(cJSON) event = json_parse(line, strlen(line), NULL);
        const cJSON *item = json_get(event, "item");
        const char *type = json_text(event, "type"), *text = json_text(item, "text"),
                   *problem = json_text(json_get(event, "error"), "message");
        if (g_strcmp0(type, "thread.started") == 0)
            g_string_truncate(process->out, 0);
        else if (g_strcmp0(type, "turn.completed") == 0)
            judge_spend(request, usage_of_codex(json_get(event, "usage")));
        else if (g_strcmp0(type, "turn.failed") == 0 && problem)
            g_string_assign(process->err, problem);
        else if (g_strcmp0(json_text(item, "type"), "agent_message") == 0 && text)
            g_string_assign(process->out, text);
    }
}

/* Codex reads files only through commands in a sandbox of its own. Where that cannot start, as
 * inside ours on some systems, each command fails and a verdict comes all the same. */
static bool check_reading(const JudgeRequest *request, const char *codex, const char *dir,
                          const char *trust, GError **error)
{
    const ProcessSpec spec = {
        .argv = LIST(codex, "sandbox", "-c", trust, "--", "ls", "-d", request->root), .dir = dir
    };
    g_autoptr(Process) process = judge_run(request, &spec, error);
    if (!process)
        return false;
    if (process->ending != PROCESS_EXITED || !process->status)
        return judge_ended_well(process, error);
    g_autofree char *cause = text_summary(process->err->str, 300);
    return failure(
        error,
        "codex can read no file, since its own sandbox does not start here (%s); choose another --judge%s",
        cause, request->read_only ? ", or if sandboxes cannot be nested, pass --no-sandbox" : "");
}

/* project_doc_max_bytes=0 drops AGENTS.md. */
bool codex_ask(const JudgeRequest *request, G_GNUC_UNUSED const char *argument, GString *reply,
               GError **error)
{
    g_autofree char *codex = judge_program("codex", error);
    WorkdirKind kind = has_skills(request->root) ? WORKDIR_EMPTY : WORKDIR_PROJECT;
    g_autoptr(Workdir) workdir = codex ? workdir_new(request, kind, error) : NULL;
    if (!workdir)
        return false;
    g_autofree char *trust = distrust(workdir->path);
    if (!check_reading(request, codex, workdir->path, trust, error))
        return false;
    const ProcessSpec spec = {
        .argv =
            LIST(codex, "exec", "-s", "read-only", "--disable", "hooks", "--disable", "goals",
                 "--json", "--ephemeral", "--skip-git-repo-check", "-c", "approval_policy=never",
                 "-c", "project_doc_max_bytes=0", "-c", "web_search=disabled", "-c", trust, "-",
                 request->model ? "-m" : NULL, request->model),
        .dir = workdir->path,
        .input = workdir->prompt,
        .max_output = MAX_EVENTS,
    };
    g_autoptr(Process) process = judge_run(request, &spec, error);
    if (!process)
        return false;
    unwrap_events(request, process);
    if (process->out->len > MAX_REPLY)
        return failure(error, "the judge's reply is longer than 4 MiB");
    g_string_append(reply, process->out->str);
    return judge_ended_well(process, error);
}

/* `codex login status` knows nothing of a key in the environment, or of another provider. */
bool codex_has_other_login(void)
{
    const char *key = g_getenv("CODEX_API_KEY"), *folder = g_getenv("CODEX_HOME");
    g_autofree char *path = folder && *folder
                                ? g_build_filename(folder, "config.toml", NULL)
                                : g_build_filename(g_get_home_dir(), ".codex/config.toml", NULL);
    g_autoptr(GString) config = file_read(path, MIB, NULL);
    return (key && *key) ||
           (config && pattern_matches("^[ \\t]*model_provider[ \\t]*=[ \\t]*[\"'](?!openai[\"'])",
                                      text_without_bom(config->str)));
}
