/* All that is known of test runners and languages: their commands, output, files and caches. It
 * runs nothing. */
#pragma once

#include "goalctl/base/pattern.h"
#include "goalctl/model/run.h"
#include "goalctl/model/spec.h"

#define MAX_STORED_OUTPUT (8 * MIB)

/* ---- Reading a test runner's output, in linear time and bounded memory ---- */

/* Where and when a command ran. The paths are absolute and canonical. */
typedef struct {
    const char *root, *dir; /* the work tree, and the folder in which it began, as it sees them */
    const char *files;      /* holds what it writes under `root`: that itself, or a layer over it */
    Millis began;
} RunFolder;

typedef struct Transcript Transcript;

Transcript *transcript_new(void);
/* Without it no test is given a file, and no report is found. Its texts must outlive the
 * transcript. */
void transcript_set_folder(Transcript *transcript, const RunFolder *folder);
void transcript_feed(Transcript *transcript, const char *bytes, size_t length);
/* Sets the run's tests, counts, failing names and masked output. Unknown output gives no counts. */
void transcript_finish(Transcript *transcript, Run *run);
void transcript_free(Transcript *transcript);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transcript, transcript_free)

/* ---- Hearing each test from the runner itself: recorder.c has the protocol ---- */

typedef struct Recorder Recorder;

/* For one run. Its folder goes under `parent`, or the temporary folder if that is NULL; where it
 * cannot, it records nothing. `root` is the work tree as the command sees it. */
Recorder *recorder_new(const char *parent, const char *root, const Run *run);
const GPtrArray *recorder_variables(const Recorder *recorder); /* each is NAME=VALUE */
/* Before transcript_finish. What a runner reported replaces what its console showed. */
void recorder_read(const Recorder *recorder, Transcript *transcript);
void recorder_free(Recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, recorder_free)

/* ---- A work tree beside the user's checkout ---- */

/* Writes into `folder` what makes a language load from the work tree whatever an install outside it
 * would load from the checkout, and adds the NAME=VALUE for that. It goes by WORK_TREE_VARIABLE and
 * CHECKOUT_VARIABLE. `commands` are the checks. */
bool redirection_write(GPtrArray *env, const char *folder, const char *root,
                       const GPtrArray *commands, GError **error);
/* The NAME=VALUE that make a command leave in `folder` a trace of each file that it loads. */
GPtrArray *trace_variables(const char *folder);
/* A file under `checkout` of which there is such a trace, or NULL. */
char *trace_find(const char *folder, const char *checkout);
/* A tool makes a cache again when it is missing. Any thread may ask these two. */
bool folder_is_cache(const char *root, const char *path);
bool path_is_among_dependencies(const char *root, const char *path);

/* ---- JUnit reports ---- */

typedef struct {
    const char *class, *name, *file; /* each may be empty */
    TestOutcome outcome;
} JunitCase;

typedef void (*JunitVisitor)(const JunitCase *test, void *data);

/* Visits each test of one report. If it fails, it may have visited some. */
bool junit_read(const char *path, JunitVisitor visit, void *data, GError **error);

/* The reports that `globs` match under `dir`, each with its time of last change. */
GHashTable *reports_list(const char *dir, const GPtrArray *globs);
/* Takes the run's tests from the reports that are not in the list `before`, or differ from it. */
void reports_read(Run *run, const RunFolder *folder, const char *dir, const GPtrArray *globs,
                  GHashTable *before);

/* ---- Commands ---- */

/* A project's folder. Its files are those on disk, unless `read` gives their text, or NULL. */
typedef struct {
    const char *dir;
    char *(*read)(const char *name, const void *data);
    const void *data;
    bool must_be_top; /* a folder within a project, or one of loose tests, does not count */
} Project;

/* A file on disk whose name matches `names`, in `folder` or at most `depth` below it; or NULL. */
char *project_find(const Project *project, const char *folder, const char *names, int depth);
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
 * more than its tests, and what to change. NULL only if it is known to be whole. */
char *run_cut_short(const Run *run, const char *dir);
/* Such a reason that the command alone gives, before any run; or NULL. */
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
    SYNTAX_BARE_TESTS = 1 << 6,   /* a file that defines no test may be one */
} Syntax;

typedef struct {
    const char *files; /* like the rest, a pattern */
    unsigned syntax;
    const char *test_files; /* those that a runner collects */
    const char *test;       /* a definition, with its name in group 1 */
    const char *skip;       /* always keeps tests from running */
    const char *skip_if;    /* may */
    const char *assertion;
    /* Definitions, with the group `name`: of any function, and of one that no outsider may call. */
    const char *function, *private_function;
    const char *computed_call; /* calls a function by a name that is put together; or NULL */
    const char *comparison;    /* for equality, with the groups `input` and `literal` */
    const char *doctest;       /* the lines of one; or NULL */
} Language;

#define LITERAL "\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)*+'|-?\\b\\d++(?:\\.\\d+)?\\b"

const Language *language_of(const char *path);

/* ---- Toolchains: one for each file such as src/toolchain/python.c. A field may be left out. ----
 */

/* A runner that drives others repeats their counts, so only the highest tier seen counts. */
typedef enum { TIER_PROTOCOL, TIER_FRAMEWORK, TIER_HARNESS } Tier;

typedef struct {
    const char *shown, *reason; /* a pattern of output; why the run is not whole, and the cure */
} StopSign;

typedef struct Listing Listing; /* the tests that a runner has named on its console */

