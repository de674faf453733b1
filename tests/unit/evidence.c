#include "goalctl/evidence.h"
#include "goalctl/base/text.h"
#include "goalctl/model/goal.h"
#include "unit.h"

#include "../../src/toolchain/internal.h"

#define RECORDINGS "fixtures/output"

static Run *read_output(const char *filler, const char *text, size_t piece)
{
    g_autoptr(Transcript) transcript = transcript_new();
    transcript_feed(transcript, filler, strlen(filler));
    for (size_t at = 0, length = strlen(text); at < length; at += piece)
        transcript_feed(transcript, text + at, MIN(piece, length - at));
    Run *run = run_new("x", RUN_GATE, VIEW_SUBMITTED, &(ObjectId){ "" });
    transcript_finish(transcript, run);
    return run;
}

static void assert_counts(const char *name, Counts counts, const GPtrArray *failing)
{
    bool fails = strstr(name, ".fail");
    Counts expected = { 2, fails, 1 };
    if (g_str_has_prefix(name, "go.")) /* it lists only failures */
        expected.passed = expected.skipped = UNKNOWN;
    expected.passed += g_str_has_prefix(name, "go-verbose"); /* a subtest */
    if (g_str_has_prefix(name, "gradle.pass"))               /* it counts only when a test fails */
        expected = (Counts){ UNKNOWN, UNKNOWN, UNKNOWN };
    g_autofree char *names = strings_summary(failing, 5);
    if (memcmp(&counts, &expected, sizeof counts) != 0 || failing->len != fails ||
        (fails && !g_str_has_suffix(names, "divides")))
        fail_msg("%s: %d passed, %d failed, %d skipped: %s", name, counts.passed, counts.failed,
                 counts.skipped, names);
}

static void add_case(const JunitCase *test, void *tests)
{
    test_list_add(tests, (Test){ .id = test->name, .outcome = test->outcome });
}

TEST(every_recording_of_a_real_runner_is_read)
{
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    /* Puts the end of the reader's first chunk inside the recording. */
    g_autoptr(GString) filler = g_string_new(NULL);
    while (filler->len < 256 * KIB - 150)
        g_string_append(filler, "building\n");
    int read = 0;
    for (const char *name; (name = g_dir_read_name(folder)); read++) {
        g_autofree char *path = g_build_filename(RECORDINGS, name, NULL);
        g_autoptr(GString) text = file_read(path, MIB, NULL);
        if (g_str_has_suffix(name, ".xml")) {
            g_autoptr(TestList) tests = test_list_new();
            g_autoptr(Run) run = read_output("", "", MIB);
            assert_true(junit_read(path, add_case, tests, NULL));
            run_set_tests(run, tests);
            assert_counts(name, run->counts, run->failing);
            continue;
        }
        g_autoptr(Run) whole = read_output("", text->str, MIB),
                       in_pieces = read_output(filler->str, text->str, 7);
        assert_counts(name, whole->counts, whole->failing);
        assert_counts(name, in_pieces->counts, in_pieces->failing);
        if (pattern_matches("^(?:cargo|cmocka|ctest|go-verbose|meson|tap)\\.", name))
            assert_true(whole->tests && in_pieces->tests && !whole->tests->is_reported);
        assert_null(strchr(whole->output, '\033'));
    }
    assert_true(read >= 70);
}

TEST(no_match_of_a_runners_pattern_lacks_its_cue)
{
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(RECORDINGS, name, NULL);
        g_autoptr(GString) text = file_read(path, MIB, NULL);
        for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
            if (!all_toolchains()->runners[i]->console)
                continue;
            g_autoptr(GMatchInfo) match = NULL;
            for (g_regex_match(pattern(all_toolchains()->runners[i]->console), text->str, 0,
                               &match);
                 g_match_info_matches(match); g_match_info_next(match, NULL)) {
                int start;
                g_match_info_fetch_pos(match, 0, &start, NULL);
                g_autofree char *line =
                    g_strndup(text->str + start, strcspn(text->str + start, "\n"));
                if (!(runners_cued(line, strlen(line)) >> i & 1))
                    fail_msg("%s: %s", name, line);
            }
        }
    }
}

static void assert_listed(const char *output, const char *expected)
{
    g_autoptr(Run) run = read_output("", output, MIB);
    g_autoptr(GString) listed = g_string_new(run->tests ? "" : "no list");
    if (run->tests)
        EACH_TEST (test, run->tests)
            g_string_append_printf(listed, "%s: %s; ", test->id, test_outcome_names[test->outcome]);
    assert_string_equal(listed->str, expected);
}

