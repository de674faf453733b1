/* Whether a failing run reached all of its tests and commands. Only then do the names of its
 * failing tests tell everything that is wrong. The output is asked first; then the command is
 * followed through the shell lines, scripts and recipes that it stands for. */
#include "internal.h"

#define MAX_FILE (256 * KIB)
#define MAX_NESTING 6
#define OWN_CHECK "give each command a --check of its own"

/* Commands that get things ready, and are never the ones whose tests failed. */
static const char preparation[] =
    "\\A(?:\\w+=\\S*(?: +|\\z))*+(?:\\z|(?:(?:npx|(?:uv|poetry) run|\\S*python[\\d.]* -m) +)?(?:\\S*/)?"
    "(?:cd|pushd|export|set|unset|source|\\.|\\[|test|true|:|echo|printf|cat|mkdir|rm|cp|mv|ln|touch"
    "|chmod|sleep|git|g?make|cmake|ninja|g?cc|[gc]\\+\\+|clang\\S*|javac|rustc|tsc|pip3?|ruff|flake8"
    "|mypy|black|eslint|prettier|rubocop|grep|trap|ulimit|umask)(?: |\\z)"
    "|(?:\\S+ +){0,3}?\\S*?(?<![a-z])(?:build|compile|configure|install|(?<=npm )ci|sync|setup|gen|generate|lint"
    "|vet|fmt|clippy|typecheck|migrate|clean|up)(?:\\.\\w+)?(?: |\\z))";
/* Commands that check nothing, so that nothing is lost if they are not reached. */
static const char trivial[] =
    "\\A-?(?:echo|printf|true|false|:|exit|return|cd|popd|rm|fi|\\})(?: |\\z)|\\A#";

/* Where the command has been followed to. */
typedef struct {
    const char *dir;    /* NULL before a run */
    const char *output; /* the same */
    int nesting, make_level;
    bool is_script; /* most of its commands are its own business, and only runners are suspected */
} Trail;

static char *follow_line(const char *line, Trail trail);

static GString *read_in(const char *dir, const char *name)
{
    g_autofree char *path = dir ? g_canonicalize_filename(name, dir) : NULL;
    return path && file_exists(path) ? file_read(path, MAX_FILE, NULL) : NULL;
}

static char *follow_package_script(const char *command, Trail trail)
{
    g_autofree char *name = pattern_capture(
        "\\b(?:npm|pnpm|yarn|bun)(?: +-\\S+)*(?: +run(?:-script)?)?(?: +-\\S+)* +(\\w\\S*)",
        command);
    g_autoptr(GString) text = name ? read_in(trail.dir, "package.json") : NULL;
    if (!text)
        return NULL;
    g_autoptr(cJSON) package = json_parse(text->str, text->len, NULL);
    const cJSON *scripts = json_get(package, "scripts");
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *arguments = pattern_capture(" --( .*)", command);
    for (const char *const *stage = LIST("pre", "", "post"); *stage; stage++) {
        g_autofree char *key = g_strconcat(*stage, g_str_equal(name, "t") ? "test" : name, NULL);
        const char *script = json_text(scripts, key);
        if (script)
            g_string_append_printf(line, "%s%s%s", line->len ? " && " : "", script,
                                   arguments && !**stage ? arguments : "");
    }
    return follow_line(line->str, trail);
}

static char *follow_shell_script(const char *command, Trail trail)
{
    g_autofree char *name = pattern_capture(
        "\\A(?:\\w+=\\S* +)*(?:(?:ba|z|da)?sh +(?:-\\w+ +)*|(?=\\S*/))(?|\"([^\"]+)\"|'([^']+)'|(\\S+))",
        command);
    g_autoptr(GString) text = name ? read_in(trail.dir, name) : NULL;
    if (!text || !(pattern_matches("\\A#!.*sh\\b", text->str) || pattern_matches("sh\\b", command)))
        return NULL;
    if (pattern_matches("\\A.*sh -\\w*e", text->str) ||
        pattern_matches("\\bsh -\\w*e|\\bbash -\\w*e", command))
        g_string_prepend(text, "set -e\n");
    trail.is_script = true;
    return follow_line(text->str, trail);
}

