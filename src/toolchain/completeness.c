/* Whether a failing run is known to have reached all of its tests. Only then do the names of its
 * failing tests tell all that is wrong. It is known of a line that comes down to one runner, with
 * nothing left to do after it. Whatever cannot be followed that far gives a reason. */
#include "internal.h"

#define MAX_FILE (16 * MIB)
#define MAX_NESTING 6
#define OWN_CHECK "give each command a --check of its own"
#define ASSIGNMENTS "\\A(?:\\w+=(?:\"[^\"]*\"|'[^']*'|[^\\s\"'])*(?: +|\\z))*+"
#define REDIRECTIONS "(?: +(?:[\\d&]?>|\\| *tee ).*)?\\z"
#define MAKE_ERROR "^g?make(?:\\[\\d+\\])?: \\*\\*\\* "

/* These check nothing, so nothing is lost if they are not reached. */
static const char idle[] = ASSIGNMENTS
    "(?:\\z|(?:cd|pushd|popd|export|set|unset|echo|printf|cat|cp|mv|rm|mkdir|touch|sleep|true|false"
    "|:|exit)(?: [^|]*)?\\z|(?:source|\\.) +\\S*activate\\z)";
/* These may fail, but run no tests, so a test that failed belongs to a later step. */
static const char preparation[] = ASSIGNMENTS
    "(?:(?:npx|uv run|\\S*python[\\d.]* -m) +)?(?:\\[|test|grep|git|g?cc|[gc]\\+\\+|clang\\S*|javac"
    "|rustc|tsc|pip3?|ruff|flake8|mypy|black|eslint|prettier|rubocop|cmake(?!.* test\\b)"
    "|(?:npm|pnpm|yarn|bundle|composer) (?:ci|install)|uv sync|meson (?:setup|compile)"
    "|(?:go|cargo) (?:build|vet|fmt|clippy))(?: [^|]*)?\\z";

/* Where the command has been followed to. */
typedef struct {
    const Run *run;  /* NULL before a run, when only what is sure to stop gives a reason */
    const char *dir; /* NULL if it is not known */
    int nesting;
} Trail;

static char *follow_line(const char *line, Trail trail);

static GString *read_in(const char *dir, const char *name)
{
    g_autofree char *path = dir ? g_canonicalize_filename(name, dir) : NULL;
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, MAX_FILE, NULL)
                                                             : NULL;
}

static bool is_reported(const Run *run)
{
    return run && run->tests && run->tests->is_reported;
}

/* ---- The line that a command stands for, or NULL ---- */

static char *package_line(const char *command, const char *dir)
{
    g_autoptr(GMatchInfo) call = pattern_first_match(
        ASSIGNMENTS "(?:npm|pnpm|yarn|bun(?= run))(?: +(?:-s|--silent|run|run-script))* +(\\w\\S*)"
                    "(?: +(?:-s|--silent))*(?: +--( [^|>]*?))?" REDIRECTIONS,
        command);
    g_autoptr(GString) text = g_match_info_matches(call) ? read_in(dir, "package.json") : NULL;
    if (!text)
        return NULL;
    g_autofree char *name = g_match_info_fetch(call, 1), *arguments = g_match_info_fetch(call, 2);
    g_autoptr(cJSON) package = json_parse(text->str, text->len, NULL);
    GString *line = g_string_new(NULL);
    for (const char *const *stage = LIST("pre", "", "post"); *stage; stage++) {
        g_autofree char *key = g_strconcat(*stage, g_str_equal(name, "t") ? "test" : name, NULL);
        const char *script = json_text(json_get(package, "scripts"), key);
        if (script)
            g_string_append_printf(line, "%s%s%s", line->len ? " && " : "", script,
                                   arguments && !**stage ? arguments : "");
    }
    return g_string_free(line, !line->len);
}

static char *script_line(const char *command, const char *dir)
{
    g_autofree char *name = pattern_capture(
        ASSIGNMENTS "(?:(?:ba|da|z)?sh +(?:-[eux]+ +)?|(?=\\S*/))(\\S+)" REDIRECTIONS, command);
    g_autoptr(GString) text = name ? read_in(dir, name) : NULL;
    return text && (g_str_has_suffix(name, ".sh") || pattern_matches("\\A#!.*sh\\b", text->str))
               ? g_strdup(text->str)
               : NULL;
}

