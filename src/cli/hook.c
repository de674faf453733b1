#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/host.h"
#include "goalctl/session.h"

#include <string.h>
#include <unistd.h>

bool run_hook(Call *call, GError **error)
{
    bool is_old_name = g_str_equal(call->command->name, "stop");
    if (isatty(STDIN_FILENO))
        return failure(
            error, is_old_name
                       ? "`stop` is the Stop hook, which an agent runs; to stop a goal, run "
                         "`goalctl pause`"
                       : "`hook` reads a host's event from stdin; `goalctl install` sets that up");
    g_auto(Event) event = { .began = clock_steady() };
    InstalledHooks installed = {
        .host = host_find(call->values[OPT_HOST], error),
        .program = call->program,
        .stop_timeout = DEFAULT_STOP_TIMEOUT,
        .scope = g_strcmp0(call->values[OPT_SCOPE], "project") == 0 ? SCOPE_PROJECT : SCOPE_USER,
    };
    if (!installed.host || !call_duration(call, OPT_STOP_TIMEOUT, &installed.stop_timeout, error))
        return false;
    g_autoptr(GString) payload = fd_read(STDIN_FILENO, MAX_PAYLOAD, error);
    if (!payload ||
        !host_read_event(&installed, payload, is_old_name ? "Stop" : NULL, &event, error)) {
        g_prefix_error(error, "the hook's payload was not read, so nothing was done: ");
        return false;
    }
    if (event.kind == EVENT_IGNORED)
        return true;
    host_note_event(&event);
    if (event.kind == EVENT_TOOL || event.kind == EVENT_STOP)
        boundary_trust_memos();
    g_autoptr(GPtrArray) notices = goal_handle_event(&event);
    g_auto(Reply) reply = host_reply(&event, notices, call->program);
    if (reply.json)
        say("%s", reply.json);
    if (reply.to_user)
        warn("%s", reply.to_user + strlen("goalctl: "));
    return true;
}
