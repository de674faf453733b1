#include "internal.h"

static bool feed(const char *bytes, size_t length, G_GNUC_UNUSED GString *reply, void *transcript)
{
    transcript_feed(transcript, bytes, length);
    return true;
}

bool lab_execute(const Lab *lab, Run *run, const char *line, const char *const *overlay)
{
    Millis left = lab->deadline - clock_steady();
    if (left <= 0) {
        run->remark = g_strdup("the hook's time had run out");
        return false;
    }
    g_autoptr(Transcript) transcript = transcript_new();
    g_autofree char *guard = g_strconcat(INSIDE_VARIABLE "=", lab->place->state_dir, NULL);
    const ProcessSpec child = {
        .argv = LIST("/bin/sh", "-c", line),
        .dir = lab->spec->dir,
        /* A rerun's build must not reach a shared target folder, outside the overlay. */
        .env = LIST(guard, run->view == VIEW_SUBMITTED ? NULL : "CARGO_TARGET_DIR"),
        .merges_stderr = true,
        .timeout = run->role == RUN_WAIT ? left : MIN(left, lab->spec->settings.check_timeout),
        .listener = feed,
        .listener_data = transcript,
        .watch = lab->watch,
    };
    g_autoptr(GError) problem = NULL;
    g_autoptr(Process) process =
        overlay ? bubblewrap_run(&child, overlay, &problem)
                : sandbox_try(&child,
                              lab->spec->settings.no_sandbox ? NULL : LIST(lab->place->state_dir),
                              NULL, &problem);
    if (!process) {
        run->remark = g_strdup(problem->message);
        return false;
    }
    transcript_finish(transcript, run, lab->masker);
    run->duration = MAX(process->elapsed, 1);
    run->timed_out = process->ending == PROCESS_TIMED_OUT;
    if (process->ending == PROCESS_EXITED)
        run->exit = process->status;
    return true;
}

Run *lab_run(const Lab *lab, const char *command, RunRole role, const ObjectId *tree)
{
    const GoalSpec *spec = lab->spec;
    Run *run = run_new(command, role, VIEW_SUBMITTED, tree);
    g_autoptr(GHashTable) before = reports_list(spec->dir, spec->settings.junit);
    if (lab_execute(lab, run, command, NULL))
        reports_read(run, spec->dir, spec->settings.junit, before, lab->masker);
    return run;
}
