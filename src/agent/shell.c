/* Any shell line as an agent. What it prints is its message. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

bool shell_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    g_autoptr(GString) tail = g_string_new(NULL), plain = g_string_new(NULL);
    g_autofree char *file = g_strconcat("GOALCTL_PROMPT_FILE=", request->prompt_file, NULL);
    g_auto(GStrv) env = strv_concat(request->env, LIST(file));
    ProcessSpec spec = turn_process(agent, request);
    spec.argv = LIST("/bin/sh", "-c", agent->program);
    spec.env = (const char *const *)env;
    spec.input = request->prompt;
    spec.input_length = strlen(request->prompt);
    spec.listener = keep_tail;
    spec.listener_data = tail;
    g_autoptr(Process) process = process_run(&spec, error);
    if (!process)
        return false;
    text_append_uncoloured(plain, tail->str, tail->len);
    turn_set_message(turn, plain->str);
    return turn_ended_well(turn, process, NULL, error);
}
