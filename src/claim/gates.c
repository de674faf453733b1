/* The conditions that must be met before any judge is asked. */
#include "decide.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#define MAX_NAMED 10
#define OUTPUT_ROOM (3 * KIB) /* for all failed checks together */

bool experiments_were_due(const Conditions *conditions)
{
    return !conditions_unmet(conditions, CONDITION_CHECK) &&
           !conditions_unmet(conditions, CONDITION_STILL);
}

void refer_obstacle(Condition *condition, const Run *run, const Grounds *grounds)
{
    bool has_none = grounds->spec->settings.scratch == SCRATCH_NONE;
    switch (run->obstacle) {
    case OBSTACLE_NONE:
        return;
    case OBSTACLE_SERVICE:
        condition->cure = g_strjoin(" ", grounds->amend, run->needs_reach, NULL);
        break;
    case OBSTACLE_TIME:
        condition->cure = g_strdup("goalctl install --stop-timeout TIME");
        break;
    case OBSTACLE_SCRATCH:
        condition->cure = has_none ? g_strconcat(grounds->amend, " --scratch auto", NULL)
                                   : g_strdup("goalctl doctor");
        break;
    case OBSTACLE_SANDBOX:
        condition->cure = g_strconcat(grounds->amend, " --no-sandbox", NULL);
    }
    condition->mender = MENDER_USER;
}

static void weigh_claim(Conditions *conditions, const Grounds *grounds)
{
    if (!grounds->has_lapsed && grounds->claim == CLAIM_DONE)
        return;
    Condition *condition = conditions_add(conditions, CONDITION_CLAIM, NULL);
    const Verdict *first = grounds->verdicts->len ? grounds->verdicts->pdata[0] : NULL;
    if (grounds->has_lapsed) {
        condition_set(condition, STATUS_UNKNOWN, MENDER_NOBODY,
                      "The user stepped in while it was examined.");
    } else if (first && first->outcome == OUTCOME_ACHIEVED) {
        condition_set(
            condition, STATUS_FAILED, MENDER_AGENT,
            "The judge thinks that the objective is met, but a claim to be blocked skips the checks.");
        condition->advice = g_strdup("Claim that you are done.");
    } else {
        condition_set(condition, STATUS_FAILED, MENDER_NOBODY,
                      "The agent says that it is blocked.");
    }
}

static void weigh_protect(Conditions *conditions, const Grounds *grounds)
{
    const GPtrArray *breaches = grounds->evidence->breaches;
    if (!grounds->spec->settings.protect->len)
        return;
    Condition *condition = conditions_add(conditions, CONDITION_PROTECT, NULL);
    g_autofree char *names = strings_summary(breaches, MAX_NAMED);
    condition->advice = g_strdup("Put them back as they were when the goal began.");
    if (breaches->len)
        condition_set(condition, STATUS_FAILED, MENDER_AGENT, "Protected paths changed: %s.",
                      names);
    else
        condition->status = STATUS_MET;
}

static void append_allowed(GString *options, const GPtrArray *names)
{
    EACH (const char, name, names) {
        g_autofree char *word = text_shell_word(name);
        g_string_append_printf(options, " --allow-failing %s", word);
    }
}

/* With a placeholder, if the names are too many or one has a secret that would be masked. */
static char *command_to_allow(const GPtrArray *names, const Grounds *grounds)
{
    g_autoptr(GString) options = g_string_new(NULL);
    /* A review's options replace those that it had. */
    append_allowed(options, grounds->spec->settings.allow_failing);
    append_allowed(options, names);
    g_autofree char *shown = boundary_pass(options->str);
    bool is_usable = names->len <= MAX_NAMED && g_str_equal(shown, options->str);
    return g_strconcat(grounds->amend, is_usable ? shown : " --allow-failing TEST", NULL);
}

/* How the user could allow its failures; NULL if nothing suggests that they were there before. */
static char *allowance_for(const Run *run, const Grounds *grounds)
{
    if (run->may_be_old->len)
        return command_to_allow(run->may_be_old, grounds);
    EACH (const Finding, finding, grounds->evidence->findings)
        if (finding->kind == FINDING_FAILED_AT_BASELINE && run->failing->len &&
            !grounds->spec->settings.allow_known_failures)
            return g_strconcat(grounds->amend, " --allow-known-failures", NULL);
    return NULL;
}