/* Its texts are patterns, but for `name`, `openings` and `phrases`. */
typedef struct {
    const char *name;
    const char *command; /* calls it, after any wrapper or folder */
    Tier tier;
    /* `console` is tried only on output that has one of these, which "|" parts: at the start of a
     * line, after any blanks and digits, or anywhere. */
    const char *openings, *phrases;
    /* Each match adds its groups, which all have names, to the tally:
     *   passed, failed, skipped, total   a number; any other text counts as one
     *   errors, pending                  more failed; more skipped
     *   name                             a failing test
     *   partial                          this line does not tell how many passed
     *   package                          a package passed, with tests that it does not count
     *   empty                            this part of the run had no tests
     *   built                            it ran, and may have written reports
     * Where `total` is given, whatever neither failed nor was skipped passed. */
    const char *console;
    /* Names each test; it is tried on the same cues, which must cover it too. Its groups:
     *   id, file                  the file, if any, from the folder in which the command begins
     *   passed, failed, skipped   the outcome, by which of them is set
     *   unloaded                  it failed, and stands for tests that could not be loaded
     * The list stands only if it comes to the counts that `console` gives. */
    const char *each_test;
    /* Where a line alone does not tell, these take each match instead, and then the end. */
    void (*hear)(Listing *listing, const GMatchInfo *match), (*hear_end)(Listing *listing);
    bool may_miss_reporter; /* in one of several runs of a check; `each_test` then names those */
    bool is_coarse;         /* as a TestList is */
    /* The paths of the JUnit reports that it writes unasked, with the module's folder as group 1.
     * They are looked for if it has `built`, or the command names it or begins beside one of
     * `project_files`, which are names. `each_test` then adds only what did not compile. */
    const char *reports, *const *project_files;
    void (*add_reported)(TestList *tests, const JunitCase *test, const RunFolder *folder,
                         const char *module);
    /* What ends it at a failure: an option in a command that names `program`, or a setting, which
     * is group 1, in one of its files. */
    const char *program, *stop_option, *stop_files, *stop_setting;
    const StopSign *stop_signs;
    /* Any other reason why it misses tests, or NULL. Before a run, `output` is NULL. */
    const char *(*why_stops)(const char *command, const char *output);
    const char *load_failure; /* its own words for tests that it could not load or compile */
} Runner;

typedef struct {
    const char *file, *command; /* a project with that file is tested by that command */
} ProjectSign;

typedef struct {
    const char *root, *dir, *temporary; /* as a command in a scratch, started in `dir`, sees them */
} ScratchFolders;

/* A folder for a build's output, which several work trees may be set to share. */
typedef struct {
    const char *key, *variable; /* tells it; sets it */
} BuildFolder;

typedef struct {
    const char *manifest;        /* a pattern for the name of a project's file */
    const char *const *question; /* beside that file, this prints a JSON object */
    const BuildFolder *folders;
} BuildFolders;

typedef struct {
    Language language;
    const Runner *runners;
    /* Patterns. */
    const char *command_words;              /* is in each runner's command, unless "test" is */
    const char *runner_files, *build_files; /* whole names: of test settings; partly about tests */
    const char *failed_assertion;           /* in output: a test ran, and failed */
    const char *missing_input;              /* in output with no test in it: nothing could run */
    const char *missing_name;               /* in output: a test used what does not exist */
    /* The test command comes from the lowest rank, of 0 to 9, that has one: by `detect`, or else by
     * `project_signs`. Then `guess` is tried. Under must_be_top, "" says that it is no top. */
    int detect_rank;
    const ProjectSign *project_signs;
    char *(*detect)(const Project *project), *(*guess)(const Project *project);
    /* Variables that name folders it writes. A copy makes each cache anew; an overlay covers each
     * folder. The functions add any other NAME=VALUE that it needs there. */
    const char *const *cache_variables, *const *folder_variables;
    void (*add_copy_variables)(GPtrArray *env, const ScratchFolders *folders);
    void (*add_overlay_variables)(GPtrArray *env, const ScratchFolders *folders);
    BuildFolders build;
    /* Files of src/toolchain/reporters, and the NAME=VALUE that make its runners load them from
     * `folder`, or name each test. A value keeps what the variable already holds. */
    const char *const *reporters;
    void (*add_reporter_variables)(GPtrArray *env, const char *folder);
    /* Those would change what a check does, if this is its command or a script of its project. */
    bool (*would_disturb)(const char *script);
} Toolchain;

extern const Toolchain *const toolchains[]; /* ends in NULL */
#define EACH_TOOLCHAIN(item)                                                                       \
    for (const Toolchain *item, *const *item##_slot = toolchains; ((item) = *item##_slot);         \
         item##_slot++)

#define MAX_RUNNERS 64

/* Each pattern matches whatever the field of that name does, in any toolchain or runner. */
typedef struct {
    const Runner *runners[MAX_RUNNERS];
    size_t runner_count;
    const char *command, *load_failure, *command_words, *runner_files, *build_files;
    const char *failed_assertion, *missing_input, *missing_name;
} AllToolchains;

const AllToolchains *all_toolchains(void);

/* ---- The one definition of a test, its expected data and its runner ---- */

bool path_is_test(const char *path);           /* or a test's helper or data */
bool path_is_in_test_folder(const char *path); /* the same, by more than the file's own name */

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
/* For a file whose name is not that of a test, so that source_new found none. */
void source_find_tests(Source *source);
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
