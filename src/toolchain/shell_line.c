/* Taking a shell line apart, as far as that can be done without running it. */
#include "internal.h"

static void step_free(void *data)
{
    ShellStep *step = data;
    g_free(step->text);
    g_free(step);
}

GPtrArray *shell_steps(const char *line)
{
    static const char here_document[] = "<<-? *[\"']?(\\w+)[\"']?(.*)(?s:.*?)(?:\\n\\t*\\1$|\\z)";
    static const char step_shape[] =
        "(?<opened>(?:[\\s(]|#.*|(?:\\{|if|then|else|elif|do)(?=\\s))*+)"
        "(?<text>(?:\"(?:[^\"\\\\]|\\\\.)*+\"|'[^']*+'|\\\\.|\\$(?<nested>\\((?:[^()]|(?&nested))*+\\))"
        "|[<>]&|&>|\\|(?!\\|)&?|(?! #)[^;&|()\\n])*+)"
        "(?<closed>[ )]*+)(?:&&|\\|\\||)";
    g_autofree char *opening = g_strndup(line, MIN(strlen(line), MAX_SHELL_LINE));
    g_autofree char *commands = pattern_replace(here_document, opening, "\\2");
    g_autofree char *joined = pattern_replace("\\\\\\r?\\n", commands ? commands : "", " ");
    GPtrArray *steps = g_ptr_array_new_with_free_func(step_free);
    int depth = 0, shared_depth = 0;
    EACH_MATCH (match, step_shape, joined ? joined : "") {
        g_autofree char *opened = g_match_info_fetch_named(match, "opened"),
                        *closed = g_match_info_fetch_named(match, "closed");
        g_autofree char *text = g_strstrip(g_match_info_fetch_named(match, "text"));
        shared_depth = MIN(shared_depth, depth);
        depth += pattern_count("\\(", opened);
        if (*text) {
            ShellStep *step = g_new(ShellStep, 1);
            *step = (ShellStep){ .text = g_steal_pointer(&text),
                                 .depth = depth,
                                 .shared_depth = shared_depth };
            shared_depth = depth;
            g_ptr_array_add(steps, step);
        }
        depth = MAX(depth - pattern_count("\\)", closed), 0);
    }
    return steps;
}

char *shell_inner_line(const char *command)
{
    g_autofree char *quoted = pattern_capture(
        "\\A(?:\\S+ +)*?(?:\\S*/)?(?:ba|z|da)?sh +(?:-\\w+ +)*-\\w*c\\w* +((?s)[\"'].*)", command);
    g_auto(GStrv) words = NULL;
    return quoted && g_shell_parse_argv(quoted, NULL, &words, NULL) ? g_strdup(words[0]) : NULL;
}

bool shell_follow_cd(const char *command, char **dir)
{
    g_autofree char *rest = pattern_capture(
        "\\A(?:cd|pushd)(?: +(?:-[LP]|--))*(?: +|\\z)([^<>]*?)(?: +[\\d&]?>.*)?\\z", command);
    if (!rest)
        return false;
    /* These stay in the same work tree, if not in the same folder. */
    if (pattern_matches("\\A\"?(?:\\$PWD|\\$\\((?:pwd|git rev-parse --show-toplevel)\\))\"?\\z",
                        rest))
        return true;
    g_autofree char *plain =
        pattern_replace("\\A(?:~|(\"?)\\$(?:HOME\\b|\\{HOME\\}))", rest, "\\1.");
    g_autofree char *path = g_shell_unquote(plain, NULL), *before = *dir;
    const char *from = !*rest || !g_str_equal(plain, rest) ? g_get_home_dir() : before;
    bool is_known = path && !pattern_matches("[$`*]|\\A-\\z", path) && (from || *path == '/');
    *dir = is_known ? g_canonicalize_filename(path, from) : NULL;
    return true;
}
