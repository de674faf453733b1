/* The client's side of one session of the Agent Client Protocol, for a judge or a working agent.
 * It does no I/O. */
#pragma once

#include "goalctl/base/json.h"

#define MAX_REPLY (4 * MIB)

/* Each string is NULL where the agent has not said. */
typedef struct {
    char *kind, *title;
    char *command, *workdir, *output; /* of a shell */
    int exit;                         /* or UNKNOWN */
    bool is_over, has_failed;
} AcpToolCall;

/* What the agent may do. */
typedef struct {
    /* Given the ids of the modes on offer, names one, or NULL to leave the mode alone. The
     * conversation fails unless the agent enters that mode and stays in it. It may be NULL. */
    const char *(*choose_mode)(const GPtrArray *offered);
    const char *mode_name; /* what an error calls that mode */
    bool (*permits)(const AcpToolCall *call, void *data);
    /* Hears of each change to a tool call. It may be NULL. */
    void (*observe)(const AcpToolCall *call, void *data);
    void *data;
} AcpPolicy;

typedef struct {
    const char *dir;
    const char *prompt; /* the first */
    const AcpPolicy *policy;
    /* The parameters of `authenticate`, should the agent want a login. With NULL, it is the first
     * method on offer that needs nobody's help. */
    const cJSON *login;
} AcpTask;

typedef struct AcpClient AcpClient;

/* Appends the first request to `out`. `task` and `answer` must outlive the client. */
AcpClient *acp_client_new(const AcpTask *task, GString *answer, GString *out);
/* Takes the agent's bytes and appends what to send back. False once the turn is over. */
bool acp_client_feed(AcpClient *client, const char *bytes, size_t length, GString *out);
bool acp_client_has_session(const AcpClient *client);
/* True if the agent ended its turn. */
bool acp_client_finish(AcpClient *client, GError **error);
/* The turn ended at a limit of the agent's own, and the session can go on. */
bool acp_client_was_cut_short(const AcpClient *client);
/* What the last turn spent, or UNKNOWN. */
int64_t acp_client_tokens(const AcpClient *client);
/* Begins another turn, after one that the agent ended or cut short. */
void acp_client_prompt(AcpClient *client, const char *prompt, GString *out);
void acp_client_free(AcpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AcpClient, acp_client_free)
