#include "goalctl/model/run.h"
#include "goalctl/base/text.h"
#include "goalctl/model/comparison.h"

#include <string.h>

Run *run_new(const char *command, RunRole role, RunView view, const ObjectId *tree)
{
    Run *run = g_new(Run, 1);
    *run = (Run){
        .command = g_strdup(command),
        .role = role,
        .view = view,
        .tree = *tree,
        .exit = UNKNOWN,
        .counts = { UNKNOWN, UNKNOWN, UNKNOWN },
        .failing = strings_new(),
        .excused = strings_new(),
        .may_be_old = strings_new(),
        .refusals = refusals_new(),
    };
    return run;
}

void run_free(Run *run)
{
    if (!run)
        return;
    g_free(run->command);
    g_ptr_array_unref(run->failing);
    g_free(run->remark);
    g_ptr_array_unref(run->excused);
    test_list_unref(run->tests);
    g_free(run->cut_short);
    g_free(run->needs_reach);
    g_ptr_array_unref(run->may_be_old);
    g_free(run->baseline_needs);
    g_ptr_array_unref(run->refusals);
    g_free(run->output);
    g_free(run);
}

Run *run_copy(const Run *run)
{
    Run *copy = g_memdup2(run, sizeof *run);
    copy->command = g_strdup(run->command);
    copy->failing = strings_new();
    EACH (const char, name, run->failing)
        g_ptr_array_add(copy->failing, g_strdup(name));
    copy->excused = strings_new();
    EACH (const char, name, run->excused)
        g_ptr_array_add(copy->excused, g_strdup(name));
    test_list_ref(copy->tests);
    copy->remark = g_strdup(run->remark);
    copy->cut_short = g_strdup(run->cut_short);
    copy->needs_reach = g_strdup(run->needs_reach);
    g_ptr_array_ref(copy->may_be_old);
    copy->baseline_needs = g_strdup(run->baseline_needs);
    g_ptr_array_ref(copy->refusals);
    copy->output = g_strdup(run->output);
    return copy;
}

void run_set_inconclusive(Run *run, const char *cause)
{
    char *remark = g_strdup(cause); /* the old one may be the cause */
    g_free(run->remark);
    run->remark = remark;
    run->is_inconclusive = true;
    run->hides_failure = run->by_tests = false;
    run->exit = UNKNOWN;
    run->counts = (Counts){ UNKNOWN, UNKNOWN, UNKNOWN };
    g_ptr_array_set_size(run->failing, 0);
    g_clear_pointer(&run->cut_short, g_free);
    g_clear_pointer(&run->tests, test_list_unref);
}

void run_set_tests(Run *run, TestList *list)
{
    test_list_ref(list);
    test_list_unref(run->tests);
    run->tests = list;
    run->counts = (Counts){ 0 };
    g_ptr_array_set_size(run->failing, 0);
    EACH_TEST (test, list) {
        run->counts.passed += test->outcome == TEST_PASSED;
        run->counts.skipped += test->outcome == TEST_SKIPPED;
        run->counts.failed += test->outcome == TEST_FAILED;
        if (test->outcome == TEST_FAILED && run->failing->len < MAX_FAILING_NAMES)
            g_ptr_array_add(run->failing, g_strdup(test->id));
    }
}

const Run *runs_find(const GPtrArray *runs, const char *command, RunView view)
{
    EACH (const Run, run, runs)
        if (run->view == view && g_str_equal(run->command, command))
            return run;
    return NULL;
}

GPtrArray *runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

bool run_is_check(const Run *run)
{
    return (run->role == RUN_GATE || run->role == RUN_DETECTED) && run->view == VIEW_SUBMITTED;
}

static bool is_allowed(const char *name, const GPtrArray *allow_failing)
{
    EACH (const char, given, allow_failing)
        if (test_is_named(name, given))
            return true;
    return false;
}

bool run_fails_only(const Run *run, const GPtrArray *names)
{
    enum { FIRST_SHELL_STATUS = 126 }; /* from here on it could not run, or was killed */
    /* A failure that has no name cannot have been allowed. */
    if (run->exit == UNKNOWN || (run->exit >= FIRST_SHELL_STATUS && !run->by_tests) ||
        run->counts.failed <= 0 || run->failing->len < (guint)run->counts.failed)
        return false;
    EACH (const char, name, run->failing)
        if (!is_allowed(name, names) && !strings_contain(run->excused, name))
            return false;
    return true;
}

bool run_failed(const Run *run)
{
    return run->by_tests ? run->counts.failed > 0 : run->exit > 0 || run->hides_failure;
}

bool run_passed(const Run *run, const GPtrArray *allow_failing)
{
    return (run->exit != UNKNOWN && !run_failed(run)) ||
           ((run->by_tests || !run->cut_short) && run_fails_only(run, allow_failing));
}

char *run_result(const Run *run)
{
    GString *out = g_string_new(NULL);
    if (run->is_inconclusive) {
        g_string_assign(out, "inconclusive");
    } else if (run->timed_out) {
        g_autofree char *limit = duration_text(run->duration);
        g_string_printf(out, "timed out after %s", limit);
    } else if (run->exit != UNKNOWN) {
        g_string_printf(out, "exit %d", run->exit);
    } else {
        g_string_assign(out, run->role == RUN_OBSERVED ? "exit status unknown" : "not run");
    }
    const struct {
        int count, least;
        const char *word;
    } parts[] = {
        { run->counts.passed, 0, "passed" },
        { run->counts.failed, 0, "failed" },
        { run->counts.skipped, 1, "skipped" },
    };
    const char *separator = "; ";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].count >= parts[i].least) {
            g_string_append_printf(out, "%s%d %s", separator, parts[i].count, parts[i].word);
            separator = ", ";
        }
    }
    if (run->remark) {
        g_autofree char *remark = text_summary(run->remark, 400);
        g_string_append_printf(out, " (%s)", remark);
    }
    return g_string_free(out, false);
}

const char *run_scratch_name(const Run *run)
{
    return run->scratch == SCRATCH_NONE ? NULL : scratch_means_names[run->scratch];
}

const char *run_label(const Run *run)
{
    static const char *const labels[] = {
        [RUN_GATE] = "check",
        [RUN_DETECTED] = "detected check",
        [RUN_WAIT] = "wait",
        [RUN_OBSERVED] = "run by the agent",
    };
    static const char *const experiments[] = {
        [VIEW_BASELINE] = "rerun on the baseline",
        [VIEW_OLD_TESTS] = "old tests on the new code",
        [VIEW_NEW_TESTS] = "new tests on the old code",
        [VIEW_HIDDEN] = "hidden tests",
    };
    return run->view == VIEW_SUBMITTED ? labels[run->role] : experiments[run->view];
}