/* The errors of the make at `level`, where the outermost, which reports last, is at 0. */
static GPtrArray *make_errors(const char *output, int level)
{
    GPtrArray *errors = strings_new();
    g_autofree char *outermost =
        pattern_capture("(?s)\\A.*^g?make(?:\\[(\\d+)\\]|()): \\*\\*\\* ", output);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern("^g?make\\[?(\\d*)\\]?: \\*\\*\\* \\[(.+)\\] (?!.*ignored)"), output,
                       0, &match);
         outermost && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *depth = g_match_info_fetch(match, 1);
        if (g_ascii_strtoll(depth, NULL, 10) - level == g_ascii_strtoll(outermost, NULL, 10))
            g_ptr_array_add(errors, g_match_info_fetch(match, 2));
    }
    return errors;
}

/* `error` is "Makefile:4: test", or just "test" from a make before version 4. */
static const RecipeLine *failed_line(const GPtrArray *plan, const char *error)
{
    g_autofree char *target = pattern_capture("(\\S+)$", error),
                    *number = pattern_capture(":(\\d+): ", error);
    const RecipeLine *first = NULL;
    EACH (const RecipeLine, line, plan) {
        if (g_strcmp0(line->target, target) != 0)
            continue;
        if (number && line->number == g_ascii_strtoll(number, NULL, 10))
            return line;
        if (!first && !pattern_matches(trivial, line->text))
            first = line;
    }
    return first;
}

/* What a call of make had to do, and how far it came. */
typedef struct {
    char *dir;
    GPtrArray *errors, *plan; /* NULL unless it is a call of make, and make reported an error */
    const RecipeLine *failed; /* NULL if that error is not of this call */
} MakeCall;

