#include "internal.h"

#include <string.h>

#define MAX_LINE (16 * MIB)

JsonLines json_lines(JsonListener take, void *data)
{
    return (JsonLines){ .take = take, .data = data, .line = g_string_new(NULL) };
}

static void end_line(JsonLines *lines)
{
    const GString *line = lines->line;
    if (!lines->is_overlong && memchr(line->str, '{', line->len)) {
        g_autoptr(cJSON) object = json_parse(line->str, line->len, NULL);
        if (cJSON_IsObject(object))
            lines->take(object, lines->data);
        else if (*line->str == '{' && strstr(line->str, "\"jsonrpc\""))
            lines->is_damaged = true;
    }
    g_string_truncate(lines->line, 0);
    lines->is_overlong = false;
}

bool json_lines_feed(const char *bytes, size_t length, G_GNUC_UNUSED GString *reply, void *data)
{
    JsonLines *lines = data;
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        if (lines->line->len > MAX_LINE)
            lines->is_overlong = lines->is_damaged = true;
        else
            g_string_append_len(lines->line, bytes, (newline ? newline : end) - bytes);
        if (!newline)
            break;
        end_line(lines);
        bytes = newline + 1;
    }
    return true;
}

void json_lines_clear(JsonLines *lines)
{
    g_string_free(lines->line, true);
}

Process *turn_stream(Agent *agent, const TurnRequest *request, GStrv argv, JsonListener take,
                     Finish finish, GError **error)
{
    g_auto(JsonLines) lines = json_lines(take, finish.data);
    ProcessSpec spec = turn_process(agent, request);
    spec.argv = (const char *const *)argv;
    spec.input = request->prompt;
    spec.input_length = strlen(request->prompt);
    spec.listener = json_lines_feed;
    spec.listener_data = &lines;
    Process *process = turn_run(agent, request, &spec, finish, error);
    json_lines_feed("\n", 1, NULL, &lines);
    return process;
}
