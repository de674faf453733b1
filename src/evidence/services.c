/* What an experiment shows when it was refused a service. */
#include "experiment.h"

#include "goalctl/base/text.h"

static bool has_all_refusals_of(const Run *control, const Run *run)
{
    EACH (const Refusal, refusal, run->refusals)
        if (!refusals_contain(control->refusals, refusal->address))
            return false;
    return true;
}

static bool may_come_from_refusal(Series *series, const Run *run, RefusalKind weightiest)
{
    const Run *check = series->check;
    if (run->exit == UNKNOWN)
        return run->timed_out; /* a client may wait for its server for ever */
    /* A test that finds no server may skip itself, or give up and pass. */
    if (series_passes(series, run))
        return weightiest == REFUSED_SERVICE || run->counts.skipped > check->counts.skipped;
    const Run *control = variant_run(series, (Variant){ 0, 0 });
    if (control->exit == UNKNOWN || !has_all_refusals_of(control, run))
        return weightiest != REFUSED_INCIDENT;
    return results_differ(control, check) || control->counts.skipped > check->counts.skipped;
}

bool doubt_for_want_of_service(Series *series, Run *run)
{
    g_autoptr(GPtrArray) refusals = refusals_weightiest(run->refusals), names = strings_new();
    RefusalKind kind =
        refusals->len ? ((const Refusal *)refusals->pdata[0])->kind : REFUSED_SERVICE;
    if (!refusals->len || !may_come_from_refusal(series, run, kind))
        return false;
    GString *options = g_string_new(NULL);
    EACH (const Refusal, refusal, refusals) {
        g_autofree char *word = text_shell_word(refusal->address);
        g_string_append_printf(options, "%s--reach %s", options->len ? " " : "", word);
        g_ptr_array_add(names, g_strdup(refusal->address));
    }
    if (kind == REFUSED_LOOKUP)
        g_string_assign(options, "--reach HOST:PORT");
    run->obstacle = OBSTACLE_SERVICE;
    run->needs_reach = g_string_free(options, false);
    g_autofree char *addresses = strings_summary(names, names->len);
    g_autofree char *remark = g_strdup_printf(
        "it was refused %s%s, which it had not started; the user can give a check that starts the service itself, or let old code use %s and change its data with `%s`",
        kind == REFUSED_LOOKUP ? "the name server " : "", addresses,
        kind == REFUSED_LOOKUP ? "a host" : "that", run->needs_reach);
    run_set_inconclusive(run, remark);
    return true;
}

/* The edit may be the one that has the check start its own server. */
static bool was_runner_edited(const Series *series, const ObjectId *since)
{
    g_autoptr(GPtrArray) changes =
        diff_trees(series->trials->examiner->store, since, &series->check->tree, DIFF_PATHS, NULL);
    for (guint i = 0; changes && i < changes->len; i++) {
        const char *path = ((const Change *)changes->pdata[i])->path;
        g_autofree char *name = g_path_get_basename(path);
        if (config_kind_of(path, series->trials->subject->spec) != CONFIG_NONE ||
            strstr(series->check->command, name))
            return true;
    }
    return !changes;
}

/* If the baseline does without the service, the change brought the need, and may take it away. */
Run *earlier_refusal(const Series *series, RunView view)
{
    const GPtrArray *refused = series->trials->subject->earlier->refused;
    const Run *check = series->check, *earlier = runs_find(refused, check->command, view);
    if (!earlier ||
        !(runs_find(refused, check->command, VIEW_BASELINE) ||
          object_id_equal(&earlier->tree, &check->tree)) ||
        (view != VIEW_BASELINE && was_runner_edited(series, &earlier->tree)))
        return NULL;
    Run *run = run_new(check->command, check->role, view, &check->tree);
    run_set_inconclusive(run, earlier->remark);
    run->obstacle = OBSTACLE_SERVICE;
    run->needs_reach = g_strdup(earlier->needs_reach);
    return run;
}
