/* A program whose output is plain text. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_HELD (64 * KIB)

typedef struct {
    const TurnListener *listener;
    GString *tail;
    GString *held; /* not yet passed on: a secret that is cut in two cannot be masked */
    bool skips_line;
} Prose;

static void pass_on(Prose *prose, size_t length)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    text_append_uncoloured(plain, prose->held->str, length);
    g_string_erase(prose->held, 0, (gssize)length);
    prose->listener->remarks(REMARK_MESSAGE, plain->str, prose->listener->data);
}

/* The length of its whole lines, up to a private key that has not ended yet. */
static size_t ready_length(const GString *held)
{
    const char *key = g_strrstr(held->str, "-----BEGIN ");
    bool is_open = key && !strstr(key, "-----END ") && held->len <= MAX_HELD;
    size_t length = is_open ? (size_t)(key - held->str) : held->len;
    while (length && held->str[length - 1] != '\n')
        length--;
    return length;
}

static bool feed(const char *bytes, size_t length, G_GNUC_UNUSED GString *reply, void *data)
{
    Prose *prose = data;
    keep_tail(prose->tail, bytes, length);
    const char *from = prose->skips_line ? memchr(bytes, '\n', length) : bytes;
    if (!from)
        return true;
    for (; from < bytes + length; from++)
        g_string_append_c(prose->held, *from ? *from : ' ');
    pass_on(prose, ready_length(prose->held));
    prose->skips_line = prose->held->len > MAX_HELD;
    if (prose->skips_line)
        g_string_assign(prose->held, "(a long line is left out)");
    return true;
}

Process *turn_run_prose(Agent *agent, const TurnRequest *request, ProcessSpec spec, Finish finish,
                        Turn *turn, GError **error)
{
    g_autoptr(GString) tail = g_string_new(NULL), held = g_string_new(NULL),
                       plain = g_string_new(NULL);
    Prose prose = { &request->listener, tail, held, false };
    spec.listener = feed;
    spec.listener_data = &prose;
    Process *process = turn_run(agent, request, &spec, finish, error);
    pass_on(&prose, held->len);
    text_append_uncoloured(plain, tail->str, tail->len);
    turn_set_message(turn, plain->str);
    return process;
}
