/* What an ACP agent may do while it judges. */
#include "internal.h"

/* Best first. `default` is not read-only, but asks before it writes, and is then refused. */
static const char *const mode_names[] = { "read[-_ ]?only", "ask", "plan", "default" };

/* An id may be a URL that ends in the name. */
static const char *most_careful_mode(const GPtrArray *offered)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mode_names); i++) {
        g_autofree char *ending = g_strdup_printf("(?:\\A|[#/:])%s\\z", mode_names[i]);
        EACH (const char, id, offered)
            if (g_regex_match_simple(ending, id, G_REGEX_CASELESS | G_REGEX_RAW, 0))
                return id;
    }
    return NULL;
}

/* Devin starts in a mode that edits without asking, so there is no going on without this one. */
static const char *ask_mode(G_GNUC_UNUSED const GPtrArray *offered)
{
    return "ask";
}

static bool only_reads(const AcpToolCall *call, G_GNUC_UNUSED void *data)
{
    return call->kind && g_strv_contains(LIST("read", "search"), call->kind);
}

const AcpPolicy acp_read_only = { most_careful_mode, "read-only", only_reads, NULL, NULL };
const AcpPolicy acp_ask_mode = { ask_mode, "read-only", only_reads, NULL, NULL };