static void fail_check(Condition *condition, const Run *run, const Grounds *grounds)
{
    const Settings *settings = &grounds->spec->settings;
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run),
                    *names = strings_summary(run->failing, MAX_NAMED),
                    *output = output_excerpt(run->output ? run->output : "",
                                             OUTPUT_ROOM / settings->checks->len);
    condition->timed_out = run->timed_out;
    GString *advice = g_string_new(NULL);
    if (run->timed_out) {
        condition_set(condition, STATUS_FAILED, MENDER_AGENT,
                      "The check `%s` %s, so it gave no result.", command, result);
        g_string_assign(advice, "Look for a hang; only the user can raise --check-timeout.\n");
    } else {
        g_autofree char *doubt =
            run->baseline_needs
                ? g_strdup_printf(
                      " No failure counts as known, since the old code was kept from a service whose data it could change; `%s` would let it.",
                      run->baseline_needs)
                : NULL;
        condition_set(condition, STATUS_FAILED, MENDER_AGENT, "The check `%s` failed (%s).%s",
                      command, result, doubt ? doubt : "");
    }
    condition->cure = allowance_for(run, grounds);
    if (*names)
        g_string_append_printf(advice, "Failing: %s\n", names);
    g_autofree char *excused = strings_summary(run->excused, MAX_NAMED);
    if (*excused)
        g_string_append_printf(advice, "Excused, since they failed at the baseline: %s\n", excused);
    g_autofree char *open = strings_summary(run->may_be_old, MAX_NAMED);
    if (*open)
        g_string_append_printf(
            advice,
            "If these failed before your work, say that you are blocked, since the user can allow them: %s\n",
            open);
    if (run->cut_short && run_fails_only(run, settings->allow_failing))
        g_string_append_printf(
            advice,
            "The user allows those to fail, but only in a run that reaches every test, and %s. Make them pass, or say that you are blocked.\n",
            run->cut_short);
    if (*g_strchomp(output))
        g_string_append_printf(advice, "Its output:\n%s\n", output);
    condition->advice = g_strchomp(g_string_free(advice, false));
}

/* A check that is repeated must pass every time. */
static void weigh_check(Condition *condition, const Grounds *grounds)
{
    const Settings *settings = &grounds->spec->settings;
    g_autofree char *command = text_summary(condition->subject, 200);
    const Run *passed = NULL, *unfinished = NULL;
    EACH (const Run, run, grounds->evidence->runs) {
        if (run->role != RUN_GATE || run->view != VIEW_SUBMITTED ||
            !g_str_equal(run->command, condition->subject))
            continue;
        if (run->exit == UNKNOWN && (!run->timed_out || run->obstacle)) {
            unfinished = run;
        } else if (!run_passed(run, settings->allow_failing)) {
            fail_check(condition, run, grounds);
            return;
        } else if (object_id_equal(&run->tree, &grounds->evidence->tree)) {
            passed = run;
        }
    }
    if (passed && !unfinished) {
        g_autofree char *excused = strings_summary(passed->failing, MAX_NAMED);
        condition->status = STATUS_MET;
        if (*excused && run_failed(passed))
            condition->detail = g_strdup_printf(BUT_FOR_ALLOWED, excused);
        return;
    }
    condition_set(condition, STATUS_UNKNOWN, MENDER_NOBODY, "The check `%s` could not be run: %s.",
                  command,
                  unfinished && unfinished->remark ? unfinished->remark : "it was stopped");
    if (unfinished)
        refer_obstacle(condition, unfinished, grounds);
}

static void weigh_checks(Conditions *conditions, const Grounds *grounds)
{
    EACH (const char, check, grounds->spec->settings.checks)
        weigh_check(conditions_add(conditions, CONDITION_CHECK, check), grounds);
}

static void weigh_stillness(Conditions *conditions, const Grounds *grounds)
{
    const Evidence *evidence = grounds->evidence;
    if (evidence->moved->len && evidence->is_shared)
        return; /* another goal's agent may have moved them, and the note says so */
    Condition *condition = conditions_add(conditions, CONDITION_STILL, NULL);
    g_autofree char *names = strings_summary(evidence->moved, MAX_NAMED);
    condition->advice = g_strdup(
        "Stop whatever is writing to them, or have git ignore them if they are only output. Then claim again.");
    if (evidence->moved->len)
        condition_set(condition, STATUS_FAILED, MENDER_AGENT,
                      "The claim is void, since files changed while %s at work: %s",
                      grounds->verdicts->len ? "the judge was" : "the checks were", names);
    else
        condition->status = STATUS_MET;
}

