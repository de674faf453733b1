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

static bool was_refused_a_service(const Run *run)
{
    EACH (const Refusal, refusal, run->refusals)
        if (refusal->kind == REFUSED_SERVICE)
            return true;
    return false;
}

/* The words alone show nothing: a client that waits for a server of its own prints them too. */
char *sign_of_missed_service(Series *series, const Run *run)
{
    g_autofree char *sign = run->refusals->len ? sign_of_lost_connection(run, series->check) : NULL;
    const Run *control = sign ? variant_run(series, (Variant){ 0, 0, NULL }) : NULL;
    return control && (was_refused_a_service(run) || !has_all_refusals_of(control, run))
               ? sign_of_lost_connection(run, control)
               : NULL;
}

/* No control can show this of a test that fails in the work tree too. */
static bool may_fail_by_refusal(const Series *series, const Run *run, RefusalKind weightiest)
{
    if (run->view != VIEW_BASELINE || !run_failed(run))
        return false;
    if (weightiest != REFUSED_INCIDENT)
        return true;
    g_autofree char *sign = sign_of_lost_connection(run, series->check);
    return sign != NULL;
}

static bool may_come_from_refusal(Series *series, const Run *run, RefusalKind weightiest)
{
    const Run *check = series->check;
    if (run->exit == UNKNOWN)
        return run->timed_out; /* a client may wait for its server for ever */
    /* The tests that need it are known, and count for nothing. */
    if (run->spoiled && !has_named_failure(run) && run->view != VIEW_BASELINE)
        return false;
    if (run->spoiled && run->counts.passed <= 0 && !has_named_failure(run))
        return true;
    if (run->spoiled)
        return has_named_failure(run) &&
               !has_all_refusals_of(variant_run(series, (Variant){ 0, 0, NULL }), run);
    /* A test that finds no server may skip itself, or give up and pass. */
    if (series_passes(series, run))
        return weightiest == REFUSED_SERVICE || run->counts.skipped > check->counts.skipped;
    const Run *control = variant_run(series, (Variant){ 0, 0, NULL });
    if (control->exit == UNKNOWN || !has_all_refusals_of(control, run))
        return weightiest != REFUSED_INCIDENT;
    return (series->scope ? control->counts.failed > 0 : results_differ(control, check)) ||
           control->counts.skipped > check->counts.skipped;
}

/* NULL if it was refused nothing that could matter. */
static char *name_refusals(Run *run)
{
    g_autoptr(GPtrArray) refusals = refusals_weightiest(run->refusals), names = strings_new();
    if (!refusals->len)
        return NULL;
    bool is_lookup = ((const Refusal *)refusals->pdata[0])->kind == REFUSED_LOOKUP;
    GString *options = g_string_new(NULL);
    EACH (const Refusal, refusal, refusals) {
        g_autofree char *word = text_shell_word(refusal->address);
        g_string_append_printf(options, "%s--reach %s", options->len ? " " : "", word);
        g_ptr_array_add(names, g_strdup(refusal->address));
    }
    if (is_lookup)
        g_string_assign(options, "--reach HOST:PORT");
    run->obstacle = OBSTACLE_SERVICE;
    g_free(run->needs_reach);
    run->needs_reach = g_string_free(options, false);
    g_autofree char *addresses = strings_summary(names, names->len);
    return g_strdup_printf(
        "it was refused %s%s, which it had not started; the user can give a check that starts the service itself, or let old code use %s and change its data with `%s`",
        is_lookup ? "the name server " : "", addresses, is_lookup ? "a host" : "that",
        run->needs_reach);
}

void give_up_on(Run *run, const char *doubt)
{
    g_autofree char *refused = run->needs_reach ? name_refusals(run) : NULL;
    g_autofree char *remark = g_strjoin("; ", doubt,
                                        refused        ? refused
                                        : run->spoiled ? run->remark
                                                       : NULL,
                                        NULL);
    run_set_inconclusive(run, remark);
}

bool doubt_for_want_of_service(Series *series, Run *run)
{
    g_autoptr(GPtrArray) refusals = refusals_weightiest(run->refusals);
    if (!refusals->len)
        return false;
    RefusalKind kind = ((const Refusal *)refusals->pdata[0])->kind;
    bool is_in_doubt = may_come_from_refusal(series, run, kind);
    if (!is_in_doubt && (!run->spoiled || kind == REFUSED_INCIDENT) &&
        !may_fail_by_refusal(series, run, kind))
        return false;
    g_autofree char *remark = name_refusals(run);
    if (is_in_doubt) {
        run_set_inconclusive(run, remark);
    } else {
        g_free(run->remark);
        run->remark = g_steal_pointer(&remark);
    }
    return is_in_doubt;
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
