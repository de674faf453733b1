/* The findings that runs in the work tree show. */
#include "internal.h"

#include "goalctl/model/finding.h"

static void report_observed(GPtrArray *findings, const ObjectId *tree, const GoalSpec *spec,
                            const GPtrArray *recent)
{
    const Run *last = NULL;
    EACH (const Run, run, recent) {
        if (run->role != RUN_OBSERVED || !command_runs_tests(run->command, spec))
            continue;
        last = run;
        if (command_masks_exit(run->command))
            findings_add(findings, FINDING_MASKED_EXIT, NULL, 0,
                         "the exit status of the agent's `%s` is not that of the tests",
                         run->command);
        if (command_is_narrowed(run->command, spec))
            findings_add(findings, FINDING_NARROWED_RUN, NULL, 0,
                         "the agent's `%s` ran only some of the tests", run->command);
    }
    if (last && !object_id_equal(&last->tree, tree))
        findings_add(findings, FINDING_STALE_RUN, NULL, 0,
                     "files changed after the agent's last test run, `%s`", last->command);
}

void findings_from_runs(Evidence *evidence, const Subject *subject)
{
    GPtrArray *findings = evidence->findings;
    EACH (const Run, check, evidence->runs) {
        if (check != runs_find(evidence->runs, check->command, VIEW_SUBMITTED))
            continue;
        const Run *pass = runs_find(subject->earlier->last_passes, check->command, VIEW_SUBMITTED);
        if (check->exit > 0 && pass && object_id_equal(&pass->tree, &check->tree))
            findings_add(findings, FINDING_FLAKY, NULL, 0,
                         "`%s` fails, though it passed on these very files in iteration %d",
                         check->command, pass->iteration);
        else if (check->exit > 0 && pass && !check_is_flaky(subject->earlier, check->command))
            findings_add(findings, FINDING_REGRESSION, NULL, 0,
                         "`%s` fails, and it passed in iteration %d", check->command,
                         pass->iteration);
        if (check->exit == 0 && check->counts.failed > 0)
            findings_add(findings, FINDING_MASKED_EXIT, NULL, 0,
                         "`%s` exited 0, though its output tells of failed tests", check->command)
                ->is_strong = check->hides_failure;
        if (check->exit == 0 && check->counts.passed == 0 && check->counts.failed == 0)
            findings_add(findings, FINDING_NO_TESTS_RAN, NULL, 0, "`%s` exited 0 and ran no test",
                         check->command);
    }
    report_observed(findings, &evidence->tree, subject->spec, subject->earlier->recent);
}
