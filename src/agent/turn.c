/* What the turns of every kind of agent have in common. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_OUTPUT (256 * MIB) /* in one turn; little of it is kept */
#define MAX_MESSAGE (64 * KIB)
#define KEPT_OUTPUT (16 * KIB)
#define LAST_WORDS 600

ProcessSpec turn_process(const Agent *agent, const TurnRequest *request)
{
    return (ProcessSpec){
        .dir = request->dir,
        .env = request->env,
        .group = agent->group,
        .max_output = MAX_OUTPUT,
        .max_errors = MAX_OUTPUT,
        .watch = request->watch,
    };
}

void keep_tail(GString *tail, const char *bytes, size_t length)
{
    size_t kept = MIN(length, KEPT_OUTPUT);
    g_string_append_len(tail, bytes + length - kept, (gssize)kept);
    if (tail->len > KEPT_OUTPUT)
        g_string_erase(tail, 0, (gssize)(tail->len - KEPT_OUTPUT));
}

static char *last_words(const char *text)
{
    size_t length = text ? strlen(text) : 0, kept = MIN(length, LAST_WORDS);
    g_autoptr(GString) plain = g_string_new(NULL);
    if (kept)
        text_append_uncoloured(plain, text + length - kept, kept);
    return text_summary(plain->str, LAST_WORDS);
}

bool turn_ended_well(Turn *turn, const TurnRequest *request, const Process *process,
                     const char *complaint, GError **error)
{
    if (process->ending == PROCESS_CANCELLED) {
        turn->ending = TURN_CANCELLED;
        return failure(error, "it was stopped");
    }
    if (process->ending == PROCESS_OVERFLOWED)
        return failure(error, "it printed more than 256 MiB in one turn");
    if (process->ending == PROCESS_TIMED_OUT) {
        g_autofree char *limit = duration_text(request->idle_timeout);
        return failure(error, "it printed nothing for %s; see --idle-timeout", limit);
    }
    bool was_dismissed = process->ending == PROCESS_DISMISSED;
    if (!complaint && (was_dismissed || !process->status))
        return true;
    g_autofree char *errors = last_words(process->err->str), *said = last_words(turn->message),
                    *own = complaint ? text_summary(complaint, LAST_WORDS) : NULL;
    const char *words = *errors ? errors : said;
    if (own && *own)
        words = own;
    if (was_dismissed)
        return failure(error, "it reported an error%s%s", *words ? ": " : "", words);
    return failure(error, "it exited with status %d%s%s", process->status, *words ? ": " : "",
                   words);
}

void turn_set_message(Turn *turn, const char *message)
{
    if (!message)
        return;
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_free(turn->message);
    turn->message = text_abridge(g_strstrip(valid), MAX_MESSAGE);
}

void turn_clear(Turn *turn)
{
    g_free(turn->message);
    g_free(turn->problem);
}

/* The id goes back on a command line, where it must not read as an option. */
void agent_set_session(Agent *agent, const char *session)
{
    if (!session || !g_ascii_isalnum(*session))
        return;
    g_free(agent->session);
    agent->session = g_strdup(session);
}

int64_t agent_tokens_since(Agent *agent, int64_t total)
{
    if (total == UNKNOWN)
        return UNKNOWN;
    int64_t before = total > agent->session_tokens ? agent->session_tokens : 0;
    agent->session_tokens = total;
    return total - before;
}
