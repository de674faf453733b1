/* An agent's program, driven one turn at a time. It knows nothing of goals.
 *
 * An agent is named by a spec: devin, claude, codex, acp:COMMAND or cmd:COMMAND. */
#pragma once

#include "goalctl/base/process.h"

typedef struct Agent Agent;

/* `args` go to its program. It may run the agent's verbs through `goalctl`, which is our own path.
 * Fails if the spec is wrong or the program is not installed. Nothing is started yet. */
Agent *agent_new(const char *spec, const GPtrArray *args, const char *goalctl, GError **error);
/* Ends all of its processes. */
void agent_free(Agent *agent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agent, agent_free)

const char *agent_spec(const Agent *agent);
/* The same spec names a judge that cannot write. */
bool agent_can_judge(const Agent *agent);
/* False if it is certain that no turn will tell its tokens. */
bool agent_may_tell_tokens(const Agent *agent);
/* False if it may be at work for hours, and print nothing. */
bool agent_reports_steps(const Agent *agent);
/* How the user can let it do what it was refused. */
const char *agent_permission_cure(const Agent *agent);

/* A call that has ended. */
typedef struct {
    const char *command;          /* NULL unless a shell ran it on the files as they are now */
    const char *output, *workdir; /* or NULL */
    int exit;                     /* or UNKNOWN */
} ToolCall;

typedef enum {
    REMARK_MESSAGE,
    REMARK_COMMAND, /* or the name of another call */
} Remark;

typedef struct {
    void (*remarks)(Remark kind, const char *text, void *data);
    void (*used_tool)(const ToolCall *call, void *data);
    bool (*permits)(const char *what, void *data); /* never asked about the agent's verbs */
    /* Whether the agent still waits for what it left running, this long after its result. */
    bool (*is_waiting)(Millis waited, void *data);
    void *data;
} TurnListener;

typedef struct {
    const char *dir;
    const char *const *env; /* as in ProcessSpec */
    const char *prompt, *prompt_file;
    Millis idle_timeout; /* 0 is none */
    const Watch *watch;
    TurnListener listener;
} TurnRequest;

typedef enum {
    TURN_FAILED,
    TURN_CANCELLED, /* by the watch */
    TURN_CUT_SHORT, /* by a limit or a rule of its own, before it had finished */
    TURN_FINISHED,
} TurnEnding;

typedef struct {
    TurnEnding ending;
    char *message;   /* its last, or NULL */
    char *problem;   /* for TURN_FAILED */
    bool needs_user; /* no retry can mend that problem */
    int64_t tokens;  /* of this turn alone, or UNKNOWN */
    int refusals;    /* calls that it had no permission for */
} Turn;

/* A turn is over soon after its result, whether or not the program leaves. If it does not, or the
 * turn failed or was cancelled, none of its processes is left. */
Turn agent_take_turn(Agent *agent, const TurnRequest *request);
void turn_clear(Turn *turn);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turn, turn_clear)

/* The next turn goes on with the session of the last. */
bool agent_remembers(const Agent *agent);
/* Also ends whatever its turns left running. */
void agent_forget(Agent *agent);
