/* All that differs between Devin, Claude Code and Codex: payloads, replies and installing. */
#pragma once

#include "goalctl/model/event.h"

#define MAX_PAYLOAD (64 * MIB)
#define MAX_INJECTED (8 * KIB - 1)

typedef struct Host Host;

const Host *host_find(const char *name, GError **error); /* NULL gives Devin */
const Host *host_at(size_t index);                       /* NULL past the last */
const char *host_name(const Host *host);

/* This process was started from an agent's shell. */
bool host_runs_this_shell(void);
/* The id of that agent's session, where its host tells. */
const char *host_shell_session(void);

typedef enum { SCOPE_USER, SCOPE_PROJECT } Scope;

/* One installed copy of the hooks. Each of its commands says all of this. */
typedef struct {
    const Host *host;
    Scope scope;
    const char *program; /* absolute */
    Millis stop_timeout;
} InstalledHooks;

/* ---- Events ---- */

/* `assumed_name` is for a payload that names no event. The event is EVENT_IGNORED if another copy
 * of the hooks will act on it. */
bool host_read_event(const InstalledHooks *installed, const GString *payload,
                     const char *assumed_name, Event *event, GError **error);
/* What a prompt asks of goalctl. */
Request request_parse(const char *prompt, const char *host);
/* Notes that a hook fired, for `doctor`. */
void host_note_event(const Event *event);

typedef struct {
    char *json;    /* for stdout, or NULL */
    char *to_user; /* for stderr, or NULL */
} Reply;

Reply host_reply(const Event *event, const GPtrArray *notices, const char *program);
void reply_clear(Reply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)
/* What an agent is told of a goal that it has started itself. */
char *host_briefing(Goal *goal, const char *program);

/* ---- Installing. `dir` is in the project; `lines` gets what was done, for the user. ---- */

bool host_install(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                  GError **error);
bool host_uninstall(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                    GError **error);

/* ---- Doctor. `diagnoses` is a list of Diagnosis. ---- */

/* Its user or project settings hold our hooks, or cannot be read to tell. */
bool host_is_armed(const Host *host, const char *dir);
void host_diagnose(GPtrArray *diagnoses, const Host *host, const char *dir, const char *program);
/* The PATH of the last hook that it fired, or NULL. */
char *host_last_path(const Host *host);
