/* From the record to a prompt, from the prompt to a reply, and from the reply to a verdict.
 *
 * A judge is named by a spec: devin, claude, codex, acp:COMMAND, cmd:COMMAND or checks. */
#pragma once

#include "goalctl/agent/acp.h"
#include "goalctl/base/place.h"
#include "goalctl/model/record.h"

/* ---- The prompt ---- */

typedef struct {
    char *path, *text;
} Attachment;

typedef struct {
    char *text;             /* all but its question */
    char *fence;            /* the random marker around recorded content */
    GPtrArray *attachments; /* the whole of each part that was cut, for the caller to write */
} Prompt;

/* Stays within the goal's prompt_kib, and announces every cut. Attachments go in `folder`. */
Prompt *prompt_build(const ClaimRecord *record, const char *folder);
void prompt_free(Prompt *prompt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prompt, prompt_free)

typedef struct {
    GPtrArray *criteria;   /* to grade in this call; none if the judge is to make the list */
    bool is_part;          /* others are graded in other calls */
    const char *objection; /* to the first reply, if this is the second asking; else NULL */
} Question;

char *prompt_with_question(const Prompt *prompt, const ClaimRecord *record,
                           const Question *question);

/* ---- The reply ---- */

typedef struct {
    Verdict *verdict; /* as the judge stated it: no requirement has an id, nor is checked */
    char *doubt;      /* a line that seems to grade, and is no REQUIREMENT line; or NULL */
    char *unread;     /* a REQUIREMENT line that has no one grade; or NULL */
} JudgeReply;

/* Fails unless it holds one clear verdict. */
JudgeReply *reply_read(const char *text, const char *fence, GError **error);
void reply_free(JudgeReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JudgeReply, reply_free)
/* As in "none." */
bool reply_says_nothing(const char *section);

/* ---- Drafting a plan ---- */

char *draft_prompt(const char *objective, const Place *place);
/* The Markdown of a reply, printable, less reasoning, chatter and an outer fence. It may be no
 * plan. */
char *draft_read(const GString *reply, guint *questions, GError **error);

/* ---- Judges ---- */

bool judge_validate(const char *spec, GError **error);
/* False for `checks`, which has no program to ask. */
bool judge_is_model(const char *spec);
/* It is `cmd:`, which may be a model or a plain script. */
bool judge_is_script(const char *spec);
/* False if it is certain that its program will not tell its tokens. */
bool judge_may_tell_tokens(const char *spec);
/* Fails if the judge's program is not installed. */
bool judge_is_present(const char *spec, GError **error);
/* Fails with ERROR_LOGIN if the judge's program says that it has no login. */
bool judge_is_logged_in(const char *spec, GError **error);
/* The first of devin, claude and codex that is installed and logged in. */
char *judge_choose(GError **error);

typedef struct {
    const char *judge, *model;
    const char *root, *dir;  /* of the goal */
    const char *attachments; /* a further folder that it must be able to read; or NULL */
    const char *guard;       /* the value for INSIDE_VARIABLE */
    const char *prompt;
    Millis deadline;              /* on the steady clock */
    const char *const *read_only; /* folders, for the sandbox; NULL for none */
    const Watch *watch;
    int64_t *tokens; /* gains what the call spent, if the program tells; it may be NULL */
} JudgeRequest;

/* Appends to `reply` what the judge said, even if it then failed. */
bool judge_ask(const JudgeRequest *request, GString *reply, GError **error);
/* The same through `devin acp`, whatever request->judge is. */
bool judge_ask_devin_acp(const JudgeRequest *request, GString *reply, GError **error);

/* What an ACP judge may do: the most careful mode on offer, and leave only to read and search. */
extern const AcpPolicy acp_read_only;
