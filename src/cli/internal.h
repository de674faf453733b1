#pragma once

#include "goalctl/goal.h"
#include "goalctl/view.h"

/* ---- options.c ---- */

typedef enum {
    OPT_END,
    OPT_HOST,
    OPT_PROJECT,
    OPT_SCOPE,
    OPT_STOP_TIMEOUT,
    OPT_GOAL,
    OPT_FOR,
    OPT_PID,
    OPT_DONE,
    OPT_ALL,
    OPT_INTERACTIVE,
    OPT_HTML,
    OPT_PROMPT,
    OPT_REPLY,
    OPT_REPORT,
    OPT_HIDDEN,
    OPT_TESTS,
    OPT_OUTPUT,
    OPT_STAT,
    OPT_DRY_RUN,
    OPT_JUDGE,
    OPT_JUDGE_MODEL,
    OPT_JUDGE_TIMEOUT,
    OPT_CALL_JUDGE,
    OPT_COMMIT,
    OPT_SIGN,
    OPT_BASE,
    OPT_REQUIRE_MODEL,
    OPT_SIGNERS,
    OPT_MARKDOWN,
    OPT_GITHUB,
    OPT_AGENT,
    OPT_AGENT_ARG,
    OPT_WORKTREE,
    OPT_QUEUE,
    OPT_FRESH,
    OPT_APPROVE_ALL,
    OPT_RETRY_FOR,
    OPT_TURN_TIMEOUT,
    OPT_IDLE_TIMEOUT,
    OPT_VERBOSE,
    OPT_OLDER_THAN,
    OPT_KEEP,
    OPT_OUTPUT_FILE,
    OPT_READ,
    OPT_ONLY,
    OPT_JSON,
    OPT_COLOR,
    OPT_NO_COLOR,
    OPT_NO_PAGER,
    OPT_DIR,
    OPT_HELP,
    N_OPTIONS,
} Option;

typedef struct Command Command;

/* One run of one command. */
typedef struct {
    const Command *command;
    char *program;                 /* our own absolute path */
    const char *values[N_OPTIONS]; /* "" for a switch that is on */
    cJSON *goal_flags;
    GPtrArray *arguments, *paths;        /* before and after `--` */
    GPtrArray *agent_args, *only, *done; /* the options that repeat */
    const char *dir;
    Workspace *workspace; /* open if the command needs one */
    int exit_status;      /* for a result that is no error, and no success */
} Call;

bool call_parse(Call *call, int argc, char **argv, GError **error);
const char *call_argument(const Call *call, guint index); /* NULL past the last */
/* Leaves `duration` alone if the option was not given. */
bool call_duration(const Call *call, Option option, Millis *duration, GError **error);
/* The paths after `--`, from the current folder. Leaves `pathspec` NULL if there are none. */
bool call_pathspec(const Call *call, const Place *place, Pathspec **pathspec, GError **error);
#define MAX_FLAGS 56
/* Lists every option that the command takes, and gives their number. */
size_t command_flags(const Command *command, const Flag *flags[MAX_FLAGS]);
char flag_letter(const Flag *flag); /* 0 if it has no short form */

/* ---- commands.c ---- */

typedef enum {
    FOR_USER_ONLY = 1 << 0,
    FOR_HOOKS = 1 << 1, /* always exits 0 */
    TAKES_GOAL_OPTIONS = 1 << 2,
    TAKES_PATHS = 1 << 3,
    SHOWS_PAGE = 1 << 4, /* takes --json, --color and --no-pager */
    TAKES_NO_DIR = 1 << 5,
    NAMES_GOAL_FIRST = 1 << 6, /* goal options may follow its id */
    IS_UNLISTED = 1 << 7,      /* left to the man page */
} Trait;

/* What is opened before the command runs. */
typedef enum {
    NEEDS_NOTHING,
    NEEDS_WORK_TREE, /* the nearest one, with or without a ledger */
    NEEDS_LEDGER,    /* the nearest work tree that has one, if any has */
    NEEDS_WRITING,   /* the same, to write in */
} Need;

#define ANY_NUMBER G_MAXINT

