/* C and C++. */
#include "internal.h"

#define CMAKE_BUILD ".cmake-tests"

static char *cmake_command(const Project *project)
{
    g_autofree char *text = project_text(project, "CMakeLists.txt");
    if (!text || !pattern_matches(CMAKE_HAS_TESTS, text_without_bom(text)))
        return NULL;
    if (project->must_be_top && !pattern_matches("(?i)^\\s*project\\s*\\(", text_without_bom(text)))
        return g_strdup("");
    if (project_has(project, "build", "CTestTestfile.cmake"))
        return g_strdup("cmake --build build && ctest --test-dir build --output-on-failure");
    g_autofree char *option = pattern_capture(
        "(?i)^\\s*option\\s*\\(\\s*((?:\\w*(?:build|enable|with)_?|[a-z\\d]+_)test(?:s|ing)?)\\s",
        text);
    /* The folder ignores itself, as meson's does. */
    return g_strconcat(
        "mkdir -p " CMAKE_BUILD " && echo '*' >" CMAKE_BUILD "/.gitignore && cmake -B " CMAKE_BUILD,
        option ? " -D" : "", option ? option : "", option ? "=ON" : "",
        " && cmake --build " CMAKE_BUILD " && ctest --test-dir " CMAKE_BUILD " --output-on-failure",
        NULL);
}

static char *detect(const Project *project)
{
    if (!project_shows(project, "meson.build", ""))
        return cmake_command(project);
    /* Each folder of a meson project has such a file. */
    if (project->must_be_top && !project_shows(project, "meson.build", "^\\s*project\\s*\\("))
        return g_strdup("");
    for (const char *const *build = LIST("build", "builddir", "_build", ".build"); *build; build++)
        if (project_has(project, *build, "meson-info"))
            return g_strconcat("meson test -C ", *build, NULL);
    return g_strdup("meson setup build && meson test -C build");
}

typedef struct {
    char *id; /* of the test that has begun and has no result yet, or NULL */
} Running;

static void running_clear(void *running)
{
    g_free(((Running *)running)->id);
}

/* A result follows its test's RUN. The summary at the end repeats some in the same form. */
static void bracketed_hear(Listing *listing, const GMatchInfo *match)
{
    Running *running = listing_state(listing, sizeof *running, running_clear);
    g_autofree char *id = match_group(match, "id");
    if (!id || (match_has(match, "run") && running->id)) {
        listing->is_lost = true;
    } else if (match_has(match, "run")) {
        running->id = g_steal_pointer(&id);
    } else if (match_has(match, "disabled")) {
        listing_add(listing, (Test){ .id = id, .outcome = TEST_SKIPPED });
    } else if (g_strcmp0(id, running->id) == 0) {
        /* cmocka's totals leave out a test whose setup or teardown failed. */
        TestOutcome outcome = match_outcome(match);
        listing_add(listing, (Test){ .id = id, .outcome = outcome ? outcome : TEST_FAILED });
        listing_count(listing, outcome);
        g_clear_pointer(&running->id, g_free);
    }
}

static void bracketed_hear_end(Listing *listing)
{
    listing->is_lost |= !!((Running *)listing_state(listing, sizeof(Running), running_clear))->id;
}

/* Its summary repeats the line of each failure. */
static void meson_hear(Listing *listing, const GMatchInfo *match)
{
    bool *is_in_summary = listing_state(listing, sizeof *is_in_summary, NULL);
    g_autofree char *id = match_group(match, "id");
    if (!id) {
        *is_in_summary = match_has(match, "summary");
    } else if (!*is_in_summary) {
        listing_add(listing, (Test){ .id = id, .outcome = match_outcome(match) });
        listing_count(listing, match_outcome(match));
    }
}

