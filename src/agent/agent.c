/* The table of agents, and the life of one. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

struct AgentKind {
    const char *name; /* with a colon if a command follows */
    bool (*take_turn)(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
    bool is_opaque;     /* it tells nothing but its exit status, and has no read-only mode */
    bool reports_steps; /* as it takes them */
    const char *permission_cure;
};

static const AgentKind kinds[] = {
    { "devin", devin_take_turn, false, false,
      "allow them in Devin's settings, or pass a mode, as in --agent-arg=--permission-mode=smart" },
    { "claude", claude_take_turn, false, true,
      "allow them in Claude Code's settings, or pass, say, "
      "--agent-arg=--permission-mode=acceptEdits --agent-arg=--allowedTools=Bash" },
    { "codex", codex_take_turn, false, true,
      "trust the project in Codex, or pass --agent-arg=--sandbox=workspace-write" },
    { "acp:", acp_take_turn, false, true, "answer at a terminal, or pass --approve-all" },
    { "cmd:", shell_take_turn, true, false, NULL },
};

static bool takes_command(const AgentKind *kind)
{
    return g_str_has_suffix(kind->name, ":");
}

static const AgentKind *find_kind(const char *spec, GError **error)
{
    for (const AgentKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        size_t length = strlen(kind->name);
        if (g_ascii_strncasecmp(spec, kind->name, length) == 0 &&
            takes_command(kind) == (spec[length] != 0))
            return kind;
    }
    misuse(error, "'%s' is no agent; choose devin, claude, codex, acp:COMMAND or cmd:COMMAND",
           spec);
    return NULL;
}

static char *shell_line(const char *command, const GPtrArray *args)
{
    GString *line = g_string_new(command);
    EACH (const char, arg, args) {
        g_autofree char *word = text_shell_word(arg);
        g_string_append_printf(line, " %s", word);
    }
    return g_string_free(line, false);
}

Agent *agent_new(const char *spec, const GPtrArray *args, const char *goalctl, GError **error)
{
    g_autofree char *trimmed = text_trim(spec);
    const AgentKind *kind = find_kind(trimmed, error);
    if (!kind)
        return NULL;
    const char *command = trimmed + strlen(kind->name);
    char *program = takes_command(kind) ? shell_line(command, args) : agent_program(kind->name);
    if (!program) {
        failure(error,
                "cannot find the agent '%s' on PATH or in ~/.local/bin; install it, or name "
                "another --agent",
                kind->name);
        return NULL;
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    EACH (const char, arg, args)
        g_strv_builder_add(words, arg);
    Agent *agent = g_new(Agent, 1);
    *agent = (Agent){ .kind = kind,
                      .spec = g_strconcat(kind->name, command, NULL),
                      .goalctl = g_strdup(goalctl),
                      .program = program,
                      .args = g_strv_builder_end(words) };
    return agent;
}

void agent_free(Agent *agent)
{
    if (!agent)
        return;
    agent_forget(agent);
    g_free(agent->spec);
    g_free(agent->goalctl);
    g_free(agent->program);
    g_strfreev(agent->args);
    g_free(agent);
}

const char *agent_spec(const Agent *agent)
{
    return agent->spec;
}

bool agent_can_judge(const Agent *agent)
{
    return !agent->kind->is_opaque;
}

bool agent_may_tell_tokens(const Agent *agent)
{
    return !agent->kind->is_opaque;
}

bool agent_reports_steps(const Agent *agent)
{
    return agent->kind->reports_steps;
}

const char *agent_permission_cure(const Agent *agent)
{
    return agent->kind->permission_cure;
}

static void end_processes(Agent *agent)
{
    g_clear_pointer(&agent->acp, acp_session_free);
    g_clear_pointer(&agent->group, process_group_free);
}

Turn agent_take_turn(Agent *agent, const TurnRequest *request)
{
    Turn turn = { .ending = TURN_FINISHED, .tokens = UNKNOWN };
    g_autoptr(GError) error = NULL;
    if (!agent->group)
        agent->group = process_group_new(REACH_STRAYS, &error);
    if (agent->group && agent->kind->take_turn(agent, request, &turn, &error))
        return turn;
    if (turn.ending != TURN_CANCELLED) {
        turn.ending = TURN_FAILED;
        turn.problem = g_strdup(error->message);
    }
    end_processes(agent);
    return turn;
}

bool agent_remembers(const Agent *agent)
{
    return agent->session || agent->acp;
}

void agent_forget(Agent *agent)
{
    end_processes(agent);
    g_clear_pointer(&agent->session, g_free);
    agent->session_tokens = 0;
}
