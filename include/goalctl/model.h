/* The records that the modules pass to each other, and the loop's state machine. No I/O.
 *
 * A record owns its strings and arrays. Each enum's names are public: they are stored in ledgers
 * and notes, and printed as JSON. */
#pragma once

#include "goalctl/base.h"

#define MAX_OBJECTIVE (256 * KIB)
#define MAX_AGENT_TEXT MIB /* a report, a claim or a message */
#define MAX_WAITING (4 * HOUR)
#define DEFAULT_STOP_TIMEOUT (1200 * SECOND)
#define UNKNOWN (-1) /* a count or an exit status */

#define ENUM_FROM_NAME(names, name) text_lookup(names, G_N_ELEMENTS(names), name)

typedef struct {
    char hex[65]; /* empty for none */
} ObjectId;

ObjectId object_id(const char *hex);
bool object_id_equal(const ObjectId *a, const ObjectId *b);

/* ---- Snapshots ---- */

typedef enum {
    CHANGE_ADDED,
    CHANGE_MODIFIED,
    CHANGE_DELETED,
    CHANGE_RENAMED,
    N_CHANGE_KINDS
} ChangeKind;
extern const char *const change_kind_names[N_CHANGE_KINDS];

typedef struct {
    ChangeKind kind;
    char *path;
    char *old_path;     /* differs from path only in a rename */
    int added, deleted; /* lines; UNKNOWN if it is not text that we hold */
    char *patch;        /* only in a dossier */
} Change;

typedef struct {
    char *path, *why;
} Skip;

GPtrArray *changes_new(void);
Change *changes_add(GPtrArray *changes, ChangeKind kind, const char *path, const char *old_path);
GPtrArray *changes_paths(const GPtrArray *changes);
/* The first few paths, in a line. */
char *changes_names(const GPtrArray *changes);
/* "3 files, +10 -2" */
char *changes_summary(const GPtrArray *changes);
GPtrArray *skips_new(void);
void skips_add(GPtrArray *skips, const char *path, const char *why);
/* The skip that names `path` or a folder above it, if any. */
const Skip *skips_find(const GPtrArray *skips, const char *path);

/* ---- Runs ---- */

typedef enum { RUN_GATE, RUN_DETECTED, RUN_WAIT, RUN_OBSERVED, N_RUN_ROLES } RunRole;
typedef enum { VIEW_SUBMITTED, VIEW_BASELINE, VIEW_OLD_TESTS, N_RUN_VIEWS } RunView;
extern const char *const run_role_names[N_RUN_ROLES];
extern const char *const run_view_names[N_RUN_VIEWS];

typedef struct {
    int passed, failed, skipped; /* each may be UNKNOWN */
} Counts;

typedef struct {
    int64_t id;
    int iteration;
    char *command;
    RunRole role;
    RunView view;
    ObjectId tree;
    int exit;
    bool timed_out;
    Millis duration;
    Counts counts;
    GPtrArray *failing; /* names */
    char *remark;       /* why it was not run, or what could not be read */
    char *output;       /* masked; NULL unless asked for */
} Run;

Run *run_new(const char *command, RunRole role, RunView view, const ObjectId *tree);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)
GPtrArray *runs_new(void);
/* A check that goalctl ran on the agent's work as it stood. */
bool run_is_check(const Run *run);
/* It exited 0, or every test that failed is one of `allow_failing`. */
bool run_passed(const Run *run, const GPtrArray *allow_failing);
/* "exit 1; 3 passed, 1 failed" */
char *run_result(const Run *run);
/* "check", "rerun on the baseline", ... */
const char *run_label(const Run *run);

/* Appends the lines of `text` that tell of a failure, with their neighbours, while `out` is shorter
 * than `max`. */
void output_append_failures(GString *out, const char *text, size_t length, size_t max);
/* At most about `max` bytes of a run's output: its failures, wherever they are, and its end. */
char *output_excerpt(const char *output, size_t max);

/* ---- Findings ---- */