/* The recipe of `target` from the line that make calls `number`, if one plain rule holds it. */
static char *recipe_from(const char *makefile, const char *target, int number)
{
    g_autofree char *name = g_regex_escape_string(target, -1);
    g_autofree char *rule = g_strdup_printf(
        "^%s *:(?![:=])(?:\\\\\\r?\\n|[^;\\n])*+\\n(?:#.*\\n|\\r?\\n)*+"
        "(\\t(?:\\\\\\r?\\n|.)*+(?:\\n(?:[\\t#](?:\\\\\\r?\\n|.)*+|\\r?$))*+)(?!\\s*(?:if|else|endif))",
        name);
    g_autoptr(GMatchInfo) match = pattern_first_match(g_intern_string(rule), makefile);
    int start = 0;
    if (!g_match_info_matches(match) || !g_match_info_fetch_pos(match, 1, &start, NULL))
        return NULL;
    g_autofree char *recipe = g_match_info_fetch(match, 1),
                    *above = g_strndup(makefile, (gsize)start);
    if (g_match_info_next(match, NULL))
        return NULL;
    /* make counts a recipe's lines on from its first, whatever lies between them. */
    int at = pattern_count("\\n", above) + 1;
    GString *line = g_string_new(NULL);
    EACH_MATCH (step, "^\\t[ \\t@+]*((?:\\\\\\r?\\n|[^\\r\\n])+)", recipe) {
        g_autofree char *text = g_match_info_fetch(step, 1);
        if (at++ >= number)
            g_string_append_printf(line, "(%s\n)\n", text);
    }
    return g_string_free(line, !line->len);
}

/* `make -n` may run things. But make says where it failed, and if that is in the recipe of the one
 * target that it was given, only the rest of that recipe was left to do. */
static char *make_line(const char *command, const Trail *trail)
{
    g_autoptr(GMatchInfo) call = pattern_first_match(
        ASSIGNMENTS
        "g?make(?: +(?:-[sk]|-j *\\d*|-C *([\\w./-]+)))* +(\\w[\\w./-]*)(?: +\\w+=\\S*)*" REDIRECTIONS,
        command);
    if (!trail->run || !trail->dir || !g_match_info_matches(call))
        return NULL;
    g_autofree char *folder = g_match_info_fetch(call, 1), *goal = g_match_info_fetch(call, 2),
                    *error = NULL;
    EACH_MATCH (match, MAKE_ERROR "\\[(.+)\\] ", trail->run->output) {
        g_free(error);
        error = g_match_info_fetch(match, 1); /* "Makefile:4: test"; "test" before version 4 */
    }
    g_autofree char *target = error ? pattern_capture("(\\S+)$", error) : NULL;
    if (g_strcmp0(target, goal) != 0)
        return NULL;
    g_autofree char *dir = g_canonicalize_filename(folder, trail->dir),
                    *file = pattern_capture("\\A(.+):\\d+: ", error);
    g_autoptr(GString) text = read_in(dir, file ? file : "Makefile");
    g_autofree char *recipe =
        text ? recipe_from(text_without_bom(text->str), goal, pattern_number(":(\\d+): ", error))
             : NULL;
    return recipe ? g_strconcat("cd ./", folder, "\n", recipe, NULL) : NULL;
}

/* ---- Following it ---- */

static bool holds_text(const GString *file, const char *text)
{
    return memmem(file->str, file->len, text, strlen(text));
}

/* One plan was met, and by the program that was called: one that only starts others would hold
 * neither the plan nor the failing test, and may have had more to start. */
static bool meets_own_plan(const char *command, const Trail *trail)
{
    const Run *run = trail->run;
    g_auto(GStrv) words = NULL;
    if (pattern_count("^1\\.\\.\\d", run->output) != 1 || !run->failing->len ||
        pattern_number("^1\\.\\.(\\d+)", run->output) !=
            pattern_count("^(?:not )?ok(?: (?! )|\\r?$)", run->output) ||
        !g_shell_parse_argv(command, NULL, &words, NULL))
        return false;
    bool is_own = false;
    for (char **word = words; *word && !strpbrk(*word, "|>"); word++) {
        g_autoptr(GString) file = read_in(trail->dir, *word);
        if (file && !holds_text(file, "1..") && !holds_text(file, run->failing->pdata[0]))
            return false;
        is_own |= file != NULL;
    }
    return is_own;
}

