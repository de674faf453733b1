/* Where each host's transcript tells of tokens. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/base/usage.h"

#include <inttypes.h>
#include <string.h>

#define MAX_DEPTH 3

static Millis time_of(const cJSON *line)
{
    const char *stamp = json_text(line, "timestamp");
    g_autoptr(GDateTime) time = stamp ? g_date_time_new_from_iso8601(stamp, NULL) : NULL;
    return time ? g_date_time_to_unix(time) * SECOND + g_date_time_get_microsecond(time) / 1000
                : UNKNOWN;
}

/* Each block of a message has a line of its own, and each repeats the message's usage. */
static Answer claude_read_answer(const cJSON *line, G_GNUC_UNUSED const char *session)
{
    const cJSON *message = json_get(line, "message");
    if (g_strcmp0(json_text(line, "type"), "assistant") != 0)
        return (Answer){ .tokens = UNKNOWN };
    return (Answer){ g_strdup(json_text(message, "id")), time_of(line),
                     usage_of_claude(json_get(message, "usage")) };
}

static void add_transcripts(GPtrArray *files, const char *folder, int depth)
{
    g_autoptr(GDir) listing = depth < MAX_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, ".jsonl"))
            g_ptr_array_add(files, g_steal_pointer(&path));
        else
            add_transcripts(files, path, depth + 1);
    }
}

/* Those of SESSION.jsonl are under SESSION/subagents. */
static GPtrArray *claude_find_subagents(const char *transcript)
{
    GPtrArray *files = strings_new();
    if (g_str_has_suffix(transcript, ".jsonl")) {
        g_autofree char *stem = g_strndup(transcript, strlen(transcript) - strlen(".jsonl")),
                        *folder = g_build_filename(stem, "subagents", NULL);
        add_transcripts(files, folder, 0);
    }
    return files;
}

/* An answer has no id, and is told again whenever a rate limit changes. The session's running total
 * tells one from the next. */
static Answer codex_read_answer(const cJSON *line, const char *session)
{
    const cJSON *payload = json_get(line, "payload"), *info = json_get(payload, "info");
    if (g_strcmp0(json_text(payload, "type"), "token_count") != 0)
        return (Answer){ .tokens = UNKNOWN };
    int64_t total = usage_of_codex(json_get(info, "total_token_usage"));
    return (Answer){ total == UNKNOWN ? NULL : g_strdup_printf("%s %" PRId64, session, total),
                     time_of(line), usage_of_codex(json_get(info, "last_token_usage")) };
}

const TranscriptFormat claude_transcript = { "\"usage\"", claude_read_answer,
                                             claude_find_subagents };
const TranscriptFormat codex_transcript = { "\"token_count\"", codex_read_answer, NULL };
