/* What every module may use: errors, text, files, JSON, child processes, settings, masking and
 * finding the repository. It depends on no other module.
 *
 * Throughout goalctl, a `char *` or `GPtrArray *` result belongs to the caller and a `const` one is
 * lent. A function that takes a GError returns false or NULL exactly when it sets it. */
#pragma once

#include <cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* A NULL-terminated list of strings, in place. */
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Visits a GPtrArray that holds no NULL. */
#define EACH(Type, item, array)                                                                    \
    for (Type * item, **item##_slot = (Type **)(void *)(array)->pdata;                             \
         item##_slot && item##_slot < (Type **)(void *)(array)->pdata + (array)->len &&            \
         ((item) = *item##_slot);                                                                  \
         item##_slot++)

/* ---- Errors. Each returns false, so that `return failure(...)` reads well. ---- */

#define GOALCTL_ERROR (goalctl_error_quark())
GQuark goalctl_error_quark(void);

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE, /* the command line was wrong: exit 2 */
    ERROR_LOGIN, /* a judge is not logged in: another transport may be */
} ErrorCode;

bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool misuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds the text of errno. */
bool system_failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* ---- Time ---- */

typedef int64_t Millis;
#define SECOND ((Millis)1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

Millis clock_now(void);    /* since the epoch */
Millis clock_steady(void); /* for deadlines */
/* Reads "90", "90s", "1.5h" or "1h 30m". A bare number is seconds. */
bool duration_parse(Millis *out, const char *text, GError **error);
char *duration_text(Millis duration);
char *time_local(Millis time, const char *strftime_format);
char *time_iso(Millis time); /* UTC, to the millisecond */

/* ---- Text. Input may be any bytes; a result that is meant for display is valid UTF-8. ---- */

#define NO_BREAK_SPACE "\xc2\xa0"

/* Spells out control and direction characters, but keeps line breaks and tabs. */
char *text_printable(const char *text);
/* The same on one line: for a path, a name or a command. */
char *text_line(const char *text);
/* Prose on one line of at most `columns`, with white space folded. */
char *text_summary(const char *text, int columns);
int text_width(const char *utf8);
/* The length of the longest opening of `text` that fits `max` bytes and splits no character. */
size_t text_fit(const char *text, size_t max);
/* At most `max` bytes: the opening, the end, and a line that says how much is missing. */
char *text_abridge(const char *text, size_t max);
/* Appends a program's output less its terminal escape sequences. */
void text_append_uncoloured(GString *out, const char *bytes, size_t length);
char *text_trim(const char *text);
/* "1 file", "2 files". */
char *text_count(int64_t count, const char *noun);
/* Quotes for a POSIX shell, if it has to. */
char *text_shell_word(const char *word);
const char *text_without_bom(const char *text);
/* Replaces each {{name}} in one pass, so values are never expanded. `pairs` is name, value, ... */
char *text_fill(const char *template, const char *const *pairs);
/* The index of `name` in `names`, in any letter case, or -1. */
int text_lookup(const char *const *names, size_t count, const char *name);

GPtrArray *strings_new(void); /* owns its strings */
void strings_addf(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool strings_contain(const GPtrArray *strings, const char *text);
/* The first `max` strings, each on one line, and "and N more". */
char *strings_summary(const GPtrArray *strings, guint max);
/* Splits at `separator`, dropping empty pieces. */
GPtrArray *strings_split(const char *bytes, size_t length, char separator);

/* One of our own patterns, compiled once. It matches bytes, and ^ and $ match at each line. */
const GRegex *pattern(const char *source);
bool pattern_matches(const char *source, const char *text);
/* The first group of the first match, or NULL. */
char *pattern_capture(const char *source, const char *text);
/* `replacement` may name groups, as in \1. NULL if the text is more than the matcher can take. */
char *pattern_replace(const char *source, const char *text, const char *replacement);

/* A file of the source tree that was compiled in, such as "prompts/judge.md". */
const char *embedded_file(const char *path);

/* ---- Progress of long work. Nothing happens until the command layer listens. ---- */

/* `what` is NULL when the work is over. `count` is 0 when there is nothing to count. */
typedef void (*ProgressListener)(const char *what, size_t count);
void progress_listen(ProgressListener listener);
void progress_report(const char *what, size_t count);

/* ---- Files ---- */

typedef int Fd; /* g_auto(Fd) closes it */
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

/* Reads to the end, or to one byte past `max`, so that the caller can tell. */
GString *fd_read(int fd, size_t max, GError **error);
bool fd_write(int fd, const void *bytes, size_t length);
/* Reads a regular file as fd_read does. An absent one reads as empty. */
GString *file_read(const char *path, size_t max, GError **error);
/* Replaces `path` itself, atomically, making its folders as needed. */
bool file_write(const char *path, const char *text, int mode, GError **error);
/* Replaces the content of a user's file, keeping its mode, its owner and any symlink to it. */
bool file_update(const char *path, const char *text, GError **error);
bool file_exists(const char *path); /* a dangling symlink does */
bool folder_make(const char *path, int mode, GError **error);
void folder_remove(const char *path); /* with its content, following no symlink */
bool path_is_within(const char *path, const char *folder);
char *path_resolve(const char *path); /* absolute, and free of symlinks if it exists */

typedef char TempFolder; /* g_autoptr(TempFolder) removes it */
/* Under `parent`, or under the system's temporary folder if that is NULL. */
TempFolder *temp_folder_new(const char *parent, GError **error);
void temp_folder_free(TempFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempFolder, temp_folder_free)

/* ---- JSON. Comments, trailing commas and a BOM are accepted everywhere. ---- */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* An error names the line. */
cJSON *json_parse(const char *text, size_t length, GError **error);
/* A file that holds an object. One that is absent, or has only comments, is an empty object. */
cJSON *json_read_object(const char *path, GError **error);
/* The getters accept NULL, and give NULL for a member that is absent or of another type. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
/* Repairs the UTF-8; NULL gives null. With no `key`, appends to an array. */
void json_add_text(cJSON *parent, const char *key, const char *text);
cJSON *json_append_object(cJSON *array);
char *json_print(const cJSON *value); /* one line, safe for a terminal */

/* The editors change one place of a document and leave every other byte alone. `path` leads to an
 * object or array, by key or decimal index. `key` is NULL for an array. */
bool json_edit_append(GString *document, const char *const *path, const char *key,
                      const cJSON *value, GError **error);
bool json_edit_remove(GString *document, const char *const *path, int index, GError **error);

/* ---- Child processes ---- */

typedef struct {
    const char *const *read_only; /* folders */
    const char *const *throwaway; /* folders whose changes vanish with the child */
    const char *writable;         /* beside those, the only folder that can be written */
    const char *prelude;          /* a shell line run inside first; its failure is the sandbox's */
    bool required;                /* otherwise the child runs unconfined where bubblewrap fails */
} Sandbox;

/* Asked a few times a second while something slow goes on. */
typedef struct {
    bool (*is_cancelled)(void *data);
    void *data;
} Watch;

/* Takes output as it comes, and may append to `reply`. Returning false ends the child. */
typedef bool (*OutputListener)(const char *bytes, size_t length, GString *reply, void *data);

typedef struct {
    const char *const *argv;
    const char *dir;
    const char *const *env; /* "NAME=value" sets, "NAME" unsets */
    const char *input;
    size_t input_length;
    bool converses; /* stdin stays open for the listener's replies */
    bool merges_stderr;
    bool foreground;   /* stays in our process group, so that it can ask for a password */
    Millis timeout;    /* 0 is none */
    size_t max_output; /* 0 is none */
    OutputListener listener;
    void *listener_data;
    const Sandbox *sandbox;
    const Watch *watch;
} ProcessSpec;

typedef enum {
    PROCESS_EXITED,
    PROCESS_DISMISSED, /* by its listener */
    PROCESS_TIMED_OUT,
    PROCESS_CANCELLED,
    PROCESS_OVERFLOWED,
} ProcessEnding;

typedef struct {
    ProcessEnding ending;
    int status;   /* as a shell reports it: 128 + N for signal N */
    GString *out; /* empty if there was a listener */
    GString *err; /* its last 64 KiB */
    Millis elapsed;
} Process;

/* Runs a child to its end. Its whole process group dies on return, or with us, even on SIGKILL.
 * Fails only if it could not be run. */
Process *process_run(const ProcessSpec *spec, GError **error);
bool process_succeeded(const Process *process);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

bool sandbox_probe(const Sandbox *sandbox, GError **error);

/* Finds devin, claude or codex on PATH, or where its makers install it. NULL if it is absent. */
char *agent_program(const char *name);

/* A process, told from a later one that reuses its number. */
typedef struct {
    pid_t pid;
    int64_t started;
} ProcessId;

ProcessId process_identify(pid_t pid); /* pid 0 if it is not running */
ProcessId process_host(void);          /* our nearest ancestor that is not a shell */
bool process_is_alive(ProcessId id);

/* ---- Settings ---- */

typedef struct {
    GPtrArray *checks, *protect, *allow_failing, *junit, *exclude;
    char *judge, *judge_model, *wait_for, *notify, *dir; /* NULL if unset */
    bool no_checks, no_sandbox, trust_tests;
    Millis check_timeout, judge_timeout, max_time;
    int max_iterations, max_claims, stall_idle, stall_no_progress, prompt_kib;
} Settings;

void settings_init(Settings *settings); /* to the defaults */
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

typedef struct {
    const cJSON *flags;
    bool environment;
    const char *project_dir, *project_root; /* the nearer .devin/goal.json counts */
} SettingsSources;

/* Layers the user's file, the project's, the environment and the flags over the defaults. */
bool settings_load(Settings *settings, const SettingsSources *sources, GPtrArray *warnings,
                   GError **error);
char *settings_freeze(const Settings *settings);
bool settings_thaw(Settings *settings, const char *frozen, GError **error);

typedef struct {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
} Flag;

const Flag *settings_flag_at(size_t index); /* NULL past the last */
const Flag *settings_find_flag(const char *name);
/* Collects one of those into the object `flags`. `value` is NULL for a switch. */
bool settings_add_flag(cJSON *flags, const char *name, const char *value, GError **error);
/* Fails if `word` is an option whose dashes an editor has made into one long dash. */
bool settings_check_dash(const char *word, GError **error);

/* ---- Masking secrets ---- */

typedef struct Masker Masker;
/* Knows the values of secret-named variables, in the environment and in the folders' .env files. */
Masker *masker_new(const char *const *folders);
char *masker_apply(const Masker *masker, const char *text); /* NULL gives NULL */
void masker_rewrite(const Masker *masker, char **text);
void masker_free(Masker *masker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Masker, masker_free)
bool path_holds_secrets(const char *path);

/* ---- Finding the repository, without libgit2 ---- */

#define AGENT_FOLDER ".devin/goal"
/* Holds the state folder for a check or a judge, so that hooks fired from inside it do nothing. */
#define INSIDE_VARIABLE "GOALCTL_INSIDE"

typedef struct {
    char *dir;        /* where the search began */
    char *root;       /* of the work tree, or of the plain folder */
    char *git_dir;    /* NULL outside git */
    char *common_dir; /* NULL outside git */
    char *state_dir;  /* ledger and snapshots; it may not exist yet */
} Place;

Place *place_find(const char *dir, GError **error);
/* True for the home folder and `/`, which are too wide to snapshot. */
bool place_is_too_wide(const char *dir);
void place_free(Place *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Place, place_free)
/* A file of ours under $XDG_STATE_HOME, named after `key`. */
char *user_state_path(const char *kind, const char *key);
