#pragma once

#include "goalctl/base/text.h"
#include "goalctl/toolchain.h"

#include <string.h>

/* ---- For writing a Toolchain ---- */

#define RUNNERS(...) ((const Runner[]){ __VA_ARGS__, { 0 } })
#define STOP_SIGNS(...) ((const StopSign[]){ __VA_ARGS__, { 0 } })
#define PROJECT_SIGNS(...) ((const ProjectSign[]){ __VA_ARGS__, { 0 } })
#define FAILS_FOR_COVERAGE "it also failed for its coverage, which is no test"
/* "3 failed" or "Failures: 3", anywhere in the rest of the line, or nowhere. */
#define BEFORE(group, word) "(?=(?:.*?\\b(?<" #group ">\\d+) " word "\\b)?)"
#define AFTER(group, words) "(?=(?:.*?" words "(?<" #group ">\\d+))?)"
#define QUOTED "(?|'((?:[^'\\\\\\n]|\\\\.)*)'|\"((?:[^\"\\\\\\n]|\\\\.)*)\"|`([^`]*)`)"
#define PARENTHESES "\\((?:[^()]++|\\((?:[^()]++|\\([^()]*+\\))*+\\))*+\\)"
#define TEST_FOLDER "(?:^|/)(?:tests?|specs?|__tests__|t|unit_?tests?)/"
#define CMAKE_HAS_TESTS "(?i)^\\s*(?:enable_testing\\s*\\(|include\\s*\\(\\s*CTest\\b)"
#define ARGUMENTS "[^;&|\\n]*?"
/* After the name of a build tool: a target that runs tests. */
#define BUILDS_TESTS "\\b" ARGUMENTS " (?<!-C )(?:\\S*:)?(?:tests?|check|verify|spec)(?:[-_]\\w+)?"

char *project_text(const Project *project, const char *name); /* NULL if there is no such file */
bool project_shows(const Project *project, const char *name, const char *content); /* a pattern */
bool project_has(const Project *project, const char *folder, const char *name);    /* on disk */
bool program_is_on_path(const char *name);
char *project_first_sign(const Project *project, const ProjectSign *signs);

/* ---- python.c ---- */

/* Makes every Python import the sitecustomize.py in `folder`. */
void python_add_path(GPtrArray *env, const char *folder);

/* ---- recorder.c ---- */

/* Appends the text of the project's scripts in `dir`, and at most `depth` below it. */
void append_scripts(GString *scripts, const char *dir, int depth);
/* Drops each NAME=VALUE that would keep a default in the `scripts` from taking effect. */
void drop_variables_with_default(GPtrArray *variables, const char *scripts);

/* ---- transcript.c ---- */

/* The list to which all_toolchains()->runners[index] reports. */
TestList *transcript_reported(Transcript *transcript, size_t index);

/* ---- run_folder.c. A `file` is absolute, or from the folder's `dir`. NULL if it is not there.
 * ---- */

char *run_folder_path(const RunFolder *folder, const char *file); /* from the root */
char *run_folder_text(const RunFolder *folder, const char *file);
/* The absolute paths in `dir`, which may be NULL. Some may have been removed. */
GPtrArray *run_folder_list(const RunFolder *folder, const char *dir);

/* ---- listing.c ---- */

struct Listing {
    const Runner *runner;
    const RunFolder *folder;
    TestList *tests;
    int64_t counted[N_TEST_OUTCOMES];
    bool is_lost; /* the console does not tell every test; nothing more is heard */
    void *state;
    GDestroyNotify clear_state;
};

Listing *listing_new(const Runner *runner, const RunFolder *folder);
void listing_read(Listing *listing, const GString *lines);
void listing_end(Listing *listing);
void listing_free(Listing *listing);

/* For a Runner's `hear`. The test's file is as in `each_test`, and is dropped if it is not there.
 */
void listing_add(Listing *listing, Test test);
/* Once for each result that `console` counts too, whether or not it is added. */
void listing_count(Listing *listing, TestOutcome outcome);
/* The runner's own memory, zero at first. `clear`, unless NULL, frees what that points to. */
void *listing_state(Listing *listing, size_t size, GDestroyNotify clear);
char *match_group(const GMatchInfo *match, const char *name); /* NULL if it is not set */
bool match_has(const GMatchInfo *match, const char *name);
TestOutcome match_outcome(const GMatchInfo *match); /* by the groups of `each_test` */

/* ---- go_tests.c ---- */

#define GO_PACKAGE_DIED                                                                            \
    "a panic or an exit ended a Go package before its last test; mend or skip that test"
void go_hear(Listing *listing, const GMatchInfo *match);
void go_hear_end(Listing *listing);

/* ---- tap.c ---- */

void tap_hear(Listing *listing, const GMatchInfo *match);
void tap_hear_end(Listing *listing);

/* ---- cues.c ---- */

/* Bit i is set if all_toolchains()->runners[i] may match somewhere in `text`. */
uint64_t runners_cued(const char *text, size_t length);

/* ---- reports.c ---- */

/* The tests in the reports that `runner` wrote during this run, unasked. NULL if it wrote none, or
 * one is unreadable. */
TestList *reports_of_runner(const Runner *runner, const RunFolder *folder);

/* ---- junit.c ---- */

/* The domain of junit_read's error for sound XML of another kind. */
GQuark junit_no_suite_quark(void);

/* ---- shell_line.c ---- */

#define MAX_SHELL_LINE (64 * KIB) /* the rest of a longer one is not read */

/* One command or pipeline of a shell line. */
typedef struct {
    char *text;
    int depth;        /* the subshells around it */
    int shared_depth; /* those that are around the step before it too */
} ShellStep;

GPtrArray *shell_steps(const char *line); /* of ShellStep */
/* The LINE of "sh -c LINE", or NULL. */
char *shell_inner_line(const char *command);
/* If `command` is a cd, replaces *dir with where it leads: NULL if only running it would tell. */
bool shell_follow_cd(const char *command, char **dir);

/* ---- commands.c ---- */

/* One simple command, which calls a runner that runs tests itself, and not other commands. */
bool command_is_one_runner(const char *command);

/* ---- stops.c. Each gives a reason why a runner may not reach its last test, or NULL. ---- */

/* By an option in `command`, or a setting in the runner's files under `dir`, which may be NULL. */
char *runner_option_stops(const char *command, const char *dir);
/* By the `output` of a run; or if that is NULL, because `command` does not tell it to go on. */
const char *runner_stops(const char *command, const char *output);

/* For Language.comparison: a variable and a literal, in either order, around an operator. */
#define COMPARISON(equals)                                                                         \
    "(?<![\\w.>$])[$*]?(?<input>[A-Za-z_]\\w*+) *(?:" equals ") *(?<literal>" LITERAL ")"          \
    "|(?<literal>" LITERAL ") *(?:" equals ") *\\$?(?<input>[A-Za-z_]\\w*+)(?![.(\\[])"
