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

static bool ask_command(const JudgeRequest *request, const char *command, GString *reply,
                        GError **error)
{
    const ProcessSpec spec = { .argv = LIST("/bin/sh", "-c", command),
                               .dir = request->dir,
                               .input = request->prompt };
    return judge_run_plain(request, &spec, reply, error);
}

static bool ask_acp(const JudgeRequest *request, const char *command, GString *reply,
                    GError **error)
{
    const ProcessSpec spec = { .argv = LIST("/bin/sh", "-c", command), .dir = request->dir };
    const AcpTask task = { .dir = request->root,
                           .prompt = request->prompt,
                           .policy = &acp_read_only };
    return judge_run_acp(request, &spec, &task, reply, error);
}

static const Judge judges[] = {
    { "devin",
      devin_ask,
      { "auth", "status" },
      "(?i)not logged in",
      "devin auth login",
      devin_has_key },
    { "claude",
      claude_ask,
      { "auth", "status" },
      "(?i)\"loggedIn\": *false|not logged in",
      "claude auth login",
      NULL },
    { "codex",
      codex_ask,
      { "login", "status" },
      "(?i)not logged in",
      "codex login",
      codex_has_other_login },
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

bool judge_is_script(const char *spec)
{
    const Judge *judge = find_judge(spec, NULL);
    return judge && judge->ask == ask_command;
}

bool judge_may_tell_tokens(const char *spec)
{
    const Judge *judge = find_judge(spec, NULL);
    return judge && judge->ask && judge->ask != ask_command;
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
        .dir = "/", /* a login in the project's settings is none for the judge */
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

char *judge_choose(GError **error)
{
    g_autoptr(GError) logged_out = NULL;
    for (const char *const *name = LIST("devin", "claude", "codex"); *name; name++)
        if (judge_is_present(*name, NULL) &&
            judge_is_logged_in(*name, logged_out ? NULL : &logged_out))
            return g_strdup(*name);
    failure(error, "there is no judge: %s",
            logged_out ? logged_out->message : "none of devin, claude and codex is installed");
    return NULL;
}

bool judge_ask(const JudgeRequest *request, GString *reply, GError **error)
{
    const Judge *judge = find_judge(request->judge, error);
    g_assert(!judge || judge->ask);
    return judge && judge->ask(request, request->judge + strlen(judge->name), reply, error);
}
