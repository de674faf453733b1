#pragma once

#include "goalctl/judge.h"

/* ---- facts.c and content.c: the parts of a prompt. Each is printable text. ---- */

char *facts_of_paths(const ClaimRecord *record);
char *facts_of_skipped(const ClaimRecord *record);
char *facts_of_commits(const ClaimRecord *record);
char *facts_of_runs(const ClaimRecord *record);
char *facts_of_findings(const ClaimRecord *record);
char *facts_of_gaps(const ClaimRecord *record);
/* Remarks on the circumstances of the claim, which are always short. */
char *facts_of_setting(const ClaimRecord *record);

/* Both keep to about `max` bytes. */
char *content_of_diff(const ClaimRecord *record, size_t max);
char *content_of_output(const ClaimRecord *record, size_t max);

/* ---- budget.c ---- */

typedef struct {
    size_t wanted, weight;
    size_t granted;
} Share;

/* Divides `total` by weight, and hands on what the modest ones leave. */
void budget_divide(Share *shares, size_t count, size_t total);

/* ---- transport.c ---- */

char *judge_program(const char *name, GError **error);
/* Runs spec->argv under the request's deadline, sandbox and guard, adding to spec->env. */
Process *judge_run(const JudgeRequest *request, const ProcessSpec *spec, GError **error);
/* Fails, with the program's last words, unless it exited 0. */
bool judge_ended_well(const Process *process, GError **error);
bool judge_run_acp(const JudgeRequest *request, const ProcessSpec *spec, const AcpTask *task,
                   GString *reply, GError **error);

/* ---- devin.c ---- */

bool devin_ask(const JudgeRequest *request, const char *argument, GString *reply, GError **error);
/* A key that `devin acp` can use although `devin -p` has no login. */
bool devin_has_key(void);
