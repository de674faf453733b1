#include "goalctl/base/process.h"
#include "goalctl/base/boundary.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK ((Millis)200)
#define DRAIN_TIME (2 * SECOND) /* a daemon may hold the pipes for ever */
#define GRACE_TIME SECOND       /* between SIGTERM and SIGKILL */
#define LISTENED_PIPE (512 * KIB)
#define MAX_STDERR (64 * KIB)
#define MAX_UNSENT (64 * MIB) /* replies to a child that asks and does not read */

struct Child {
    pid_t pid, group; /* the latter is 0 in the foreground */
    ProcessGroup *own_group;
    Fd in, out, err;
    GString *unsent;
    size_t sent;
    bool exited;
    int status;
    /* Of the present conversation. */
    const ProcessSpec *spec;
    Process *result;
    size_t received, errors_received;
};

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

static void send_input(Child *child)
{
    ssize_t count =
        write(child->in, child->unsent->str + child->sent, child->unsent->len - child->sent);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
        fd_close(&child->in);
    child->sent += (size_t)MAX(count, 0);
    if (child->sent == child->unsent->len) {
        g_string_truncate(child->unsent, 0);
        child->sent = 0;
    }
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
        if (spec->max_errors && (child->errors_received += (size_t)count) > spec->max_errors)
            result->ending = PROCESS_OVERFLOWED;
    } else if ((child->received += (size_t)count) > spec->max_output && spec->max_output) {
        result->ending = PROCESS_OVERFLOWED;
    } else if (!spec->listener) {
        g_string_append_len(result->out, buffer, count);
    } else if (!spec->listener(buffer, (size_t)count, child->unsent, spec->listener_data)) {
        result->ending = PROCESS_DISMISSED;
    }
    if (spec->converses && child->unsent->len > MAX_UNSENT && result->ending != PROCESS_DISMISSED)
        result->ending = PROCESS_OVERFLOWED;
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
            child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        } else if (clock_steady() >= deadline) {
            return;
        } else {
            g_usleep(pause);
        }
    }
}

static size_t unread(Fd pipe)
{
    int count = 0;
    return pipe >= 0 && ioctl(pipe, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

/* All that it wrote before its exit is read, however long the listener takes over that. */
static void drain(Child *child)
{
    size_t written = child->received + unread(child->out);
    Millis since = clock_steady();
    while (child->result->ending == PROCESS_EXITED && (child->out >= 0 || child->err >= 0)) {
        if (clock_steady() - since >= DRAIN_TIME) {
            child->result->has_held_pipes = true;
            return;
        }
        bool is_behind = child->out >= 0 && child->received < written;
        exchange(child);
        if (is_behind)
            since = clock_steady();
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
        if (child->exited) {
            drain(child);
            break;
        }
        Millis now = clock_steady();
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
}

static bool spawn(Child *child, GError **error)
{
    const ProcessSpec *spec = child->spec;
    const ProcessGroup *group = spec->group;
    if (!group && !spec->foreground &&
        !(group = child->own_group = process_group_new(REACH_MEMBERS, error)))
        return false;
    child->group = group ? group->id : 0;
    g_auto(GStrv) environment = child_environment(spec->heir, spec->env);
    if (group && group->mark)
        environment =
            g_environ_setenv(environment, GROUP_VARIABLE, strchr(group->mark, '=') + 1, true);
    const int extra_target = PROCESS_EXTRA_FD;
    return g_spawn_async_with_pipes_and_fds(
        spec->dir, spec->argv, (const char *const *)environment,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child,
        child, -1, -1, -1, spec->extra_fd, &extra_target, spec->extra_fd != NULL, &child->pid,
        spec->input ? &child->in : NULL, &child->out, spec->merges_stderr ? NULL : &child->err,
        error);
}

Child *child_start(const ProcessSpec *spec, GError **error)
{
    static GMutex forking; /* no thread forks while another is making its child's pipes */
    g_autoptr(Child) child = g_new(Child, 1);
    *child = (Child){
        .in = -1, .out = -1, .err = -1, .unsent = g_string_new(NULL), .status = -1, .spec = spec
    };
    g_mutex_lock(&forking);
    bool has_started = spawn(child, error);
    g_mutex_unlock(&forking);
    if (!has_started)
        return NULL;
    if (child->in >= 0)
        g_unix_set_fd_nonblocking(child->in, true, NULL);
#ifdef F_SETPIPE_SZ
    /* So that the child writes on while the listener works. A refusal only costs time. */
    if (spec->listener)
        (void)fcntl(child->out, F_SETPIPE_SZ, (int)LISTENED_PIPE);
#endif
    return g_steal_pointer(&child);
}

Process *child_attend(Child *child, const ProcessSpec *spec)
{
    Process *result = g_new(Process, 1);
    *result = (Process){ .out = g_string_new(NULL), .err = g_string_new(NULL) };
    child->spec = spec;
    child->result = result;
    child->received = child->errors_received = 0;
    if (spec->input)
        g_string_append_len(child->unsent, spec->input, (gssize)spec->input_length);
    supervise(child);
    result->status = child->status;
    if (spec->heir == HEIR_STRANGER)
        boundary_look_again();
    return result;
}

static void ask_to_end(Child *child)
{
    if (child->pid <= 0 || child->exited)
        return;
    fd_close(&child->in);
    kill(child->group ? -child->group : child->pid, SIGTERM);
    await_exit(child, GRACE_TIME);
}

static void discard(Child *child)
{
    process_group_free(child->own_group);
    if (child->pid > 0 && !child->exited) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    fd_close(&child->in);
    fd_close(&child->out);
    fd_close(&child->err);
    g_string_free(child->unsent, true);
    g_free(child);
}

void child_free(Child *child)
{
    if (!child)
        return;
    ask_to_end(child);
    discard(child);
}

Process *process_run(const ProcessSpec *spec, GError **error)
{
    Child *child = child_start(spec, error);
    if (!child)
        return NULL;
    Process *result = child_attend(child, spec);
    ask_to_end(child);
    result->status = child->status;
    discard(child);
    return result;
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