static char *follow_command(const char *command, Trail trail)
{
    char *reason = runner_option_stops(command, trail.dir);
    if (!reason && !trail.run)
        reason = g_strdup(runner_stops(command, NULL));
    if (reason)
        return reason;
    g_autofree char *line = shell_inner_line(command);
    if (!line && !(line = package_line(command, trail.dir)))
        line = make_line(command, &trail);
    if (line)
        return follow_line(line, trail);
    if (!trail.run)
        return NULL;
    /* A variable, or the settings in a folder that is not known, may tell a runner to stop. */
    bool is_plain = trail.dir && !pattern_matches(ASSIGNMENTS ".*[$`]", command);
    if (command_is_one_runner(command) ? is_plain || is_reported(trail.run)
                                       : meets_own_plan(command, &trail))
        return NULL;
    if ((line = script_line(command, trail.dir)) &&
        !pattern_matches("^(?:not )?ok ", trail.run->output))
        return follow_line(line, trail);
    g_autofree char *name = text_summary(command, 60);
    return g_strdup_printf(
        "goalctl cannot tell what `%s` had left to do; give each test runner's own "
        "command as a --check, or have a test program print its TAP plan",
        name);
}

static bool runs_no_tests(const char *command, Trail trail)
{
    if (pattern_matches(idle, command) || pattern_matches(preparation, command))
        return true;
    if (command_calls_runner(command) || trail.nesting++ == MAX_NESTING)
        return false;
    if (!trail.run)
        return pattern_matches("\\A(?:g?make|npm|pnpm|yarn|bun)\\b", command);
    if (pattern_matches("\\Ag?make\\b", command))
        return !pattern_matches(MAKE_ERROR, trail.run->output);
    g_autofree char *line = package_line(command, trail.dir);
    g_autoptr(GPtrArray) steps = shell_steps(line ? line : "");
    EACH (const ShellStep, step, steps)
        if (!runs_no_tests(step->text, trail))
            return false;
    return line;
}

static char *follow_line(const char *line, Trail trail)
{
    if (trail.nesting++ == MAX_NESTING || strlen(line) > MAX_SHELL_LINE)
        return g_strdup("the command is too involved to follow; " OWN_CHECK);
    g_autoptr(GPtrArray) steps = shell_steps(line);
    const ShellStep *last = NULL;
    EACH (const ShellStep, step, steps)
        if (!pattern_matches(idle, step->text))
            last = step;
    if (!last)
        return NULL;
    g_autofree char *dir = g_strdup(trail.dir);
    int cd_depth = 0;
    EACH (const ShellStep, step, steps) {
        if (step->shared_depth < cd_depth) /* the subshell that changed folder has ended */
            g_clear_pointer(&dir, g_free);
        trail.dir = dir;
        if (step == last)
            break;
        if (shell_follow_cd(step->text, &dir)) {
            cd_depth = step->depth;
        } else if (!runs_no_tests(step->text, trail)) {
            g_autofree char *name = text_summary(step->text, 60);
            return g_strdup_printf(
                "what follows '%s' may not run, or not count, once that fails; " OWN_CHECK, name);
        }
    }
    return follow_command(last->text, trail);
}

char *run_cut_short(const Run *run, const char *dir)
{
    if (is_reported(run) && run->tests->stopped)
        return g_strdup(run->tests->stopped);
    g_autofree char *output = pattern_replace("\\r+\\n", run->output ? run->output : "", "\n");
    Run plain = *run;
    plain.output = output ? output : run->output;
    const char *reason = runner_stops(run->command, plain.output);
    if (!reason && !is_reported(run) &&
        pattern_matches("^\\[\\.\\.\\. \\d+ bytes cut here, but", plain.output))
        reason = "its output is too long to tell whether every test ran; make it print less";
    return reason ? g_strdup(reason) : follow_line(run->command, (Trail){ &plain, dir, 0 });
}

char *command_stops_early(const char *command)
{
    return follow_line(command, (Trail){ 0 });
}
