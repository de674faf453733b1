/* Running variants side by side, so that a claim takes little more than two runs of its check. */
#include "experiment.h"

#define MAX_TOGETHER 6
#define LEAST_WORTH_IT ((Millis)300) /* a quicker check costs less than its own scratch trees */

typedef struct {
    const Series *series;
    Plan plan;
    Scratch *scratch;
    Run *run;
    GThread *thread;
} Job;

void plans_add(GArray *plans, Parts reverted, Parts broken, bool may_fail)
{
    const Plan plan = { { reverted, broken, NULL }, may_fail };
    g_array_append_val(plans, plan);
}

static void *work(void *data)
{
    const Job *job = data;
    variant_execute(job->series, job->run, job->scratch);
    return NULL;
}

static guint room_for(const Series *series)
{
    const Trials *trials = series->trials;
    if (series->check->duration < LEAST_WORTH_IT || trials->subject->spec->settings.reach->len ||
        trials->subject->earlier->refused->len || !series_may_run(series, NULL) ||
        scratch_means(trials->scratch) != SCRATCH_OVERLAY)
        return 0;
    return (guint)MIN(g_get_num_processors() / MAX(trials->load, 0.1), MAX_TOGETHER);
}

static bool is_taken(const Series *series, const Job *jobs, guint count, Variant variant)
{
    for (guint i = 0; i < count; i++)
        if (!((jobs[i].plan.variant.reverted ^ variant.reverted) & series->trials->present) &&
            jobs[i].plan.variant.broken == variant.broken)
            return true;
    return variant_find(series, variant);
}

static void finish(Series *series, Job *job)
{
    if (job->run->exit != UNKNOWN && (job->plan.may_fail || series_passes(series, job->run)))
        series_keep(series, job->plan.variant, job->run);
    else
        run_free(job->run);
    scratch_free(job->scratch);
}

void variants_run_together(Series *series, const GArray *plans)
{
    Trials *trials = series->trials;
    const Run *check = series->check;
    Job jobs[MAX_TOGETHER];
    guint room = plans->len > 1 ? room_for(series) : 0, count = 0;
    for (guint i = 0; room > 1 && count < room && i < plans->len; i++) {
        const Plan plan = g_array_index(plans, Plan, i);
        if (is_taken(series, jobs, count, plan.variant))
            continue;
        g_autoptr(Scratch) scratch = scratch_new(trials->examiner->place, SCRATCH_OVERLAY, NULL);
        if (scratch && variant_build(trials, scratch, plan.variant, NULL))
            jobs[count++] =
                (Job){ series, plan, g_steal_pointer(&scratch),
                       run_new(check->command, check->role, VIEW_SUBMITTED, &check->tree), NULL };
    }
    if (count)
        examiner_announce(trials->examiner, "running `%s` in %u scratch trees", check->command,
                          count);
    for (guint i = 0; i < count; i++)
        jobs[i].thread = g_thread_try_new("experiment", work, &jobs[i], NULL);
    /* Keeping a result matches patterns, which only one thread at a time may do. */
    for (guint i = 0; i < count; i++)
        if (jobs[i].thread)
            g_thread_join(jobs[i].thread);
    for (guint i = 0; i < count; i++)
        finish(series, &jobs[i]);
}