typedef enum {
    FINDING_NO_CHANGE,
    FINDING_STALE_RUN,
    FINDING_MASKED_EXIT,
    FINDING_NARROWED_RUN,
    FINDING_NO_TESTS_RAN,
    FINDING_FEWER_TESTS,
    FINDING_TEST_REMOVED,
    FINDING_TEST_SKIPPED,
    FINDING_ASSERTION_WEAKENED,
    FINDING_RUNNER_CHANGED,
    FINDING_STUB_ADDED,
    FINDING_IGNORE_CHANGED,
    FINDING_MASKED_FAILURE,
    FINDING_REGRESSION,
    FINDING_FAILED_AT_BASELINE,
    N_FINDING_KINDS,
} FindingKind;
extern const char *const finding_kind_names[N_FINDING_KINDS];

typedef struct {
    FindingKind kind;
    char *path; /* or NULL */
    int line;   /* or 0; a line of the baseline for test_removed, else of the new file */
    char *detail;
} Finding;

GPtrArray *findings_new(void);
void findings_add(GPtrArray *findings, FindingKind kind, const char *path, int line,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);
bool finding_is_strong(const Finding *finding);
/* "test_skipped (strong) tests/a.py:3: ...", on one line. */
char *finding_text(const Finding *finding);

/* ---- Claims and verdicts ---- */

typedef enum { CLAIM_DONE, CLAIM_BLOCKED, CLAIM_WAIT, N_CLAIM_KINDS } ClaimKind;
extern const char *const claim_kind_names[N_CLAIM_KINDS];

typedef struct {
    int64_t id;
    char *token; /* random, so that a claim that is read twice counts once */
    ClaimKind kind;
    char *text;
    Millis wait;        /* for CLAIM_WAIT: how long, */
    ProcessId wait_pid; /* or until this process ends */
} Claim;

void claim_free(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_free)

typedef enum {
    OUTCOME_NOT_ACHIEVED,
    OUTCOME_ACHIEVED,
    OUTCOME_WAITING,
    OUTCOME_BLOCKED,
    N_OUTCOMES
} Outcome;
typedef enum {
    GRADE_MISSING,
    GRADE_PROVEN,
    GRADE_CONTRADICTED,
    GRADE_INCOMPLETE,
    GRADE_WEAK,
    N_GRADES
} Grade;
extern const char *const outcome_names[N_OUTCOMES];
extern const char *const grade_names[N_GRADES];

#define BY_GATE "gate"

typedef struct {
    Grade grade;
    char *text;
} Requirement;

typedef struct {
    int iteration;
    Millis time;
    Outcome outcome;
    char *by; /* BY_GATE, or the judge */
    GPtrArray *requirements;
    char *evidence, *feedback;
    char *prompt_sha256; /* NULL if no model was asked */
} Verdict;

Verdict *verdict_new(Outcome outcome, const char *by, const char *evidence, const char *feedback);
void verdict_require(Verdict *verdict, Grade grade, const char *text);
void verdict_free(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)

typedef struct {
    int iteration;
    Millis time, duration;
    char *judge, *model;
    bool is_second_opinion;
    char *prompt, *reply; /* NULL once freed by gc */
    char *error;          /* NULL if it gave a verdict */
} JudgeCall;

void judge_call_free(JudgeCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JudgeCall, judge_call_free)

/* ---- Iterations ---- */

typedef enum {
    ITERATION_BASELINE,
    ITERATION_STOP,
    ITERATION_RESTORE,
    N_ITERATION_KINDS
} IterationKind;
extern const char *const iteration_kind_names[N_ITERATION_KINDS];

typedef struct {
    int n;
    IterationKind kind;
    Millis time;
    ObjectId tree, head;
    bool is_shared;     /* another goal was at work in the checkout */
    GPtrArray *changes; /* since iteration n - 1 */
    GPtrArray *skipped, *runs, *findings;
    Claim *claim;     /* or NULL */
    Verdict *verdict; /* or NULL */
    bool judge_failed;
    char *report, *last_message, *commits; /* NULL unless asked for */
} Iteration;

Iteration *iteration_new(int n, IterationKind kind);
void iteration_free(Iteration *iteration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Iteration, iteration_free)
/* The sum over its checks, or else the counts of the last run that the agent made. */
Counts iteration_counts(const Iteration *iteration);
/* It has checks, and all passed. */
bool iteration_passed(const Iteration *iteration, const GPtrArray *allow_failing);

