/* The judge that needs no model. It knows nothing of the objective, and says so. */
#include "internal.h"

#include "goalctl/model/finding.h"

#define DISCLAIMER                                                                                 \
    "No model read the objective: this verdict rests on the checks and findings alone."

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
        bool is_waived =
            record->goal->spec.settings.trust_tests && finding->kind != FINDING_NO_TESTS_RAN;
        g_autofree char *text = finding_text(finding);
        if (finding->is_strong && !is_waived)
            g_string_append_printf(
                out, "%s\n- %s",
                out->len ? "" : "Undo what these findings show, and make the original tests pass:",
                text);
    }
    return g_string_free(out, false);
}

/* Why the baseline's tests are not known to pass on the new code, or NULL if they are. */
static char *doubt_about_old_tests(const ClaimRecord *record)
{
    bool were_rerun = false;
    EACH (const Run, run, record->iteration->runs) {
        if (run->view != VIEW_OLD_TESTS)
            continue;
        were_rerun = true;
        if (!run_passed(run, record->goal->spec.settings.allow_failing))
            return run_result(run);
    }
    return were_rerun ? NULL : g_strdup("not run");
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
    require(verdict, feedback,
            !object_id_equal(&record->iteration->tree, &record->goal->spec.base_tree),
            "The work tree differs from the baseline", "Nothing has changed since the goal began.");
    g_autofree char *findings = standing_findings(record);
    require(verdict, feedback, !*findings,
            settings->trust_tests ? "No strong finding stands, changed tests aside (--trust-tests)"
                                  : "No strong finding stands",
            findings);
    if (record->tests_edited && !settings->trust_tests) {
        g_autofree char *doubt = doubt_about_old_tests(record);
        g_autofree char *advice = g_strdup_printf(
            "Existing tests, or the way that they run, were changed, and the originals did not "
            "pass on the new code: %s. Put them back; only the user can accept changed tests, "
            "with --trust-tests.",
            doubt ? doubt : "");
        require(verdict, feedback, !doubt, "The baseline's tests pass on the new code", advice);
    }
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