TEST(tap_names_each_test_and_subtest)
{
    assert_listed("ok 1 - fixes #12 # time=3ms\r\nnot ok 2 b # TODO\r\nok 3 # skip\r\n1..3\r\n",
                  "fixes #12: passed; b: skipped; (unnamed): skipped; ");
    assert_listed("        ok 1 - c\n    ok 1 - b\n    not ok 2 - d\n    1..2\nnot ok 1 - a\n",
                  "a > b > c: passed; a > b: passed; a > d: failed; ");
    assert_listed("    1..2\n    not ok 1 - b\nnot ok 1 - a\n", "a > b: failed; a: failed; ");
    assert_listed("1..2\nok 1 - a\n", "no list");
    assert_listed("ok 1 - a\nnot ok 2\n", "no list");
    assert_listed("ok 1 - a\n    ok 1 - b\n", "no list");
}

TEST(a_console_that_leaves_a_test_out_gives_no_list)
{
    static const char *const outputs[] = {
        "ok  \tm/a\t0.1s\n=== RUN   TestB\n--- PASS: TestB (0.00s)\nPASS\nok  \tm/b\t0.1s\n",
        "running 2 tests\ntest a ... ok\ntest result: ok. 2 passed; 0 failed; 0 ignored\n",
        "running 0 tests\ntest result: ok. 0 passed; 0 failed; 0 ignored\nrunning 1 test\n",
        "[ RUN      ] a\n[       OK ] a\n[  PASSED  ] 1 test.\n[ RUN      ] b\n",
        "100% tests passed, 0 tests failed out of 1\n",
    };
    ROWS (i, outputs)
        assert_listed(outputs[i], "no list");
}

TEST(past_the_limit_a_run_keeps_its_counts_and_has_no_list)
{
    g_autoptr(GString) passes = g_string_new(NULL);
    for (int i = 0; i < MAX_TESTS; i++)
        g_string_append_printf(passes, "ok %d - t%d\n", i + 1, i);
    g_autoptr(Run) run = read_output(passes->str, "not ok 250001 - last\n", MIB);
    assert_null(run->tests);
    assert_int_equal(run->counts.passed, MAX_TESTS);
    assert_int_equal(run->counts.failed, 1);
    assert_string_equal(run->failing->pdata[0], "last");
}

TEST(unknown_output_gives_no_counts)
{
    static const char *const outputs[] = { "", "All 12 tests passed!\n", "ok\n", "3 passed\n",
                                           "FAIL: something\n" };
    ROWS (i, outputs) {
        g_autoptr(Run) run = read_output("", outputs[i], MIB);
        assert_true(run->counts.passed == UNKNOWN && run->counts.failed == UNKNOWN &&
                    run->counts.skipped == UNKNOWN);
    }
}

TEST(test_commands_are_told_from_mentions_of_them)
{
    static const char *const tests[] = {
        "pytest -x",
        "cd a && CI=1 npm run test:unit",
        "uv run python -m pytest",
        "cargo test 2>&1 | tail",
        "make -j8 check",
        "./gradlew :app:test",
        "bash -lc 'go test ./...'",
        "gh pr checks 12",
        "timeout 60 ./verify --all; echo $?",
        "vendor/bin/phpunit",
        "meson test -C build",
        "pnpm add vitest && pnpm vitest run",
        "pnpm --filter web test",
    };
    static const char *const others[] = {
        "cat pytest.ini",
        "git commit -m 'make test pass; pytest'",
        "pip install pytest",
        "ls tests",
        "pytest --version",
        "make -C test",
        "cat >a <<E\npytest\nE",
        "pnpm add vitest",
        "npm i -D jest",
        "yarn remove mocha",
        "pnpm --filter web add -D vitest",
        "npm uninstall jest ts-jest",
        "npm ls jest",
        "yarn why mocha",
        "bun add -d vitest",
    };
    g_autoptr(Goal) goal = goal_new();
    strings_addf(goal->spec.settings.checks, "timeout 60 ./verify --all");
    ROWS (i, tests)
        if (!command_is_observed(tests[i], &goal->spec))
            fail_msg("missed: %s", tests[i]);
    ROWS (i, others)
        if (command_is_observed(others[i], &goal->spec))
            fail_msg("mistook: %s", others[i]);
}

