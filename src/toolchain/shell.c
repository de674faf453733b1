/* Shell scripts, make, and the runners of languages of which nothing else is known. */
#include "internal.h"

/* Up to a comment or a directive, which the # of "fixes #12" does not open. */
#define TAP_NAME "(?:[^#\\n]++|(?<=\\\\)#|#(?=\\d))*+"

static const char *tap_stops(G_GNUC_UNUSED const char *command, const char *output)
{
    int64_t missing = 0;
    EACH_MATCH (match, "^(?:1\\.\\.(\\d{1,9})\\b|()(?:not )?ok(?: (?! )|$))",
                output ? output : "") {
        g_autofree char *planned = g_match_info_fetch(match, 1);
        missing += *planned ? g_ascii_strtoll(planned, NULL, 10) : -1;
    }
    return missing > 0 ? "fewer tests ran than its plan announced" : NULL;
}

static char *detect(const Project *project)
{
    /* Beside CMake, a makefile is generated, or kept from an older way to build. */
    if (project_shows(project, "CMakeLists.txt", CMAKE_HAS_TESTS))
        return NULL;
    for (const char *const *target = LIST("test", "check"); *target; target++) {
        g_autofree char *rule = g_strdup_printf("^%s *:(?!=)", *target);
        for (const char *const *file = LIST("GNUmakefile", "Makefile", "makefile"); *file; file++)
            if (project_shows(project, *file, rule))
                return g_strconcat("make ", *target, NULL);
    }
    return NULL;
}

/* clang-format off */
const Toolchain shell_toolchain = {
    .language = {
        .files = "\\.(?:sh|bats)$",
        .syntax = SYNTAX_HASH_COMMENTS | SYNTAX_BARE_TESTS,
        .function = "^(?:function +)?(?<name>\\w+) *\\(\\)|^function +(?<name>\\w+)",
        .private_function = "^(?:function +)?(?<name>_\\w+) *(?:\\(\\)|\\{)",
        .computed_call = "\\beval\\b",
        .comparison = "\"?\\$\\{?(?<input>[1-9])\\}?\"? +(?:==?|-eq) +(?<literal>" LITERAL "|\\w+)",
        .test_files = TEST_FOLDER "|test[^/]*$|\\.bats$",
        .test = "(?|^(?:@test|test_expect_(?:success|failure)) +(?:\\w+ )?" QUOTED "|^(test_\\w+) *\\(\\))",
        .skip = "^test_expect_failure\\b|^[ \\t]*\\Kskip\\b(?! *[=(])",
        .skip_if = "\\bexit 77\\b|\\bskip_all=",
        .assertion = "\\b(?:assert\\w*|test_cmp)\\b|^[ \\t]*\\K(?:\\[|test) " },
    .runners = RUNNERS(
        { .name = "TAP", .command = "prove|bats",
          .tier = TIER_PROTOCOL, .openings = "ok |not ok |..",
          .console = "^(?:(?<skipped>(?:not )?ok \\d+\\b.*# (?i:skip|todo))|(?<passed>ok) \\d+\\b"
                     "|(?<failed>not ok) \\d+\\b(?: -)? ?(?<name>" TAP_NAME "))"
                     "|^(?<empty>1\\.\\.0)\\b",
          .each_test = "^(?<indent>(?:    )*+)(?:1\\.\\.(?<plan>\\d{1,9})\\b"
                       "|(?:(?<passed>ok)|(?<failed>not ok)) \\d+\\b(?=(?<skipped>.*# (?i:skip|todo))?)(?: -)? ?(?<id>" TAP_NAME "))",
          .hear = tap_hear, .hear_end = tap_hear_end,
          .stop_signs = STOP_SIGNS(
              { "^ *Bail out!|^Bailout called",
                "the tests bailed out before their end" },
              { "^ *Parse errors: |^# Tests were run but no plan was declared|^# Looks like your test exited with",
                "a test program ended before its plan was met" }),
          .why_stops = tap_stops },
        { .name = "make", .command = "g?make" BUILDS_TESTS },
        { .name = "just", .command = "just" BUILDS_TESTS },
        { .name = "a test script", .command = "tests?/run|(?:run[-_]?)?tests?\\.sh" },
        { .name = "dotnet, mix and swift", .command = "(?:dotnet|mix|swift) test" }),
    .command_words = "test|check|verify|spec|prove|bats",
    .runner_files = "run[-_]?tests?(?:\\.\\w+)?",
    .build_files = "(?:GNUm|[mM])akefile(?:\\.am)?|[jJ]ustfile",
    .missing_input = "No such file or directory|(?:command |: )not found|can(?:not|'t) open|No rule to make target",
    .detect_rank = 2, .detect = detect,
};
