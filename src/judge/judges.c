/* The table of judges. */
#include "internal.h"

#include "goalctl/base/pattern.h"

#include <string.h>

typedef struct {
    const char *name; /* with a colon if a command follows */
    bool (*ask)(const JudgeRequest *request, const char *command, GString *reply, GError **error);
    const char *login_query[3], *logged_out; /* its arguments, and a pattern for the bad answer */
    const char *login_cure;
    bool (*has_other_login)(void);
} Judge;

static bool ask_on_stdin(const JudgeRequest *request, const char *const *argv, const char *dir,
                         GString *reply, GError **error)
{
    g_autoptr(Process) process = judge_run(
        request, &(ProcessSpec){ .argv = argv, .dir = dir, .input = request->prompt }, error);
    if (process)
        g_string_append_len(reply, process->out->str, (gssize)process->out->len);
    return process && judge_ended_well(process, error);
}

/* --tools makes it read-only; the other flags drop hooks, CLAUDE.md and the project's settings. */
static bool ask_claude(const JudgeRequest *request, G_GNUC_UNUSED const char *command,
                       GString *reply, GError **error)
{
    g_autofree char *claude = judge_program("claude", error);
    return claude && ask_on_stdin(request,
                                  LIST(claude, "-p", "--safe-mode", "--restricted", "--tools",
                                       "Read,Grep,Glob", "--permission-mode", "dontAsk",
                                       "--strict-mcp-config", "--no-session-persistence",
                                       request->model ? "--model" : NULL, request->model),
                                  NULL, reply, error);
}

/* project_doc_max_bytes=0 drops AGENTS.md, which the worker can edit. */
static bool ask_codex(const JudgeRequest *request, G_GNUC_UNUSED const char *command,
                      GString *reply, GError **error)
{
    g_autofree char *codex = judge_program("codex", error);
    return codex && ask_on_stdin(request,
                                 LIST(codex, "exec", "-s", "read-only", "--disable", "hooks",
                                      "--disable", "goals", "--ephemeral", "--skip-git-repo-check",
                                      "-c", "approval_policy=never", "-c",
                                      "project_doc_max_bytes=0", "-c", "web_search=disabled", "-",
                                      request->model ? "-m" : NULL, request->model),
                                 NULL, reply, error);
}

static bool ask_command(const JudgeRequest *request, const char *command, GString *reply,
                        GError **error)
{
    return ask_on_stdin(request, LIST("/bin/sh", "-c", command), request->dir, reply, error);
}

static bool ask_acp(const JudgeRequest *request, const char *command, GString *reply,
                    GError **error)
{
    const ProcessSpec spec = { .argv = LIST("/bin/sh", "-c", command), .dir = request->dir };
    return judge_run_acp(request, &spec,
                         &(AcpTask){ .dir = request->root, .prompt = request->prompt }, reply,
                         error);
}

static const Judge judges[] = {
    { "devin",
      devin_ask,
      { "auth", "status" },
      "(?i)not logged in",
      "devin auth login",
      devin_has_key },
    { "claude",
      ask_claude,
      { "auth", "status" },
      "(?i)\"loggedIn\": *false|not logged in",
      "claude auth login",
      NULL },
    { "codex", ask_codex, { "login", "status" }, "(?i)not logged in", "codex login", NULL },
    { .name = "acp:", .ask = ask_acp },
    { .name = "cmd:", .ask = ask_command },
    { .name = "checks" },
};

static bool takes_command(const Judge *judge)
{
    return g_str_has_suffix(judge->name, ":");
}

static const Judge *find_judge(const char *spec, GError **error)
{
    for (const Judge *judge = judges; judge < judges + G_N_ELEMENTS(judges); judge++) {
        size_t length = strlen(judge->name);
        if (g_ascii_strncasecmp(spec, judge->name, length) == 0 &&
            takes_command(judge) == (spec[length] != 0))
            return judge;
    }
    misuse(error,
           "'%s' is no judge; choose devin, claude, codex, checks, acp:COMMAND or cmd:COMMAND",
           spec);
    return NULL;
}

bool judge_validate(const char *spec, GError **error)
{
    return find_judge(spec, error);
}

bool judge_is_model(const char *spec)
{
    const Judge *judge = find_judge(spec, NULL);
    return !judge || judge->ask;
}

bool judge_is_present(const char *spec, GError **error)
{
    const Judge *judge = find_judge(spec, error);
    if (!judge || !judge->ask || takes_command(judge))
        return judge;
    g_autofree char *program = judge_program(judge->name, error);
    return program;
}

bool judge_is_logged_in(const char *spec, GError **error)
{
    const Judge *judge = find_judge(spec, NULL);
    g_autofree char *program = judge && judge->logged_out ? judge_program(judge->name, NULL) : NULL;
    if (!program || (judge->has_other_login && judge->has_other_login()))
        return true;
    const ProcessSpec query = {
        .argv = LIST(program, judge->login_query[0], judge->login_query[1]),
        .env = LIST("ACP_BACKEND"),
        .merges_stderr = true,
        .timeout = 20 * SECOND,
        .max_output = MIB,
    };
    g_autoptr(Process) process = process_run(&query, NULL);
    if (!process || !pattern_matches(judge->logged_out, process->out->str))
        return true;
    g_set_error(error, GOALCTL_ERROR, ERROR_LOGIN, "%s is not logged in; run `%s`", judge->name,
                judge->login_cure);
    return false;
}

bool judge_ask(const JudgeRequest *request, GString *reply, GError **error)
{
    const Judge *judge = find_judge(request->judge, error);
    g_assert(!judge || judge->ask);
    return judge && judge->ask(request, request->judge + strlen(judge->name), reply, error);
}
