/* A claim, and the records of what was made of it. */
#include "goalctl/model.h"

void claim_free(Claim *claim)
{
    if (!claim)
        return;
    g_free(claim->token);
    g_free(claim->text);
    g_free(claim);
}

static void requirement_free(void *data)
{
    Requirement *requirement = data;
    g_free(requirement->text);
    g_free(requirement);
}

Verdict *verdict_new(Outcome outcome, const char *by, const char *evidence, const char *feedback)
{
    Verdict *verdict = g_new(Verdict, 1);
    *verdict = (Verdict){
        .outcome = outcome,
        .by = g_strdup(by),
        .evidence = g_strdup(evidence),
        .feedback = g_strdup(feedback),
        .requirements = g_ptr_array_new_with_free_func(requirement_free),
    };
    return verdict;
}

void verdict_require(Verdict *verdict, Grade grade, const char *text)
{
    Requirement *requirement = g_new(Requirement, 1);
    *requirement = (Requirement){ grade, g_strdup(text) };
    g_ptr_array_add(verdict->requirements, requirement);
}

void verdict_free(Verdict *verdict)
{
    if (!verdict)
        return;
    g_free(verdict->by);
    g_ptr_array_unref(verdict->requirements);
    g_free(verdict->evidence);
    g_free(verdict->feedback);
    g_free(verdict->prompt_sha256);
    g_free(verdict);
}

void judge_call_free(JudgeCall *call)
{
    if (!call)
        return;
    g_free(call->judge);
    g_free(call->model);
    g_free(call->prompt);
    g_free(call->reply);
    g_free(call->error);
    g_free(call);
}

void dossier_free(Dossier *dossier)
{
    if (!dossier)
        return;
    goal_unref(dossier->goal);
    g_free(dossier->objective);
    iteration_free(dossier->iteration);
    g_clear_pointer(&dossier->messages, g_ptr_array_unref);
    g_clear_pointer(&dossier->changes, g_ptr_array_unref);
    g_clear_pointer(&dossier->runs, g_ptr_array_unref);
    verdict_free(dossier->earlier);
    g_free(dossier);
}

Attestation *attestation_new(void)
{
    Attestation *attestation = g_new(Attestation, 1);
    *attestation = (Attestation){
        .requirements = strings_new(),
        .checks = strings_new(),
        .findings = strings_new(),
        .remarks = strings_new(),
    };
    return attestation;
}

void attestation_free(Attestation *attestation)
{
    if (!attestation)
        return;
    g_free(attestation->id);
    g_free(attestation->objective);
    g_free(attestation->judge);
    g_free(attestation->prompt_sha256);
    g_ptr_array_unref(attestation->requirements);
    g_ptr_array_unref(attestation->checks);
    g_ptr_array_unref(attestation->findings);
    g_ptr_array_unref(attestation->remarks);
    g_free(attestation);
}

void verification_clear(Verification *verification)
{
    attestation_free(verification->attestation);
    g_free(verification->problem);
}
