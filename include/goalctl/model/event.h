/* What comes in from a host, and what goes back to people. */
#pragma once

#include "goalctl/model/criteria.h"
#include "goalctl/model/goal.h"

#define DEFAULT_STOP_TIMEOUT (1200 * SECOND)
/* The part of the host's time-out that a Stop may use. */
Millis stop_allowance(Millis stop_timeout);

typedef enum {
    EVENT_IGNORED,
    EVENT_SESSION_START,
    EVENT_PROMPT,
    EVENT_SUBAGENT_START,
    EVENT_AGENT_MESSAGE, /* one agent is about to write to another */
    EVENT_TOOL,
    EVENT_COMPACTED,
    EVENT_STOP,
    EVENT_SESSION_END,
} EventKind;

typedef enum {
    REQUEST_NONE, /* not typed by the user */
    REQUEST_MESSAGE,
    REQUEST_STOP_WORD,
    REQUEST_START,
    REQUEST_STATUS,
    REQUEST_PAUSE,
    REQUEST_RESUME,
    REQUEST_CLEAR,
    REQUEST_AMEND,
    REQUEST_INVALID, /* or one for help: its text is all the answer */
} RequestKind;

/* What a prompt asks of goalctl. */
typedef struct {
    RequestKind kind;
    char *text;   /* the message, the objective, the amendment, or what is invalid */
    cJSON *flags; /* to start or amend with; NULL for a plain resume */
    int goal;     /* or 0 */
} Request;

/* What the user types in that host before an objective or a control, such as "/goal". */
const char *trigger_in(const char *host);

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* One answer of the agent's model. A transcript may tell of it several times. */
typedef struct {
    char *id;    /* or NULL */
    Millis time; /* or UNKNOWN */
    int64_t tokens;
} Answer;

/* How a host writes down its sessions: in files with one JSON object a line. */
typedef struct {
    const char *marker; /* a line without it has no tokens */
    /* Gives UNKNOWN tokens for a line that tells of no answer. */
    Answer (*read_answer)(const cJSON *line, const char *session);
    GPtrArray *(*find_subagents)(const char *transcript); /* their files; it may be NULL */
} TranscriptFormat;

typedef struct {
    EventKind kind;
    const char *name; /* the host's */
    char *host;
    char *session; /* or NULL */
    char *dir;
    Millis began;        /* on the steady clock */
    Millis stop_timeout; /* as installed */
    Request request;
    bool is_doubtful;       /* a prompt that is not taken for the user's, though it may be */
    char *warning;          /* for the user, about how the event was read; or NULL */
    char *command, *output; /* of a shell tool, or NULL */
    char *workdir;          /* the shell's, if the host tells; may be relative to `dir` */
    int exit;
    Millis duration;
    bool ends_subagent; /* the call that started one is over, though it may go on in the background
                         */
    bool is_subagents;  /* the host says that the event is a subagent's */
    char *last_message;
    char *background_task; /* at a Stop: one that still runs and will wake the agent, or NULL */
    char *transcript;      /* NULL unless the host keeps one that tells of tokens */
    const TranscriptFormat *transcript_format;
} Event;

void event_clear(Event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Event, event_clear)

typedef enum {
    NOTICE_STARTED,  /* tell the agent of its new goal */
    NOTICE_BRIEFING, /* remind it */
    NOTICE_ORPHAN,   /* a goal here has no owner */
    NOTICE_STATUS,
    NOTICE_CONTINUE, /* the only one that blocks a Stop */
    NOTICE_ENDED,
    NOTICE_WARNING,
    NOTICE_REFUSED, /* the user's request failed */
} NoticeKind;

#define FEEDBACK_FILE "feedback.md" /* in the goal's part of the agent's folder */

typedef struct {
    NoticeKind kind;
    Goal *goal;        /* or NULL */
    char *text;        /* what just happened, or NULL */
    bool is_elsewhere; /* the goal's folder is outside the session's work tree */
    /* The rest is for one that instructs the agent. Each is NULL if there is none. */
    GPtrArray *additions;
    Criteria *criteria;
    char *feedback;      /* on the last claim that was settled */
    char *open_feedback; /* a judge's from before that, which still stands */
    bool has_plan;
} Notice;

/* It tells the agent what to do. */
bool notice_instructs(const Notice *notice);
GPtrArray *notices_new(void);
Notice *notices_add(GPtrArray *notices, NoticeKind kind, Goal *goal, const char *text);
