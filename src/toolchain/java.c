/* Java and Kotlin. */
#include "internal.h"

#define BUILD_STEP_FAILED "a step of the build failed that is no test"

static const char *maven_stops(const char *command, const char *output)
{
    bool stops =
        output && pattern_matches("^\\[ERROR\\] Failed to execute goal \\S*surefire", output) &&
        pattern_matches("\\bmvnw? .*\\b(?:verify|install|package|integration-test)\\b", command);
    return stops ? "Maven stops after the unit tests; give its later phases a --check of their own"
                 : NULL;
}

static const char *gradle_stops(const char *command, const char *output)
{
    bool stops = output ? pattern_matches("^Execution failed for task ", output) &&
                              !strstr(command, "--continue")
                        : pattern_matches("\\bgradlew? (?!.*--continue)", command);
    return stops ? "Gradle stops at the first task that fails; the check needs --continue" : NULL;
}

static void add_copy_variables(GPtrArray *env, const ScratchFolders *folders)
{
    const char *java = g_getenv("JAVA_TOOL_OPTIONS"), *gradle = g_getenv("GRADLE_USER_HOME");
    strings_addf(env, "JAVA_TOOL_OPTIONS=%s \"-Djava.io.tmpdir=%s\"", java ? java : "",
                 folders->temporary);
    g_autofree char *downloads = gradle
                                     ? g_build_filename(gradle, "caches", NULL)
                                     : g_build_filename(g_get_home_dir(), ".gradle/caches", NULL);
    if (file_exists(downloads))
        strings_addf(env, "GRADLE_RO_DEP_CACHE=%s", downloads);
}

/* Gradle would first try the daemons that it knows of, and be refused. */
static void add_overlay_variables(GPtrArray *env, const ScratchFolders *folders)
{
    const char *given = g_getenv("GRADLE_OPTS");
    strings_addf(env, "GRADLE_OPTS=%s \"-Dorg.gradle.daemon.registry.base=%s/gradle\"",
                 given ? given : "", folders->temporary);
}

/* Where the usual layout has the source of `class`, if it is there. `module` ends in / or is empty.
 */
static char *class_file(const char *class, const RunFolder *folder, const char *module)
{
    g_autofree char *stem = g_strdelimit(g_strndup(class, strcspn(class, "$")), ".", '/');
    static const char *const languages[][2] = { { "java", "java" },
                                                { "kotlin", "kt" },
                                                { "java", "kt" } };
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        g_autofree char *path = g_strdup_printf("%s/%ssrc/test/%s/%s.%s", folder->root, module,
                                                languages[i][0], stem, languages[i][1]);
        char *file = run_folder_path(folder, path);
        if (file)
            return file;
    }
    return NULL;
}

static void add_maven_test(TestList *tests, const JunitCase *test, const RunFolder *folder,
                           const char *module)
{
    g_autofree char *file = class_file(test->class, folder, module),
                    *id = g_strconcat(test->class, *test->class && *test->name ? "." : "",
                                      test->name, NULL);
    test_list_add(tests, (Test){ id, file, test->outcome, TEST_PLAIN });
}

/* As its console spells it. */
static void add_gradle_test(TestList *tests, const JunitCase *test, const RunFolder *folder,
                            const char *module)
{
    int length = (int)strlen(test->name) - (g_str_has_suffix(test->name, "()") ? 2 : 0);
    g_autofree char *file = class_file(test->class, folder, module),
                    *id = g_strdup_printf("%s%s%.*s", test->class, *test->class ? " > " : "",
                                          length, test->name);
    test_list_add(tests, (Test){ id, file, test->outcome, TEST_PLAIN });
}

