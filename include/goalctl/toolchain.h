/* All that is known of test runners and languages: their commands, output, files and caches. It
 * runs nothing. */
#pragma once

#include "goalctl/base/pattern.h"
#include "goalctl/model/run.h"
#include "goalctl/model/spec.h"

#define MAX_STORED_OUTPUT (8 * MIB)

/* ---- Reading a test runner's output, in linear time and bounded memory ---- */

typedef struct Transcript Transcript;

Transcript *transcript_new(void);
void transcript_feed(Transcript *transcript, const char *bytes, size_t length);
/* Sets the run's counts, failing names and masked output. Unknown output gives no counts. */
void transcript_finish(Transcript *transcript, Run *run);
void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

/* Adds one JUnit report to `counts` and `failing`, or changes neither. */
bool junit_read(const char *path, Counts *counts, GPtrArray *failing, GError **error);

/* The reports that `globs` match under `dir`, each with its time of last change. */
GHashTable *reports_list(const char *dir, const GPtrArray *globs);
/* Takes the run's counts from the reports that are not in the list `before`, or differ from it. */
void reports_read(Run *run, const char *dir, const GPtrArray *globs, GHashTable *before);

/* ---- Commands ---- */

/* A project's folder. Its files are those on disk, unless `read` gives their text, or NULL. */
typedef struct {
    const char *dir;
    char *(*read)(const char *name, const void *data);
    const void *data;
} Project;

char *project_test_command(const Project *project); /* as checks_detect */
/* The project's usual test command, or NULL. */
char *checks_detect(const char *dir);
/* It is the top of a project that has one, and not just a folder of tests. */
bool folder_is_project(const char *dir);
/* It runs tests or one of the goal's checks, or it asks after CI. */
bool command_is_observed(const char *command, const GoalSpec *spec);
/* Whether `command`, started in the absolute folder `start`, runs its tests in the goal's work
 * tree. It does not if it goes to a folder that only running it would tell. */
bool command_runs_in_tree(const char *command, const char *start, const GoalSpec *spec);
/* Why a failing run in `dir` may have stopped before all of its tests or commands, or failed for
 * more than its tests, and what to change. NULL if it is whole. */
char *run_cut_short(const Run *run, const char *dir);
/* The same, as far as the command alone tells. */
char *command_stops_early(const char *command);
/* It calls a test runner that is known by name. */
bool command_calls_runner(const char *command);
bool command_runs_tests(const char *command, const GoalSpec *spec);
bool command_masks_exit(const char *command);
bool command_is_narrowed(const char *command, const GoalSpec *spec);

/* ---- Languages ---- */

typedef enum {
    SYNTAX_HASH_COMMENTS = 1 << 0,
    SYNTAX_SLASH_COMMENTS = 1 << 1,
    SYNTAX_TRIPLE_QUOTES = 1 << 2,
    SYNTAX_BACKTICKS = 1 << 3,
    SYNTAX_LIFETIMES = 1 << 4,    /* ' opens no string, and " may span lines */
    SYNTAX_INLINE_TESTS = 1 << 5, /* any file may hold tests */
} Syntax;

#define TEST_FOLDER "(?:^|/)(?:tests?|specs?|__tests__|t|unit_?tests?)/"

typedef struct {
    const char *files; /* like the rest, a pattern */
    unsigned syntax;
    const char *test_files; /* those that a runner collects */
    const char *test;       /* a definition, with its name in group 1 */
    const char *skip;       /* always keeps tests from running */
    const char *skip_if;    /* may */
    const char *assertion;
} Language;

const Language *language_of(const char *path);

/* ---- The one definition of a test, its expected data and its runner ---- */

bool path_is_test(const char *path); /* or a test's helper or data */

typedef enum {
    CONFIG_NONE,
    CONFIG_BUILD /* partly about tests */,
    CONFIG_RUNNER,
    CONFIG_CI
} ConfigKind;
ConfigKind config_kind_of(const char *path, const GoalSpec *spec);
bool text_is_about_tests(const char *text); /* a line of a build file */

/* ---- Reading source code ---- */

typedef struct {
    char *name;
    size_t start, definition, end; /* offsets; start takes in its decorators */
} TestCase;

typedef struct {
    const Language *language;
    char *path, *text;
    char *code;     /* the text with its comments blanked */
    char *skeleton; /* and the insides of its strings too */
    GArray *tests;
    GArray *line_starts;
} Source;

/* Takes `text`, which may be NULL for an absent file. */
Source *source_new(const char *path, char *text, const Language *language);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)
int source_line(const Source *source, size_t offset);
char *source_line_text(const Source *source, size_t offset); /* trimmed, without comments */
/* Where `source_pattern` matches between `from` and `to`, outside comments and strings. */
GArray *source_find(const Source *source, const char *source_pattern, size_t from, size_t to);
/* The offset of a Rust file's trailing test module, or its length. */
size_t inline_tests_offset(const char *text);

/* ---- The files in dependency folders, such as node_modules, a virtualenv or vendor ---- */

typedef int64_t Nanos; /* since the epoch */

typedef enum {
    INSTALLED_CODE,
    INSTALLED_DATA,
    INSTALLED_RECORD, /* an installer writes it when it is done */
} InstalledKind;

typedef struct {
    const char *path;
    size_t folder_length, package_length; /* how much of the path names each */
    int64_t size;
    Nanos modified, changed;
} InstalledFile;

typedef void (*InstalledVisitor)(const InstalledFile *file, void *data);

/* Visits each regular file under the `ignored` paths, but for caches. It follows no symlink. */
void installed_files_visit(const char *root, const GPtrArray *ignored, InstalledVisitor visit,
                           void *data);
InstalledKind installed_kind(const char *path);
