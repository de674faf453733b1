/* What a shell line of the agent's does, as far as patterns can tell. */
#include "internal.h"

#define MAX_COMMAND (16 * KIB)

/* The start of a simple command, with its assignments, wrappers and folder. */
#define START                                                                                      \
    "(?:^|[;&|(]) *+(?:(?:\\w+=\\S*|env|time|nice|sudo|exec|command|xvfb-run|npx|bunx|timeout "    \
    "+\\S+|-[-\\w]+|"                                                                              \
    "(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|yarn) "                                 \
    "exec|(?:ba|z)?sh|\\S*python[\\d.]*(?: -\\w)* -m|php) ++){0,8}(?:\\S*/)?"

/* A pattern for the call of any runner, which is in group 1 together with what `rest` matches. */
static const char *runner_call(const char *rest)
{
    g_autofree char *source =
        g_strdup_printf(START "((?:%s)(?![^\\s;&|)])%s)", all_toolchains()->command, rest);
    return g_intern_string(source);
}

/* Without here-documents and quoted text, which only mention commands, unless a shell runs it. */
static char *without_text(const char *command)
{
    g_autofree char *opening = g_strndup(command, MAX_COMMAND);
    g_autofree char *unwrapped =
        pattern_replace("\\b(?:ba|z)?sh -\\w*c (?|\"([^\"]*+)\"|'([^']*+)')", opening, "\\1");
    char *bare = pattern_replace(
        "(?s)<<-? *[\"']?(\\w+)[\"']?.*?(?:\\n\\t*\\1$|\\z)|\"(?:[^\"\\\\]++|\\\\.)*+\"|'[^']*+'",
        unwrapped ? unwrapped : opening, "TEXT");
    return bare ? bare : g_strdup("");
}

/* It is the check, perhaps among other commands or with more arguments. */
static bool runs_check(const char *command, const char *check)
{
    for (const char *at = command; check && (at = strstr(at, check)); at++) {
        g_autofree char *before = g_strndup(command, MIN((size_t)(at - command), MAX_COMMAND));
        if (strchr(" \n;&|)", at[strlen(check)]) &&
            pattern_matches("(?:\\A|[;&|(\\n]) *\\z", before))
            return true;
        if ((size_t)(at - command) > MAX_COMMAND)
            break;
    }
    return false;
}

static bool is_a_check(const char *command, const GoalSpec *spec)
{
    EACH (const char, check, spec->settings.checks)
        if (runs_check(command, check))
            return true;
    return runs_check(command, spec->detected_check);
}

bool command_calls_runner(const char *command)
{
    g_autofree char *bare = without_text(command);
    return pattern_matches(runner_call("(?!" ARGUMENTS " --(?:help|version)\\b)"), bare);
}

bool command_is_one_runner(const char *command)
{
    g_autofree char *bare = without_text(command);
    if (pattern_matches("\\|(?! *tee )|\\(", bare))
        return false;
    const AllToolchains *all = all_toolchains();
    for (size_t i = 0; i < all->runner_count; i++) {
        const Runner *runner = all->runners[i];
        if (!runner->console || !runner->command)
            continue;
        g_autofree char *call = g_strdup_printf("\\A" START "(?:%s)(?!\\S)", runner->command);
        if (pattern_matches(g_intern_string(call), bare))
            return true;
    }
    return false;
}

bool command_runs_tests(const char *command, const GoalSpec *spec)
{
    return is_a_check(command, spec) || command_calls_runner(command);
}

bool command_is_observed(const char *command, const GoalSpec *spec)
{
    /* This is asked at every tool call, and most hold no word that is worth a closer look. */
    if (!pattern_matches(all_toolchains()->command_words, command) && !strstr(command, "gh ") &&
        !strstr(command, "glab "))
        return is_a_check(command, spec);
    g_autofree char *bare = without_text(command);
    return command_runs_tests(command, spec) ||
           pattern_matches(
               START "(?:gh (?:pr checks|run (?:view|watch|list))|glab ci (?:status|view|get))\\b",
               bare);
}

