#include "monitor.h"

#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"
#include "internal.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define REDRAW_US (G_USEC_PER_SEC / 2)
#define ANSWER_POLL_MS 200
#define LOG_COLUMNS 300
#define MAX_LOGGED 1000   /* lines for one iteration */
#define MAX_RELAYED 10000 /* the same, of the agent's own words */
#define MAX_REMARK (256 * KIB)
#define ERASE_LINE "\r\033[K"

struct Monitor {
    Millis began;
    GThread *ticker; /* NULL unless stderr is a terminal */
    GMutex lock;     /* over the rest, and the terminal */
    GCond closing;
    bool is_closed;
    int goal, iteration, logged, relayed;
    bool has_shown_command; /* which the next step would only repeat */
    int64_t tokens;
    char *doing; /* or NULL */
};

static char *cost_text(int64_t tokens, Millis elapsed)
{
    g_autofree char *time = duration_text(elapsed / SECOND * SECOND),
                    *count = text_count(tokens, "token");
    return tokens == UNKNOWN ? g_steal_pointer(&time) : g_strconcat(time, ", ", count, NULL);
}

static int64_t tokens_of(const Goal *goal)
{
    return tokens_add(goal->cost.agent_tokens, goal->cost.judge_tokens);
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col
                                                                           : PAGE_WIDTH;
}

static void draw(const Monitor *monitor)
{
    if (!monitor->doing)
        return;
    g_autofree char *cost = cost_text(monitor->tokens, clock_steady() - monitor->began),
                    *whole = g_strdup_printf("g%d:%d (%s) %s", monitor->goal, monitor->iteration,
                                             cost, monitor->doing),
                    *inert = text_inert(whole), *line = text_summary(inert, terminal_columns() - 1);
    (void)fprintf(stderr, ERASE_LINE "%s", line);
}

static void *tick(void *data)
{
    Monitor *monitor = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    while (!monitor->is_closed) {
        draw(monitor);
        g_cond_wait_until(&monitor->closing, &monitor->lock, g_get_monotonic_time() + REDRAW_US);
    }
    return NULL;
}

static void erase(const Monitor *monitor)
{
    if (monitor->ticker)
        (void)fputs(ERASE_LINE, stderr);
}

static char *line_opening(const Monitor *monitor)
{
    g_autofree char *time = time_local(clock_now(), "%H:%M:%S");
    return g_strdup_printf("%s g%d:%d", time, monitor->goal, monitor->iteration);
}

/* A line that stays. */
static void log_within(const Monitor *monitor, const char *text, int columns)
{
    g_autofree char *opening = line_opening(monitor), *line = text_summary(text, columns),
                    *inert = text_inert(line);
    erase(monitor);
    (void)fprintf(stderr, "%s %s\n", opening, inert);
}

static void log_line(const Monitor *monitor, const char *text)
{
    log_within(monitor, text, LOG_COLUMNS);
}

Monitor *monitor_new(void)
{
    Monitor *monitor = g_new0(Monitor, 1);
    monitor->began = clock_steady();
    g_mutex_init(&monitor->lock);
    g_cond_init(&monitor->closing);
    progress_listen(NULL);
    if (isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0)
        monitor->ticker = g_thread_new("monitor", tick, monitor);
    return monitor;
}

void monitor_free(Monitor *monitor)
{
    g_mutex_lock(&monitor->lock);
    monitor->is_closed = true;
    erase(monitor);
    g_cond_signal(&monitor->closing);
    g_mutex_unlock(&monitor->lock);
    if (monitor->ticker)
        g_thread_join(monitor->ticker);
    g_cond_clear(&monitor->closing);
    g_mutex_clear(&monitor->lock);
    g_free(monitor->doing);
    g_free(monitor);
}

void monitor_doing(Monitor *monitor, const Goal *goal, int iteration, const char *what)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    g_autofree char *before = g_steal_pointer(&monitor->doing);
    monitor->goal = goal->id;
    monitor->iteration = iteration;
    monitor->tokens = tokens_of(goal);
    monitor->doing = text_summary(what, LOG_COLUMNS);
    bool is_news = !monitor->has_shown_command && g_strcmp0(before, monitor->doing) != 0;
    monitor->has_shown_command = false;
    if (!is_news && !monitor->ticker)
        return;
    if (monitor->ticker)
        draw(monitor);
    else if (monitor->logged++ <= MAX_LOGGED)
        log_line(monitor,
                 monitor->logged > MAX_LOGGED ? "(the rest of what it does is left out)" : what);
}

/* Where the row that begins at `at` ends. It has one character at least. */
static const char *row_end(const char *at, int columns)
{
    for (const char *start = at; *at && *at != '\n'; at = g_utf8_next_char(at))
        if ((columns -= g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1) < 0 && at > start)
            break;
    return at;
}

