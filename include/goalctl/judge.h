/* From the record to a prompt, from the prompt to a reply, and from the reply to a verdict.
 *
 * A judge is named by a spec: devin, claude, codex, acp:COMMAND, cmd:COMMAND or checks. */
#pragma once

#include "goalctl/model/record.h"

#define MAX_REPLY (4 * MIB)

/* ---- The prompt ---- */

typedef struct {
    char *path, *text;
} Attachment;

typedef struct {
    char *text;
    char *fence;            /* the random marker around recorded content */
    GPtrArray *attachments; /* the whole of each part that was cut, for the caller to write */
} Prompt;

/* Stays within the goal's prompt_kib, and announces every cut. */
Prompt *prompt_build(const ClaimRecord *record);
void prompt_free(Prompt *prompt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prompt, prompt_free)

/* ---- The reply ---- */

/* Fails unless it holds one clear verdict. Sets neither `by`, `time` nor `iteration`. */
Verdict *reply_read(const char *reply, const char *fence, GError **error);

/* ---- Judges ---- */

bool judge_validate(const char *spec, GError **error);
/* False for `checks`, which is asked through judge_by_checks. */
bool judge_is_model(const char *spec);
/* Fails if the judge's program is not installed. */
bool judge_is_present(const char *spec, GError **error);
/* Fails with ERROR_LOGIN if the judge's program says that it has no login. */
bool judge_is_logged_in(const char *spec, GError **error);

typedef struct {
    const char *judge, *model;
    const char *root, *dir; /* of the goal */
    const char *guard;      /* the value for INSIDE_VARIABLE */
    const char *prompt;
    Millis deadline;              /* on the steady clock */
    const char *const *read_only; /* folders, for the sandbox; NULL for none */
    const Watch *watch;
} JudgeRequest;

/* Appends to `reply` what the judge said, even if it then failed. */
bool judge_ask(const JudgeRequest *request, GString *reply, GError **error);
/* The same through `devin acp`, whatever request->judge is. */
bool judge_ask_devin_acp(const JudgeRequest *request, GString *reply, GError **error);

/* The verdict that the recorded facts allow when no model reads the objective. */
Verdict *judge_by_checks(const ClaimRecord *record);

/* ---- The client's side of one ACP conversation. It does no I/O. ---- */

typedef struct {
    const char *kind, *title; /* NULL where the agent has not said */
} AcpToolCall;

/* What the agent may do. */
typedef struct {
    /* Given the ids of the modes on offer, names one, or NULL to leave the mode alone. The
     * conversation fails unless the agent enters that mode and stays in it. */
    const char *(*choose_mode)(const GPtrArray *offered);
    const char *mode_name; /* what an error calls that mode */
    bool (*permits)(const AcpToolCall *call, void *data);
    void *data;
} AcpPolicy;

/* A judge's: the most careful mode on offer, and leave only to read and search. */
extern const AcpPolicy acp_read_only;

typedef struct {
    const char *dir, *prompt;
    const AcpPolicy *policy;
    /* The parameters of `authenticate`, should the agent want a login. With NULL, it is the first
     * method on offer that needs nobody's help. */
    const cJSON *login;
} AcpTask;

typedef struct AcpClient AcpClient;

/* Appends the first request to `out`. `task` and `answer` must outlive the client. */
AcpClient *acp_client_new(const AcpTask *task, GString *answer, GString *out);
/* Takes the agent's bytes and appends what to send back. False once the conversation is over. */
bool acp_client_feed(AcpClient *client, const char *bytes, size_t length, GString *out);
/* True if the agent ended its turn. */
bool acp_client_finish(AcpClient *client, GError **error);
void acp_client_free(AcpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AcpClient, acp_client_free)