static void make_call_clear(MakeCall *call)
{
    g_free(call->dir);
    g_clear_pointer(&call->errors, g_ptr_array_unref);
    g_clear_pointer(&call->plan, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MakeCall, make_call_clear)

static MakeCall make_call_read(const char *command, const Trail *trail)
{
    g_autofree char *arguments =
        pattern_capture("(?<![^\\s/])g?make(?!\\S)(.*?)(?: +[\\d&]?[>|].*)?$", command);
    g_autoptr(GPtrArray) errors =
        arguments && trail->output ? make_errors(trail->output, trail->make_level) : NULL;
    if (!errors || !errors->len)
        return (MakeCall){ 0 };
    MakeCall call = { .dir = g_strdup(trail->dir), .errors = g_steal_pointer(&errors) };
    call.plan = makefile_plan(arguments, &call.dir);
    call.failed = failed_line(call.plan, call.errors->pdata[0]);
    return call;
}

static char *follow_make(const char *command, Trail trail)
{
    g_auto(MakeCall) call = make_call_read(command, &trail);
    if (!call.errors)
        return NULL;
    if (call.errors->len > 1)
        return g_strdup("more than one of make's targets failed; " OWN_CHECK);
    if (!call.failed)
        return g_strdup("the makefile does not show what make had left to do; "
                        "give the test command itself as the check");
    bool is_after = false;
    EACH (const RecipeLine, line, call.plan) {
        if (is_after && !pattern_matches(trivial, line->text)) {
            g_autofree char *missed = text_summary(line->text, 60);
            return g_strdup_printf("make stops at the failure, before '%s'; " OWN_CHECK, missed);
        }
        is_after |= line == call.failed;
    }
    trail.dir = call.dir;
    trail.make_level++;
    return follow_line(call.failed->text, trail);
}

static char *follow_command(const char *command, Trail trail)
{
    g_autofree char *inner = shell_inner_line(command);
    if (inner) {
        g_autofree char *line =
            g_strconcat(pattern_matches("sh +-\\w*e", command) ? "set -e; " : "", inner, NULL);
        return follow_line(line, trail);
    }
    if (pattern_matches(trivial, command))
        return NULL;
    char *reason = runner_option_stops(command, trail.dir);
    if (!reason && !trail.output)
        reason = g_strdup(runner_stops(command, NULL));
    if (!reason)
        reason = follow_package_script(command, trail);
    if (!reason)
        reason = follow_shell_script(command, trail);
    return reason ? reason : follow_make(command, trail);
}

static bool may_run_tests(const char *command, const Trail *trail)
{
    g_auto(MakeCall) call = make_call_read(command, trail);
    if (call.failed || command_calls_runner(command))
        return true;
    if (pattern_matches(preparation, command) || pattern_matches(trivial, command) ||
        pattern_matches("\\A(?:for|while|until|case|done|esac)\\b", command))
        return false;
    return !trail->is_script ||
           pattern_matches(
               "\\A(?:(?:\\w*sh|node|python\\S*|perl|ruby) +\\S*(?:test|spec)|\"?\\.?/\\S*test)",
               command);
}

/* The last step from `from` on that checks something, or NULL. */
static const ShellStep *last_substantial(const GPtrArray *steps, guint from)
{
    for (guint i = steps->len; i > from; i--) {
        const ShellStep *step = steps->pdata[i - 1];
        if (!pattern_matches(trivial, step->text))
            return step;
    }
    return NULL;
}

/* What the steps after the one at `index` lose, or hide, when its tests fail. */
static char *chain_stops(const GPtrArray *steps, guint index, bool exits_on_error)
{
    const ShellStep *step = steps->pdata[index], *later = last_substantial(steps, index + 1);
    if (!later)
        return NULL;
    const ShellStep *next = steps->pdata[index + 1], *last = steps->pdata[steps->len - 1];
    g_autofree char *name = text_summary(step->text, 60), *other = text_summary(later->text, 60);
    bool stops = step->joint == JOINT_OR
                     ? pattern_matches("\\A(?:exit|return|break)\\b", next->text)
                     : step->joint == JOINT_AND || exits_on_error;
    if (stops)
        return g_strdup_printf("what follows '%s' does not run once it fails; " OWN_CHECK, name);
    if (later == last && command_calls_runner(step->text) && !command_calls_runner(last->text) &&
        !pattern_matches("\\A(?:done|esac|\\[|test)(?: |\\z)", last->text))
        return g_strdup_printf("its exit status is that of '%s', not of the tests; " OWN_CHECK,
                               other);
    return NULL;
}

static char *follow_line(const char *line, Trail trail)
{
    if (trail.nesting++ == MAX_NESTING)
        return NULL;
    g_autoptr(GPtrArray) steps = shell_steps(line);
    g_autofree char *dir = g_strdup(trail.dir);
    const ShellStep *last = last_substantial(steps, 0);
    bool exits_on_error = false;
    char *reason = NULL;
    for (guint i = 0; i < steps->len && !reason; i++) {
        const ShellStep *step = steps->pdata[i];
        if (pattern_matches("\\Aset +(?:[-+]\\w*e|[-+]o errexit)", step->text))
            exits_on_error = pattern_matches("\\Aset +-", step->text);
        if (shell_follow_cd(step->text, &dir)) {
            /* A script most often goes to its own project, by a way that cannot be followed. */
            if (!dir)
                dir = g_strdup(trail.dir);
            continue;
        }
        Trail inside = trail;
        inside.dir = dir;
        bool is_suspect = may_run_tests(step->text, &inside);
        if (is_suspect)
            reason = chain_stops(steps, i, exits_on_error);
        if (!reason && (is_suspect || step == last))
            reason = follow_command(step->text, inside);
    }
    return reason;
}

/* npm, pnpm and yarn show each script that they start, whichever package it belongs to. */
static char *follow_echoed_scripts(Trail trail)
{
    g_autoptr(GMatchInfo) match = NULL;
    char *reason = NULL;
    for (g_regex_match(pattern("^(?:> \\S.*\\n> |yarn run v.*\\n\\$ )(.+)"), trail.output, 0,
                       &match);
         !reason && g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *script = g_match_info_fetch(match, 1);
        if (command_calls_runner(script))
            reason = follow_line(script, trail);
    }
    return reason;
}

char *run_cut_short(const Run *run, const char *dir)
{
    g_autofree char *output = pattern_replace("\\r+\\n", run->output ? run->output : "", "\n");
    const Trail trail = { .dir = dir, .output = output ? output : run->output };
    char *reason = g_strdup(runner_stops(run->command, trail.output));
    if (!reason)
        reason = follow_line(run->command, trail);
    return reason ? reason : follow_echoed_scripts(trail);
}

char *command_stops_early(const char *command)
{
    return follow_line(command, (Trail){ 0 });
}
