#include "goalctl/base/sandbox.h"
#include "goalctl/base/text.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROBE_TIMEOUT (10 * SECOND)
#define NOT_FOUND 127 /* a shell's status */

const char *const confinement_names[] = {
    [CONFINEMENT_UNKNOWN] = NULL,
    [CONFINEMENT_NONE] = "none",
    [CONFINEMENT_BUBBLEWRAP] = "bubblewrap",
    [CONFINEMENT_LANDLOCK] = "landlock",
    [CONFINEMENT_SANDBOX_EXEC] = "sandbox-exec",
};

static GPtrArray *concealed_paths; /* ends with NULL */
static GArray *concealed_files;    /* a struct stat for each */

void sandbox_conceal(const char *path)
{
    g_autofree char *resolved = path_resolve(path);
    struct stat file;
    if (stat(resolved, &file) != 0)
        return;
    if (!concealed_paths) {
        concealed_paths = strings_new();
        g_ptr_array_add(concealed_paths, NULL);
        concealed_files = g_array_new(false, false, sizeof file);
    }
    g_ptr_array_insert(concealed_paths, 0, g_steal_pointer(&resolved));
    g_array_prepend_val(concealed_files, file);
}

const char *const *sandbox_concealed(GError **error)
{
    static const char *const none[] = { NULL };
    if (!concealed_paths)
        return none;
    for (guint i = 0; i < concealed_files->len; i++) {
        const struct stat *then = &g_array_index(concealed_files, struct stat, i);
        struct stat now;
        if (stat(concealed_paths->pdata[i], &now) != 0 || now.st_dev != then->st_dev ||
            now.st_ino != then->st_ino) {
            failure(error, "the signing key was moved or replaced, so it can no longer be hidden");
            return NULL;
        }
    }
    return (const char *const *)concealed_paths->pdata;
}

/* Keeps what a failing sandbox prints away from the listener. */
typedef struct {
    const ProcessSpec *spec;
    Fd ready;
    bool is_inside;
    GString *early_output;
} Entry;

static bool has_entered(Entry *entry)
{
    char byte;
    return entry->is_inside = entry->is_inside || read(entry->ready, &byte, 1) == 1;
}

static bool listen_inside(const char *bytes, size_t length, GString *reply, void *data)
{
    Entry *entry = data;
    if (has_entered(entry))
        return entry->spec->listener(bytes, length, reply, entry->spec->listener_data);
    g_string_append_len(entry->early_output, bytes, (gssize)length);
    return true;
}

/* The child writes a byte once it is inside, which tells a failure of the sandbox from its own. */
static GStrv wrapped(const ProcessSpec *spec, const char *const *options,
                     const char *const *concealed)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "bwrap", "--die-with-parent", NULL);
    for (; *options; options++)
        g_strv_builder_add(argv, *options);
    /* Root keeps its powers in there, and each of these leads past a mount. */
    for (const char *const *power = LIST("CAP_SYS_ADMIN", "CAP_SYS_PTRACE", "CAP_DAC_READ_SEARCH");
         *concealed && *power; power++)
        g_strv_builder_add_many(argv, "--cap-drop", *power, NULL);
    for (; *concealed; concealed++)
        g_strv_builder_add_many(argv, "--ro-bind", "/dev/null", *concealed, NULL);
    if (spec->dir)
        g_strv_builder_add_many(argv, "--chdir", spec->dir, NULL);
    g_autofree char *script =
        g_strdup_printf("echo >&%d && exec \"$@\" %d>&-", PROCESS_EXTRA_FD, PROCESS_EXTRA_FD);
    g_strv_builder_add_many(argv, "/bin/sh", "-c", script, "sh", NULL);
    for (const char *const *word = spec->argv; *word; word++)
        g_strv_builder_add(argv, *word);
    return g_strv_builder_end(argv);
}

