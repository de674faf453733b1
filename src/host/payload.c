/* From a hook's payload to an event. */
#include "internal.h"

#include "goalctl/base/file.h"

/* Devin also runs the hooks that it finds in Claude Code's settings. */
static const Host *true_host(const InstalledHooks *installed, const cJSON *payload)
{
    bool is_imported = installed->host == claude_host && g_getenv(devin_host->project_variable) &&
                       !json_get(payload, "transcript_path");
    return is_imported ? devin_host : installed->host;
}

static char *project_folder(const Host *host, const cJSON *payload)
{
    const char *folder = host->project_variable ? g_getenv(host->project_variable) : NULL;
    if (!folder || !*folder)
        folder = json_text(payload, "cwd");
    return path_resolve(folder && *folder ? folder : ".");
}

/* Of all the copies that fire, the first in this order acts: the host's own before imported ones,
 * and the user's before the project's. Payloads cannot tell, since Stops can be identical. */
static bool is_outranked(const InstalledHooks *installed, const Host *host, const Event *event)
{
    const struct {
        const Host *host;
        Scope scope;
    } order[] = { { host, SCOPE_USER },
                  { host, SCOPE_PROJECT },
                  { installed->host, SCOPE_USER },
                  { installed->host, SCOPE_PROJECT } };
    for (size_t i = 0; order[i].host != installed->host || order[i].scope != installed->scope;
         i++) {
        g_autofree char *path = config_path(order[i].host, order[i].scope, event->dir),
                        *own = config_path(installed->host, installed->scope, event->dir);
        g_autoptr(cJSON) config = json_read_object(path, NULL);
        g_autofree char *named = config_program(config, event->name),
                        *program = named ? g_find_program_in_path(named) : NULL;
        if (program && !g_str_equal(path, own))
            return true;
    }
    return false;
}

static const HookEvent *find_event(const Host *host, const char *name)
{
    for (const HookEvent *known = host->events; known->name; known++)
        if (g_str_equal(known->name, name))
            return known;
    return NULL;
}

static void read_stop(const cJSON *payload, Event *event)
{
    event->last_message = g_strdup(json_text(payload, "last_assistant_message"));
    event->workdir = g_strdup(json_text(payload, "cwd"));
    const cJSON *task;
    cJSON_ArrayForEach (task, json_get(payload, "background_tasks")) {
        const char *status = json_text(task, "status"), *name = json_text(task, "description");
        if (status && !g_strv_contains(LIST("running", "pending"), status))
            continue;
        name = name && *name ? name : json_text(task, "command");
        event->background_task = g_strdup(name ? name : "unnamed");
        return;
    }
}

/* A failure must not cost the event: a Stop still has to be held. */
static void expect_echoes(const Host *host, const cJSON *payload, Event *event)
{
    g_autoptr(GError) problem = NULL;
    if (event->session && host->expect_echoes && !host->expect_echoes(payload, event, &problem))
        event->warning =
            g_strdup_printf("a prompt of the agent's may be taken for yours: %s", problem->message);
}

/* The user may have typed the same words as the agent, so an echo that asks something is answered.
 */
static void read_prompt(const cJSON *payload, Event *event)
{
    Speaker speaker = speaker_of(payload, event);
    if (speaker == SPEAKER_OTHER)
        return;
    Request request = request_parse(json_text(payload, "prompt"), event->host);
    if (speaker == SPEAKER_USER) {
        event->request = request;
        return;
    }
    if (speaker == SPEAKER_ECHO && request.kind > REQUEST_MESSAGE && !event->warning)
        event->warning = g_strdup(
            "nothing was changed: the agent scheduled or sent those very words, so they are not taken for yours. If you typed them, use `goalctl` in a terminal.");
    event->is_doubtful = speaker == SPEAKER_DOUBTFUL;
    request_clear(&request);
}

static void read_details(const Host *host, const cJSON *payload, Event *event)
{
    const char *session = json_text(payload, "session_id");
    event->session = session && *session ? g_strdup(session) : NULL;
    const char *transcript = json_text(payload, "transcript_path");
    event->transcript_format = host->transcript_format;
    if (host->transcript_format && transcript && *transcript)
        event->transcript = g_strdup(transcript);
    expect_echoes(host, payload, event);
    event->is_subagents = json_text(payload, "agent_id");
    if (event->kind == EVENT_PROMPT)
        read_prompt(payload, event);
    else if (event->kind == EVENT_TOOL)
        host->read_tool_call(payload, event);
    else if (event->kind == EVENT_STOP)
        read_stop(payload, event);
    else if (event->kind == EVENT_SUBAGENT_START && !devin_starts_subagent(payload))
        event->kind = EVENT_IGNORED;
}

bool host_read_event(const InstalledHooks *installed, const GString *payload,
                     const char *assumed_name, Event *event, GError **error)
{
    if (payload->len > MAX_PAYLOAD)
        return failure(error, "it is larger than 64 MiB");
    g_autoptr(cJSON) object = json_parse(payload->str, payload->len, error);
    if (!object)
        return false;
    const char *name = json_text(object, "hook_event_name");
    if (!cJSON_IsObject(object) || (!name && !assumed_name))
        return failure(error, "it is not an object with a hook_event_name");
    const Host *host = true_host(installed, object);
    const HookEvent *known = find_event(host, name ? name : assumed_name);
    if (!known)
        return true;
    event->name = known->name;
    event->host = g_strdup(host->name);
    event->dir = project_folder(host, object);
    event->stop_timeout = installed->stop_timeout;
    event->exit = UNKNOWN;
    if (is_outranked(installed, host, event))
        return true;
    event->kind = known->kind;
    read_details(host, object, event);
    return true;
}
