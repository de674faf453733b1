/* Whether a failing run reached all of its tests and commands. Only then do the names of its
 * failing tests tell everything that is wrong. The output is asked first; then the command is
 * followed through the shell lines, scripts and recipes that it stands for. */
#include "output.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_FILE (256 * KIB)
#define MAX_NESTING 6
#define OWN_CHECK "give each command a --check of its own"
#define CARGO_STOPS "cargo stops at the first target that fails; the check needs --no-fail-fast"
#define GRADLE_STOPS "Gradle stops at the first task that fails; the check needs --continue"
#define ONE_CARGO_TARGET                                                                           \
    "\\bcargo\\b(?!.* --(?:workspace|all)\\b)(?!(?:.* --(?:lib|doc|test|bin)s?\\b){2}).* --(?:lib|doc|test|bin)[ =\\n]"

/* clang-format off */
static const struct {
    const char *shown, *reason;
} signs[] = {
    { "^!+ (?:stopping after \\d+ failures|xdist\\S*Interrupted: stopping)",
      "pytest stopped at a failure; the check needs --maxfail=0 in place of -x" },
    { "^!+ (?:Interrupted: |KeyboardInterrupt|_pytest\\.outcomes\\.Exit)|^INTERNALERROR>",
      "pytest was interrupted, by an error in collecting tests, --stepwise or an exit" },
    { "^FAIL\\n(?:(?!ok  \\t|FAIL|--- |panic: ).*\\n){0,50}FAIL\\t.*(*SKIP)(*F)|^FAIL\\t\\S+\\t",
      "a panic or an exit ended a Go package before its last test; mend or skip that test" },
    { "^ +process didn't exit successfully: .*\\((?:signal|exit status: (?!101))",
      "a test program of cargo's died before its last test; mend or ignore that test" },
    { "\\btests? (?:was|were) not run due to ",
      "nextest stopped at a failure; the check needs --no-fail-fast" },
    { "^Test Suites: .*\\d+ of \\d+ total$",
      "jest did not run every test file; turn its bail setting off" },
    { "^ *1/(\\d+) Test +#(?![\\s\\S]*^ *\\1/\\1 Test )",
      "ctest stopped before its last test; leave out --stop-on-failure" },
    { "^\\[INFO\\] .* SKIPPED$",
      "Maven skipped modules after the one that failed; the check needs --fail-at-end, or a check for each module" },
    { "^Execution failed for task .*\\n> (?!There were failing tests)|^\\[ERROR\\] Failed to execute goal (?!\\S*(?:surefire|failsafe))",
      "a step of the build failed that is no test" },
    { "^ *Bail out!|^Bailout called",
      "the tests bailed out before their end" },
    { "^ *Parse errors: |^# Tests were run but no plan was declared|^# Looks like your test exited with",
      "a test program ended before its plan was met" },
    { "^Interrupted\\. Exiting",
      "minitest stopped early; leave out --fail-fast" },
    { "^(?:FAIL Required test coverage|Jest: .*coverage threshold|ERROR: Coverage for )",
      "it also failed for its coverage, which is no test" },
    { "^Vitest caught \\d+ unhandled error",
      "it also failed for an unhandled error outside its tests" },
    { "^\\[\\.\\.\\. \\d+ bytes cut here, but",
      "its output is too long to tell whether every test ran; make it print less" },
};

/* A runner's option that ends it at a failure, as it is typed and as its files spell it. */
static const struct {
    const char *runner, *program, *option, *files, *setting;
} early_stops[] = {
    { "pytest", "py\\.?test[-\\d]*", "-[qvsl]*x[qvsl]*|--exitfirst|--maxfail[ =][1-9]\\d*|--sw|--stepwise", NULL, NULL },
    { "unittest", "unittest|manage\\.py test", "-[vqb]*f[vqb]*|--failfast", NULL, NULL },
    { "go test", "go test", "--?(?:test\\.)?failfast(?:=true)?", NULL, NULL },
    { "jest", "jest", "-b|--bail(?![ =](?:0|false))(?:=\\w+)?", NULL, NULL },
    { "mocha", "_?mocha(?:\\.js)?", "-b|--bail(?:=true)?",
      "^(?:\\.mocharc\\.\\w+|package\\.json)$", "^(?!\\s*(?:#|//)).*\\b(bail)[\"']?\\s*: *true" },
    { "vitest", "vitest", "--bail[ =][1-9]\\d*",
      "^vite(?:st)?\\.config\\.\\w+$", "^(?!\\s*//).*\\b(bail)[\"']?\\s*:(?! *0\\b)" },
    { "rspec", "rspec", "--fail-fast(?:=\\d+)?",
      "^\\.rspec(?:-local)?$|^spec/\\w+_helper\\.rb$", "^[^#\\n]*(--fail-fast|fail_fast(?= *= *(?:true|[1-9])))" },
    { "PHPUnit", "phpunit|pest", "--stop-on-(?:failure|error|defect)|--bail",
      "^phpunit.*\\.xml", "\\b(stopOn(?:Failure|Error|Defect))\\s*=\\s*[\"']true" },
    { "ctest", "ctest", "--stop-on-failure", NULL, NULL },
    { "meson", "meson test", "--maxfail[ =][1-9]\\d*", NULL, NULL },
    { "Gradle", "gradlew?", "--fail-fast", "^build\\.gradle", "^\\s*(?:\\w+\\.)?(failFast)\\s*=? *true" },
    { "Maven", "mvnw?", "-D\\w+\\.skipAfterFailureCount=[1-9]\\d*", "^pom\\.xml$", "<(skipAfterFailureCount)>[1-9]" },
    { "the runner", "\\w+", "--bail|--fail-?fast|--abort|--gtest_(?:fail_fast|break_on_failure)", NULL, NULL },
};
/* clang-format on */