/* ---- The state machine ---- */

typedef enum {
    STATE_ACTIVE,
    STATE_COMPLETE,
    STATE_WAITING,
    STATE_BLOCKED,
    STATE_PAUSED,
    STATE_JUDGE_ERROR,
    STATE_CLEARED,
    N_STATES
} GoalState;
typedef enum {
    REASON_NONE,
    REASON_ACHIEVED,
    REASON_OUTSIDE_EVENT,
    REASON_JUDGE_BLOCKED,
    REASON_AGENT_BLOCKED,
    REASON_USER,
    REASON_STALLED,
    REASON_MAX_ITERATIONS,
    REASON_MAX_TIME,
    REASON_MAX_CLAIMS,
    REASON_CHECK_TIMEOUT,
    REASON_JUDGE_FAILED,
    N_REASONS,
} Reason;
extern const char *const state_names[N_STATES];
extern const char *const reason_names[N_REASONS];

#define MAX_IN_A_ROW 3 /* failed attempts, `blocked` verdicts or `blocked` claims */

/* Since the goal began or was last resumed. */
typedef struct {
    Millis since, waited;
    int stops, claims;
    int idle, stuck; /* stops in a row with no activity; with no progress */
    int attempts;    /* begun in a row without reaching a verdict */
    int timeouts, blocked_verdicts, blocked_claims;
} Counters;

typedef struct {
    GoalState state;
    Reason reason;
    Counters counters;
    int64_t open_claim; /* committed and still without a verdict, or 0 */
} Standing;

typedef enum {
    STEP_STOP,    /* with no claim */
    STEP_WAIT,    /* a stop that asks to wait */
    STEP_ATTEMPT, /* a claim is about to be examined; one of the next three ends the stop */
    STEP_GATE_FAILED,
    STEP_JUDGE_FAILED,
    STEP_VERDICT,
    STEP_MESSAGE, /* from the user, like the rest */
    STEP_PAUSE,
    STEP_RESUME,
    STEP_CLEAR,
    N_STEP_KINDS,
} StepKind;

typedef struct {
    StepKind kind;
    Millis now;
    bool used_tools, progressed;
    int64_t claim;
    ClaimKind claim_kind;
    Millis waited;
    bool timed_out;
    Outcome outcome;
    ObjectId judged_tree, submitted_tree;
} Step;

/* The only way that a goal changes state. A step that does not apply changes nothing. */
Standing loop_advance(Standing standing, const Settings *settings, const Step *step);
bool state_is_live(GoalState state); /* it can still be worked on */

/* ---- Goals ---- */

typedef struct {
    char *host, *session; /* NULL until a session takes the goal */
    ProcessId process;
    bool released;
} Owner;

typedef struct {
    Millis time;
    int tool_calls;                /* since the last stop */
    int subagents, subagent_stops; /* running; their stops that are still to come */
    bool needs_briefing;           /* the agent's context was compacted */
    char *doing;                   /* what the Stop hook is busy with, or NULL */
} Activity;

typedef struct {
    int id;
    Millis created;
    char *root, *dir, *report; /* absolute */
    char *objective;
    Settings settings;
    char *detected_check; /* or NULL */
    ObjectId base_head, base_tree, tree;
    int iterations, claims;
    Standing standing;
    char *detail;   /* the question, error or cause behind its state, or NULL */
    char *feedback; /* of the latest verdict, or NULL */
    Owner owner;
    Activity activity;
    bool is_collected; /* gc has freed its snapshots */
    bool is_shared;    /* another goal is active in its checkout */
} Goal;

Goal *goal_new(void);
Goal *goal_ref(Goal *goal);
void goal_unref(Goal *goal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Goal, goal_unref)
GPtrArray *goals_new(void);
/* Reads "g3" or "G3"; 0 if it is no id. */
int goal_id_parse(const char *text);
const char *goal_judge(const Goal *goal);
/* The goal's folder within its work tree: "" or "sub/". */
char *goal_prefix(const Goal *goal);
/* A file in the goal's own part of the agent's folder. */
char *goal_file(const Goal *goal, const char *name);
/* "paused (stalled)" */
char *goal_state_text(const Goal *goal);
/* One or two sentences on why it is in that state. */
char *goal_explanation(const Goal *goal);
/* "`make test` must pass", for people and agents. */
char *goal_checks_text(const Goal *goal);

