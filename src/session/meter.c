#include "meter.h"

#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"
#include "goalctl/ledger/cost.h"
#include "internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A transcript may repeat its last answers, so those from before the goal are noted as seen. */
#define LOOK_BACK ((int64_t)MIB)

typedef enum { READ_PAST, READ_NEWS } Purpose;

typedef struct {
    Workspace *workspace;
    Goal *goal;
    const Event *event;
    Owner session;
} Meter;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void answer_clear(void *answer)
{
    g_free(((Answer *)answer)->id);
}

static FILE *open_regular(const char *path, int64_t *size)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    *size = status.st_size;
    return fopen(path, "re");
}

/* Gives the position after the last whole line. */
static int64_t read_answers(const Event *event, FILE *file, int64_t position, GArray *answers)
{
    const TranscriptFormat *format = event->transcript_format;
    char *line = NULL;
    size_t room = 0;
    if (fseeko(file, (off_t)position, SEEK_SET) < 0)
        return position;
    for (ssize_t length; (length = getline(&line, &room, file)) > 0 && line[length - 1] == '\n';
         position += length) {
        g_autoptr(cJSON) record =
            strstr(line, format->marker) ? json_parse(line, (size_t)length, NULL) : NULL;
        Answer answer = format->read_answer(record, event->session);
        if (answer.tokens == UNKNOWN) {
            answer_clear(&answer);
            continue;
        }
        if (!answer.id)
            answer.id = g_strdup_printf("%s at %" PRId64, event->session, position);
        g_array_append_val(answers, answer);
    }
    free(line);
    return position;
}

static int64_t count(const Meter *meter, const GArray *answers, Purpose purpose)
{
    Ledger *ledger = meter->workspace->ledger;
    int goal = meter->goal->id;
    int64_t sum = UNKNOWN;
    for (guint i = 0; i < answers->len; i++) {
        const Answer *answer = &g_array_index(answers, Answer, i);
        int64_t news = ledger_see_answer(ledger, goal, answer->id, answer->tokens);
        Millis time = answer->time == UNKNOWN ? clock_now() : answer->time;
        if (purpose == READ_NEWS && ledger_was_worked_on(ledger, goal, &meter->session, time))
            sum = tokens_add(sum, news);
    }
    return sum;
}

static void read_file(const Meter *meter, const char *path, Purpose purpose)
{
    Ledger *ledger = meter->workspace->ledger;
    int64_t size = 0, bookmark = ledger_bookmark(ledger, meter->goal->id, &meter->session, path);
    g_autoptr(FILE) file = open_regular(path, &size);
    if (size == bookmark)
        return;
    /* One that has shrunk was written anew. */
    int64_t from = purpose == READ_PAST ? size - LOOK_BACK : bookmark > size ? 0 : bookmark;
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(Answer));
    g_array_set_clear_func(answers, answer_clear);
    int64_t position = file ? read_answers(meter->event, file, MAX(from, 0), answers) : 0;
    ledger_begin(ledger);
    ledger_add_tokens(ledger, meter->goal->id, count(meter, answers, purpose), UNKNOWN);
    ledger_set_bookmark(ledger, meter->goal->id, &meter->session, path, position);
    ledger_commit(ledger, NULL);
}

static Meter meter_of(Workspace *workspace, Goal *goal, const Event *event)
{
    return (Meter){ workspace, goal, event, { .host = event->host, .session = event->session } };
}

void meter_start(Workspace *workspace, Goal *goal, const Event *event)
{
    const Meter meter = meter_of(workspace, goal, event);
    if (!event->transcript || ledger_has_bookmarks(workspace->ledger, goal->id, &meter.session))
        return;
    /* By a Stop, the turn may have been the goal's for some time. */
    read_file(&meter, event->transcript, event->kind == EVENT_STOP ? READ_NEWS : READ_PAST);
}

static void read_session(const Meter *meter)
{
    const Event *event = meter->event;
    const TranscriptFormat *format = event->transcript_format;
    g_autoptr(GPtrArray) subagents =
        format->find_subagents ? format->find_subagents(event->transcript) : strings_new();
    read_file(meter, event->transcript, READ_NEWS);
    EACH (const char, path, subagents)
        read_file(meter, path, READ_NEWS);
}

void meter_read(Workspace *workspace, const Event *event)
{
    Ledger *ledger = workspace->ledger;
    if (!ledger || !event->transcript)
        return;
    Meter meter = meter_of(workspace, NULL, event);
    g_autoptr(GPtrArray) goals = ledger_bookmarked_goals(ledger, &meter.session);
    EACH (Goal, goal, goals) {
        meter.goal = goal;
        read_session(&meter);
        if (event->kind == EVENT_STOP ||
            (state_is_live(goal->standing.state) && owner_is_session(&goal->owner, event)))
            continue;
        ledger_begin(ledger);
        ledger_drop_bookmarks(ledger, goal->id, &meter.session);
        ledger_commit(ledger, NULL);
    }
}
