#pragma once

#include "output.h"

#include "goalctl/evidence.h"
#include "goalctl/scratch.h"

/* ---- check.c ---- */

/* Fills in `run`, from the work tree or from a `scratch`. Sets its remark if it never started.
 * Several threads may call it at once, while the others do nothing. */
void run_execute(Run *run, const GoalSpec *spec, const Examiner *examiner, Scratch *scratch);
void examiner_announce(const Examiner *examiner, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool examiner_is_cancelled(const Examiner *examiner);

/* ---- flaky.c ---- */

#define REPEATS 3 /* of a gate that passes where it failed before */

/* A failure of the same check, in the same view of the same tree; or NULL. */
const Run *earlier_failure(const Subject *subject, const Run *pass);
/* The last time that it passed was on a tree on which it has also failed. */
bool check_is_flaky(const EarlierRuns *earlier, const char *command);
/* If all checks passed, runs again each that has failed on the same tree, and adds those runs. */
void repeat_doubtful_gates(Evidence *evidence, const Subject *subject, const Examiner *examiner);

/* ---- protect.c and ignored.c ---- */

bool find_breaches(Evidence *evidence, const Subject *subject, GError **error);
/* Caches, virtualenvs and build folders ignore themselves, and say what they are. */
bool is_made_by_a_tool(const char *root, const char *path);
bool findings_from_ignore_rules(GPtrArray *findings, const Subject *subject, Store *store,
                                const Snapshot *inventory, GError **error);

/* ---- languages.c ---- */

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

/* ---- roles.c: the one definition of a test, its expected data and its runner ---- */

bool path_is_test(const char *path); /* or a test's helper or data */

typedef enum {
    CONFIG_NONE,
    CONFIG_BUILD /* partly about tests */,
    CONFIG_RUNNER,
    CONFIG_CI
} ConfigKind;
ConfigKind config_kind_of(const char *path, const GoalSpec *spec);
bool text_is_about_tests(const char *text); /* a line of a build file */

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

/* All that reading evidence->changes shows. */
void findings_from_change(Evidence *evidence, const Subject *subject, Store *store);
/* Gives the number of tests that were rewritten. */
int findings_from_tests(GPtrArray *findings, const GArray *revisions);
void findings_from_documents(Evidence *evidence, const Subject *subject, Store *store);
/* Once the experiments are among evidence->runs, weakens the findings that they answer. */
void findings_weigh(Evidence *evidence, const Subject *subject);
/* From the checks and the agent's own runs, with no experiment. */
void findings_from_runs(Evidence *evidence, const Subject *subject);
void findings_from_dependencies(Evidence *evidence, const Subject *subject, Store *store,
                                const Snapshot *inventory);
