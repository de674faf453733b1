/* What comes in from a host, and what goes back to people. */
#pragma once

#include "goalctl/model/goal.h"

#define DEFAULT_STOP_TIMEOUT (1200 * SECOND)

typedef enum {
    EVENT_IGNORED,
    EVENT_SESSION_START,
    EVENT_PROMPT,
    EVENT_SUBAGENT_START,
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
    REQUEST_INVALID,
} RequestKind;

/* What a prompt asks of goalctl. */
typedef struct {
    RequestKind kind;
    char *text;   /* the message, the objective, or what is invalid */
    cJSON *flags; /* for REQUEST_START */
    int goal;     /* or 0 */
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

typedef struct {
    EventKind kind;
    const char *name; /* the host's */
    char *host;
    char *session; /* or NULL */
    char *dir;
    Millis began;        /* on the steady clock */
    Millis stop_timeout; /* as installed */
    Request request;
    char *command, *output; /* of a shell tool, or NULL */
    char *workdir;          /* where it ran, if the host tells; may be relative to `dir` */
    int exit;
    Millis duration;
    bool ends_subagent;
    bool is_subagents; /* the host says that a subagent made the call */
    char *last_message;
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

typedef struct {
    NoticeKind kind;
    Goal *goal;           /* or NULL */
    char *text;           /* what just happened, or NULL */
    GPtrArray *additions; /* for a briefing or a continuation, if there are any; else NULL */
    bool is_elsewhere;    /* the goal's folder is outside the session's work tree */
} Notice;

GPtrArray *notices_new(void);
Notice *notices_add(GPtrArray *notices, NoticeKind kind, Goal *goal, const char *text);
