/* A thread does the pausing, just as `goalctl pause` would from another terminal. So whatever the
 * main thread is busy with ends by the usual means. */
#include "interrupt.h"

#include "goalctl/run.h"
#include "internal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
static int bell[2]; /* a pipe */
static volatile sig_atomic_t has_rung;

enum { RUNG_BY_SIGNAL = 's', RUNG_TO_CLOSE = 'c' };

struct Interrupter {
    char *dir;
    int goal;
    GThread *thread;
    bool *was_signalled;
    struct sigaction inherited[G_N_ELEMENTS(signals)];
};

static bool ring(char why)
{
    return write(bell[1], &why, 1) == 1;
}

static void on_signal(G_GNUC_UNUSED int number)
{
    int saved = errno;
    has_rung = true;
    ring(RUNG_BY_SIGNAL);
    errno = saved;
}

static void *await_signal(void *data)
{
    const Interrupter *interrupter = data;
    char why;
    g_autoptr(GError) error = NULL;
    if (read(bell[0], &why, 1) == 1 && why == RUNG_BY_SIGNAL &&
        !drive_interrupt(interrupter->dir, interrupter->goal, &error)) {
        warn("the goal was not paused: %s", error->message);
        _exit(EXIT_FAILURE); /* the guardians end every child */
    }
    return NULL;
}

Interrupter *interrupter_new(const Goal *goal, bool *was_signalled, GError **error)
{
    if (!g_unix_open_pipe(bell, FD_CLOEXEC, error))
        return NULL;
    Interrupter *interrupter = g_new(Interrupter, 1);
    *interrupter = (Interrupter){ .dir = g_strdup(goal->spec.dir), .goal = goal->id };
    interrupter->was_signalled = was_signalled;
    interrupter->thread = g_thread_new("interrupter", await_signal, interrupter);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction *inherited = &interrupter->inherited[i],
                         ours = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
        if (signals[i] == SIGINT)
            ours.sa_flags |= (int)SA_RESETHAND;
        /* As under nohup, what was ignored stays so. */
        if (sigaction(signals[i], NULL, inherited) == 0 && inherited->sa_handler != SIG_IGN)
            sigaction(signals[i], &ours, NULL);
    }
    return interrupter;
}

void interrupter_free(Interrupter *interrupter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &interrupter->inherited[i], NULL);
    ring(RUNG_TO_CLOSE);
    g_thread_join(interrupter->thread);
    fd_close(&bell[0]);
    fd_close(&bell[1]);
    *interrupter->was_signalled = has_rung;
    g_free(interrupter->dir);
    g_free(interrupter);
}
