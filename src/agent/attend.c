/* When a turn is over: at its program's exit, soon after its result, or after a long silence. */
#include "internal.h"

#include "goalctl/base/boundary.h"

#define GRACE (3 * SECOND) /* after the result, to save the session and leave */
#define ROUNDS 20          /* in one idle time-out */

typedef struct {
    const TurnRequest *request;
    const ProcessSpec *spec;
    Finish finish;
    Millis heard;    /* when it last printed */
    Millis finished; /* since when it has had a result, or 0 */
    size_t received;
} Vigil;

/* The clock is read last, since the listener may have waited for the user's answer. */
static bool hear(const char *bytes, size_t length, GString *reply, void *data)
{
    Vigil *vigil = data;
    boundary_look_again(); /* it may quote a secret that it has only just written */
    bool goes_on = vigil->spec->listener(bytes, length, reply, vigil->spec->listener_data);
    vigil->received += length;
    vigil->heard = clock_steady();
    return goes_on;
}

static bool has_result(const Vigil *vigil)
{
    return vigil->finish.has_result && vigil->finish.has_result(vigil->finish.data);
}

static bool is_waiting(const TurnRequest *request, Millis waited)
{
    return request->listener.is_waiting(waited, request->listener.data);
}

static bool overstays(Vigil *vigil)
{
    if (!has_result(vigil)) {
        vigil->finished = 0;
        return false;
    }
    if (!vigil->finished)
        vigil->finished = clock_steady();
    Millis stayed = clock_steady() - vigil->finished;
    return stayed >= GRACE && !is_waiting(vigil->request, stayed);
}

static bool is_cancelled(void *data)
{
    Vigil *vigil = data;
    const Watch *watch = vigil->spec->watch;
    return overstays(vigil) || (watch && watch->is_cancelled(watch->data));
}

/* Stderr is a sign of life too, but is seen only when child_attend returns. Hence the rounds. */
static Process *attend(Child *child, Vigil *vigil)
{
    Millis limit = vigil->request->idle_timeout;
    const Watch watch = { is_cancelled, vigil };
    ProcessSpec round = *vigil->spec;
    round.listener = hear;
    round.listener_data = vigil;
    round.watch = &watch;
    round.timeout = limit ? MAX(limit / ROUNDS, SECOND / 4) : 0;
    g_autoptr(GString) errors = g_string_new(NULL);
    for (vigil->heard = clock_steady();; round.input = NULL) {
        round.max_output = MAX(vigil->spec->max_output - vigil->received, 1);
        g_autoptr(Process) process = child_attend(child, &round);
        Millis now = clock_steady();
        if (process->err->len)
            vigil->heard = now;
        keep_tail(errors, process->err->str, process->err->len);
        if (process->ending == PROCESS_TIMED_OUT &&
            (now - vigil->heard < limit || has_result(vigil)))
            continue;
        if (process->ending != PROCESS_EXITED && has_result(vigil))
            process->ending = PROCESS_DISMISSED;
        g_string_append_len(g_string_truncate(process->err, 0), errors->str, (gssize)errors->len);
        return g_steal_pointer(&process);
    }
}

Process *turn_attend(Child *child, const TurnRequest *request, const ProcessSpec *spec)
{
    return attend(child, &(Vigil){ .request = request, .spec = spec });
}

Process *turn_run(Agent *agent, const TurnRequest *request, const ProcessSpec *spec, Finish finish,
                  GError **error)
{
    Child *child = child_start(spec, error);
    if (!child)
        return NULL;
    Vigil vigil = { .request = request, .spec = spec, .finish = finish };
    Process *process = attend(child, &vigil);
    child_free(child);
    if (process->ending == PROCESS_DISMISSED ||
        (process->has_held_pipes && !is_waiting(request, 0)))
        g_clear_pointer(&agent->group, process_group_free);
    return process;
}
