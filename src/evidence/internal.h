#pragma once

#include "output.h"

#include "goalctl/evidence.h"

/* The run ended before it reached the tests. */
bool run_failed_to_load(const Run *run);

/* ---- check.c ---- */

/* Runs `line` for `run`. False, with the run's remark set, if it never started. */
bool lab_execute(const Lab *lab, Run *run, const char *line, const char *const *overlay);

/* ---- languages.c ---- */

typedef enum {
    SYNTAX_HASH_COMMENTS = 1 << 0,
    SYNTAX_SLASH_COMMENTS = 1 << 1,
    SYNTAX_TRIPLE_QUOTES = 1 << 2,
    SYNTAX_BACKTICKS = 1 << 3,
    SYNTAX_LIFETIMES = 1 << 4,    /* ' opens no string, and " may span lines */
    SYNTAX_INLINE_TESTS = 1 << 5, /* any file may hold tests */
} Syntax;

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
bool path_is_test(const char *path); /* or a test's helper or data */

typedef enum {
    CONFIG_NONE,
    CONFIG_BUILD /* partly about tests */,
    CONFIG_RUNNER,
    CONFIG_CI
} ConfigKind;
ConfigKind config_kind_of(const char *path, const GoalSpec *spec);

/* ---- source.c ---- */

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

/* ---- The findings ---- */

typedef struct {
    Source *old, *new;
} Revision;

void findings_from_tests(GPtrArray *findings, const GArray *revisions);
void findings_from_runs(Iteration *iteration, const GoalSpec *spec, const EarlierRuns *earlier);
/* Adds the reruns that the iteration's checks call for. */
void reruns_add(const Lab *lab, Iteration *iteration, const GPtrArray *changes,
                const EarlierRuns *earlier);
/* The file at the baseline held tests, or their helpers or data, and this change alters them. */
bool change_edits_tests(Store *store, const ObjectId *base, const ObjectId *tree,
                        const Change *change);
/* What the check gave on the baseline's tree, now among `runs` or earlier; NULL if unknown. */
const Run *baseline_of(const Run *check, const GPtrArray *runs, const GoalSpec *spec,
                       const EarlierRuns *earlier);