struct Command {
    const char *group; /* begins a section of the help */
    const char *name, *usage, *summary;
    bool (*run)(Call *call, GError **error);
    Need needs;
    int max_arguments;
    unsigned traits;
    Option options[16];
};

const Command *command_at(size_t index); /* NULL past the last */
const Command *command_find(const char *name, GError **error);
/* Those of command_flags() that help and completion offer. */
size_t command_offered_flags(const Command *command, const Flag *flags[MAX_FLAGS]);

bool run_hook(Call *call, GError **error);
bool run_install(Call *call, GError **error);
bool run_uninstall(Call *call, GError **error);
bool run_doctor(Call *call, GError **error);
bool run_demo(Call *call, GError **error);
bool run_draft(Call *call, GError **error);
bool run_plan(Call *call, GError **error);
bool run_start(Call *call, GError **error);
bool run_review(Call *call, GError **error);
bool run_agent(Call *call, GError **error);
bool run_queue(Call *call, GError **error);
bool run_amend(Call *call, GError **error);
bool run_status(Call *call, GError **error);
bool run_pause(Call *call, GError **error);
bool run_resume(Call *call, GError **error);
bool run_clear(Call *call, GError **error);
bool run_done(Call *call, GError **error);
bool run_blocked(Call *call, GError **error);
bool run_wait(Call *call, GError **error);
bool run_progress(Call *call, GError **error);
bool run_history(Call *call, GError **error);
bool run_show(Call *call, GError **error);
bool run_diff(Call *call, GError **error);
bool run_log(Call *call, GError **error);
bool run_restore(Call *call, GError **error);
bool run_rejudge(Call *call, GError **error);
bool run_acp_oneshot(Call *call, GError **error);
bool run_notes(Call *call, GError **error);
bool run_verify(Call *call, GError **error);
bool run_snapshot(Call *call, GError **error);
bool run_gc(Call *call, GError **error);
bool run_pack(Call *call, GError **error);
bool run_help(Call *call, GError **error);
bool run_complete(Call *call, GError **error);

/* ---- steer.c ---- */

/* A goal as the command line and stdin give it. `options` borrows the rest. */
typedef struct {
    StartOptions options;
    char *dir, *objective, *plan;
} TypedGoal;

bool read_typed_goal(const Call *call, TypedGoal *typed, GError **error);
void typed_goal_clear(TypedGoal *typed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TypedGoal, typed_goal_clear)

/* ---- help.c ---- */

void print_overview(void);
void print_usage(const Command *command);

/* ---- console.c. A failed write shows when the output is closed. ---- */

/* One line on stdout, or on stderr after "goalctl: ", with control characters spelled out. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
void warn_all(const GPtrArray *warnings);
void print_bytes(const char *bytes, size_t length);
/* Takes over `value`. */
void print_json(cJSON *value);
/* The same for a part of a long document, with no line break. */
void print_json_piece(const char *before, cJSON *value);
cJSON *json_wrap(const char *key, cJSON *value);
bool console_has_colour(const Call *call);
/* Through the pager, on a terminal. */
void print_paged(const Call *call, const GString *text);
void print_page(const Call *call, const Page *page);
void console_open(void);
bool console_close(GError **error);
/* The arguments joined by spaces, or stdin if the only one is "-". */
char *read_text(const Call *call, size_t max, GError **error);
/* Sets `text` if the goal options hold `--plan -`. */
bool read_piped_plan(const Call *call, char **text, GError **error);
char *read_stdin(size_t max, GError **error);

/* ---- browser.c and pane.c ---- */

bool browse(Workspace *workspace, Goal *goal, bool in_colour, GError **error);

/* A page in a rectangle of the screen. */
typedef struct {
    Page *page;
    int top, left; /* how far it is scrolled */
    int cursor;    /* the marked line, or UNKNOWN */
    int y, height;
} Pane;

void pane_start_colours(void);
void pane_set_page(Pane *pane, Page *page); /* takes it over */
void pane_draw(const Pane *pane);
void pane_scroll(Pane *pane, int lines);
void pane_reveal(Pane *pane, int line);
/* The next line after `from`, going by `step` and wrapping round, that holds `text`; or UNKNOWN. */
int pane_search(const Pane *pane, const char *text, int from, int step);
void draw_bar(int y, const char *text, bool is_reversed);
