/* An ACP agent at work. One process serves all the turns of a session. */
#include "internal.h"

#include "goalctl/base/text.h"

#define GREETING_TIME (2 * MINUTE) /* `npx` may have to fetch the agent first */

struct AcpSession {
    Child *child;
    AcpClient *client;
    AcpTask task;
    AcpPolicy policy;
    GString *answer;
    const char *goalctl;
    /* Of the turn under way. */
    const TurnRequest *request;
    Turn *turn;
    Millis began;
    size_t told;           /* how much of the answer was passed on */
    GHashTable *announced; /* the names of the open calls */
    bool is_mute;
};

static const char *name_of(const AcpToolCall *call)
{
    if (call->command)
        return call->command;
    return call->title ? call->title : "a tool that it does not name";
}

/* A message comes in chunks, which may cut a secret in two, so it is passed on only when whole. */
static void tell_message(AcpSession *session)
{
    const TurnListener *listener = &session->request->listener;
    if (session->told < session->answer->len)
        listener->remarks(REMARK_MESSAGE, session->answer->str + session->told, listener->data);
    session->told = session->answer->len;
}

static void announce(AcpSession *session, const AcpToolCall *call)
{
    const TurnListener *listener = &session->request->listener;
    if (!g_hash_table_add(session->announced, g_strdup(name_of(call))))
        return;
    tell_message(session);
    listener->remarks(REMARK_COMMAND, name_of(call), listener->data);
}

static bool permits(const AcpToolCall *call, void *data)
{
    AcpSession *session = data;
    const TurnListener *listener = &session->request->listener;
    announce(session, call);
    if (command_is_verb(call->command, session->goalctl) ||
        listener->permits(name_of(call), listener->data))
        return true;
    session->turn->refusals++;
    return false;
}

static void observe(const AcpToolCall *call, void *data)
{
    AcpSession *session = data;
    const TurnListener *listener = &session->request->listener;
    announce(session, call);
    if (!call->is_over)
        return;
    g_hash_table_remove(session->announced, name_of(call));
    bool has_run = !call->has_failed || call->exit != UNKNOWN;
    const ToolCall ended = { has_run ? call->command : NULL, call->output, call->workdir,
                             call->exit };
    listener->used_tool(&ended, listener->data);
}

static bool feed(const char *bytes, size_t length, GString *reply, void *data)
{
    return acp_client_feed(((AcpSession *)data)->client, bytes, length, reply);
}

/* A program that does not speak ACP mostly just waits for input. */
static bool is_cancelled(void *data)
{
    AcpSession *session = data;
    const Watch *watch = session->request->watch;
    session->is_mute =
        !acp_client_has_session(session->client) && clock_steady() - session->began > GREETING_TIME;
    return session->is_mute || watch->is_cancelled(watch->data);
}

static AcpSession *session_new(const Agent *agent, const TurnRequest *request, GString *greeting)
{
    AcpSession *session = g_new(AcpSession, 1);
    *session = (AcpSession){
        .task = { .dir = request->dir, .prompt = request->prompt, .policy = &session->policy },
        .policy = { .permits = permits, .observe = observe, .data = session },
        .answer = g_string_new(NULL),
        .announced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .goalctl = agent->goalctl,
    };
    session->client = acp_client_new(&session->task, session->answer, greeting);
    return session;
}

void acp_session_free(AcpSession *session)
{
    child_free(session->child);
    acp_client_free(session->client);
    g_string_free(session->answer, true);
    g_hash_table_unref(session->announced);
    g_free(session);
}

static bool conclude(const AcpSession *session, const Process *process, Turn *turn, GError **error)
{
    turn->tokens = acp_client_tokens(session->client);
    turn_set_message(turn, session->answer->str);
    if (session->is_mute)
        return failure(error, "it opened no ACP session in 2 minutes; does it need an option, such "
                              "as --acp?");
    if (!turn_ended_well(turn, session->request, process, NULL, error))
        return false;
    if (!acp_client_was_cut_short(session->client))
        return acp_client_finish(session->client, error);
    turn->ending = TURN_CUT_SHORT;
    return true;
}

bool acp_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    g_autoptr(GString) input = g_string_new(NULL);
    if (agent->acp)
        acp_client_prompt(agent->acp->client, request->prompt, input);
    else
        agent->acp = session_new(agent, request, input);
    AcpSession *session = agent->acp;
    session->request = request;
    session->turn = turn;
    session->began = clock_steady();
    session->told = 0;
    g_hash_table_remove_all(session->announced);

    ProcessSpec spec = turn_process(agent, request);
    spec.argv = LIST("/bin/sh", "-c", agent->program);
    spec.input = input->str;
    spec.input_length = input->len;
    spec.converses = true;
    spec.listener = feed;
    spec.listener_data = session;
    spec.watch = &(Watch){ is_cancelled, session };
    if (!session->child && !(session->child = child_start(&spec, error)))
        return false;
    g_autoptr(Process) process = turn_attend(session->child, request, &spec);
    tell_message(session);
    return conclude(session, process, turn, error);
}
