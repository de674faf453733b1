/* What is kept of a shell command that was no test run. This happens at most tool calls, so only
 * what may be kept is ever masked. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/model/excerpt.h"

#include <string.h>

#define KEPT_TEXT 400
#define KEPT_OUTPUT 400
#define WINDOW (2 * KIB) /* is masked, so that no secret is cut in two before it is recognised */
#define LONGEST_KEY (16 * KIB)

/* Its text is the claim, which the judge gets anyway. */
static bool is_a_verb(const char *command)
{
    return strstr(command, "goalctl") &&
           pattern_matches("goalctl['\"]? +(?:done|progress|wait|blocked)\\b", command);
}

static bool names_secrets(const char *command)
{
    g_auto(GStrv) words = g_strsplit_set(command, " \t\r\n\"';&|()<>=", -1);
    for (char **word = words; *word; word++)
        if (strpbrk(*word, "._") && path_holds_secrets(*word))
            return true;
    return false;
}

/* A private key is known by its first line, which may lie far from the end. */
static const char *window_of(const char *output)
{
    size_t length = strlen(output);
    const char *window = output + length - MIN(length, WINDOW),
               *key = strstr(output + length - MIN(length, LONGEST_KEY), "-----BEGIN ");
    return key && key < window ? key : window;
}

static char *ending_of(const char *output)
{
    const char *window = window_of(output);
    g_autoptr(GString) plain = g_string_new(NULL);
    text_append_uncoloured(plain, window, strlen(window));
    g_autofree char *masked = g_strchomp(boundary_pass(plain->str));
    return output_ending(masked, KEPT_OUTPUT);
}

/* A command that ran elsewhere must not read as if it ran in the goal's folder. */
static char *text_of(const Goal *goal, const Event *event)
{
    g_autofree char *opening = g_strndup(event->command, WINDOW);
    g_autofree char *folder =
        event->workdir ? g_canonicalize_filename(event->workdir, event->dir) : NULL;
    if (!folder || g_str_equal(folder, goal->spec.dir))
        return g_steal_pointer(&opening);
    g_autofree char *word = text_shell_word(folder);
    return g_strdup_printf("cd %s; %s", word, opening);
}

ShellCommand *command_to_keep(const Goal *goal, const Event *event)
{
    if (!event->command || is_a_verb(event->command))
        return NULL;
    g_autofree char *raw = text_of(goal, event), *text = boundary_pass(raw);
    /* What is written to such a file is as secret as what is read from it. */
    if (names_secrets(raw))
        return shell_command_new(g_strdup("[a command that names a file which may hold secrets]"),
                                 event->exit, g_strdup(""));
    int kept = (int)text_fit(text, KEPT_TEXT);
    return shell_command_new(g_strdup_printf("%.*s%s", kept, text, text[kept] ? " [...]" : ""),
                             event->exit, ending_of(event->output ? event->output : ""));
}
