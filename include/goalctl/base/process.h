/* Running child processes. */
#pragma once

#include "goalctl/base/environment.h"
#include "goalctl/base/group.h"
#include "goalctl/base/time.h"

#define PROCESS_EXTRA_FD 3

/* Asked a few times a second while something slow goes on. */
typedef struct {
    bool (*is_cancelled)(void *data);
    void *data;
} Watch;

/* Takes output as it comes, and may append to `reply`. Returning false ends the child. */
typedef bool (*OutputListener)(const char *bytes, size_t length, GString *reply, void *data);

typedef struct {
    const char *const *argv;
    const char *dir;
    const char *const *env; /* "NAME=value" sets, "NAME" unsets */
    Heir heir;
    const char *input;
    size_t input_length;
    bool converses; /* stdin stays open for the listener's replies */
    bool merges_stderr;
    bool foreground;   /* stays in our process group, so that it can ask for a password */
    Millis timeout;    /* 0 is none */
    size_t max_output; /* 0 is none */
    size_t max_errors; /* the same for stderr */
    OutputListener listener;
    void *listener_data;
    const Fd *extra_fd; /* the child gets it as PROCESS_EXTRA_FD */
    /* Called in the child between fork and exec. If it fails, the child exits with 126. */
    bool (*confine)(const void *data);
    const void *confine_data;
    const Watch *watch;
    const ProcessGroup *group; /* to join, so that what the child leaves running outlives it */
} ProcessSpec;

typedef enum {
    PROCESS_EXITED,
    PROCESS_DISMISSED, /* by its listener */
    PROCESS_TIMED_OUT,
    PROCESS_CANCELLED,
    PROCESS_OVERFLOWED,
} ProcessEnding;

typedef struct {
    ProcessEnding ending;
    int status;   /* as a shell reports it: 128 + N for signal N */
    GString *out; /* empty if there was a listener */
    GString *err; /* its last 64 KiB */
    Millis elapsed;
    bool has_held_pipes; /* it exited, and what it left running kept its output open */
} Process;

/* Runs a child to its end. Its whole process group dies on return, or with us, even on SIGKILL.
 * Fails only if it could not be run. */
Process *process_run(const ProcessSpec *spec, GError **error);
bool process_succeeded(const Process *process);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)

/* A child for several conversations. `spec` says how to start it. */
typedef struct Child Child;
Child *child_start(const ProcessSpec *spec, GError **error);
/* Sends the input of `spec`, and listens within its limits. The child is not ended. */
Process *child_attend(Child *child, const ProcessSpec *spec);
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* Finds devin, claude or codex on PATH, or where its makers install it. NULL if it is absent. */
char *agent_program(const char *name);
