#include "goalctl/model/decision.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/run.h"

#define MAX_NAMED 10
#define MAX_FINDINGS 3
#define OUTPUT_ROOM (3 * KIB) /* for all failed gates together */

typedef struct {
    GString *reason, *feedback;
} Objections;

static void object(Objections *objections, const char *reason, const char *advice)
{
    g_string_append_printf(objections->reason, "%s\n", reason);
    g_string_append_printf(objections->feedback, "%s\n%s%s", reason, advice, *advice ? "\n" : "");
}

static const Run *gate_result(const Evidence *evidence, const char *check)
{
    EACH (const Run, run, evidence->runs)
        if (run->role == RUN_GATE && run->view == VIEW_SUBMITTED &&
            g_str_equal(run->command, check) && object_id_equal(&run->tree, &evidence->tree) &&
            (run->exit != UNKNOWN || run->timed_out))
            return run;
    return NULL;
}

static void object_to_failure(Objections *objections, const Run *run, const Settings *settings,
                              size_t room)
{
    g_autofree char *command = text_summary(run->command, 200), *result = run_result(run);
    g_autofree char *names = strings_summary(run->failing, MAX_NAMED),
                    *output = output_excerpt(run->output ? run->output : "", room);
    g_autofree char *headline =
        run->timed_out
            ? g_strdup_printf(
                  "The check `%s` %s, so it gave no result. Look for a hang; only the user can raise --check-timeout.",
                  command, result)
            : g_strdup_printf("The check `%s` failed (%s).", command, result);
    g_autoptr(GString) advice = g_string_new(NULL);
    if (*names)
        g_string_append_printf(advice, "Failing: %s\n", names);
    if (run->cut_short && run_fails_only(run, settings->allow_failing))
        g_string_append_printf(
            advice,
            "The user allows those to fail, but only in a run that reaches every test, and %s. Make them pass, or say that you are blocked.\n",
            run->cut_short);
    if (*g_strchomp(output))
        g_string_append_printf(advice, "Its output:\n%s\n", output);
    object(objections, headline, g_strchomp(advice->str));
}

static void object_to_gates(Objections *objections, Decision *decision, const Settings *settings,
                            const Evidence *evidence)
{
    if (evidence->breaches->len) {
        g_autofree char *names = strings_summary(evidence->breaches, MAX_NAMED),
                        *reason = g_strdup_printf("Protected paths changed: %s", names);
        object(objections, reason, "Put them back as they were when the goal began.");
    }
    g_autoptr(GPtrArray) failed = g_ptr_array_new();
    EACH (Run, run, evidence->runs)
        if (run->role == RUN_GATE && run->view == VIEW_SUBMITTED &&
            (run->exit != UNKNOWN || run->timed_out) && !run_passed(run, settings->allow_failing))
            g_ptr_array_add(failed, run);
    EACH (const Run, run, failed) {
        decision->timed_out |= run->timed_out;
        object_to_failure(objections, run, settings, OUTPUT_ROOM / failed->len);
    }
    EACH (const Finding, finding, evidence->findings)
        if (failed->len && (finding->kind == FINDING_FLAKY || finding->kind == FINDING_REGRESSION ||
                            finding->kind == FINDING_FAILED_AT_BASELINE))
            g_string_append_printf(objections->feedback, "Note: %s.\n", finding->detail);
}

static char *not_run(const char *check, const Run *attempt)
{
    return g_strdup_printf("the check `%s` could not be run: %s", check,
                           attempt && attempt->remark ? attempt->remark : "it was stopped");
}

static char *missing_result(const Settings *settings, const Evidence *evidence)
{
    EACH (const Run, run, evidence->runs)
        if (run->role == RUN_GATE && run->view == VIEW_SUBMITTED && run->exit == UNKNOWN)
            return not_run(run->command, run);
    EACH (const char, check, settings->checks)
        if (!gate_result(evidence, check))
            return not_run(check, NULL);
    return NULL;
}

/* Nothing but counts and names may come from the hidden tests. */
static void object_to_hidden(Objections *objections, Decision *decision, const Settings *settings,
                             const Evidence *evidence)
{
    EACH (const Run, run, evidence->runs) {
        if (run->view != VIEW_HIDDEN || (run->is_inconclusive && !run->timed_out) ||
            run_passed(run, settings->allow_failing))
            continue;
        decision->timed_out |= run->timed_out;
        g_autofree char *command = text_summary(run->command, 200), *result = run_result(run),
                        *names = strings_summary(run->failing, MAX_NAMED);
        g_autofree char *reason =
            g_strdup_printf("The check `%s` %s with the user's hidden tests added (%s).", command,
                            run->timed_out ? "does not end" : "fails", result);
        g_autofree char *advice = g_strdup_printf(
            "%s%s%sYou may not see those tests, so do not look for them. Read the objective again, and look for the cases that your change does not cover.",
            *names ? "Failing: " : "", names, *names ? "\n" : "");
        object(objections, reason, advice);
    }
}

