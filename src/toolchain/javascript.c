/* JavaScript and TypeScript. */
#include "internal.h"

/* The arguments of a package manager that only name packages, up to its verb. */
#define MANAGES_PACKAGES                                                                           \
    "(?: +(?:-\\S+|(?:-[CFw]|--(?:filter|prefix|dir|cwd|workspace)|workspace) +\\S+|global))* +"   \
    "(?:a|add|i|in|install|ci|rm?|remove|un|uninstall|up|update|upgrade|link|unlink|ls|list|why"   \
    "|explain|view|info|show|search|outdated|audit|dedupe|rebuild|patch|pkg|config|init|create|help)\\s"

static char *detect(const Project *project)
{
    g_autofree char *text = project_text(project, "package.json");
    g_autoptr(cJSON) package = text ? json_parse(text, strlen(text), NULL) : NULL;
    const char *script = json_text(json_get(package, "scripts"), "test");
    if (!script || strstr(script, "no test specified"))
        return NULL;
    g_autofree char *manager = pattern_capture("\"packageManager\" *: *\"(pnpm|yarn)", text);
    return manager ? g_strconcat(manager, " test", NULL)
                   : project_first_sign(project, PROJECT_SIGNS({ "pnpm-lock.yaml", "pnpm test" },
                                                               { "yarn.lock", "yarn test" },
                                                               { "bun.lock", "bun run test" },
                                                               { "package.json", "npm test" }));
}

static void add_reporter_variables(GPtrArray *env, const char *folder)
{
    const char *options = g_getenv("NODE_OPTIONS");
    g_autofree char *escaped = pattern_replace("[\"\\\\]", folder, "\\\\\\0");
    g_ptr_array_add(env, g_strdup_printf("NODE_OPTIONS=%s%s--require \"%s/preload.cjs\"",
                                         options ? options : "", options ? " " : "", escaped));
    /* Where bun takes its user for an agent, it names only the tests that fail. */
    if (g_getenv("CLAUDECODE") && !g_getenv("AGENT"))
        g_ptr_array_add(env, g_strdup("AGENT=0"));
}

/* One run of bun test. Under pnpm -r several print at once, each after its package's folder. */
typedef struct {
    char *file; /* whose tests are being named; NULL while failures are repeated at the end */
    bool has_tests;
} BunRun;

static void bun_run_free(void *data)
{
    g_free(((BunRun *)data)->file);
    g_free(data);
}

static void bun_runs_clear(void *data)
{
    g_hash_table_unref(*(GHashTable **)data);
}

static void bun_hear_in(Listing *listing, BunRun *run, const char *folder, const GMatchInfo *match)
{
    g_autofree char *id = match_group(match, "id"), *file = match_group(match, "file");
    if (file || match_has(match, "repeats")) {
        g_free(run->file);
        *run = (BunRun){ file ? g_build_filename(folder, file, NULL) : NULL, false };
    } else if (run->file && id) {
        listing_add(listing, (Test){ id, run->file, match_outcome(match), TEST_PLAIN });
        listing_count(listing, match_outcome(match));
        run->has_tests = true;
    } else if (run->file && !run->has_tests) {
        listing_add(listing, (Test){ run->file, run->file, TEST_FAILED, TEST_UNLOADED });
        listing_count(listing, TEST_FAILED);
    } else if (run->file && !listing->tests->stopped) {
        listing->tests->stopped =
            g_strdup("it also failed for an unhandled error outside its tests");
    }
}

static void bun_hear(Listing *listing, const GMatchInfo *match)
{
    GHashTable **runs = (GHashTable **)listing_state(listing, sizeof(GHashTable *), bun_runs_clear);
    if (!*runs)
        *runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, bun_run_free);
    g_autofree char *package = match_group(match, "folder");
    const char *folder = package ? package : "";
    BunRun *run = g_hash_table_lookup(*runs, folder);
    if (match_has(match, "begin")) {
        listing->is_lost |= run != NULL; /* a test has started a suite of its own */
        g_hash_table_insert(*runs, g_strdup(folder), g_new0(BunRun, 1));
    } else if (match_has(match, "end")) {
        g_hash_table_remove(*runs, folder);
    } else if (run) {
        bun_hear_in(listing, run, folder, match);
    }
}

static void bun_hear_end(Listing *listing)
{
    GHashTable *const *runs = (GHashTable *const *)listing->state;
    listing->is_lost |= runs && g_hash_table_size(*runs);
}