bool command_masks_exit(const char *command)
{
    g_autofree char *bare = without_text(command);
    g_autofree char *from_runner = pattern_capture(runner_call("(?s:.*)"), bare);
    const char *rest = from_runner ? from_runner : bare;
    return pattern_matches("\\|\\| *(?:true\\b|:|echo\\b|exit 0)|; *(?:true|echo|exit 0)\\b",
                           rest) ||
           (pattern_matches("(?<!\\|)\\|(?!\\|)", rest) &&
            !pattern_matches("pipefail|PIPESTATUS", command));
}

bool command_is_narrowed(const char *command, const GoalSpec *spec)
{
    static const char narrowing[] =
        " (?:-[ktgRE]|-run|--(?:grep|fgrep|filter|tests|test|example|deselect|ignore|lf"
        "|last-failed|onlyChanged|test(?:Name|Path)Patterns?|test-name-pattern"
        "|test-only))[ =\\n]| -Dtest=|::| -m (?!pytest|unittest)"
        "| [^-\\s>]\\S*\\.(?:py|[cm]?[jt]sx?|rb|php|go|t|bats)(?::\\d+)?\\s"
        "|^(?:cargo test|unittest) (?!discover)[a-zA-Z_]";
    if (strings_contain(spec->settings.checks, command))
        return false;
    g_autofree char *bare = without_text(command);
    g_autofree char *call = pattern_capture(runner_call("[^;&|>\\n]*"), bare);
    g_autofree char *ended = call ? g_strconcat(call, "\n", NULL) : NULL;
    return ended && pattern_matches(narrowing, ended);
}

/* A linked work tree may lie inside the goal's, and is another tree all the same. */
static bool is_in_tree(const char *dir, const char *root)
{
    g_autofree char *path = dir ? path_resolve(dir) : NULL;
    if (!path || !path_is_within(path, root))
        return false;
    for (; strlen(path) > strlen(root); *strrchr(path, '/') = '\0') {
        g_autofree char *marker = g_build_filename(path, ".git", NULL);
        g_autoptr(GString) link = file_read(marker, 4 * KIB, NULL);
        if (link && pattern_matches("/worktrees/[^/]+\\s*\\z", link->str))
            return false;
    }
    return true;
}

/* The folder in which a runner that is started in `dir` works. */
static char *runner_folder(const char *command, const char *dir)
{
    g_autofree char *given = pattern_capture(
        "\\b(?:(?:g?make|go|env|pnpm|poetry)\\b.*? -C *|(?:g?make|npm|pnpm|yarn|bun|uv|cargo|gradlew?)\\b.*?"
        " --(?:prefix|cwd|dir|directory|project-dir|manifest-path)[ =])(\"[^\"]*\"|'[^']*'|\\S+)",
        command);
    g_autofree char *cd = given ? g_strconcat("cd ", given, NULL) : NULL;
    char *folder = g_strdup(dir);
    if (cd)
        shell_follow_cd(cd, &folder);
    return folder;
}

bool command_runs_in_tree(const char *command, const char *start, const GoalSpec *spec)
{
    /* The user's own check is about this tree, wherever it builds. */
    if (strings_contain(spec->settings.checks, command))
        return is_in_tree(start, spec->root);
    g_autoptr(GPtrArray) steps = shell_steps(command);
    g_autoptr(GPtrArray) folders = strings_new(); /* one for each open subshell */
    g_ptr_array_add(folders, g_strdup(start));
    bool has_run = false;
    EACH (const ShellStep, step, steps) {
        g_ptr_array_set_size(folders, (int)MIN(folders->len, (guint)step->shared_depth + 1));
        while (folders->len <= (guint)step->depth)
            g_ptr_array_add(folders, g_strdup(folders->pdata[folders->len - 1]));
        char **dir = (char **)&folders->pdata[folders->len - 1];
        if (shell_follow_cd(step->text, dir) || !command_is_observed(step->text, spec))
            continue;
        g_autofree char *inner = shell_inner_line(step->text),
                        *folder = inner ? NULL : runner_folder(step->text, *dir);
        if (inner ? !*dir || !command_runs_in_tree(inner, *dir, spec)
                  : !is_in_tree(folder, spec->root))
            return false;
        has_run = true;
    }
    return has_run || is_in_tree(folders->pdata[folders->len - 1], spec->root);
}