/* Commands that get things ready, and are never the ones whose tests failed. */
static const char preparation[] =
    "\\A(?:\\w+=\\S*(?: +|\\z))*+(?:\\z|(?:(?:npx|(?:uv|poetry) run|\\S*python[\\d.]* -m) +)?(?:\\S*/)?"
    "(?:cd|pushd|export|set|unset|source|\\.|\\[|test|true|:|echo|printf|cat|mkdir|rm|cp|mv|ln|touch"
    "|chmod|sleep|git|g?make|cmake|ninja|g?cc|[gc]\\+\\+|clang\\S*|javac|rustc|tsc|pip3?|ruff|flake8"
    "|mypy|black|eslint|prettier|rubocop|grep|trap|ulimit|umask)(?: |\\z)"
    "|(?:\\S+ +){0,3}?\\S*?(?<![a-z])(?:build|compile|configure|install|ci|sync|setup|gen|generate|lint"
    "|vet|fmt|clippy|typecheck|migrate|clean|up)(?:\\.\\w+)?(?: |\\z))";
/* Commands that check nothing, so that nothing is lost if they are not reached. */
static const char trivial[] =
    "\\A-?(?:echo|printf|true|false|:|exit|return|cd|popd|rm|fi|\\})(?: |\\z)|\\A#";

/* Where the command has been followed to. */
typedef struct {
    const char *dir;    /* NULL if unknown */
    const char *output; /* NULL before a run */
    int nesting, make_level;
    bool is_script; /* most of its commands are its own business, and only runners are suspected */
} Trail;

static char *follow_line(const char *line, Trail trail);

static GString *read_in(const char *dir, const char *name)
{
    g_autofree char *path = dir ? g_canonicalize_filename(name, dir) : NULL;
    return path && file_exists(path) ? file_read(path, MAX_FILE, NULL) : NULL;
}

static char *setting_stops(size_t row, const char *dir, const char *below)
{
    g_autofree char *path = g_build_filename(dir, below, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_strconcat(below, entry, NULL);
        g_autoptr(GString) text =
            pattern_matches(early_stops[row].files, name) ? read_in(dir, name) : NULL;
        g_autofree char *setting =
            text ? pattern_capture(early_stops[row].setting, text->str) : NULL;
        if (setting)
            return g_strdup_printf("%s stops at a failure; turn off %s in %s",
                                   early_stops[row].runner, setting, name);
    }
    return NULL;
}

static char *option_stops(const char *command, const char *dir)
{
    for (size_t i = 0; i < G_N_ELEMENTS(early_stops); i++) {
        g_autofree char *call =
            g_strdup_printf("(?<![^\\s/])(?:%s)(?!\\S)", early_stops[i].program);
        g_autofree char *given = g_strdup_printf("[ =\"'](%s)(?![^\\s\"'])", early_stops[i].option);
        if (!pattern_matches(call, command))
            continue;
        g_autofree char *option = pattern_capture(given, command);
        if (option && !pattern_matches(" --maxfail=0| --bail[ =](?:0|false)", command))
            return g_strdup_printf("%s stops at a failure; leave out %s", early_stops[i].runner,
                                   option);
        if (!dir || !early_stops[i].files ||
            pattern_matches(" --no-(?:bail|fail-fast)| --bail[ =]0", command))
            continue;
        char *reason = setting_stops(i, dir, "");
        if (reason || (reason = setting_stops(i, dir, "spec/")))
            return reason;
    }
    return NULL;
}

