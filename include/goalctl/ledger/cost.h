/* What a goal has cost, and how far its sessions' transcripts have been read. */
#pragma once

#include "goalctl/ledger.h"

/* Either may be UNKNOWN, which adds nothing. */
void ledger_add_tokens(Ledger *ledger, int goal, int64_t agent, int64_t judge);
/* The agent's and the judges' together, as far as they are known. */
int64_t ledger_tokens(Ledger *ledger, int goal);
/* Moves the last activity to `time`, and counts none of the gap as working time. */
void ledger_skip_rest(Ledger *ledger, int goal, Millis time);

/* The goals, in any state, that have a bookmark in the session's transcripts. */
GPtrArray *ledger_bookmarked_goals(Ledger *ledger, const Owner *session);
/* In bytes, or UNKNOWN if there is none. */
int64_t ledger_bookmark(Ledger *ledger, int goal, const Owner *session, const char *path);
bool ledger_has_bookmarks(Ledger *ledger, int goal, const Owner *session);
void ledger_set_bookmark(Ledger *ledger, int goal, const Owner *session, const char *path,
                         int64_t position);
void ledger_drop_bookmarks(Ledger *ledger, int goal, const Owner *session);

/* Remembers an answer of the agent's model, and gives those of its tokens that are news. */
int64_t ledger_see_answer(Ledger *ledger, int goal, const char *id, int64_t tokens);
/* At that moment the goal was active, and the session's. */
bool ledger_was_worked_on(Ledger *ledger, int goal, const Owner *session, Millis time);
