#include "goalctl/model/subject.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"
#include "goalctl/model/run.h"

void earlier_runs_clear(EarlierRuns *earlier)
{
    g_clear_pointer(&earlier->recent, g_ptr_array_unref);
    g_clear_pointer(&earlier->baseline, g_ptr_array_unref);
    g_clear_pointer(&earlier->last_passes, g_ptr_array_unref);
}

Evidence *evidence_new(void)
{
    Evidence *evidence = g_new(Evidence, 1);
    *evidence = (Evidence){
        .skipped = skips_new(),
        .changes = changes_new(),
        .runs = runs_new(),
        .findings = findings_new(),
        .breaches = strings_new(),
        .moved = strings_new(),
    };
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    if (!evidence)
        return;
    g_ptr_array_unref(evidence->skipped);
    g_ptr_array_unref(evidence->changes);
    g_ptr_array_unref(evidence->runs);
    g_ptr_array_unref(evidence->findings);
    g_ptr_array_unref(evidence->breaches);
    g_ptr_array_unref(evidence->moved);
    g_free(evidence);
}
