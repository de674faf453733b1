#pragma once

#include "goalctl/judge.h"

/* ---- The parts of a prompt. Each is printable text, and empty if it has nothing to say. ---- */

#define MAX_NAMED_FAILURES 20
#define MAX_COLUMNS 400

/* facts.c */
char *facts_of_paths(const ClaimRecord *record);
char *facts_of_skipped(const ClaimRecord *record);
char *facts_of_commits(const ClaimRecord *record);
char *facts_of_upstream(const ClaimRecord *record);
char *facts_of_findings(const ClaimRecord *record);
char *facts_of_gaps(const ClaimRecord *record);
/* Remarks on the circumstances of the claim, which are always short. */
char *facts_of_setting(const ClaimRecord *record);

/* runs.c */
char *facts_of_proof(const ClaimRecord *record);
char *facts_of_runs(const ClaimRecord *record);
/* What the words in that list mean, which is always short. */
char *facts_of_legend(const ClaimRecord *record);
/* "2", or "2 of iteration 1" */
char *run_name(const NumberedRun *numbered, const ClaimRecord *record);
/* "check, fresh" */
char *run_full_label(const Run *run, const ClaimRecord *record);
bool run_is_stale(const Run *run, const ClaimRecord *record);
bool run_saw_baseline(const Run *run, const ClaimRecord *record);

/* content.c and output.c. Those that take `max` keep to about that many bytes. */
char *content_of_documents(const ClaimRecord *record);
char *content_of_diff(const ClaimRecord *record, size_t max);
/* How much of the diff is source and tests. They are the last of it to be cut. */
size_t content_size_of_code(const ClaimRecord *record);
char *content_of_output(const ClaimRecord *record, size_t max);
char *content_of_commands(const ClaimRecord *record);
/* A tool wrote the file, so the diff leaves it out. */
bool change_is_generated(const Change *change, const ClaimRecord *record);

/* ---- budget.c ---- */

size_t prompt_budget(const ClaimRecord *record);

typedef enum {
    FIRST_ASKED,
    THEN_FACTS,
    THEN_CODE,
    THEN_ACCOUNTS,
    THEN_BULK,
    N_PRIORITIES
} Priority;

typedef struct {
    size_t wanted, weight;
    size_t granted;
    Priority priority; /* for budget_spend */
} Share;

/* Divides `total` by weight, and hands on what the modest ones leave. */
void budget_divide(Share *shares, size_t count, size_t total);
/* Divides a third so, lest any share be starved, and spends the rest in the order of priority. */
void budget_spend(Share *shares, size_t count, size_t total);

/* ---- reasoning.c ---- */

/* False if a block of reasoning never ends; all from its opening on is then removed. */
bool reasoning_remove(GString *reply);

/* ---- question.c ---- */

/* The most that any question about this record takes of the budget. */
size_t question_size(const ClaimRecord *record);

/* ---- grades.c ---- */

/* Adds what follows a REQUIREMENT label. False if it has no one grade. */
bool requirement_read(Verdict *verdict, const char *value);
/* Adds what follows a SEE label. */
void citations_read(Citations *citations, const char *value);
/* As in "- proven | R2". */
bool line_leads_with_grade(const char *line);
bool line_hints_at_gap(const char *line);
/* As the heading or an item of a list of grades does. */
bool line_hints_at_grades(const char *line);

/* ---- transport.c ---- */

char *judge_program(const char *name, GError **error);
/* Runs spec->argv under the request's deadline, sandbox and guard, adding to spec->env. */
Process *judge_run(const JudgeRequest *request, const ProcessSpec *spec, GError **error);
/* Fails, with the program's last words, unless it exited 0. */
bool judge_ended_well(const Process *process, GError **error);
void judge_spend(const JudgeRequest *request, int64_t tokens);
/* Runs a program whose stdout is the reply. */
bool judge_run_plain(const JudgeRequest *request, const ProcessSpec *spec, GString *reply,
                     GError **error);
bool judge_run_acp(const JudgeRequest *request, const ProcessSpec *spec, const AcpTask *task,
                   GString *reply, GError **error);

/* Adds to `config` those `keys` that the user's own file has, and writes it for the user alone. */
bool judge_write_config(const char *path, cJSON *config, const char *users_path,
                        const char *const *keys, GError **error);

/* ---- workdir.c ---- */

typedef enum { WORKDIR_PROJECT, WORKDIR_EMPTY } WorkdirKind;

typedef struct {
    TempFolder *scratch; /* for the caller's own files too */
    char *path;
    char *prompt; /* the request's, and from an empty folder also the way to the project */
} Workdir;

Workdir *workdir_new(const JudgeRequest *request, WorkdirKind kind, GError **error);
void workdir_free(Workdir *workdir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workdir, workdir_free)

/* ---- readonly.c ---- */

/* The same as acp_read_only, but fails unless the agent enters a mode named `ask`. */
extern const AcpPolicy acp_ask_mode;

/* ---- claude.c, codex.c and devin.c ---- */

bool claude_ask(const JudgeRequest *request, const char *argument, GString *reply, GError **error);
bool codex_ask(const JudgeRequest *request, const char *argument, GString *reply, GError **error);
bool codex_has_other_login(void);
bool devin_ask(const JudgeRequest *request, const char *argument, GString *reply, GError **error);
/* A key that `devin acp` can use although `devin -p` has no login. */
bool devin_has_key(void);
