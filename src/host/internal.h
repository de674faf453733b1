#pragma once

#include "goalctl/host.h"

#define SKILL_MARKER "goalctl-request"

/* For patterns. With the no-break and zero-width spaces that come along with pasted text. */
#define SPACE "(?:\\s|\\xc2\\xa0|\\xe2\\x80\\x8b|\\xef\\xbb\\xbf)"
#define CLOSING "(?:[.!?,;]|" SPACE "|…|。|！)*+\\z"

typedef struct {
    const char *name;
    EventKind kind;
    const char *matcher; /* or NULL for every tool */
} HookEvent;

struct Host {
    const char *name, *title;
    const char *oldest_version;   /* older ones are known not to work; or NULL */
    const char *tried_version;    /* older ones may well work; or NULL */
    const HookEvent *events;      /* ends with an empty one */
    const char *project_variable; /* names the project's folder in a hook, or NULL */
    void (*read_tool_call)(const cJSON *payload, Event *event);
    /* Notes the words of an agent's that will come back as a prompt; NULL if none can. */
    bool (*expect_echoes)(const cJSON *payload, const Event *event, GError **error);
    const TranscriptFormat *transcript_format; /* NULL if it tells of no tokens */

    char *(*user_folder)(void);
    const char *user_config; /* within that folder */
    const char *user_skills; /* within the home folder; NULL for "skills" in the user folder */
    const char *project_config, *project_skills;
    const char *rule_opening, *rule_closing; /* around a pre-approved command, or NULL */
    const char *cap_variable;                /* limits blocks in a row, or NULL */

    const char *next_steps;   /* after installing */
    const char *silence_cure; /* if no hook has fired */
};

extern const Host *const devin_host, *const claude_host;

/* ---- tools.c ---- */

/* The call that is about to be made runs a subagent, and ends when that does. */
bool devin_starts_subagent(const cJSON *payload);
void devin_read_tool_call(const cJSON *payload, Event *event);
void claude_read_tool_call(const cJSON *payload, Event *event);
void codex_read_tool_call(const cJSON *payload, Event *event);

/* ---- speaker.c ---- */

typedef enum {
    SPEAKER_OTHER,    /* the host, another agent, or nobody that is known */
    SPEAKER_DOUBTFUL, /* it looks like a host's frame, or only begins as an echo does */
    SPEAKER_ECHO,     /* the words are ones that the agent scheduled or sent */
    SPEAKER_USER,
} Speaker;

/* The one place that decides it. Ask once for each prompt: an echo is used up by arriving. */
Speaker speaker_of(const cJSON *payload, const Event *event);
bool claude_expect_echoes(const cJSON *payload, const Event *event, GError **error);
bool codex_expect_echoes(const cJSON *payload, const Event *event, GError **error);

/* ---- echoes.c. The event must have a session. ---- */

typedef struct {
    const char *text; /* or NULL, for nothing */
    const char *call; /* the id of the call that arranged it; NULL if it is only listed again */
    bool recurs;
} Echo;

bool echo_expect(const Event *event, const Echo *echo, GError **error);
/* SPEAKER_USER if no echo that is expected could be in the prompt. */
Speaker echo_speaker(const Event *event, const char *prompt);

/* ---- transcripts.c ---- */

extern const TranscriptFormat claude_transcript, codex_transcript;

/* ---- controls.c ---- */

/* Reads the words after the trigger, if they are about goals and no objective. Gives what is left
 * of them, which is options and an amendment's text; or NULL for an objective. */
const char *control_read(Request *request, const char *words, const char *trigger);

/* ---- layout.c: where a copy of the hooks lives, and how to recognise it ---- */

char *config_path(const Host *host, Scope scope, const char *dir);
char *skill_path(const Host *host, Scope scope, const char *dir, const char *skill);
bool skill_is_ours(const char *path);
char *hook_command(const InstalledHooks *installed);
/* The program that a handler runs, if it is one of ours; else NULL. */
char *handler_program(const cJSON *handler);
/* The program of our first handler for that event; else NULL. */
char *config_program(const cJSON *config, const char *event);
bool config_is_armed(const cJSON *config, const Host *host);

/* ---- config.c: editing the text of a host's settings ---- */

/* `original` is the settings before the first install, or NULL if there were none. */
bool config_arm(GString *text, const InstalledHooks *installed, const cJSON *original,
                GError **error);
bool config_disarm(GString *text, const Host *host, const cJSON *original, GError **error);
/* One of our rules lets the agent use that verb unasked. */
bool config_approves(const cJSON *config, const Host *host, const char *verb);

/* ---- instructions.c and open_criteria.c ---- */

/* How the agent runs goalctl. */
typedef struct {
    const char *program;
    bool lacks_progress; /* that verb would wait for the user's approval */
} Verbs;

/* The words for a NOTICE_STARTED, NOTICE_BRIEFING or NOTICE_CONTINUE, in about `max` bytes. */
char *instructions_for(const Notice *notice, const Verbs *verbs, size_t max);
/* Their count, and as many of the open ones as fit, less what `said` has already. "" if the goal
 * has no criteria. */
char *open_criteria_text(const Notice *notice, const char *said, size_t max);

/* ---- heartbeat.c ---- */

/* JSON with "time", "event" and "path"; NULL if no hook has fired. */
cJSON *heartbeat_read(const Host *host);
