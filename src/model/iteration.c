#include "goalctl/model/iteration.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

Iteration *iteration_new(int n, IterationKind kind)
{
    Iteration *iteration = g_new(Iteration, 1);
    *iteration = (Iteration){
        .n = n,
        .kind = kind,
        .changes = changes_new(),
        .skipped = skips_new(),
        .runs = runs_new(),
        .findings = findings_new(),
        .fixed = strings_new(),
        .changed = strings_new(),
        .verdicts = verdicts_new(),
    };
    return iteration;
}

void iteration_free(Iteration *iteration)
{
    if (!iteration)
        return;
    g_ptr_array_unref(iteration->changes);
    g_ptr_array_unref(iteration->skipped);
    g_ptr_array_unref(iteration->runs);
    g_ptr_array_unref(iteration->findings);
    claim_free(iteration->claim);
    decision_free(iteration->decision);
    g_ptr_array_unref(iteration->fixed);
    g_ptr_array_unref(iteration->changed);
    g_ptr_array_unref(iteration->verdicts);
    g_free(iteration->upstream);
    g_free(iteration->upstream_doubt);
    g_free(iteration->report);
    g_free(iteration->last_message);
    g_free(iteration->commits);
    g_free(iteration);
}

static int sum_known(int a, int b)
{
    return a == UNKNOWN ? b : b == UNKNOWN ? a : (int)MIN((int64_t)a + b, G_MAXINT);
}

/* A flaky check is run several times, and the last of them tells. */
static bool is_repeated(const Iteration *iteration, const Run *run)
{
    bool is_later = false;
    EACH (const Run, other, iteration->runs) {
        if (is_later && run_is_check(other) && g_str_equal(other->command, run->command))
            return true;
        is_later |= other == run;
    }
    return false;
}

Counts iteration_counts(const Iteration *iteration)
{
    Counts checks = { UNKNOWN, UNKNOWN, UNKNOWN }, observed = checks;
    EACH (const Run, run, iteration->runs) {
        if (run_is_check(run) && !is_repeated(iteration, run)) {
            checks.passed = sum_known(checks.passed, run->counts.passed);
            checks.failed = sum_known(checks.failed, run->counts.failed);
            checks.skipped = sum_known(checks.skipped, run->counts.skipped);
        } else if (run->role == RUN_OBSERVED && run->counts.failed != UNKNOWN) {
            observed = run->counts;
        }
    }
    return checks.failed != UNKNOWN ? checks : observed;
}

bool iteration_passed(const Iteration *iteration, const GPtrArray *allow_failing)
{
    bool has_checks = false;
    EACH (const Run, run, iteration->runs) {
        if (run_is_check(run) && !run_passed(run, allow_failing))
            return false;
        has_checks |= run_is_check(run);
    }
    return has_checks;
}