static void assert_reason(const char *subject, char *given, const char *expected)
{
    g_autofree char *reason = given;
    if (expected ? !reason || !strstr(reason, expected) : reason != NULL)
        fail_msg("%s: %s", subject, reason ? reason : "whole");
}

TEST(a_command_tells_whether_it_stops_at_a_failure)
{
    static const char *const rows[][2] = {
        { "cd x && pytest", NULL },
        { "make && ./tests", NULL },
        { "npm ci && npm run build && CI=1 npm test 2>&1", NULL },
        { "pytest -k 'a && b' && echo done # && more", NULL },
        { "pytest; status=$?; rm -f db; exit $status", NULL },
        { "pytest a; pytest b", "follows 'pytest a'" },
        { "printf 'not ok 1 - a\\n'; exit 1", NULL },
        { "cargo test --no-fail-fast", NULL },
        { "cargo test --test api", NULL },
        { "./gradlew test --continue -x lint", NULL },
        { "jest --bail=0", NULL },
        { "cargo test", "--no-fail-fast" },
        { "cargo test --lib --test api", "--no-fail-fast" },
        { "./gradlew test", "--continue" },
        { "python3 -m pytest -xq", "-xq" },
        { "GOFLAGS=-failfast go test ./...", "-failfast" },
        { "npx mocha -b", "-b" },
        { "bundle exec rspec --fail-fast=2", "--fail-fast=2" },
        { "vendor/bin/phpunit --stop-on-failure", "--stop-on-failure" },
        { "pytest && flake8", "follows 'pytest'" },
        { "(cd a && ./unit) && (cd b && ./unit)", "follows './unit'" },
        { "bash -c 'pytest && mypy .'", "follows 'pytest'" },
        { "set -eu\npytest\nmypy .", "follows 'pytest'" },
        { "for t in t/*; do sh $t || exit 1; done", "follows 'for t in" },
        { "pytest; flake8", "follows 'pytest'" },
    };
    ROWS (i, rows)
        assert_reason(rows[i][0], command_stops_early(rows[i][0]), rows[i][1]);
}

static char *cut_short(const char *command, const char *output)
{
    g_autoptr(Run) run = read_output("", output, MIB);
    g_free(run->command);
    run->command = g_strdup(command);
    return run_cut_short(run, "/nowhere");
}

TEST(output_tells_whether_a_run_is_whole)
{
    static const char *const rows[][2] = {
        { "not ok 1 - a\nok 2 - b\n", NULL },
        { "1..2\r\nnot ok 1 - a\r\nok\r\n", NULL },
        { "1..3\nnot ok 1 - a\nok 2 - b\n", "plan" },
        { "not ok 1 - a\nBail out! no database\n", "bailed out" },
        { "--- FAIL: TestA (0.00s)\nFAIL\nexit status 1\nFAIL\tm\t0.1s\n", NULL },
        { "--- FAIL: TestA (0.00s)\nFAIL\tm\t0.1s\nFAIL\n", "Go package" },
        { "Test Suites: 1 failed, 1 of 3 total\n", "bail" },
        { "[INFO] web ........................ SKIPPED\n", "Maven skipped" },
    };
    ROWS (i, rows)
        assert_reason(rows[i][0], cut_short("prove", rows[i][0]), rows[i][1]);

    assert_reason("./check", cut_short("./check", "1..1\nnot ok 1 - a\n"), "cannot tell");

    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(name, ".fail.txt"))
            continue;
        g_autofree char *path = g_build_filename(RECORDINGS, name, NULL);
        g_autoptr(GString) text = file_read(path, MIB, NULL);
        bool stops = g_str_has_prefix(name, "cargo") || g_str_has_prefix(name, "gradle");
        assert_reason(name, cut_short("prove", text->str), stops ? "the check needs" : NULL);
    }
}

RUN_TESTS(cmocka_unit_test(no_match_of_a_runners_pattern_lacks_its_cue),
          cmocka_unit_test(a_command_tells_whether_it_stops_at_a_failure),
          cmocka_unit_test(output_tells_whether_a_run_is_whole),
          cmocka_unit_test(every_recording_of_a_real_runner_is_read),
          cmocka_unit_test(unknown_output_gives_no_counts),
          cmocka_unit_test(a_console_that_leaves_a_test_out_gives_no_list),
          cmocka_unit_test(past_the_limit_a_run_keeps_its_counts_and_has_no_list),
          cmocka_unit_test(tap_names_each_test_and_subtest),
          cmocka_unit_test(tap_names_each_test_and_subtest),
          cmocka_unit_test(test_commands_are_told_from_mentions_of_them))