/* What pnpm -r puts before each line: a package's folder, and the script's name. */
#define AFTER_PNPM(folder) "^(?:" folder " [\\w:-]+: )?"
#define BUN_TIME "(?: \\[[\\d.]+m?s\\])?$"

/* clang-format off */
const Toolchain javascript_toolchain = {
    .language = {
        .files = "\\.[cm]?[jt]sx?$",
        .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_BACKTICKS,
        .function = "\\bfunction\\b[ *]*(?<name>\\w+)"
            "|\\b(?<name>\\w+) *[=:] *(?:async +)?(?=function\\b *\\(|(?:\\([^()]*\\)[^=\\n]*|\\w+ *)=>)|^[ \\t]+(?:\\w+ )*#?(?!(?:if|for|while|switch|catch|return|function|synchronized)\\b)(?<name>\\w+)(?=\\([^()]*\\)[^;\\n]*\\{)",
        .private_function = "^(?:export )?(?:async )?function[ *]+(?<name>_\\w+)"
            "|^(?:async )?function[ *]+(?<name>\\w+)"
            "|^const (?<name>\\w+) = (?:async )?(?:function\\b|\\([^()]*\\) *=>)|^[ \\t]+(?:private |#)(?!constructor\\b)(?<name>\\w+)\\(",
        .comparison = COMPARISON("===?"),
        .test_files = TEST_FOLDER "|(?:^|[/._-])(?:test|spec)s?(?:-[^/]*)?\\.[cm]?[jt]sx?$",
        .test = "(?<![\\w.$])(?:t\\.|Deno\\.)?[xf]?(?:it|test|specify)(?:\\.(?!describe|step)\\w+(?:" PARENTHESES
                "(?=[(.])|`[^`]*`)?)*\\(\\s*" QUOTED,
        .skip = "\\b(?:it|test|describe|suite|context)(?:\\.\\w+)*\\.(?:skip|only|todo|failing|fails|fixme)\\b"
                "|(?<![\\w.$])(?:x(?:it|test|describe|context)|f(?:it|describe))\\(|, *\\{ *(?:skip|todo|only): *(?:true|['\"])",
        .skip_if = "\\b(?:this|t|ctx|context)\\.(?:skip|todo)\\(|\\.(?:skipIf|runIf)\\(|['\"`], *\\{ *skip:",
        .assertion = "\\bexpect(?:\\.\\w+)?\\(|\\bassert\\w*[.(]|\\.should\\b|\\bt\\.(?!test|skip|end|plan)\\w+\\(" },
    .runners = RUNNERS(
        { .name = "jest", .command = "jest",
          .tier = TIER_FRAMEWORK, .openings = "Tests: |● |No tests",
          .console = "^Tests: (?= .*\\d+ total$)" BEFORE(total, "total") BEFORE(failed, "failed")
                         BEFORE(skipped, "skipped") BEFORE(pending, "todo")
                     "|^  ● (?:(?<errors>Test suite failed to run)|(?!Console$)(?<name>.+))$"
                     "|^(?<empty>No tests found)",
          .program = "jest", .stop_option = "-b|--bail(?![ =](?:0|false))(?:=\\w+)?",
          .stop_signs = STOP_SIGNS(
              { "^Test Suites: .*\\d+ of \\d+ total$",
                "jest did not run every test file; turn its bail setting off" },
              { "^Jest: .*coverage threshold", FAILS_FOR_COVERAGE }),
          .load_failure = "^  ● Test suite failed to run" },
        { .name = "vitest", .command = "vitest",
          .tier = TIER_FRAMEWORK, .openings = "Tests  |FAIL  |No test ",
          .console = "^ +Tests  (?=\\d.*\\((?<total>\\d+)\\)$)" BEFORE(failed, "failed") BEFORE(skipped, "skipped")
                         BEFORE(pending, "todo")
                     "|^ FAIL  (?:(?<name>.+ > .+)|(?<errors>\\S+ \\[ .+ \\]))$"
                     "|^(?<empty>No test files found| +Tests  no tests)",
          .program = "vitest", .stop_option = "--bail[ =][1-9]\\d*",
          .stop_files = "^vite(?:st)?\\.config\\.\\w+$", .stop_setting = "^(?!\\s*//).*\\b(bail)[\"']?\\s*:(?! *0\\b)",
          .stop_signs = STOP_SIGNS(
              { "^Vitest caught \\d+ unhandled error",
                "it also failed for an unhandled error outside its tests" }),
          .load_failure = "⎯ Failed Suites \\d" },
        { .name = "mocha", .command = "mocha",
          .tier = TIER_FRAMEWORK, .openings = "passing (|failing|pending|) ",
          .console = "^  (?:(?<passed>\\d+) passing \\(\\w+\\)|(?<failed>\\d+) failing|(?<skipped>\\d+) pending)$"
                     "|^  \\d+\\) (?<name>.+(?:\\n {5,}\\S.*){0,8}?):$",
          .program = "_?mocha(?:\\.js)?", .stop_option = "-b|--bail(?:=true)?",
          .stop_files = "^(?:\\.mocharc\\.\\w+|package\\.json)$", .stop_setting = "^(?!\\s*(?:#|//)).*\\b(bail)[\"']?\\s*: *true" },
        { .name = "node --test", .command = "node\\b" ARGUMENTS " --test",
          .tier = TIER_FRAMEWORK, .openings = "# |ℹ |not ok |test at ",
          .console = "^(?:#|ℹ) (?:pass (?<passed>\\d+)|fail (?<failed>\\d+)|cancelled (?<errors>\\d+)"
                     "|skipped (?<skipped>\\d+)|todo (?<pending>\\d+))$"
                     "|^ *not ok \\d+ - (?<name>[^#\\n]+)\\n(?!(?: +\\S.*\\n){1,6} +failureType: 'subtestsFailed')"
                     "|^test at .+\\n✖ (?<name>.+) \\([\\d.]+ms\\)$",
          .load_failure = "code: '(?:ERR_)?MODULE_NOT_FOUND'|SyntaxError: .* does not provide an export named" },
        { .name = "bun test", .command = "bun test",
          .tier = TIER_FRAMEWORK, .phrases = "bun test v|(pass) |(fail) | across ",
          .console = AFTER_PNPM("\\S+") "(?: +(?:(?<passed>\\d+) pass|(?<failed>\\d+) fail|(?<skipped>\\d+) (?:skip|todo))$"
                     "|\\(fail\\) (?<name>.+?)" BUN_TIME ")",
          .each_test = AFTER_PNPM("(?<folder>[^\\s(]\\S*+)") "(?:(?<begin>bun test v\\d)|(?<end>Ran \\d+ tests? across )"
                       "|(?:(?<passed>\\(pass\\)|✓)|(?<failed>\\(fail\\)|✗)|(?<skipped>\\((?:skip|todo)\\)|»|✎)) (?<id>.+?)" BUN_TIME
                       "|(?:::group::)?(?<file>\\S.*\\.[cm]?[jt]sx?):$|(?<repeats>\\d+ tests? (?:skipped|todo|failed):$)"
                       "|# Unhandled error between tests$)",
          .hear = bun_hear, .hear_end = bun_hear_end,
          .program = "bun", .stop_option = "--bail(?:=[1-9]\\d*)?",
          .stop_signs = STOP_SIGNS(
              { "Bailed out after \\d+ failure", "bun stopped at a failure; turn its bail setting off" }),
          .load_failure = "^# Unhandled error between tests" },
        { .name = "ava", .command = "ava" },
        { .name = "deno", .command = "deno test" },
        { .name = "a package script", .command = "(?:npm|pnpm|yarn|bun)\\b(?!" MANAGES_PACKAGES ")" ARGUMENTS " (?:t|test[-:\\w]*|jest|vitest|mocha)",
          .stop_signs = STOP_SIGNS(
              { "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL",
                "pnpm stops at the first package that fails; the check needs --no-bail" }) }),
    .command_words = "jest|mocha|ava|npm|yarn|bun",
    .runner_files = "(?:jest|vitest|playwright|karma|ava)\\.(?:config|conf|setup|workspace)\\.\\w+|\\.mocharc[.\\w]*|\\.npmrc",
    .build_files = "package\\.json|vite\\.config\\.\\w+",
    .failed_assertion = "AssertionError|\\bexpect\\(received",
    .missing_input = "Cannot find module|No tests? (?:files )?found|Missing script:|EJSONPARSE",
    .missing_name = "\\bReferenceError\\b|is not a function",
    .reporters = LIST("preload.cjs", "record.cjs", "jest.cjs", "mocha.cjs", "node_test.cjs", "vitest.cjs"),
    .add_reporter_variables = add_reporter_variables,
    .detect_rank = 1, .detect = detect,
};
