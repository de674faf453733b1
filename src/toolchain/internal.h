#pragma once

#include "goalctl/base/text.h"
#include "goalctl/toolchain.h"

#include <string.h>

#define MAX_FAILING_NAMES 1000

/* ---- runners.c ---- */

/* A runner that drives others repeats their counts, so only the highest tier seen counts. */
typedef enum { TIER_PROTOCOL, TIER_FRAMEWORK, TIER_HARNESS } Tier;

typedef struct {
    Tier tier;
    /* Every match has one of these, which "|" parts: at the start of a line, after any blanks and
     * digits, or anywhere. */
    const char *openings, *phrases;
    const char *pattern;
} Runner;

extern const Runner runners[];
extern const size_t runner_count;

/* ---- cues.c ---- */

/* Bit i is set if runners[i] may match somewhere in `text`. */
uint64_t runners_cued(const char *text, size_t length);

/* ---- junit.c ---- */

/* The domain of junit_read's error for sound XML of another kind. */
GQuark junit_no_suite_quark(void);

/* ---- shell.c ---- */

typedef enum { JOINT_SEQUENCE, JOINT_AND, JOINT_OR } Joint;

/* One command or pipeline of a shell line. */
typedef struct {
    char *text;
    Joint joint;      /* what follows it */
    int depth;        /* the subshells around it */
    int shared_depth; /* those that are around the step before it too */
} ShellStep;

GPtrArray *shell_steps(const char *line); /* of ShellStep */
/* The LINE of "sh -c LINE", or NULL. */
char *shell_inner_line(const char *command);
/* If `command` is a cd, replaces *dir with where it leads: NULL if only running it would tell. */
bool shell_follow_cd(const char *command, char **dir);

/* ---- makefile.c ---- */

typedef struct {
    char *target, *text;
    int number; /* the line by which make reports it */
} RecipeLine;

/* Each RecipeLine that make, given `arguments` in *dir, would run, in order, as far as plain rules
 * tell. Replaces *dir with the folder in which they run. */
GPtrArray *makefile_plan(const char *arguments, char **dir);

/* ---- stops.c. Each gives a reason why a runner may not reach its last test, or NULL. ---- */

/* By an option in `command`, or a setting in the runner's files under `dir`, which may be NULL. */
char *runner_option_stops(const char *command, const char *dir);
/* Because `command` does not tell it to go on. After a run, its output tells better. */
const char *runner_default_stops(const char *command);
const char *runner_output_stops(const char *output, const char *command);
