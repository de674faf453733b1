#include "goalctl/base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK ((Millis)200)
#define DRAIN_TIME (2 * SECOND) /* a daemon may hold the pipes for ever */
#define GRACE_TIME SECOND       /* between SIGTERM and SIGKILL */
#define MAX_STDERR (64 * KIB)

typedef struct {
    const ProcessSpec *spec;
    Process *result;
    pid_t pid, group;
    Fd lifeline, in, out, err;
    GString *unsent;
    size_t sent, received;
    bool exited;
} Child;

static void child_clear(Child *child)
{
    if (child->group > 0) {
        kill(-child->group, SIGKILL);
        waitpid(child->group, NULL, 0);
    }
    if (child->pid > 0 && !child->exited) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    fd_close(&child->lifeline);
    fd_close(&child->in);
    fd_close(&child->out);
    fd_close(&child->err);
    g_string_free(child->unsent, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, child_clear)

/* A fork with no exec keeps even the pipes of other threads' children, which then never end. */
static void keep_only_as_stdin(int fd)
{
    dup2(fd, STDIN_FILENO);
#ifdef __APPLE__
    for (int other = getdtablesize(); other > STDIN_FILENO; other--)
        close(other);
#else
    closefrom(STDOUT_FILENO);
#endif
}

/* The guardian leads the child's process group and does nothing but wait for our end of a pipe to
 * close. That happens however we die, and it then kills the group. */
static bool start_guardian(Child *child, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return false;
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    child->group = fork();
    if (child->group == 0) {
        char byte;
        keep_only_as_stdin(ends[0]);
        if (setpgid(0, 0) == 0 && read(STDIN_FILENO, &byte, 1) <= 0)
            kill(0, SIGKILL);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    close(ends[0]);
    child->lifeline = ends[1];
    if (child->group < 0)
        return system_failure(error, "cannot start a process");
    setpgid(child->group, child->group);
    return true;
}

static void prepare_child(void *data)
{
    const Child *child = data;
    (void)signal(SIGPIPE, SIG_DFL);
    if (child->group > 0 && setpgid(0, child->group) < 0)
        _exit(126);
    if (child->spec->merges_stderr)
        dup2(STDOUT_FILENO, STDERR_FILENO);
    if (child->spec->confine && !child->spec->confine(child->spec->confine_data))
        _exit(126);
}

static GStrv child_environment(const char *const *changes)
{
    GStrv environment = g_get_environ();
    for (; changes && *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], true)
                               : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

static void send_input(Child *child)
{
    ssize_t count =
        write(child->in, child->unsent->str + child->sent, child->unsent->len - child->sent);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
        fd_close(&child->in);
    child->sent += (size_t)MAX(count, 0);
}

static void receive(Child *child, Fd *fd)
{
    const ProcessSpec *spec = child->spec;
    Process *result = child->result;
    char buffer[64 * KIB];
    ssize_t count = read(*fd, buffer, sizeof buffer);
    if (count <= 0) {
        if (count == 0 || errno != EINTR)
            fd_close(fd);
    } else if (fd == &child->err) {
        g_string_append_len(result->err, buffer, count);
        if (result->err->len > MAX_STDERR)
            g_string_erase(result->err, 0, (gssize)(result->err->len - MAX_STDERR));
    } else if (spec->max_output && (child->received += (size_t)count) > spec->max_output) {
        result->ending = PROCESS_OVERFLOWED;
    } else if (!spec->listener) {
        g_string_append_len(result->out, buffer, count);
    } else if (!spec->listener(buffer, (size_t)count, child->unsent, spec->listener_data)) {
        result->ending = PROCESS_DISMISSED;
    }
}

static void exchange(Child *child)
{
    bool has_input = child->sent < child->unsent->len;
    if (!has_input && !child->spec->converses)
        fd_close(&child->in);
    struct pollfd fds[] = {
        { .fd = has_input ? child->in : -1, .events = POLLOUT },
        { .fd = child->out, .events = POLLIN },
        { .fd = child->err, .events = POLLIN },
    };
    if (poll(fds, G_N_ELEMENTS(fds), (int)TICK) <= 0)
        return;
    if (fds[0].revents)
        send_input(child);
    if (fds[1].revents)
        receive(child, &child->out);
    if (fds[2].revents)
        receive(child, &child->err);
}

/* There is no portable descriptor for an exit, so this polls: quickly at first. */
static void await_exit(Child *child, Millis patience)
{
    Millis deadline = clock_steady() + patience;
    for (gulong pause = 50; !child->exited; pause = MIN(pause * 2, 20000)) {
        int status;
        if (waitpid(child->pid, &status, WNOHANG) == child->pid) {
            child->exited = true;
            child->result->status =
                WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        } else if (clock_steady() >= deadline) {
            return;
        } else {
            g_usleep(pause);
        }
    }
}

static void supervise(Child *child)
{
    const ProcessSpec *spec = child->spec;
    Process *result = child->result;
    Millis start = clock_steady(), last_alive = start, last_asked = start;
    while (result->ending == PROCESS_EXITED) {
        bool is_talking = child->out >= 0 || child->err >= 0;
        if (is_talking)
            exchange(child);
        await_exit(child, is_talking ? 0 : TICK);
        Millis now = clock_steady();
        if (child->exited) {
            if (!is_talking || now - last_alive >= DRAIN_TIME)
                break;
            continue;
        }
        last_alive = now;
        if (spec->timeout && now - start >= spec->timeout)
            result->ending = PROCESS_TIMED_OUT;
        if (spec->watch && now - last_asked >= TICK) {
            last_asked = now;
            if (spec->watch->is_cancelled(spec->watch->data))
                result->ending = PROCESS_CANCELLED;
        }
    }
    result->elapsed = last_alive - start;
    if (!child->exited) {
        fd_close(&child->in);
        kill(child->group > 0 ? -child->group : child->pid, SIGTERM);
        await_exit(child, GRACE_TIME);
    }
}

/* One thread at a time, so that no fork happens while another child's pipes are being made. */
static bool spawn(Child *child, GError **error)
{
    static GMutex forking;
    const ProcessSpec *spec = child->spec;
    g_auto(GStrv) environment = child_environment(spec->env);
    const int extra_target = PROCESS_EXTRA_FD;
    g_mutex_lock(&forking);
    bool has_started = (spec->foreground || start_guardian(child, error)) &&
                       g_spawn_async_with_pipes_and_fds(
                           spec->dir, spec->argv, (const char *const *)environment,
                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                           prepare_child, child, -1, -1, -1, spec->extra_fd, &extra_target,
                           spec->extra_fd != NULL, &child->pid, spec->input ? &child->in : NULL,
                           &child->out, spec->merges_stderr ? NULL : &child->err, error);
    g_mutex_unlock(&forking);
    return has_started;
}

Process *process_run(const ProcessSpec *spec, GError **error)
{
    g_autoptr(Process) result = g_new0(Process, 1);
    *result = (Process){ .status = -1, .out = g_string_new(NULL), .err = g_string_new(NULL) };
    g_auto(Child) child = {
        .spec = spec,
        .result = result,
        .lifeline = -1,
        .in = -1,
        .out = -1,
        .err = -1,
        .unsent = g_string_new_len(spec->input, (gssize)spec->input_length),
    };
    if (!spawn(&child, error))
        return NULL;
    if (child.in >= 0)
        g_unix_set_fd_nonblocking(child.in, true, NULL);
    supervise(&child);
    return g_steal_pointer(&result);
}

bool process_succeeded(const Process *process)
{
    return process && process->ending == PROCESS_EXITED && process->status == 0;
}

void process_free(Process *process)
{
    if (!process)
        return;
    if (process->out)
        g_string_free(process->out, true);
    g_string_free(process->err, true);
    g_free(process);
}
