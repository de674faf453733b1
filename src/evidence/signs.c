/* Signs in a run's output that the scratch refused it something. They are errors as a program
 * reports the system's, and not as a test quotes what it expects. */
#include "experiment.h"

#include "goalctl/base/text.h"

#include <string.h>

#define ERRORS(names, words) "\\bE(?:" names ")\\b|(?:[:\\]] |\\(|, message: \")(?i:" words ")"

static char *first_new_line(const char *source, const char *output, const char *harmless)
{
    g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
    /* Times, process ids and ports differ from run to run. */
    g_autofree char *known = pattern_replace("\\d+", harmless ? harmless : "", "");
    for (char **line = lines; *line; line++) {
        g_autofree char *bare =
            pattern_matches(source, *line) ? pattern_replace("\\d+", *line, "") : NULL;
        if (bare && !strstr(known, bare))
            return g_strdup(*line);
    }
    return NULL;
}

char *sign_of_denial(const Run *run, const Run *other)
{
    return first_new_line(
        ERRORS("ACCES|PERM|ROFS|XDEV|NOSPC|NETUNREACH",
               "permission denied|operation not permitted|read-only file system"
               "|invalid cross-device link|value too large for|no space left|disk quota exceeded"
               "|network is unreachable|temporary failure in name resolution"),
        run->output, other->output);
}

char *sign_of_lost_connection(const Run *run, const Run *other)
{
    return first_new_line(ERRORS("CONNREFUSED", "connection refused"), run->output, other->output);
}