Process *bubblewrap_run(const ProcessSpec *spec, const char *const *options, GError **error)
{
    g_autofree char *bubblewrap = g_find_program_in_path("bwrap");
    int ends[2];
    if (!bubblewrap) {
        failure(error, "bubblewrap (bwrap) is not installed");
        return NULL;
    }
    const char *const *concealed = sandbox_concealed(error);
    if (!concealed || !g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    g_auto(Fd) ready_read = ends[0], ready_write = ends[1];
    g_unix_set_fd_nonblocking(ready_read, true, NULL);
    g_autoptr(GString) early_output = g_string_new(NULL);
    Entry entry = { .spec = spec, .ready = ready_read, .early_output = early_output };
    ProcessSpec inner = *spec;
    inner.listener = spec->listener ? listen_inside : NULL;
    inner.listener_data = &entry;
    g_auto(GStrv) argv = wrapped(spec, options, concealed);
    inner.argv = (const char *const *)argv;
    inner.dir = NULL;
    inner.extra_fd = &ready_write;

    g_autoptr(Process) process = process_run(&inner, error);
    if (!process || has_entered(&entry) || process->ending != PROCESS_EXITED)
        return g_steal_pointer(&process);
    g_autofree char *said =
        g_strconcat(early_output->str, process->out->str, process->err->str, NULL);
    g_autofree char *cause = text_summary(said, 200);
    failure(error, "the sandbox did not start: %s", cause);
    return NULL;
}

static const Cover *present_cover;

const Cover *sandbox_cover(const Cover *cover)
{
    const Cover *before = present_cover;
    present_cover = cover;
    return before;
}

static void add_cover(GStrvBuilder *words, const Cover *cover)
{
    if (cover->is_readable)
        g_strv_builder_add_many(words, "--ro-bind", cover->checkout, cover->checkout, NULL);
    else
        g_strv_builder_add_many(words, "--tmpfs", cover->checkout, NULL);
    for (const char *const *kept = LIST(cover->common_dir, cover->tree); *kept; kept++)
        if (path_is_within(*kept, cover->checkout))
            g_strv_builder_add_many(words, "--bind", *kept, *kept, NULL);
}

Process *sandbox_run(const ProcessSpec *spec, const char *const *read_only, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "--dev-bind", "/", "/", NULL);
    /* /proc would show goalctl's own view of the files, and its first environment. */
    if (concealed_paths)
        g_strv_builder_add_many(words, "--unshare-pid", "--proc", "/proc", NULL);
    if (present_cover && !g_strv_contains(read_only, present_cover->tree))
        add_cover(words, present_cover);
    for (; *read_only; read_only++)
        g_strv_builder_add_many(words, "--ro-bind", *read_only, *read_only, NULL);
    g_auto(GStrv) options = g_strv_builder_end(words);
    return bubblewrap_run(spec, (const char *const *)options, error);
}

Process *sandbox_try(const ProcessSpec *spec, const char *const *read_only, Confinement *used,
                     GError **error)
{
    bool is_required = read_only && concealed_paths;
    Process *process = read_only ? sandbox_run(spec, read_only, is_required ? error : NULL) : NULL;
    if (used)
        *used = process ? CONFINEMENT_BUBBLEWRAP : CONFINEMENT_NONE;
    return process || is_required ? process : process_run(spec, error);
}

bool sandbox_works(GError **error)
{
    const ProcessSpec spec = { .argv = LIST("true"), .dir = "/", .timeout = PROBE_TIMEOUT };
    g_autoptr(Process) process = sandbox_run(&spec, LIST(NULL), error);
    return process;
}

bool sandbox_refused_sudo(const char *output)
{
    if (!strstr(output, "sudo"))
        return false;
    /* Its words vary with its version and language, so it is asked for them. */
    const ProcessSpec spec = { .argv = LIST("sudo", "-n", "true"),
                               .dir = "/",
                               .timeout = PROBE_TIMEOUT };
    g_autoptr(Process) sudo = sandbox_run(&spec, LIST(NULL), NULL);
    if (!sudo || sudo->ending != PROCESS_EXITED || !sudo->status || sudo->status == NOT_FOUND)
        return false;
    g_autofree char *complaint = g_strndup(sudo->err->str, strcspn(sudo->err->str, "\r\n"));
    return *complaint && strstr(output, complaint);
}
