/* The table of hosts. */
#include "internal.h"

static char *folder_or(const char *variable, const char *in_home)
{
    const char *folder = g_getenv(variable);
    return folder && *folder ? g_strdup(folder) : g_build_filename(g_get_home_dir(), in_home, NULL);
}

static char *devin_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "devin", NULL);
}

static char *claude_folder(void)
{
    return folder_or("CLAUDE_CONFIG_DIR", ".claude");
}

static char *codex_folder(void)
{
    return folder_or("CODEX_HOME", ".codex");
}

#define COMMON_EVENTS                                                                              \
    { "SessionStart", EVENT_SESSION_START, NULL }, { "UserPromptSubmit", EVENT_PROMPT, NULL },     \
        { "PostToolUse", EVENT_TOOL, NULL }, { "Stop", EVENT_STOP, NULL },                         \
    {                                                                                              \
        "SessionEnd", EVENT_SESSION_END, NULL                                                      \
    }

/* One name that Devin does not know disables every hook in the file. */
static const HookEvent devin_events[] = { COMMON_EVENTS,
                                          { "PreToolUse", EVENT_SUBAGENT_START,
                                            "^(run_subagent|sidekick)$" },
                                          { "PostCompaction", EVENT_COMPACTED, NULL },
                                          { 0 } };
static const HookEvent claude_events[] = { COMMON_EVENTS,
                                           { "PostToolUseFailure", EVENT_TOOL, NULL },
                                           { 0 } };
static const HookEvent codex_events[] = { COMMON_EVENTS,
                                          { "PreToolUse", EVENT_AGENT_MESSAGE, ".*send_input" },
                                          { 0 } };

static const Host hosts[] = {
    {
        .name = "devin",
        .title = "Devin",
        .oldest_version = "3000.5.20",
        .events = devin_events,
        .project_variable = "DEVIN_PROJECT_DIR",
        .read_tool_call = devin_read_tool_call,
        .user_folder = devin_folder,
        .user_config = "config.json",
        .project_config = ".devin/config.json",
        .project_skills = ".devin/skills",
        .rule_opening = "Exec(",
        .rule_closing = ")",
        .next_steps =
            "Start a new Devin session in your project, and type:\n\n    /goalctl <objective>",
        .silence_cure = "start a new Devin session, since hooks load at the start, and look for "
                        "goalctl in /hooks",
    },
    {
        .name = "claude",
        .title = "Claude Code",
        .tried_version = "2.1.358",
        .events = claude_events,
        .project_variable = "CLAUDE_PROJECT_DIR",
        .read_tool_call = claude_read_tool_call,
        .expect_echoes = claude_expect_echoes,
        .transcript_format = &claude_transcript,
        .user_folder = claude_folder,
        .user_config = "settings.json",
        .project_config = ".claude/settings.json",
        .project_skills = ".claude/skills",
        .rule_opening = "Bash(",
        .rule_closing = ":*)",
        .cap_variable = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP",
        .next_steps =
            "Start a new Claude Code session in your project, and type:\n\n    /goal <objective>",
        .silence_cure = "start a new Claude Code session, and look for goalctl in /hooks",
    },
    {
        .name = "codex",
        .title = "Codex",
        .tried_version = "0.177.3",
        .events = codex_events,
        .read_tool_call = codex_read_tool_call,
        .expect_echoes = codex_expect_echoes,
        .transcript_format = &codex_transcript,
        .user_folder = codex_folder,
        .user_config = "hooks.json",
        .user_skills = ".agents/skills",
        .project_config = ".codex/hooks.json",
        .project_skills = ".agents/skills",
        .next_steps =
            "Codex skips hooks that you have not trusted. Start `codex` in your project, and "
            "trust\ngoalctl's when it offers to review them. Then type:\n\n    $goal <objective>",
        .silence_cure = "start `codex` and trust goalctl's hooks when it offers to review them; "
                        "until then it skips them without a word",
    },
};

const Host *const devin_host = &hosts[0], *const claude_host = &hosts[1];

const Host *host_at(size_t index)
{
    return index < G_N_ELEMENTS(hosts) ? &hosts[index] : NULL;
}

const Host *host_find(const char *name, GError **error)
{
    for (const Host *host = hosts; host < hosts + G_N_ELEMENTS(hosts); host++)
        if (!name || g_ascii_strcasecmp(name, host->name) == 0)
            return host;
    misuse(error, "'%s' is no host; choose devin, claude or codex", name);
    return NULL;
}

const char *host_name(const Host *host)
{
    return host->name;
}

static const char *first_set(const char *const *variables)
{
    for (; *variables; variables++)
        if (g_getenv(*variables) && *g_getenv(*variables))
            return g_getenv(*variables);
    return NULL;
}

const char *host_shell_session(void)
{
    return first_set(LIST("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"));
}

bool host_runs_this_shell(void)
{
    return host_shell_session() ||
           first_set(LIST("CHISEL_SESSION_DB", "AI_AGENT", "GEMINI_CLI", "COPILOT_CLI"));
}