/* clang-format off */
const Toolchain java_toolchain = {
    .language = {
        .files = "\\.(?:java|kt)$",
        .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_TRIPLE_QUOTES,
        .function = "\\bfun (?<name>\\w+)"
            "|^[ \\t]*(?:[\\w<>\\[\\],.?]+ )+(?!(?:if|for|while|switch|catch|return|function|synchronized)\\b)(?<name>\\w+)(?= ?\\([^;{]{0,1000}+\\{)",
        .private_function = "\\bprivate (?:[\\w<>\\[\\],.?]+ )+(?!(?:read|write)(?:Object|Resolve|Replace))(?<name>[a-z]\\w*) ?\\("
            "|^[ \\t]*(?:internal fun|static [\\w<>\\[\\],.?]+) (?!main\\b)(?<name>\\w+) ?\\(",
        .comparison = COMPARISON("==|\\.equals\\("),
        .test_files = "(?:^|/)Test[^/]*$|(?:Tests?|TestCase|IT)\\.\\w+$|(?:^|/)src/test/",
        .test = "(?|@(?:Parameterized|Repeated)?Test\\b(?:" PARENTHESES ")?\\s*(?:@[\\w.]+(?:" PARENTHESES ")?\\s*)*"
                "(?:\\w+\\s+)*?(?:void|fun)\\s+(\\w+|`[^`]*`)|\\bpublic void (test\\w+)\\(\\))",
        .skip = "@(?:org\\.[\\w.]+\\.)?(?:Disabled|Ignore)\\b|@Test\\(.*enabled *= *false|\\bassumeTrue\\(false",
        .skip_if = "@(?:Disabled|Enabled)\\w+|\\bassume(?:True|False|That)\\(",
        .assertion = "\\b(?:assert\\w*|verify|fail)\\b" },
    .runners = RUNNERS(
        { .name = "JUnit 4",
          .tier = TIER_FRAMEWORK, .openings = "OK (|Tests run: |) ",
          .console = "^OK \\((?<total>\\d+) tests?\\)$|^Tests run: (?<total>\\d+),  Failures: (?<failed>\\d+)$"
                     "|^\\d+\\) (?<name>\\w+)\\([\\w.]+\\)$" },
        { .name = "Maven", .command = "mvnw?" BUILDS_TESTS,
          .tier = TIER_FRAMEWORK, .openings = "[INFO] No tests|[INFO] Tests are|[INFO] BUILD |[ERROR] Failed to ", .phrases = "Tests run: |<<< ",
          .console = "^(?:\\[\\w+\\] )?Tests run: (?<total>\\d+), Failures: (?<failed>\\d+), Errors: (?<errors>\\d+), "
                         "Skipped: (?<skipped>\\d+)(?:, Flakes: \\d+)?$"
                     "|^(?:\\[ERROR\\] )?(?!Tests run)(?<name>[\\w.$\\[\\]]+)(?:\\([\\w.$]*\\))? +(?:-- )?Time elapsed: .*<<< "
                     "|^\\[INFO\\] (?<empty>No tests to run|Tests are skipped)"
                     "|^(?<built>\\[INFO\\] BUILD |\\[ERROR\\] Failed to execute goal )",
          .each_test = "^\\[ERROR\\] Failed to execute goal \\S*(?<unloaded>:(?:test-?)?[cC]ompile) .* on project (?<id>[^\\s:]+)",
          .reports = "^((?:.*/)?)target/(?:surefire|failsafe)-reports/TEST-[^/]*\\.xml$",
          .project_files = LIST("pom.xml"), .add_reported = add_maven_test,
          .program = "mvnw?", .stop_option = "-D\\w+\\.skipAfterFailureCount=[1-9]\\d*",
          .stop_files = "^pom\\.xml$", .stop_setting = "<(skipAfterFailureCount)>[1-9]",
          .stop_signs = STOP_SIGNS(
              { "^\\[INFO\\] .* SKIPPED$",
                "Maven skipped modules after the one that failed; the check needs --fail-at-end, or a check for each module" },
              { "^\\[ERROR\\] Failed to execute goal (?!\\S*(?:surefire|failsafe))", BUILD_STEP_FAILED }),
          .why_stops = maven_stops,
          .load_failure = "^\\[ERROR\\] COMPILATION ERROR" },
        /* It counts only when a test fails. */
        { .name = "Gradle", .command = "gradlew?" BUILDS_TESTS,
          .tier = TIER_FRAMEWORK, .openings = "test completed|tests completed|BUILD |Execution failed ", .phrases = " FAILED",
          .console = "^(?<total>\\d+) tests? completed" BEFORE(failed, "failed") BEFORE(skipped, "skipped")
                     "|^(?<name>[\\w.$]+ > .+?)(?:\\(\\))? FAILED$|^(?<built>BUILD) (?:SUCCESSFUL|FAILED)",
          .each_test = "^Execution failed for task '(?<id>[^'\\n]*(?<unloaded>:compile)\\w*)'",
          .reports = "^((?:.*/)?)build/test-results/(?:[^/]+/)?TEST-[^/]*\\.xml$",
          .project_files = LIST("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
          .add_reported = add_gradle_test,
          .program = "gradlew?", .stop_option = "--fail-fast",
          .stop_files = "^build\\.gradle", .stop_setting = "^\\s*(?:\\w+\\.)?(failFast)\\s*=? *true",
          .stop_signs = STOP_SIGNS(
              { "^Execution failed for task .*\\n> (?!There were failing tests)", BUILD_STEP_FAILED }),
          .why_stops = gradle_stops,
          .load_failure = "^> Compilation failed" }),
    .runner_files = "junit-platform\\.properties|\\.mvn/maven\\.config",
    .build_files = "pom\\.xml|build\\.gradle(?:\\.kts)?",
    .cache_variables = LIST("GRADLE_USER_HOME"), .folder_variables = LIST("GRADLE_USER_HOME"),
    .add_copy_variables = add_copy_variables, .add_overlay_variables = add_overlay_variables,
    .detect_rank = 5, .project_signs = PROJECT_SIGNS(
        { "mvnw", "./mvnw test" }, { "pom.xml", "mvn test" }, { "gradlew", "./gradlew test" },
        { "build.gradle", "gradle test" }, { "build.gradle.kts", "gradle test" }),
};
