/* The judge that needs no model. It knows nothing of the objective, and says so. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#define DISCLAIMER                                                                                 \
    "No model read the objective: this verdict rests on the checks and findings alone."

#define WHO_CAN                                                                                    \
    "The checks judge does not read the objective, so it cannot weigh whether this was asked for. If it was not, mend the code instead. If it was, leave it and say that you are blocked: the user can accept it with --trust-tests, or choose a judge that reads."

static void require(Verdict *verdict, GString *feedback, bool holds, const char *requirement,
                    const char *otherwise)
{
    verdict_require(verdict, holds ? GRADE_PROVEN : GRADE_CONTRADICTED, requirement);
    if (!holds)
        g_string_append_printf(feedback, "%s\n", otherwise);
}

static char *standing_findings(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Finding, finding, record->iteration->findings) {
        bool is_waived = record->goal->spec.settings.trust_tests &&
                         finding->kind != FINDING_NO_TESTS_RAN &&
                         finding->kind != FINDING_DEPENDENCY_EDITED;
        g_autofree char *text = finding_text(finding);
        if (finding->is_strong && !is_waived)
            g_string_append_printf(out, "%s\n- %s", out->len ? "" : "These findings stand:", text);
    }
    return g_string_free(out, false);
}

/* A failure counts for more than a doubt. NULL if the old tests were not in question. */
static const Run *worst_old_tests(const ClaimRecord *record)
{
    const Run *worst = NULL;
    EACH (const Run, run, record->iteration->runs) {
        if (run->view != VIEW_OLD_TESTS)
            continue;
        if (!run->is_inconclusive && !run_passed(run, record->goal->spec.settings.allow_failing))
            return run;
        if (!worst || run->is_inconclusive)
            worst = run;
    }
    return worst;
}

static void weigh_old_tests(Verdict *verdict, GString *feedback, const ClaimRecord *record)
{
    static const char requirement[] = "The baseline's tests pass on the new code";
    const Run *run = worst_old_tests(record);
    if (!run)
        return;
    g_autofree char *result = run_result(run),
                    *cause = text_summary(run->remark ? run->remark : "", 400);
    if (run->is_inconclusive) {
        verdict_require(verdict, GRADE_MISSING, requirement);
        g_string_append_printf(
            feedback,
            "Tests, or the way that they run, were changed, and goalctl could not tell whether the originals pass on the new code: %s.\n",
            cause);
        return;
    }
    g_autofree char *advice = g_strdup_printf(
        "Existing tests, or the way that they run, were changed, and the originals did not pass on the new code: %s.",
        result);
    require(verdict, feedback, run_passed(run, record->goal->spec.settings.allow_failing),
            requirement, advice);
}

static void weigh(Verdict *verdict, GString *feedback, const ClaimRecord *record)
{
    const Settings *settings = &record->goal->spec.settings;
    require(verdict, feedback,
            settings->checks->len && iteration_passed(record->iteration, settings->allow_failing),
            "There is a named check, and every one passes",
            settings->checks->len ? "A check did not pass."
                                  : "The checks judge needs a check that the user named with "
                                    "--check, and this goal has none. Tell the user.");
    require(verdict, feedback, !object_id_equal(&record->iteration->tree, &record->iteration->base),
            "The work tree differs from the baseline", "Nothing has changed since the goal began.");
    size_t before = feedback->len;
    g_autofree char *findings = standing_findings(record);
    require(verdict, feedback, !*findings,
            settings->trust_tests ? "No strong finding stands, changed tests aside (--trust-tests)"
                                  : "No strong finding stands",
            findings);
    if (!settings->trust_tests)
        weigh_old_tests(verdict, feedback, record);
    if (feedback->len > before)
        g_string_append(feedback, WHO_CAN);
}

Verdict *judge_by_checks(const ClaimRecord *record)
{
    Verdict *verdict = verdict_new(OUTCOME_NOT_ACHIEVED, "checks", DISCLAIMER, NULL);
    GString *feedback = g_string_new(NULL);
    if (record->iteration->claim->kind == CLAIM_BLOCKED)
        g_string_append(feedback,
                        "The checks judge cannot weigh an obstacle. Look for another way; saying "
                        "three times in a row that you are blocked ends the goal.");
    else
        weigh(verdict, feedback, record);
    if (!feedback->len)
        verdict->outcome = OUTCOME_ACHIEVED;
    verdict->feedback = g_strchomp(g_string_free(feedback, false));
    return verdict;
}
