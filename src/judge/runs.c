/* The runs as facts: what each gave, what they prove, and the words that they need explained. */
#include "internal.h"

#include "goalctl/base/text.h"

#define MAX_NAMED_FIXED 40

char *run_name(const NumberedRun *numbered, const ClaimRecord *record)
{
    int iteration = numbered->run->iteration;
    return iteration == record->iteration->n
               ? g_strdup_printf("%u", numbered->number)
               : g_strdup_printf("%u of iteration %d", numbered->number, iteration);
}

bool run_is_stale(const Run *run, const ClaimRecord *record)
{
    return run->view == VIEW_SUBMITTED && !object_id_equal(&run->tree, &record->iteration->tree);
}

bool run_saw_baseline(const Run *run, const ClaimRecord *record)
{
    return run->view == VIEW_BASELINE ||
           (run_is_stale(run, record) && object_id_equal(&run->tree, &record->iteration->base));
}

char *run_full_label(const Run *run, const ClaimRecord *record)
{
    if (run->view != VIEW_SUBMITTED)
        return g_strdup(run_label(run));
    const char *stale = run_saw_baseline(run, record) ? "on the baseline" : "STALE";
    return g_strdup_printf("%s, %s", run_label(run), run_is_stale(run, record) ? stale : "fresh");
}

/* A remark may quote the output, which for hidden tests is the user's alone. */
static char *result_of(const Run *run)
{
    Run shown = *run;
    if (run->view == VIEW_HIDDEN)
        shown.remark = NULL;
    return run_result(&shown);
}

static void append_new_tests(GString *out, const NumberedRun *numbered, const ClaimRecord *record)
{
    const Run *run = numbered->run;
    g_autofree char *name = run_name(numbered, record), *result = result_of(run);
    g_string_append_printf(out, "Run %s tried the submitted tests on the baseline's source: %s.",
                           name, result);
    if (run->exit != UNKNOWN && !run_failed(run))
        g_string_append(out, " So none of them notices the change, which is right only if it was "
                             "to leave behaviour as it was.");
    else if (run->exit > 0 && !run->failing->len)
        g_string_append(out, " No test is named as failing, so read its output for the cause.");
    g_string_append_c(out, '\n');
}

char *facts_of_proof(const ClaimRecord *record)
{
    const GPtrArray *fixed = record->iteration->fixed;
    GString *out =
        g_string_new(fixed->len ? "These tests fail without the change and pass with it:\n" : NULL);
    for (guint i = 0; i < MIN(fixed->len, MAX_NAMED_FIXED); i++) {
        g_autofree char *name = text_summary(fixed->pdata[i], MAX_COLUMNS);
        g_string_append_printf(out, "- %s\n", name);
    }
    if (fixed->len > MAX_NAMED_FIXED)
        g_string_append_printf(out, "- and %u more\n", fixed->len - MAX_NAMED_FIXED);
    if (fixed->len)
        g_string_append(out, "They notice the change. See for yourself whether they assert what "
                             "was asked.\n");
    if (record->is_untested)
        g_string_append(out, "Source changed, and no test that goalctl knows of was added or "
                             "changed.\n");
    g_autofree char *changed = strings_summary(record->iteration->changed, MAX_NAMED_FIXED),
                    *allowed =
                        strings_summary(record->goal->spec.settings.allow_changed, MAX_NAMED_FIXED);
    if (*changed)
        g_string_append_printf(
            out,
            "These old tests were changed or removed, and fail on the new code as they were, so they prove nothing: %s\n",
            changed);
    if (*allowed)
        g_string_append_printf(out, "The user accepts changes to these tests: %s\n", allowed);
    EACH (const NumberedRun, numbered, record->runs)
        if (numbered->run->view == VIEW_NEW_TESTS)
            append_new_tests(out, numbered, record);
    return g_string_free(out, false);
}

static void append_run(GString *out, const NumberedRun *numbered, const ClaimRecord *record)
{
    const Run *run = numbered->run;
    g_autofree char *name = run_name(numbered, record), *result = result_of(run),
                    *command = text_summary(run->command, MAX_COLUMNS);
    g_autofree char *label = run_full_label(run, record);
    g_string_append_printf(out, "%s. `%s` (%s): %s\n", name, command, label, result);
    g_autofree char *names = strings_summary(run->failing, MAX_NAMED_FAILURES);
    if (*names)
        g_string_append_printf(out, "   failing: %s\n", names);
    g_autofree char *excused = strings_summary(run->excused, MAX_NAMED_FAILURES);
    if (*excused)
        g_string_append_printf(out, "   excused by the user's settings: %s\n", excused);
}

char *facts_of_runs(const ClaimRecord *record)
{
    if (!record->runs->len)
        return g_strdup(record->goal->spec.origin == ORIGIN_GOAL
                            ? "None: goalctl ran no check, and saw the agent run no test."
                            : "None: goalctl ran no check.");
    GString *out = g_string_new(NULL);
    EACH (const NumberedRun, numbered, record->runs)
        append_run(out, numbered, record);
    g_autofree char *allowed =
        strings_summary(record->goal->spec.settings.allow_failing, MAX_NAMED_FAILURES);
    if (*allowed)
        g_string_append_printf(out, "The user allows these tests to fail: %s\n", allowed);
    return g_string_free(out, false);
}

static void explain(GPtrArray *legend, const char *meaning)
{
    if (meaning && !strings_contain(legend, meaning))
        g_ptr_array_add(legend, g_strdup(meaning));
}

char *facts_of_legend(const ClaimRecord *record)
{
    static const char *const roles[N_RUN_ROLES] = {
        [RUN_GATE] = "The user chose each \"check\", and goalctl ran it.",
        [RUN_DETECTED] =
            "A \"detected check\" is the project's usual test command, which goalctl ran.",
        [RUN_WAIT] = "A \"wait\" is the user's command for an outside event, which goalctl ran.",
        [RUN_OBSERVED] = "goalctl only observed what was \"run by the agent\".",
    };
    static const char *const views[N_RUN_VIEWS] = {
        [VIEW_OLD_TESTS] =
            "\"Old tests on the new code\" is the work with the baseline's tests put back: a failure there that the check does not show was made to vanish by changing tests, not code.",
        [VIEW_NEW_TESTS] =
            "\"New tests on the old code\" is the work with the baseline's source put back. A test of a real fix fails there.",
        [VIEW_HIDDEN] =
            "\"Hidden tests\" is the check with further tests of the user's added, which the author was not shown. You get only its counts and failing names; do not look for those tests.",
    };
    g_autoptr(GPtrArray) legend = strings_new();
    EACH (const NumberedRun, numbered, record->runs) {
        const Run *run = numbered->run;
        explain(legend, roles[run->role]);
        explain(legend, views[run->view]);
        if (run->view == VIEW_SUBMITTED && !run_saw_baseline(run, record))
            explain(legend, run_is_stale(run, record)
                                ? "A STALE run saw another tree than the one that you are judging."
                                : "A fresh run saw exactly the tree that you are judging.");
        if (run->is_inconclusive)
            explain(
                legend,
                "\"Inconclusive\" means that goalctl could not carry out that experiment in a way that it trusts. It is neither a pass nor a failure, and counts neither for the work nor against it.");
    }
    GString *out = g_string_new(NULL);
    EACH (const char, meaning, legend)
        g_string_append_printf(out, "- %s\n", meaning);
    return g_string_free(out, false);
}