/* Everything that a judge is shown about one claim. All but the goal is already masked. */
typedef struct {
    Goal *goal;
    char *objective;
    Iteration *iteration;
    GPtrArray *messages; /* the user's, oldest first */
    GPtrArray *changes;  /* since the baseline, with patches */
    GPtrArray *runs;     /* with output */
    Verdict *earlier;    /* the last one that a judge gave, or NULL */
    bool tests_edited;   /* a test that the baseline had was changed or deleted */
    bool is_outdated;    /* the work tree is no longer this iteration's */
} Dossier;

void dossier_free(Dossier *dossier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dossier, dossier_free)

/* ---- Hook events, and what is decided about them ---- */

typedef enum {
    EVENT_IGNORED,
    EVENT_SESSION_START,
    EVENT_PROMPT,
    EVENT_SUBAGENT_START,
    EVENT_TOOL,
    EVENT_COMPACTED,
    EVENT_STOP,
    EVENT_SESSION_END,
} EventKind;

typedef enum {
    REQUEST_NONE, /* not typed by the user */
    REQUEST_MESSAGE,
    REQUEST_STOP_WORD,
    REQUEST_START,
    REQUEST_STATUS,
    REQUEST_PAUSE,
    REQUEST_RESUME,
    REQUEST_CLEAR,
    REQUEST_INVALID,
} RequestKind;

/* What a prompt asks of goalctl. */
typedef struct {
    RequestKind kind;
    char *text;   /* the message, the objective, or what is invalid */
    cJSON *flags; /* for REQUEST_START */
    int goal;     /* or 0 */
} Request;

void request_clear(Request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

typedef struct {
    EventKind kind;
    const char *name; /* the host's */
    char *host;
    char *session; /* or NULL */
    char *dir;
    Millis began;        /* on the steady clock */
    Millis stop_timeout; /* as installed */
    Request request;
    char *command, *output; /* of a shell tool, or NULL */
    int exit;
    Millis duration;
    bool ends_subagent;
    bool is_subagents; /* the host says that a subagent made the call */
    char *last_message;
} Event;

void event_clear(Event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Event, event_clear)

typedef enum {
    NOTICE_STARTED,  /* tell the agent of its new goal */
    NOTICE_BRIEFING, /* remind it */
    NOTICE_ORPHAN,   /* a goal here has no owner */
    NOTICE_STATUS,
    NOTICE_CONTINUE, /* the only one that blocks a Stop */
    NOTICE_ENDED,
    NOTICE_WARNING,
    NOTICE_REFUSED, /* the user's request failed */
} NoticeKind;

typedef struct {
    NoticeKind kind;
    Goal *goal;        /* or NULL */
    char *text;        /* what just happened, or NULL */
    bool is_elsewhere; /* the goal's folder is outside the session's work tree */
} Notice;

GPtrArray *notices_new(void);
Notice *notices_add(GPtrArray *notices, NoticeKind kind, Goal *goal, const char *text);

/* ---- A verdict as a git note carries it ---- */

typedef struct {
    bool is_damaged;
    Outcome outcome;
    Millis time;
    ObjectId tree;
    char *id, *objective, *judge, *prompt_sha256;
    GPtrArray *requirements, *checks, *findings, *remarks; /* lines of text */
} Attestation;

Attestation *attestation_new(void);
void attestation_free(Attestation *attestation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attestation, attestation_free)

typedef struct {
    ObjectId commit, tree;
    bool is_verified;
    Attestation *attestation; /* the deciding one, else one on the commit for another tree */
    char *problem;            /* NULL if verified */
} Verification;

void verification_clear(Verification *verification);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verification, verification_clear)

/* ---- One line of `goalctl doctor` ---- */

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_FAULT, N_HEALTHS } Health;
extern const char *const health_names[N_HEALTHS];

typedef struct {
    Health health;
    char *topic, *detail;
    char *cure; /* NULL if it is well */
} Diagnosis;

GPtrArray *diagnoses_new(void);
void diagnoses_add(GPtrArray *diagnoses, Health health, const char *topic, const char *cure,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
