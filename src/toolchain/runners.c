/* One row for each test runner. Each match of its pattern adds these named groups to the tally:
 *
 *   passed, failed, skipped, total   a number; any other text counts as one
 *   errors, pending                  more failed; more skipped
 *   name                             a failing test
 *   partial                          this line does not tell how many passed
 *   package                          a package passed, with tests that it does not count
 *   empty                            this part of the run had no tests
 *
 * Every capturing group has a name.
 * Where `total` is given, whatever neither failed nor was skipped passed.
 *
 * Patterns are slow, so one is tried only on output that has one of its row's openings or phrases.
 */
#include "internal.h"

/* "3 failed" or "Failures: 3", anywhere in the rest of the line, or nowhere. */
#define BEFORE(group, word) "(?=(?:.*?\\b(?<" #group ">\\d+) " word "\\b)?)"
#define AFTER(group, words) "(?=(?:.*?" words "(?<" #group ">\\d+))?)"

/* clang-format off */
const Runner runners[] = {
    /* pytest */
    { TIER_FRAMEWORK, "=|passed|failed|skipped|deselected|xfailed|xpassed|error|warning|no tests|FAILED |ERROR ", "",
      "^(?:=+ )?(?=(?:\\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)\\b[\\w ,]*"
      "|no tests ran) in [\\d.]+ ?s)"
          BEFORE(passed, "x?passed") BEFORE(failed, "failed") BEFORE(errors, "errors?")
          BEFORE(skipped, "skipped") BEFORE(pending, "xfailed") "."
      "|^(?:FAILED|ERROR) (?=\\S*(?:::|\\.py\\b))(?<name>[^\\s(]\\S*?(?:\\[.*?\\])?)(?: - .*)?$" },
    /* unittest */
    { TIER_FRAMEWORK, "Ran |OK (|FAILED (|FAIL: |ERROR: ", "",
      "^Ran (?<total>\\d+) tests? in [\\d.]+s$"
      "|^(?:OK|FAILED) (?=\\([a-z ]+=)" AFTER(failed, "\\(failures=") AFTER(errors, "errors=")
          AFTER(skipped, "skipped=") AFTER(pending, "expected failures=")
      "|^(?:FAIL|ERROR): (?=\\w+ \\()(?:(?<method>\\w+) \\((?<name>[\\w.]+\\.\\k<method>)\\)|(?<name>\\w+))" },
    /* jest */
    { TIER_FRAMEWORK, "Tests: |● |No tests", "",
      "^Tests: (?= .*\\d+ total$)" BEFORE(total, "total") BEFORE(failed, "failed")
          BEFORE(skipped, "skipped") BEFORE(pending, "todo")
      "|^  ● (?:(?<errors>Test suite failed to run)|(?!Console$)(?<name>.+))$"
      "|^(?<empty>No tests found)" },
    /* vitest */
    { TIER_FRAMEWORK, "Tests  |FAIL  |No test ", "",
      "^ +Tests  (?=\\d.*\\((?<total>\\d+)\\)$)" BEFORE(failed, "failed") BEFORE(skipped, "skipped")
          BEFORE(pending, "todo")
      "|^ FAIL  (?:(?<name>.+ > .+)|(?<errors>\\S+ \\[ .+ \\]))$"
      "|^(?<empty>No test files found| +Tests  no tests)" },
    /* mocha */
    { TIER_FRAMEWORK, "passing (|failing|pending|) ", "",
      "^  (?:(?<passed>\\d+) passing \\(\\w+\\)|(?<failed>\\d+) failing|(?<skipped>\\d+) pending)$"
      "|^  \\d+\\) (?<name>.+(?:\\n {5,}\\S.*){0,8}?):$" },
    /* node --test, as TAP or as spec */
    { TIER_FRAMEWORK, "# |ℹ |not ok |test at ", "",
      "^(?:#|ℹ) (?:pass (?<passed>\\d+)|fail (?<failed>\\d+)|cancelled (?<errors>\\d+)"
      "|skipped (?<skipped>\\d+)|todo (?<pending>\\d+))$"
      "|^ *not ok \\d+ - (?<name>[^#\\n]+)\\n(?!(?: +\\S.*\\n){1,6} +failureType: 'subtestsFailed')"
      "|^test at .+\\n✖ (?<name>.+) \\([\\d.]+ms\\)$" },
    /* go test, which lists passing tests only with -v */
    { TIER_FRAMEWORK, "--- |=== RUN|ok  \t|?   \t|FAIL\t", "",
      "^--- (?:(?<passed>PASS)|(?<skipped>SKIP)|(?<failed>FAIL)(?<partial>)(?=: (?<name>\\S+))): \\S+ \\("
      "|^=== RUN(?<pending>)  "
      "|^(?<empty>(?:ok  |\\?   )\\t\\S+\\t.*\\[no test(?:s to run| files)\\])"
      "|^(?:(?<package>ok  )|FAIL)\\t\\S+(?<partial>\\t| (?<errors>\\[\\w+ failed\\]))" },
    /* cargo test */
    { TIER_FRAMEWORK, "test result: |---- ", "",
      "^test result: \\w+\\. (?<passed>\\d+) passed; (?<failed>\\d+) failed; (?<skipped>\\d+) ignored"
      "|^---- (?<name>.+) stdout ----$" },
    /* cmocka and GoogleTest */
    { TIER_FRAMEWORK, "[  ", "",
      "^\\[  (?:PASSED  \\] (?:\\S+: )?(?<passed>\\d+)|FAILED  \\] (?:\\S+: )?(?<failed>\\d+)"
      "|SKIPPED \\] (?:\\S+: )?(?<skipped>\\d+)) test"
      "|^\\[  FAILED  \\] (?<name>[^\\s,]+)$" },
    /* rspec */
    { TIER_FRAMEWORK, "example|rspec ", "",
      "^(?<total>\\d+) examples?, (?<failed>\\d+) failures?" BEFORE(skipped, "pending") BEFORE(errors, "errors?")
      "|^rspec \\S+ # (?<name>.+)$" },
    /* minitest */
    { TIER_FRAMEWORK, "runs, |) |Failure:|Error:", "",
      "^(?<total>\\d+) runs, \\d+ assertions, (?<failed>\\d+) failures, (?<errors>\\d+) errors, (?<skipped>\\d+) skips"
      "|^ *(?:\\d+\\) )?(?:Failure|Error):\\n(?<name>\\S+#.+?)(?: \\[.*\\])?:$" },
    /* phpunit */
    { TIER_FRAMEWORK, "OK (|Tests: |) |No tests", "",
      "^OK \\((?<total>\\d+) tests?, \\d+ assertions?\\)"
      "|^Tests: (?<total>\\d+), Assertions: " AFTER(failed, "Failures: ") AFTER(errors, "Errors: ")
          AFTER(skipped, "Skipped: ") AFTER(pending, "Incomplete: ")
      "|^\\d+\\) (?<name>\\S+::\\w+(?: with data set \\S+)?)"
      "|^(?<empty>No tests executed!)" },
    /* JUnit 4, from the command line */
    { TIER_FRAMEWORK, "OK (|Tests run: |) ", "",
      "^OK \\((?<total>\\d+) tests?\\)$|^Tests run: (?<total>\\d+),  Failures: (?<failed>\\d+)$"
      "|^\\d+\\) (?<name>\\w+)\\([\\w.]+\\)$" },
    /* Maven */
    { TIER_FRAMEWORK, "[INFO] No tests|[INFO] Tests are", "Tests run: |<<< ",
      "^(?:\\[\\w+\\] )?Tests run: (?<total>\\d+), Failures: (?<failed>\\d+), Errors: (?<errors>\\d+), "
          "Skipped: (?<skipped>\\d+)(?:, Flakes: \\d+)?$"
      "|^(?:\\[ERROR\\] )?(?!Tests run)(?<name>[\\w.$\\[\\]]+)(?:\\([\\w.$]*\\))? +(?:-- )?Time elapsed: .*<<< "
      "|^\\[INFO\\] (?<empty>No tests to run|Tests are skipped)" },
    /* Gradle, which counts only when a test fails */
    { TIER_FRAMEWORK, "test completed|tests completed", " FAILED",
      "^(?<total>\\d+) tests? completed" BEFORE(failed, "failed") BEFORE(skipped, "skipped")
      "|^(?<name>[\\w.$]+ > .+?)(?:\\(\\))? FAILED$" },
    /* ctest */
    { TIER_HARNESS, "% tests|- |No tests", "",
      "^\\d+% tests passed(?:, (?<failed>\\d+) tests failed)? out of (?<total>\\d+)$"
      "|^\\t +\\d+ - (?:.+ \\((?<skipped>Skipped)\\)|.+ \\((?<skipped>(?<total>Disabled))\\)|(?<name>.+) \\([\\w ]+\\))"
      "|^(?<empty>No tests were found)" },
    /* meson test */
    { TIER_HARNESS, "Ok: |Fail: |Timeout: |Unexpected |Skipped: |Expected |/|No tests", "",
      "^(?:Ok: {5,}(?<passed>\\d+)|(?:Fail|Timeout|Unexpected Pass): {3,}(?<failed>\\d+)"
      "|(?:Skipped|Expected Fail): {5,}(?<skipped>\\d+)) *$"
      "|^ *\\d+/\\d+ (?<name>\\S.*?) +(?:FAIL|ERROR|TIMEOUT|UNEXPECTEDPASS) +[\\d.]+s"
      "|^(?<empty>No tests defined)" },
    /* automake */
    { TIER_HARNESS, "# |FAIL: |XPASS: |ERROR: ", "",
      "^# (?:PASS: +(?<passed>\\d+)|(?:FAIL|XPASS|ERROR): +(?<failed>\\d+)|(?:SKIP|XFAIL): +(?<skipped>\\d+))$"
      "|^(?:FAIL|XPASS|ERROR): (?<name>\\S+)$" },
    /* TAP */
    { TIER_PROTOCOL, "ok |not ok |..0", "",
      "^(?:(?<skipped>(?:not )?ok \\d+\\b.*# (?i:skip|todo))|(?<passed>ok) \\d+\\b"
      "|(?<failed>not ok) \\d+\\b(?: -)? ?(?<name>[^#\\n]*))"
      "|^(?<empty>1\\.\\.0)\\b" },
};
/* clang-format on */

const size_t runner_count = G_N_ELEMENTS(runners);