/* Nothing but counts and names may come from the hidden tests. */
static void fail_hidden(Condition *condition, const Run *run)
{
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run),
                    *names = strings_summary(run->failing, MAX_NAMED);
    condition_set(condition, STATUS_FAILED, MENDER_AGENT,
                  "The check `%s` %s with the user's hidden tests added (%s).", command,
                  run->timed_out ? "does not end" : "fails", result);
    condition->timed_out = run->timed_out;
    condition->advice = g_strdup_printf(
        "%s%s%sYou may not see those tests, so do not look for them. Read the objective again, and look for the cases that your change does not cover.",
        *names ? "Failing: " : "", names, *names ? "\n" : "");
}

static Mender mender_of_hidden(const Evidence *evidence)
{
    if (evidence->moved->len) /* in a shared checkout, and the next try may do better */
        return MENDER_NOBODY;
    EACH (const Finding, finding, evidence->findings)
        if (finding->kind == FINDING_RUNNER_CHANGED)
            return MENDER_AGENT;
    return MENDER_USER;
}

static void weigh_hidden(Conditions *conditions, const Grounds *grounds)
{
    const Settings *settings = &grounds->spec->settings;
    if (!settings->hidden)
        return;
    Condition *condition = conditions_add(conditions, CONDITION_HIDDEN, NULL);
    if (!experiments_were_due(conditions))
        return;
    const Run *passed = NULL, *doubt = NULL;
    EACH (const Run, run, grounds->evidence->runs) {
        if (run->view != VIEW_HIDDEN)
            continue;
        if ((run->is_inconclusive && (!run->timed_out || run->obstacle)) ||
            !object_id_equal(&run->tree, &grounds->evidence->tree)) {
            doubt = doubt ? doubt : run;
        } else if (run_passed(run, settings->allow_failing)) {
            passed = run;
        } else {
            fail_hidden(condition, run);
            return;
        }
    }
    if (passed && !doubt) {
        condition->status = STATUS_MET;
        return;
    }
    condition_set(condition, STATUS_UNKNOWN, mender_of_hidden(grounds->evidence),
                  "The hidden tests could not be run: %s.",
                  doubt && doubt->remark ? doubt->remark : "no check gave a result");
    condition->advice = g_strdup("Put back what you changed in the way that the tests are run.");
    if (doubt)
        refer_obstacle(condition, doubt, grounds);
    if (condition->mender == MENDER_USER && !condition->cure)
        condition->cure = g_strconcat(grounds->amend, " --hidden DIR", NULL);
}

static void weigh_proof(Conditions *conditions, const Grounds *grounds)
{
    if (!grounds->spec->settings.prove)
        return;
    Condition *condition = conditions_add(conditions, CONDITION_PROOF, NULL);
    if (!experiments_were_due(conditions))
        return;
    if (grounds->evidence->has_proof) {
        condition->status = STATUS_MET;
        return;
    }
    const Run *doubt = NULL;
    EACH (const Run, run, grounds->evidence->runs) {
        bool is_doubtful = run->view == VIEW_BASELINE
                               ? run->obstacle || run->needs_reach
                               : run->is_inconclusive && run->view != VIEW_HIDDEN;
        if (is_doubtful && run->remark && (!doubt || run->view == VIEW_NEW_TESTS))
            doubt = run;
    }
    condition->advice = g_strdup(
        "Add a test, where a check runs it, that fails on the code as it was and passes now. If no test can show this change, say that you are blocked.");
    if (!doubt) {
        const char *aside = "";
        EACH (const Run, run, grounds->evidence->runs)
            if (run->view == VIEW_NEW_TESTS && run->failing->len > run->excused->len)
                aside =
                    " Those that fail on the old code were edited, and so are not the same tests.";
        condition_set(
            condition, STATUS_FAILED, MENDER_AGENT,
            "The goal has --prove, and no test fails without the change and passes with it.%s",
            aside);
        return;
    }
    g_autofree char *cause = text_summary(doubt->remark, 400);
    condition_set(
        condition, STATUS_UNKNOWN, MENDER_AGENT,
        "The goal has --prove, and goalctl could not tell whether any test fails without the change: %s.",
        cause);
    refer_obstacle(condition, doubt, grounds);
}

Weigher *const gate_weighers[] = {
    [CONDITION_CLAIM] = weigh_claim,   [CONDITION_PROTECT] = weigh_protect,
    [CONDITION_CHECK] = weigh_checks,  [CONDITION_STILL] = weigh_stillness,
    [CONDITION_HIDDEN] = weigh_hidden, [CONDITION_PROOF] = weigh_proof,
};