/* clang-format off */
const Toolchain c_toolchain = {
    .language = {
        .files = "\\.(?:c|cc|cpp|cxx|h|hpp)$",
        .syntax = SYNTAX_SLASH_COMMENTS,
        .function = "^(?:\\w[\\w:<>, *&]*[ *&:])?(?!(?:if|for|while|switch|catch|return|function|synchronized)\\b)(?<name>\\w+)(?= ?\\([^;{]{0,1000}+\\{)",
        .private_function = "^static\\s(?!inline\\b)[\\w\\s*]*?\\b(?<name>\\w+) ?\\([^;{]{0,1000}+\\{",
        .computed_call = "##",
        .comparison = COMPARISON("==")
                      "|!strcmp\\((?<input>\\w+), *(?<literal>" LITERAL ")\\)"
                      "|\\bstrcmp\\((?<input>\\w+), *(?<literal>" LITERAL ")\\) *== *0",
        .test_files = TEST_FOLDER "|(?i)(?:^|[/_-])(?:unit)?tests?[^/]*$|(?:^|/)check_",
        .test = "(?|\\b(?:TYPED_)?TEST(?:_[FP])?\\( *\\w+, *(?:DISABLED_)?(\\w+)|\\b(?:TEST_CASE|SCENARIO)\\( *\"([^\"]*)"
                "|\\b(?:START_TEST|BOOST_AUTO_TEST_CASE|cmocka_unit_test\\w*|RUN_TEST) *\\( *(\\w+)"
                "|^(?:static )?(?:void|int|bool) (test\\w*) *\\([^;\\n]*$)",
        .skip = "\\bDISABLED_\\w|\\bTEST_IGNORE|\\bdoctest::skip\\(\\)|(?<=^    |^\\t)(?:skip|GTEST_SKIP)\\(\\)",
        .skip_if = "\\b(?:skip|GTEST_SKIP|SKIP|g_test_skip) *\\(|\\b(?:return |exit\\()77\\b",
        .assertion = "\\b(?:(?:g_|ck_)?assert\\w*|(?:TEST_)?ASSERT\\w*|EXPECT_\\w+|REQUIRE\\w*|(?:BOOST_)?CHECK\\w*) *\\(" },
    .runners = RUNNERS(
        { .name = "cmocka and GoogleTest",
          .tier = TIER_FRAMEWORK, .openings = "[  |[ RUN |[ DISABLED ",
          .console = "^\\[  (?:PASSED  \\] (?:\\S+: )?(?<passed>\\d+)|FAILED  \\] (?:\\S+: )?(?<failed>\\d+)"
                     "|SKIPPED \\] (?:\\S+: )?(?<skipped>\\d+)) test"
                     "|^\\[  FAILED  \\] (?<name>[^\\s,]+)$",
          .each_test = "^\\[  FAILED  \\] (?:GROUP (?:SETUP|TEARDOWN)|\\S+: SetUpTestSuite)"
                       "|\\[ (?:(?<run>RUN     )|(?<passed>      OK)| (?<failed>FAILED) | (?<skipped>SKIPPED)| ERROR  |(?<disabled>DISABLED))"
                           " \\] (?<id>.+?)(?:, where .*| \\(\\d+ ms\\))?$",
          .hear = bracketed_hear, .hear_end = bracketed_hear_end },
        { .name = "ctest", .command = "ctest",
          .tier = TIER_HARNESS, .openings = "% tests|- |No tests|/",
          .console = "^\\d+% tests passed(?:, (?<failed>\\d+) tests failed)? out of (?<total>\\d+)$"
                     "|^\\t +\\d+ - (?:.+ \\((?<skipped>Skipped)\\)|.+ \\((?<skipped>(?<total>Disabled))\\)|(?<name>.+) \\([\\w ]+\\))"
                     "|^(?<empty>No tests were found)",
          .each_test = "^ *\\d+/\\d+ Test +#\\d+: (?<id>.+?) \\.*+"
                       "(?:   (?<passed>Passed)|\\*\\*\\*(?:(?<skipped>Skipped|Not Run \\(Disabled\\))|(?<failed>\\w)))",
          .is_coarse = true,
          .program = "ctest", .stop_option = "--stop-on-failure",
          .stop_signs = STOP_SIGNS(
              { "^ *1/(\\d+) Test +#(?![\\s\\S]*^ *\\1/\\1 Test )",
                "ctest stopped before its last test; leave out --stop-on-failure" }) },
        { .name = "meson", .command = "meson test",
          .tier = TIER_HARNESS, .openings = "Ok: |Fail: |Timeout: |Unexpected |Skipped: |Expected |Summary of F|/|No tests",
          .console = "^(?:Ok: {5,}(?<passed>\\d+)|(?:Fail|Timeout|Unexpected Pass): {3,}(?<failed>\\d+)"
                     "|(?:Skipped|Expected Fail): {5,}(?<skipped>\\d+)) *$"
                     "|^ *\\d+/\\d+ (?<name>\\S.*?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\\d.]+s"
                     "|^(?<empty>No tests defined)",
          .each_test = "^ *\\d+/\\d+ (?<id>\\S.*?) +(?:(?<passed>OK)|(?<skipped>SKIP|EXPECTEDFAIL)"
                           "|(?<failed>FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS)) +[\\d.]+s"
                       "|^(?<summary>Summary of Failures:)$|^Ok: {5}",
          .hear = meson_hear, .is_coarse = true,
          .program = "meson test", .stop_option = "--maxfail[ =][1-9]\\d*" },
        { .name = "automake",
          .tier = TIER_HARNESS, .openings = "# |FAIL: |XPASS: |ERROR: ",
          .console = "^# (?:PASS: +(?<passed>\\d+)|(?:FAIL|XPASS|ERROR): +(?<failed>\\d+)|(?:SKIP|XFAIL): +(?<skipped>\\d+))$"
                     "|^(?:FAIL|XPASS|ERROR): (?<name>\\S+)$" },
        { .name = "ninja", .command = "ninja" BUILDS_TESTS }),
    .build_files = "CMakeLists\\.txt|meson\\.build",
    .missing_input = "undefined reference to|^Undefined symbols|^CMake Error|^ninja: error|meson\\.build:\\d+:\\d+: ERROR",
    .cache_variables = LIST("CCACHE_DIR"), .folder_variables = LIST("CCACHE_DIR"),
    .detect_rank = 7, .detect = detect,
};