/* Runners that stop unless they are told to go on. After a run, their output tells instead. */
static char *default_stops(const char *command)
{
    g_autofree char *ended = g_strconcat(command, "\n", NULL);
    if (pattern_matches("\\bcargo(?: \\+\\S+)? +(?:test|nextest run)\\b(?!.* --no-fail-fast)",
                        ended) &&
        !pattern_matches(ONE_CARGO_TARGET, ended))
        return g_strdup(CARGO_STOPS);
    if (pattern_matches("\\bgradlew? (?!.*--continue)", ended) &&
        !pattern_matches(preparation, command))
        return g_strdup(GRADLE_STOPS);
    return NULL;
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

static char *follow_make(const char *command, Trail trail)
{
    g_autofree char *arguments =
        pattern_capture("(?<![^\\s/])g?make(?!\\S)(.*?)(?: +[\\d&]?[>|].*)?$", command);
    g_autoptr(GPtrArray) errors =
        arguments && trail.output ? make_errors(trail.output, trail.make_level++) : NULL;
    if (!errors || !errors->len)
        return NULL;
    if (errors->len > 1)
        return g_strdup("more than one of make's targets failed; " OWN_CHECK);
    g_autofree char *dir = g_strdup(trail.dir);
    g_autoptr(GPtrArray) plan = dir ? makefile_plan(arguments, &dir) : g_ptr_array_new();
    const RecipeLine *failed = failed_line(plan, errors->pdata[0]);
    if (!failed)
        return g_strdup("the makefile does not show what make had left to do; "
                        "give the test command itself as the check");
    bool is_after = false;
    EACH (const RecipeLine, line, plan) {
        if (is_after && !pattern_matches(trivial, line->text)) {
            g_autofree char *missed = text_summary(line->text, 60);
            return g_strdup_printf("make stops at the failure, before '%s'; " OWN_CHECK, missed);
        }
        is_after |= line == failed;
    }
    trail.dir = dir;
    return follow_line(failed->text, trail);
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
    char *reason = option_stops(command, trail.dir);
    if (!reason && !trail.output)
        reason = default_stops(command);
    if (!reason)
        reason = follow_package_script(command, trail);
    if (!reason)
        reason = follow_shell_script(command, trail);
    return reason ? reason : follow_make(command, trail);
}

static bool may_run_tests(const char *command, const Trail *trail)
{
    if (command_calls_runner(command))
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
        bool is_suspect = may_run_tests(step->text, &trail);
        Trail inside = trail;
        inside.dir = dir;
        if (is_suspect)
            reason = chain_stops(steps, i, exits_on_error);
        if (!reason && (is_suspect || step == last || pattern_matches("\\Ag?make\\b", step->text)))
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

static bool misses_plan(const char *output)
{
    int64_t missing = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern("^(?:1\\.\\.(\\d{1,9})\\b|()(?:not )?ok(?: (?! )|$))"), output, 0,
                       &match);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *planned = g_match_info_fetch(match, 1);
        missing += *planned ? g_ascii_strtoll(planned, NULL, 10) : -1;
    }
    return missing > 0;
}

static const char *output_stops(const char *output, const char *command)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (pattern_matches(signs[i].shown, output))
            return signs[i].reason;
    if (misses_plan(output))
        return "fewer tests ran than its plan announced";
    g_autofree char *ended = g_strconcat(command, "\n", NULL);
    if (pattern_matches("^error: (?:doc)?test failed, to rerun pass", output) &&
        !pattern_matches("^error: \\d+ targets? failed", output) &&
        !pattern_matches(ONE_CARGO_TARGET, ended) && !strstr(command, "--no-fail-fast"))
        return CARGO_STOPS;
    if (pattern_matches("^Execution failed for task ", output) && !strstr(command, "--continue"))
        return GRADLE_STOPS;
    if (pattern_matches("^\\[ERROR\\] Failed to execute goal \\S*surefire", output) &&
        pattern_matches("\\bmvnw? .*\\b(?:verify|install|package|integration-test)\\b", command))
        return "Maven stops after the unit tests; give its later phases a --check of their own";
    return NULL;
}

char *run_cut_short(const Run *run, const char *dir)
{
    g_autofree char *output = pattern_replace("\\r+\\n", run->output ? run->output : "", "\n");
    const Trail trail = { .dir = dir, .output = output ? output : run->output };
    char *reason = g_strdup(output_stops(trail.output, run->command));
    if (!reason)
        reason = follow_line(run->command, trail);
    return reason ? reason : follow_echoed_scripts(trail);
}

char *command_stops_early(const char *command)
{
    return follow_line(command, (Trail){ 0 });
}
