/* Any shell line as an agent. What it prints is its message. */
#include "internal.h"

#include "goalctl/base/text.h"

#include <string.h>

bool shell_take_turn(Agent *agent, const TurnRequest *request, Turn *turn, GError **error)
{
    g_autofree char *file = g_strconcat("GOALCTL_PROMPT_FILE=", request->prompt_file, NULL);
    g_auto(GStrv) env = strv_concat(request->env, LIST(file));
    ProcessSpec spec = turn_process(agent, request);
    spec.argv = LIST("/bin/sh", "-c", agent->program);
    spec.env = (const char *const *)env;
    spec.input = request->prompt;
    spec.input_length = strlen(request->prompt);
    g_autoptr(Process) process = turn_run_prose(agent, request, spec, (Finish){ 0 }, turn, error);
    return process && turn_ended_well(turn, request, process, NULL, error);
}
