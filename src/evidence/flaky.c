/* Checks that give both results on one tree. */
#include "internal.h"

#include "goalctl/model/finding.h"

const Run *earlier_failure(const Subject *subject, const Run *pass)
{
    EACH (const Run, run, subject->earlier->failures)
        if (g_str_equal(run->command, pass->command) && run->view == pass->view &&
            object_id_equal(&run->tree, &pass->tree) &&
            !run_passed(run, subject->spec->settings.allow_failing))
            return run;
    return NULL;
}

bool check_is_flaky(const EarlierRuns *earlier, const char *command)
{
    const Run *pass = runs_find(earlier->last_passes, command, VIEW_SUBMITTED);
    EACH (const Run, run, earlier->failures)
        if (pass && run->view == VIEW_SUBMITTED && g_str_equal(run->command, command) &&
            object_id_equal(&run->tree, &pass->tree))
            return true;
    return false;
}

static void repeat(Evidence *evidence, const Subject *subject, const Examiner *examiner,
                   const Run *check, const Run *failure)
{
    const GPtrArray *allow_failing = subject->spec->settings.allow_failing;
    const Run *run = check;
    for (int i = 1; i <= REPEATS && run_passed(run, allow_failing); i++) {
        examiner_announce(examiner, "running `%s` again (%d of %d)", check->command, i, REPEATS);
        Run *again =
            run_in_work_tree(subject->spec, examiner, check->command, check->role, &check->tree);
        g_ptr_array_add(evidence->runs, again);
        run = again;
    }
    if (run->exit == UNKNOWN)
        return;
    bool has_failed = !run_passed(run, allow_failing);
    findings_add(evidence->findings, FINDING_FLAKY, NULL, 0,
                 "`%s` failed on these very files in iteration %d, and now %s", check->command,
                 failure->iteration,
                 has_failed ? "passes only some of the time" : "passed four times in a row")
        ->is_strong = has_failed;
}

void repeat_doubtful_gates(Evidence *evidence, const Subject *subject, const Examiner *examiner)
{
    const GPtrArray *allow_failing = subject->spec->settings.allow_failing;
    guint count = evidence->runs->len;
    for (guint i = 0; i < count; i++)
        if (!run_passed(evidence->runs->pdata[i], allow_failing))
            return;
    for (guint i = 0; i < count; i++) {
        const Run *check = evidence->runs->pdata[i];
        const Run *failure = earlier_failure(subject, check);
        if (failure)
            repeat(evidence, subject, examiner, check, failure);
    }
}
