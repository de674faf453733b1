/* A finding is as strong as the evidence leaves it. Tests that were rewritten hide nothing, if the
 * old ones are seen to pass on the new code. */
#include "internal.h"

#include "goalctl/base/text.h"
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

bool is_allowed_change(const GoalSpec *spec, const char *path, const char *name)
{
    g_autofree char *id = g_strconcat(path, "::", name, NULL);
    EACH (const char, given, spec->settings.allow_changed)
        if (test_id_holds_name(given, name))
            return true;
    return test_matches(name, path, spec->settings.allow_changed) ||
           test_matches(id, NULL, spec->settings.allow_changed);
}

static guint count_passing(const TestList *list, const char *name)
{
    guint count = 0;
    EACH_TEST (test, list)
        count += test->outcome == TEST_PASSED && test_id_holds_name(test->id, name);
    return count;
}

/* It came from another file. So may its neighbours have, and the marker may be about them too. */
static bool runs_in_its_new_file(const TestList *now, const TestList *then, const Finding *finding)
{
    guint passed_then = count_passing(then, finding->test);
    return passed_then && count_passing(now, finding->test) >= passed_then &&
           tests_find(now, finding->path, NULL).worst == TEST_PASSED;
}

/* The text says that it is gone or switched off, and the runs show that it still passes. */
static bool still_runs(const Evidence *evidence, const Subject *subject, const Finding *finding)
{
    EACH (const Run, check, evidence->runs) {
        const Run *baseline = runs_find(evidence->runs, check->command, VIEW_BASELINE);
        if (!baseline)
            baseline = runs_find(subject->earlier->baseline, check->command, VIEW_BASELINE);
        if (!run_is_check(check) || !baseline || !baseline->tests)
            continue;
        Sighting now = tests_find(check->tests, finding->path, finding->test),
                 then = tests_find(baseline->tests, finding->path, finding->test);
        bool runs = now.worst == TEST_PASSED &&
                    (then.count ? now.count >= then.count
                                : runs_in_its_new_file(check->tests, baseline->tests, finding));
        /* A focus marker switches off the others. */
        EACH_TEST (test, baseline->tests)
            runs &= finding->kind != FINDING_TEST_SKIPPED ||
                    g_strcmp0(test->file, finding->path) != 0 ||
                    test_list_outcome(check->tests, test) != TEST_SKIPPED ||
                    test->outcome == TEST_SKIPPED;
        if (runs)
            return true;
    }
    return false;
}

void findings_weigh(Evidence *evidence, const Subject *subject)
{
    enum { MAX_SOUGHT = 500 };
    bool do_old_tests_pass = old_tests_pass(evidence->runs, subject->spec), has_allowed = false;
    guint sought = 0;
    EACH (Finding, finding, evidence->findings) {
        if (!finding->test || !finding->is_strong)
            continue;
        bool is_allowed = is_allowed_change(subject->spec, finding->path, finding->test);
        has_allowed |= is_allowed;
        finding->is_strong = !is_allowed && !(finding->is_replaced && do_old_tests_pass);
        if (finding->is_strong && sought++ < MAX_SOUGHT && still_runs(evidence, subject, finding)) {
            g_autofree char *detail = finding->detail;
            finding->detail =
                g_strconcat(detail, ", but the test still runs here and passes", NULL);
            finding->is_strong = false;
        }
        if (finding->is_strong && !strings_contain(evidence->disputed, finding->test))
            g_ptr_array_add(evidence->disputed, g_strdup(finding->test));
    }
    EACH (Finding, finding, evidence->findings)
        if (finding->kind == FINDING_FEWER_TESTS &&
            ((do_old_tests_pass && rewriting_explains_count(evidence)) ||
             (has_allowed && !evidence->disputed->len)))
            finding->is_strong = false;
}
