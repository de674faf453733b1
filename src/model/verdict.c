#include "goalctl/model/verdict.h"

bool claim_kind_is_judged(ClaimKind kind)
{
    return kind == CLAIM_DONE || kind == CLAIM_BLOCKED;
}

void claim_free(Claim *claim)
{
    if (!claim)
        return;
    g_free(claim->token);
    g_free(claim->text);
    g_free(claim);
}

bool grade_is_gap(Grade grade)
{
    return grade != GRADE_PROVEN && grade != GRADE_DROPPED;
}

static void citation_free(void *data)
{
    Citation *citation = data;
    g_free(citation->text);
    g_free(citation->path);
    g_free(citation);
}

Citations *citations_new(void)
{
    return g_ptr_array_new_with_free_func(citation_free);
}

Citation *citations_add(Citations *citations, const char *text)
{
    Citation *citation = g_new(Citation, 1);
    *citation = (Citation){ .text = g_strdup(text) };
    g_ptr_array_add(citations, citation);
    return citation;
}

static void requirement_free(void *data)
{
    Requirement *requirement = data;
    g_free(requirement->id);
    g_free(requirement->why);
    g_ptr_array_unref(requirement->see);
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

Requirement *verdict_require(Verdict *verdict, Grade grade, const char *text)
{
    Requirement *requirement = g_new(Requirement, 1);
    *requirement = (Requirement){ .grade = grade, .text = g_strdup(text), .see = citations_new() };
    g_ptr_array_add(verdict->requirements, requirement);
    return requirement;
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

GPtrArray *verdicts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)verdict_free);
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
