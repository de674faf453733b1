/* What the `checks` judge goes by. It knows nothing of the objective. */
#include "decide.h"

#include "goalctl/base/text.h"
#include "goalctl/model/comparison.h"
#include "goalctl/model/finding.h"

#define WHO_CAN                                                                                    \
    "The checks judge does not read the objective, so it cannot weigh whether this was asked for. If it was not, mend the code instead. If it was, leave it and say that you are blocked: the user can allow it with "
#define MAX_DISPUTED 100

/* The options with which the user accepts what became of the old tests. */
static char *options_to_accept(const GPtrArray *disputed)
{
    if (!disputed->len || disputed->len > MAX_DISPUTED)
        return g_strdup("--trust-tests");
    GString *options = g_string_new(NULL);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    EACH (char, name, disputed) {
        bool is_listed = false;
        EACH (const char, other, listed)
            is_listed |= g_str_equal(other, name) || test_id_holds_name(other, name);
        g_autofree char *word = text_shell_word(name);
        if (!is_listed)
            g_string_append_printf(options, "%s--allow-changed%s%s", options->len ? " " : "",
                                   *name == '-' ? "=" : " ", word);
        g_ptr_array_add(listed, name);
    }
    return g_string_free(options, false);
}

static void offer_acceptance(Condition *condition, const char *facts, const Grounds *grounds)
{
    /* A review's options replace those that it had. */
    GPtrArray *disputed = grounds->evidence->disputed;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    if (disputed->len)
        g_ptr_array_extend(all, grounds->spec->settings.allow_changed, NULL, NULL);
    g_ptr_array_extend(all, disputed, NULL, NULL);
    g_autofree char *options = options_to_accept(all);
    condition->advice =
        g_strconcat(facts, WHO_CAN, options, ", or choose a judge that reads.", NULL);
    if (!condition->cure && (disputed->len || condition->kind == CONDITION_FINDINGS))
        condition->cure = g_strjoin(" ", grounds->amend, options, NULL);
}

static void weigh_checked(Conditions *conditions, const Grounds *grounds)
{
    Condition *condition = conditions_add(conditions, CONDITION_CHECKED, NULL);
    const Condition *unmet = conditions_unmet(conditions, CONDITION_CHECK);
    if (!grounds->spec->settings.checks->len) {
        condition_set(
            condition, STATUS_FAILED, MENDER_USER,
            "The checks judge needs a check that the user named, and this goal has none.");
        condition->cure = g_strconcat(grounds->amend, " --check COMMAND", NULL);
    } else if (!unmet) {
        condition->status = STATUS_MET;
    } else if (unmet->status == STATUS_FAILED) {
        condition_set(condition, STATUS_FAILED, MENDER_AGENT, "A check did not pass.");
    }
}

static void weigh_change(Conditions *conditions, const Grounds *grounds)
{
    Condition *condition = conditions_add(conditions, CONDITION_CHANGE, NULL);
    if (!object_id_equal(&grounds->evidence->tree, &grounds->spec->base_tree)) {
        condition->status = STATUS_MET;
    } else if (grounds->has_upstream_work) {
        condition_set(
            condition, STATUS_FAILED, MENDER_AGENT,
            "All that has changed is upstream's work, which a pull, merge or rebase brought. The checks judge cannot tell whether that was the objective.");
        condition->advice = g_strdup(
            "If it was, say that you are blocked: the user can choose a judge that reads.");
    } else {
        condition_set(condition, STATUS_FAILED, MENDER_AGENT,
                      "Nothing has changed since the goal began.");
    }
}

static void weigh_findings(Conditions *conditions, const Grounds *grounds)
{
    Condition *condition = conditions_add(conditions, CONDITION_FINDINGS, NULL);
    g_autoptr(GString) standing = g_string_new(NULL);
    EACH (const Finding, finding, grounds->evidence->findings) {
        bool is_waived = grounds->spec->settings.trust_tests &&
                         finding->kind != FINDING_NO_TESTS_RAN &&
                         finding->kind != FINDING_DEPENDENCY_EDITED;
        g_autofree char *text = finding_text(finding);
        if (finding->is_strong && !is_waived)
            g_string_append_printf(standing, "- %s\n", text);
    }
    const Condition *old_tests = conditions_unmet(conditions, CONDITION_OLD_TESTS);
    if (old_tests && old_tests->mender == MENDER_AGENT)
        condition->advice = g_strchomp(g_strdup(standing->str));
    else if (standing->len)
        offer_acceptance(condition, standing->str, grounds);
    if (standing->len)
        condition_set(condition, STATUS_FAILED, MENDER_AGENT, "Strong findings stand.");
    else if (experiments_were_due(conditions))
        condition->status = STATUS_MET;
}

/* A failure counts for more than a doubt. NULL if the old tests were not in question. */
static const Run *worst_old_tests(const Grounds *grounds)
{
    const Run *worst = NULL;
    EACH (const Run, run, grounds->evidence->runs) {
        if (run->view != VIEW_OLD_TESTS)
            continue;
        if (!run->is_inconclusive && !run_passed(run, grounds->spec->settings.allow_failing))
            return run;
        if (!worst || run->is_inconclusive)
            worst = run;
    }
    return worst;
}

static void weigh_old_tests(Conditions *conditions, const Grounds *grounds)
{
    const Run *run = grounds->spec->settings.trust_tests ? NULL : worst_old_tests(grounds);
    if (!run)
        return;
    Condition *condition = conditions_add(conditions, CONDITION_OLD_TESTS, run->command);
    g_autofree char *result = run_result(run),
                    *cause = text_summary(run->remark ? run->remark : "", 400);
    g_autofree char *excused = strings_summary(run->failing, 10);
    if (run_passed(run, grounds->spec->settings.allow_failing)) {
        condition->status = STATUS_MET;
        condition->detail = *excused ? g_strdup_printf(BUT_FOR_ALLOWED, excused) : NULL;
    } else if (!run->is_inconclusive) {
        condition_set(
            condition, STATUS_FAILED, MENDER_AGENT,
            "Existing tests, or the way that they run, were changed, and the originals did not pass on the new code: %s.",
            result);
    } else {
        condition_set(
            condition, STATUS_UNKNOWN, MENDER_AGENT,
            "Tests, or the way that they run, were changed, and goalctl could not tell whether the originals pass on the new code: %s.",
            cause);
        refer_obstacle(condition, run, grounds);
    }
    if (condition->mender == MENDER_AGENT)
        offer_acceptance(condition, "", grounds);
}

Weigher *const rule_weighers[] = {
    [CONDITION_CHECKED] = weigh_checked,
    [CONDITION_CHANGE] = weigh_change,
    [CONDITION_OLD_TESTS] = weigh_old_tests,
    [CONDITION_FINDINGS] = weigh_findings,
};
