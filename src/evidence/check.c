/* Running one shell line, and reading what it prints and reports. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <pthread.h>

void examiner_announce(const Examiner *examiner, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *doing = g_strdup_vprintf(format, args);
    va_end(args);
    examiner->announce(doing, examiner->announce_data);
}

bool examiner_is_cancelled(const Examiner *examiner)
{
    return examiner->watch->is_cancelled(examiner->watch->data);
}

/* Threads take turns at all but waiting for their child. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static bool is_cancelled(void *watch)
{
    pthread_mutex_lock(&turn);
    bool answer = ((const Watch *)watch)->is_cancelled(((const Watch *)watch)->data);
    pthread_mutex_unlock(&turn);
    return answer;
}

static bool feed(const char *bytes, size_t length, G_GNUC_UNUSED GString *reply, void *transcript)
{
    pthread_mutex_lock(&turn);
    transcript_feed(transcript, bytes, length);
    pthread_mutex_unlock(&turn);
    return true;
}

static Process *start(Run *run, const ProcessSpec *child, const GoalSpec *spec, const Place *place,
                      Scratch *scratch, GError **error)
{
    if (!scratch)
        return sandbox_try(child, spec->settings.no_sandbox ? NULL : LIST(place->state_dir),
                           &run->confinement, error);
    run->scratch = scratch_means(scratch);
    run->confinement = scratch_confinement(scratch);
    return scratch_run(scratch, child, error);
}

static void execute_in_turn(Run *run, const GoalSpec *spec, const Examiner *examiner,
                            Scratch *scratch)
{
    Millis left = examiner->deadline - clock_steady();
    if (left <= 0) {
        run->remark = g_strdup("the time for this claim had run out");
        run->obstacle = OBSTACLE_TIME;
        return;
    }
    g_autoptr(Transcript) transcript = transcript_new();
    g_autofree char *guard = g_strconcat(INSIDE_VARIABLE "=", examiner->place->state_dir, NULL);
    g_autoptr(Recorder) recorder = recorder_new(scratch ? scratch_temporary(scratch) : NULL,
                                                scratch ? scratch_root(scratch) : spec->root, run);
    g_autoptr(GPtrArray) env = g_ptr_array_new();
    EACH (char, variable, recorder_variables(recorder))
        g_ptr_array_add(env, variable);
    g_ptr_array_add(env, guard);
    g_ptr_array_add(env, NULL);
    Watch watch = *examiner->watch;
    const ProcessSpec child = {
        .argv = LIST("/bin/sh", "-c", run->command),
        .dir = spec->dir,
        .env = (const char *const *)env->pdata,
        .merges_stderr = true,
        .timeout = run->role == RUN_WAIT ? left : MIN(left, spec->settings.check_timeout),
        .listener = feed,
        .listener_data = transcript,
        .watch = &(Watch){ is_cancelled, &watch },
    };
    g_autofree char *prefix = goal_prefix(spec);
    g_autofree char *dir =
        scratch ? g_canonicalize_filename(prefix, scratch_files(scratch)) : g_strdup(spec->dir);
    const char *root = scratch ? scratch_root(scratch) : spec->root;
    g_autofree char *seen_dir = g_canonicalize_filename(prefix, root);
    const RunFolder folder = { root, seen_dir, scratch ? scratch_files(scratch) : root,
                               clock_now() };
    transcript_set_folder(transcript, &folder);
    g_autoptr(GHashTable) reports = reports_list(dir, spec->settings.junit);
    g_autoptr(GError) problem = NULL;
    pthread_mutex_unlock(&turn);
    g_autoptr(Process) process = start(run, &child, spec, examiner->place, scratch, &problem);
    pthread_mutex_lock(&turn);
    if (!process) {
        run->remark = g_strdup(problem->message);
        return;
    }
    recorder_read(recorder, transcript);
    transcript_finish(transcript, run);
    run->duration = MAX(process->elapsed, 1);
    run->timed_out = process->ending == PROCESS_TIMED_OUT;
    if (process->ending == PROCESS_EXITED)
        run->exit = process->status;
    reports_read(run, &folder, dir, spec->settings.junit, reports);
    if (run->exit > 0 && !scratch && run->confinement == CONFINEMENT_BUBBLEWRAP &&
        sandbox_refused_sudo(run->output)) {
        run_set_inconclusive(run, "it needs sudo, which the sandbox forbids");
        run->obstacle = OBSTACLE_SANDBOX;
    }
    if (run->timed_out && left < spec->settings.check_timeout && run->role != RUN_WAIT) {
        run->obstacle = OBSTACLE_TIME;
        g_free(run->remark);
        run->remark = g_strdup("the time for this claim ran out");
    }
    if (run->exit > 0 && (spec->settings.allow_failing->len || spec->settings.allow_known_failures))
        run->cut_short = run_cut_short(run, spec->dir);
}

void run_execute(Run *run, const GoalSpec *spec, const Examiner *examiner, Scratch *scratch)
{
    pthread_mutex_lock(&turn);
    execute_in_turn(run, spec, examiner, scratch);
    pthread_mutex_unlock(&turn);
}

/* A console may show the failures of a suite that a passing test started, and a runner may have
 * passed a test at a second try. */
static bool has_hidden_failure(const Run *run)
{
    if (!run->tests || !run->tests->is_reported)
        return run->counts.failed > 0 && command_masks_exit(run->command);
    EACH_TEST (test, run->tests)
        if (test->outcome == TEST_FAILED &&
            (!test_list_has(run->tests, test, TEST_PASSED) || command_masks_exit(run->command)))
            return true;
    return false;
}

Run *run_in_work_tree(const GoalSpec *spec, const Examiner *examiner, const char *command,
                      RunRole role, const ObjectId *tree)
{
    Run *run = run_new(command, role, VIEW_SUBMITTED, tree);
    run_execute(run, spec, examiner, NULL);
    run->hides_failure = role != RUN_WAIT && run->exit == 0 && has_hidden_failure(run);
    if (run->hides_failure && run->tests)
        run->cut_short = g_strdup(run->tests->stopped);
    return run;
}

void allowances_review(const Settings *settings, GPtrArray *warnings)
{
    EACH (const char, check, settings->checks) {
        g_autofree char *why = settings->allow_failing->len ? command_stops_early(check) : NULL;
        if (why)
            strings_addf(warnings, "--allow-failing excuses nothing in `%s`, since %s", check, why);
    }
}