static char *missing_hidden_result(const Evidence *evidence)
{
    const char *cause = "no check gave a result";
    bool has_result = false;
    EACH (const Run, run, evidence->runs) {
        if (run->view != VIEW_HIDDEN)
            continue;
        has_result = !run->is_inconclusive && object_id_equal(&run->tree, &evidence->tree);
        if (!has_result) {
            cause = run->remark ? run->remark : "they ran on another tree";
            break;
        }
    }
    return has_result
               ? NULL
               : g_strdup_printf(
                     "the hidden tests could not be run: %s. If their folder is at fault, the user can mend it and run `goalctl amend --hidden DIR`",
                     cause);
}

static void object_to_lack_of_proof(Objections *objections, const Evidence *evidence)
{
    const Run *doubt = NULL;
    EACH (const Run, run, evidence->runs)
        if (run->is_inconclusive &&
            (run->view == VIEW_NEW_TESTS || (!doubt && run->view == VIEW_OLD_TESTS)))
            doubt = run;
    g_autofree char *cause = doubt ? text_summary(doubt->remark, 400) : NULL;
    g_autofree char *reason =
        doubt
            ? g_strdup_printf(
                  "The goal has --prove, and goalctl could not tell whether any test fails without the change: %s.",
                  cause)
            : g_strdup(
                  "The goal has --prove, and no test fails without the change and passes with it.");
    object(
        objections, reason,
        "Add a test, where a check runs it, that fails on the code as it was and passes now. If no test can show this change, say that you are blocked.");
}

static DecisionKind weigh_verdicts(Objections *objections, Decision *decision,
                                   const Subject *subject, const Evidence *evidence,
                                   const GPtrArray *verdicts)
{
    guint agreeing = 0;
    EACH (const Verdict, verdict, verdicts) {
        if (verdict->source != VERDICT_FROM_JUDGE ||
            !object_id_equal(&verdict->tree, &evidence->tree))
            continue;
        if (verdict->outcome != OUTCOME_ACHIEVED) {
            decision->outcome = verdict->outcome;
            return DECISION_JUDGED;
        }
        agreeing++;
    }
    if (agreeing && subject->claim != CLAIM_DONE) {
        object(
            objections,
            "The judge thinks that the objective is met, but saying that you are blocked skips the checks. Claim that you are done.",
            "");
        return DECISION_REJECTED;
    }
    if (agreeing <= subject->spec->settings.also_judge->len)
        return DECISION_NEEDS_JUDGE;
    decision->outcome = OUTCOME_ACHIEVED;
    return DECISION_COMPLETE;
}

static DecisionKind weigh(Objections *objections, Decision *decision, const Subject *subject,
                          const Evidence *evidence, const GPtrArray *verdicts)
{
    const Settings *settings = &subject->spec->settings;
    if (subject->claim != CLAIM_DONE)
        return weigh_verdicts(objections, decision, subject, evidence, verdicts);
    object_to_gates(objections, decision, settings, evidence);
    if (objections->reason->len)
        return DECISION_REJECTED;
    if ((decision->reason = missing_result(settings, evidence)))
        return DECISION_NO_RESULT;
    if (evidence->moved->len && !evidence->is_shared) {
        g_autofree char *names = strings_summary(evidence->moved, MAX_NAMED);
        g_autofree char *reason =
            g_strdup_printf("The claim is void, since files changed while %s at work: %s",
                            verdicts->len ? "the judge was" : "the checks were", names);
        object(
            objections, reason,
            "Stop whatever is writing to them, or have git ignore them if they are only output. Then claim again.");
        return DECISION_VOID;
    }
    object_to_hidden(objections, decision, settings, evidence);
    if (settings->prove && !evidence->has_proof)
        object_to_lack_of_proof(objections, evidence);
    if (objections->reason->len)
        return DECISION_REJECTED;
    if (settings->hidden && (decision->reason = missing_hidden_result(evidence)))
        return DECISION_NO_RESULT;
    return weigh_verdicts(objections, decision, subject, evidence, verdicts);
}

/* No judge will mention them, and one may be why a gate failed. */
static void add_strong_findings(GString *feedback, const Evidence *evidence)
{
    guint count = 0;
    EACH (const Finding, finding, evidence->findings) {
        if (!finding->is_strong || finding->kind == FINDING_FLAKY || ++count > MAX_FINDINGS)
            continue;
        g_autofree char *text = finding_text(finding);
        g_string_append_printf(feedback, "%s- %s\n", count > 1 ? "" : "goalctl also found:\n",
                               text);
    }
}

Decision decide(const Subject *subject, const Evidence *evidence, const GPtrArray *verdicts)
{
    g_autoptr(GString) reason = g_string_new(NULL), feedback = g_string_new(NULL);
    Decision decision = { .outcome = OUTCOME_NOT_ACHIEVED };
    decision.kind =
        weigh(&(Objections){ reason, feedback }, &decision, subject, evidence, verdicts);
    if (decision.kind == DECISION_REJECTED)
        add_strong_findings(feedback, evidence);
    if (reason->len) {
        decision.reason = g_strdup(g_strchomp(reason->str));
        decision.feedback = g_strdup(g_strchomp(feedback->str));
    }
    return decision;
}

void decision_clear(Decision *decision)
{
    g_clear_pointer(&decision->reason, g_free);
    g_clear_pointer(&decision->feedback, g_free);
}
