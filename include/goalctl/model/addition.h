/* What the user said after a goal began: a message to the agent, or an amendment. */
#pragma once

#include "goalctl/base/time.h"

#define ADDITIONS_FILE "additions.md" /* all of them, in the goal's part of the agent's folder */

typedef enum { ADDITION_MESSAGE, ADDITION_AMENDMENT } AdditionKind;

typedef struct {
    AdditionKind kind;
    int iteration; /* the first one after it */
    Millis time;
    char *text;    /* an amendment's adds to the objective, and may be empty */
    char *options; /* an amendment's, as on a command line; else empty */
} Addition;

GPtrArray *additions_new(void);
/* Its text in tags, as printable lines for a model; empty if it has none. The options stay out,
 * since they may say where the hidden tests are. */
char *addition_quoted(const Addition *addition);
/* Those that have a text are numbered from 1, so that a judge can cite one. */
guint additions_spoken(const GPtrArray *additions);
const Addition *addition_spoken(const GPtrArray *additions, guint number); /* or NULL */
/* The criteria that an amendment drops, as "R2, R7"; or "". */
char *addition_drops(const Addition *addition);
