/* The ways in which each test runner stops before its last test, and how they show. */
#include "internal.h"

#define MAX_SETTINGS_FILE (256 * KIB)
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
    { "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL",
      "pnpm stops at the first package that fails; the check needs --no-bail" },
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

static char *setting_stops(size_t row, const char *dir, const char *below)
{
    g_autofree char *path = g_build_filename(dir, below, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_strconcat(below, entry, NULL);
        if (!pattern_matches(early_stops[row].files, name))
            continue;
        g_autofree char *file = g_build_filename(dir, name, NULL);
        g_autoptr(GString) text = file_read(file, MAX_SETTINGS_FILE, NULL);
        g_autofree char *setting =
            text ? pattern_capture(early_stops[row].setting, text->str) : NULL;
        if (setting)
            return g_strdup_printf("%s stops at a failure; turn off %s in %s",
                                   early_stops[row].runner, setting, name);
    }
    return NULL;
}

char *runner_option_stops(const char *command, const char *dir)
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

const char *runner_default_stops(const char *command)
{
    g_autofree char *ended = g_strconcat(command, "\n", NULL);
    if (pattern_matches("\\bcargo(?: \\+\\S+)? +(?:test|nextest run)\\b(?!.* --no-fail-fast)",
                        ended) &&
        !pattern_matches(ONE_CARGO_TARGET, ended))
        return CARGO_STOPS;
    if (pattern_matches("\\bgradlew? (?!.*--continue)", ended))
        return GRADLE_STOPS;
    return NULL;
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

static int count_matches(const char *source, const char *text)
{
    int count = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern(source), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

const char *runner_output_stops(const char *output, const char *command)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (pattern_matches(signs[i].shown, output))
            return signs[i].reason;
    if (misses_plan(output))
        return "fewer tests ran than its plan announced";
    if (count_matches("^error: (?:doc)?test failed, to rerun pass", output) >
        count_matches("^test result: FAILED", output))
        return "a target of cargo's failed without naming a test";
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
