#pragma once

#include "goalctl/agent.h"
#include "goalctl/agent/acp.h"

typedef struct AgentKind AgentKind;
typedef struct AcpSession AcpSession;
typedef void (*JsonListener)(const cJSON *object, void *data);

struct Agent {
    const AgentKind *kind;
    char *spec, *goalctl;
    char *program; /* its path, or a shell line that has the arguments */
    GStrv args;
    ProcessGroup *group; /* or NULL */
    /* The session, if there is one. */
    char *session;
    int64_t session_tokens; /* where the program tells a running total */
    AcpSession *acp;
};

/* ---- One file for each kind. Each fills in `turn`, and an error makes it a failure. ---- */

bool claude_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
bool codex_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
bool devin_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
bool shell_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
bool acp_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error);
void acp_session_free(AcpSession *session);

/* ---- attend.c: when a turn is over ---- */

/* Says whether the program's last word was its result. */
typedef struct {
    bool (*has_result)(void *data); /* NULL if only its exit can tell */
    void *data;
} Finish;

/* As child_attend. The ending is PROCESS_TIMED_OUT if the child was silent for too long. */
Process *turn_attend(Child *child, const TurnRequest *request, const ProcessSpec *spec);
/* The same for a program that serves one turn: PROCESS_DISMISSED if it stayed after its result. */
Process *turn_run(Agent *agent, const TurnRequest *request, const ProcessSpec *spec, Finish finish,
                  GError **error);

/* ---- prose.c: a program whose output is plain text ---- */

/* As turn_run. The output is passed on as it comes, and its end becomes the turn's message. */
Process *turn_run_prose(Agent *agent, const TurnRequest *request, ProcessSpec spec, Finish finish,
                        Turn *turn, GError **error);

/* ---- turn.c: what the kinds have in common ---- */

/* Lacks only the command, its input and the listener. */
ProcessSpec turn_process(const Agent *agent, const TurnRequest *request);
/* Fails if there is a `complaint`, or unless the program exited 0 or was dismissed. The error
 * quotes the complaint, or else the program's last words. */
bool turn_ended_well(Turn *turn, const TurnRequest *request, const Process *process,
                     const char *complaint, GError **error);
/* Appends, and keeps only the end. */
void keep_tail(GString *tail, const char *bytes, size_t length);
/* NULL changes nothing. */
void turn_set_message(Turn *turn, const char *message);
void agent_set_session(Agent *agent, const char *session);
/* What a running total has grown by. */
int64_t agent_tokens_since(Agent *agent, int64_t total);

/* ---- lines.c: a stream of JSON objects, one a line ---- */

typedef struct {
    JsonListener take;
    void *data;
    GString *line;
    bool is_overlong; /* the present line, which is skipped */
    /* It has had such a line, or one that is JSON-RPC but does not parse. */
    bool is_damaged;
} JsonLines;

JsonLines json_lines(JsonListener take, void *data);
/* An OutputListener. Any other line is taken for a banner or a log. */
bool json_lines_feed(const char *bytes, size_t length, GString *reply, void *lines);
void json_lines_clear(JsonLines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonLines, json_lines_clear)
/* Runs a program that takes the prompt on stdin, and prints a JSON object on each line. `take`
 * has the data of `finish`. */
Process *turn_stream(Agent *agent, const TurnRequest *request, GStrv argv, JsonListener take,
                     Finish finish, GError **error);

/* ---- verbs.c: the agent's own verbs, which need no permission ---- */

/* A permission rule for each. */
GPtrArray *verb_rules(const char *goalctl, const char *opening, const char *closing);
/* The shell line runs one of them, and can do nothing else. */
bool command_is_verb(const char *command, const char *goalctl);

/* ---- acp_calls.c ---- */

/* AcpToolCalls by their ids. */
GHashTable *acp_calls_new(void);
/* Takes in what `fields` say of a call, and lends the whole of it. With `titles_are_commands`, the
 * agent gives a shell's command in no other way. */
AcpToolCall *acp_calls_update(GHashTable *calls, const cJSON *fields, bool titles_are_commands);
