/* How each host reports a shell command. Where it gives no exit status, that stays unknown. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MAX_OUTPUT_FILE (32 * MIB)
#define TRANSCRIPT_TAIL (4 * MIB)

static bool take_command(const cJSON *payload, const char *tool, Event *event)
{
    if (g_strcmp0(json_text(payload, "tool_name"), tool) != 0)
        return false;
    const cJSON *input = json_get(payload, "tool_input");
    const char *workdir = json_text(input, "workdir");
    event->command = g_strdup(json_text(input, "command"));
    event->workdir = g_strdup(workdir && *workdir ? workdir : json_text(payload, "cwd"));
    return event->command;
}

typedef struct {
    const char *name;
    const char *mode;    /* the input that can send it to the background */
    int background;      /* by being cJSON_True or cJSON_False */
    const char *started; /* how its answer then begins */
} SubagentTool;

static const SubagentTool *subagent_tool(const cJSON *payload)
{
    static const SubagentTool tools[] = {
        { "run_subagent", "is_background", cJSON_True, "Background subagent started" },
        { "sidekick", "block", cJSON_False, "Sidekick handoff started" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        if (g_strcmp0(json_text(payload, "tool_name"), tools[i].name) == 0)
            return &tools[i];
    return NULL;
}

bool devin_starts_subagent(const cJSON *payload)
{
    const SubagentTool *tool = subagent_tool(payload);
    const cJSON *mode = tool ? json_get(json_get(payload, "tool_input"), tool->mode) : NULL;
    return tool && !(mode && mode->type == tool->background);
}

/* One in the background counts only once it is known to have started: another hook may deny it. */
static void read_subagent(const cJSON *payload, const char *output, Event *event)
{
    const SubagentTool *tool = subagent_tool(payload);
    event->ends_subagent = devin_starts_subagent(payload);
    if (tool && output && g_str_has_prefix(output, tool->started))
        event->kind = EVENT_SUBAGENT_START;
}

/* Devin puts a line of its own before a command's output, and its exit status after. */
static char *without_frame(const char *output, int exit)
{
    const char *line_end = strchr(output, '\n');
    if (line_end && g_str_has_prefix(output, "Output from command in shell "))
        output = line_end + 1;
    if (exit == UNKNOWN)
        return g_strdup(output);
    size_t length = (size_t)(g_strrstr(output, "Exit code: ") - output);
    while (length > 1 && output[length - 1] == '\n' && output[length - 2] == '\n')
        length--;
    return g_strndup(output, length);
}

/* `success` is unreliable, and the status is only in the output's closing line. */
void devin_read_tool_call(const cJSON *payload, Event *event)
{
    const char *output = json_text(json_get(payload, "tool_response"), "output");
    read_subagent(payload, output, event);
    if (!take_command(payload, "exec", event))
        return;
    output = output ? output : json_text(json_get(payload, "tool_response"), "error");
    event->exit = pattern_number("^Exit code: (\\d{1,3})\\s*\\z", output);
    event->output = output ? without_frame(output, event->exit) : NULL;
}

void claude_read_tool_call(const cJSON *payload, Event *event)
{
    if (!take_command(payload, "Bash", event))
        return;
    double duration = cJSON_GetNumberValue(json_get(payload, "duration_ms"));
    event->duration = duration > 0 && duration < (double)DAY ? (Millis)duration : 0;
    const cJSON *response = json_get(payload, "tool_response");
    if (!response) {
        event->output = g_strdup(json_text(payload, "error"));
        event->exit = pattern_number("\\AExit code (\\d{1,3})$", event->output);
        return;
    }
    /* Long output keeps only its opening in the payload, and the counts are at its end. */
    const char *whole = json_text(response, "persistedOutputPath"),
               *out = json_text(response, "stdout");
    g_autoptr(GString) persisted = whole ? file_read(whole, MAX_OUTPUT_FILE, NULL) : NULL;
    event->output = g_strconcat(persisted && persisted->len ? persisted->str
                                : out                       ? out
                                                            : "",
                                json_text(response, "stderr"), NULL);
    if (!json_text(response, "backgroundTaskId") && !json_text(response, "exitMeaning") &&
        !cJSON_IsTrue(json_get(response, "interrupted")))
        event->exit = 0;
}

static int status_in_transcript(const char *path, const char *call)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return UNKNOWN;
    lseek(fd, -(off_t)TRANSCRIPT_TAIL, SEEK_END); /* a shorter file stays at its start */
    g_autoptr(GString) tail = fd_read(fd, TRANSCRIPT_TAIL, NULL);
    int status = UNKNOWN;
    for (const char *at = tail ? tail->str : NULL; at && (at = strstr(at, call));) {
        const char *line = at;
        while (line > tail->str && line[-1] != '\n')
            line--;
        at += strcspn(at, "\n");
        g_autoptr(cJSON) record = json_parse(line, (size_t)(at - line), NULL);
        const cJSON *item = json_get(json_get(record, "payload"), "item"),
                    *code = json_get(item, "exit_code");
        if (g_strcmp0(json_text(item, "id"), call) == 0 && cJSON_IsNumber(code))
            status = MAX(code->valueint, UNKNOWN);
    }
    return status;
}

/* The payload has no exit status, but the session's transcript has it by now. */
void codex_read_tool_call(const cJSON *payload, Event *event)
{
    if (!take_command(payload, "Bash", event))
        return;
    event->output = g_strdup(json_text(payload, "tool_response"));
    const char *transcript = json_text(payload, "transcript_path"),
               *call = json_text(payload, "tool_use_id");
    if (transcript && call && g_ascii_isgraph(*call))
        event->exit = status_in_transcript(transcript, call);
}
