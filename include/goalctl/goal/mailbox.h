/* The agent's folder, through which it claims and is told what is too long to inject. */
#pragma once

#include "goalctl/goal.h"

/* Makes whatever is missing, as after `git clean`. */
bool mailbox_prepare(const Goal *goal, GError **error);
/* Removes the goal's own folder, unless it holds files that goalctl does not write. */
void mailbox_empty(const Goal *goal);
bool mailbox_write(const char *path, const char *text, GError **error);
char *mailbox_report(const Goal *goal);
/* Gives NULL with no error if there is none, and ERROR_USAGE if the file is no claim. */
Claim *mailbox_claim(const Goal *goal, GError **error);
/* With a `token`, only if the file still holds that claim. */
void mailbox_drop_claim(const Goal *goal, const char *token);

/* The ids that the agent calls done are kept apart, so they outlast a claim that lapses. */
bool mailbox_add_reported(const Goal *goal, const GPtrArray *ids, GError **error);
GPtrArray *mailbox_reported(const Goal *goal);
void mailbox_drop_reported(const Goal *goal);