/* Long lines are broken here, since a row that the terminal began would have no mark. */
void monitor_relay(Monitor *monitor, const Goal *goal, int iteration, Remark kind, const char *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    if (monitor->relayed > MAX_RELAYED)
        return;
    monitor->goal = goal->id;
    monitor->iteration = iteration;
    monitor->has_shown_command = kind == REMARK_COMMAND;
    g_autofree char *brief = text_abridge(text, MAX_REMARK), *printable = text_printable(brief),
                    *inert = g_strdelimit(text_inert(printable), "\t", ' '),
                    *opening = line_opening(monitor);
    int columns = (isatty(STDERR_FILENO) ? terminal_columns() : LOG_COLUMNS) -
                  (int)(strlen(opening) + strlen(" | "));
    char mark = kind == REMARK_COMMAND ? '$' : '|';
    for (const char *at = inert; *(at += strspn(at, "\n"));) {
        if (monitor->relayed++ == MAX_RELAYED) {
            log_line(monitor, "(the rest of its words are left out)");
            return;
        }
        const char *end = row_end(at, columns);
        erase(monitor);
        (void)fprintf(stderr, "%s %c %.*s\n", opening, mark, (int)(end - at), at);
        mark = kind == REMARK_COMMAND ? '>' : '|';
        at = end;
    }
}

static char *outcome_of(const Iteration *iteration)
{
    const Decision *decision = iteration->decision;
    if (!iteration->claim)
        return g_strdup("no claim");
    if (iteration->claim->kind == CLAIM_WAIT)
        return g_strdup("waited");
    if (iteration->claim->kind == CLAIM_PROGRESS)
        return g_strconcat("progress: ", iteration->claim->text, NULL);
    if (!decision_is_settled(decision))
        return g_strdup("no verdict");
    if (decision->outcome != OUTCOME_NOT_ACHIEVED)
        return g_strdup(outcome_names[decision->outcome]);
    g_autofree char *reason = decision_reason(decision);
    return g_strconcat(
        "not achieved: ", decision_is_by_gate(decision) ? reason : decision->feedback, NULL);
}

/* The failures that the user has allowed, or could. */
static void log_allowances(const Monitor *monitor, const Decision *decision)
{
    EACH (const Condition, condition, decision->conditions) {
        if (condition->kind != CONDITION_CHECK)
            continue;
        g_autofree char *line = NULL;
        if (condition->status == STATUS_MET && condition->detail)
            line = g_strdup_printf("`%s` passed. %s", condition->subject, condition->detail);
        else if (condition->cure && condition->mender == MENDER_AGENT)
            line = g_strdup_printf("if its failures are old, you can allow them with `%s`",
                                   condition->cure);
        if (line) /* a command that is cut cannot be pasted */
            log_within(monitor, line, G_MAXINT);
    }
}

void monitor_stopped(Monitor *monitor, const Goal *goal, const Iteration *iteration)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    g_autofree char *cost = cost_text(tokens_of(goal), clock_steady() - monitor->began),
                    *outcome = outcome_of(iteration),
                    *line = g_strdup_printf("(%s) %s", cost, outcome);
    monitor->goal = goal->id;
    monitor->iteration = iteration->n;
    monitor->logged = monitor->relayed = 0;
    g_clear_pointer(&monitor->doing, g_free);
    log_line(monitor, line);
    if (iteration->decision)
        log_allowances(monitor, iteration->decision);
}

void monitor_warn(Monitor *monitor, const char *warning)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    g_autofree char *printable = text_printable(warning), *inert = text_inert(printable);
    erase(monitor);
    warn("%s", inert);
}

static bool read_yes(const Watch *watch)
{
    struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
    while (poll(&keyboard, 1, ANSWER_POLL_MS) <= 0) {
        if (watch->is_cancelled(watch->data)) {
            (void)fputc('\n', stderr);
            return false;
        }
    }
    char line[64] = "";
    return read(STDIN_FILENO, line, sizeof line - 1) > 0 &&
           text_lookup(LIST("y", "yes"), 2, g_strstrip(line)) >= 0;
}

bool monitor_ask(Monitor *monitor, const char *what, const Watch *watch)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&monitor->lock);
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp()) {
        g_autofree char *line = g_strconcat("refused: ", what, NULL);
        if (monitor->logged++ < MAX_LOGGED)
            log_line(monitor, line);
        return false;
    }
    g_autofree char *whole = text_line(what);
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed before the question is no answer to it */
    erase(monitor);
    (void)fprintf(stderr, "The agent asks for: %s\nAllow it? [y/N] ", whole);
    return read_yes(watch);
}
