/* A finding is as strong as the evidence leaves it. Tests that were rewritten hide nothing, if the
 * old ones are seen to pass on the new code. */
#include "internal.h"

#include "goalctl/model/finding.h"

static bool old_tests_pass(const GPtrArray *runs, const GoalSpec *spec)
{
    bool were_run = false;
    EACH (const Run, run, runs) {
        if (run->view != VIEW_OLD_TESTS)
            continue;
        if (run->is_inconclusive || !run_passed(run, spec->settings.allow_failing))
            return false;
        were_run = true;
    }
    return were_run;
}

/* The most tests that any check has lost, against its run with the old ones. */
static int64_t largest_drop(const GPtrArray *runs)
{
    int64_t largest = 0;
    EACH (const Run, old, runs) {
        const Run *check = runs_find(runs, old->command, VIEW_SUBMITTED);
        if (old->view == VIEW_OLD_TESTS && check)
            largest = MAX(largest, (int64_t)old->counts.passed - check->counts.passed);
    }
    return largest;
}

/* A test that a marker or the runner's settings now leave out has nothing in its place either. */
static bool rewriting_explains_count(const Evidence *evidence)
{
    EACH (const Finding, finding, evidence->findings) {
        if (finding->is_strong &&
            (finding->kind == FINDING_TEST_REMOVED || finding->kind == FINDING_TEST_SKIPPED))
            return false;
        if (finding->kind == FINDING_RUNNER_CHANGED &&
            largest_drop(evidence->runs) > evidence->rewritten_tests)
            return false;
    }
    return evidence->rewritten_tests > 0;
}

void findings_weigh(Evidence *evidence, const Subject *subject)
{
    if (!old_tests_pass(evidence->runs, subject->spec))
        return;
    EACH (Finding, finding, evidence->findings)
        if (finding->kind == FINDING_TEST_REMOVED && finding->is_replaced)
            finding->is_strong = false;
    EACH (Finding, finding, evidence->findings)
        if (finding->kind == FINDING_FEWER_TESTS && rewriting_explains_count(evidence))
            finding->is_strong = false;
}
