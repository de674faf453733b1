/* Standard input, output and error, with git's habits of colour and paging. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"
#include "goalctl/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_DELAY (SECOND / 2) /* quick work shows none */
#define PROGRESS_INTERVAL (SECOND / 10)

static bool is_terminal(int fd)
{
    return isatty(fd) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void show_progress(const char *what, size_t count)
{
    static Millis began, drawn;
    Millis now = clock_steady();
    if (!what) {
        if (drawn)
            (void)fputs("\r\033[K", stderr);
        began = drawn = 0;
        return;
    }
    began = began ? began : now;
    if (now - began < PROGRESS_DELAY || now - drawn < PROGRESS_INTERVAL)
        return;
    drawn = now;
    (void)fprintf(stderr, "\r%s%s%.0zu (%ds)\033[K", what, count ? ": " : "", count,
                  (int)((now - began) / SECOND));
}

void console_open(void)
{
    /* Otherwise the ledger could be opened as descriptor 1 or 2, and be printed into. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return;
    if (is_terminal(STDERR_FILENO))
        progress_listen(show_progress);
}

bool console_close(GError **error)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE ||
           system_failure(error, "cannot write the output");
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args), *printable = text_printable(text),
                    *inert = text_inert(printable);
    (void)fprintf(stream, "%s%s\n", prefix, inert);
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(stdout, "", format, args);
    va_end(args);
}

void warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)fflush(stdout);
    print_line(stderr, "goalctl: ", format, args);
    va_end(args);
}

void warn_all(const GPtrArray *warnings)
{
    EACH (const char, warning, warnings)
        warn("%s", warning);
}

void print_bytes(const char *bytes, size_t length)
{
    (void)fwrite(bytes, 1, length, stdout);
}

/* A script must be able to open a path, whatever it looks like. */
static void pass_strings(cJSON *value)
{
    if (cJSON_IsString(value) &&
        !(value->string && g_strv_contains(LIST("path", "old_path", "dir"), value->string))) {
        g_autofree char *passed = boundary_pass(value->valuestring);
        cJSON_SetValuestring(value, passed);
    }
    for (cJSON *item = value->child; item; item = item->next)
        pass_strings(item);
}

void print_json_piece(const char *before, cJSON *value)
{
    pass_strings(value);
    g_autofree char *text = json_print(value);
    (void)printf("%s%s", before, text);
    cJSON_Delete(value);
}

void print_json(cJSON *value)
{
    print_json_piece("", value);
    (void)putchar('\n');
}

cJSON *json_wrap(const char *key, cJSON *value)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, key, value);
    return object;
}

static char *ask_git(const Call *call, const char *const *argv)
{
    const ProcessSpec spec = {
        .argv = argv, .dir = call->dir, .heir = HEIR_GIT, .timeout = 5 * SECOND
    };
    g_autoptr(Process) git = process_run(&spec, NULL);
    return process_succeeded(git) ? text_trim(git->out->str) : NULL;
}

bool console_has_colour(const Call *call)
{
    const char *when = call->values[OPT_NO_COLOR] ? "never" : call->values[OPT_COLOR],
               *refusal = g_getenv("NO_COLOR");
    if (when && !g_str_equal(when, "auto"))
        return !g_str_equal(when, "never");
    if ((refusal && *refusal) || !is_terminal(STDOUT_FILENO))
        return false;
    g_autofree char *configured =
        ask_git(call, LIST("git", "config", "--get-colorbool", "color.goalctl", "true"));
    return g_strcmp0(configured, "false") != 0;
}

/* A pager is a shell line of the user's, as it is for git. False if it did not start. */
static bool page_through(const char *pager, const GString *text)
{
    GStrv inherited = g_environ_setenv(child_environment(HEIR_STRANGER, NULL), "LV", "-c", false);
    g_auto(GStrv) environment = g_environ_setenv(inherited, "LESS", "FRX", false);
    GPid child;
    int input;
    (void)fflush(stdout);
    if (!g_spawn_async_with_pipes_and_fds(NULL, LIST("/bin/sh", "-c", pager),
                                          (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, -1, -1, -1, NULL,
                                          NULL, 0, &child, &input, NULL, NULL, NULL))
        return false;
    fd_write(input, text->str, text->len); /* the reader may quit before the end */
    close(input);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return true;
}

void print_paged(const Call *call, const GString *text)
{
    bool may_page = text->len && isatty(STDOUT_FILENO) && !call->values[OPT_NO_PAGER];
    g_autofree char *pager = may_page ? ask_git(call, LIST("git", "var", "GIT_PAGER")) : NULL;
    g_autofree char *installed =
        pager && !strchr(pager, ' ') ? g_find_program_in_path(pager) : NULL;
    if (!pager || !(installed || strchr(pager, ' ')) || !page_through(pager, text))
        print_bytes(text->str, text->len);
}

void print_page(const Call *call, const Page *page)
{
    g_autoptr(GString) text = page_render(page, console_has_colour(call));
    g_autofree char *inert = text_inert(text->str);
    print_paged(call, g_string_assign(text, inert));
}

char *read_stdin(size_t max, GError **error)
{
    g_autoptr(GString) input = fd_read(STDIN_FILENO, max, error);
    if (input && memchr(input->str, 0, input->len)) {
        failure(error, "the input holds NUL bytes; if it is UTF-16, save it as UTF-8");
        return NULL;
    }
    if (input && input->len > max) {
        failure(error, "the input is longer than %zu %s", max < MIB ? max / KIB : max / MIB,
                max < MIB ? "KiB" : "MiB");
        return NULL;
    }
    return input ? g_strdup(text_without_bom(input->str)) : NULL;
}

char *read_text(const Call *call, size_t max, GError **error)
{
    if (call->arguments->len == 1 && g_str_equal(call_argument(call, 0), "-"))
        return read_stdin(max, error);
    GString *text = g_string_new(NULL);
    EACH (const char, word, call->arguments)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", word);
    return g_string_free(text, false);
}

bool read_piped_plan(const Call *call, char **text, GError **error)
{
    if (g_strcmp0(json_text(call->goal_flags, "plan"), "-") != 0)
        return true;
    if (call->arguments->len == 1 && g_str_equal(call_argument(call, 0), "-"))
        return misuse(error, "the plan and the objective cannot both come from stdin");
    return (*text = read_stdin(MAX_PLAN_SIZE, error));
}
