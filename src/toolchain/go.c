/* Go. */
#include "internal.h"

static void add_copy_variables(GPtrArray *env, const ScratchFolders *folders)
{
    strings_addf(env, "GOTMPDIR=%s", folders->temporary);
}

/* clang-format off */
const Toolchain go_toolchain = {
    .language = {
        .files = "\\.go$",
        .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_BACKTICKS,
        .function = "^func (?:\\([^)]*\\) )?(?<name>\\w+)",
        .private_function = "^func (?:\\([^)]*\\) )?(?!(?:main|init)\\()(?<name>[a-z]\\w*)",
        .comparison = COMPARISON("=="),
        .test_files = "_test\\.go$",
        .test = "^func (?:\\([^)]*\\) )?((?:Test|Fuzz|Example)(?!Main\\()\\w*)\\(",
        .skip = "(?<=^\\t)\\w+\\.Skip(?:f|Now)?\\(|^//(?:go:| \\+)build ignore",
        .skip_if = "\\b\\w+\\.Skip(?:f|Now)?\\(|^//(?:go:| \\+)build ",
        /* or a helper that is handed t */
        .assertion = "\\bt\\.(?:Error|Fatal|Fail)\\w*\\(|\\b(?:assert|require)[\\w.]*\\("
                     "|(?<!func )\\b\\w+\\((?:(?:[^()\\n]*+\\([^()\\n]*+\\))*[^()\\n]*, )?t[,)]" },
    .runners = RUNNERS(
        /* It lists passing tests only with -v. */
        { .name = "go test", .command = "go test",
          .tier = TIER_FRAMEWORK, .openings = "--- |=== RUN|ok  \t|?   \t|FAIL\t",
          .console = "^--- (?:(?<passed>PASS)|(?<skipped>SKIP)|(?<failed>FAIL)(?<partial>)(?=: (?<name>\\S+))): \\S+ \\("
                     "|^=== RUN(?<pending>)  "
                     "|^(?<empty>(?:ok  |\\?   )\\t\\S+\\t.*\\[no test(?:s to run| files)\\])"
                     "|^(?:(?<package>ok  )|FAIL)\\t\\S+(?<partial>\\t| (?<errors>\\[\\w+ failed\\]))",
          .program = "go test", .stop_option = "--?(?:test\\.)?failfast(?:=true)?",
          .stop_signs = STOP_SIGNS(
              { "^FAIL\\n(?:(?!ok  \\t|FAIL|--- |panic: ).*\\n){0,50}FAIL\\t.*(*SKIP)(*F)|^FAIL\\t\\S+\\t",
                "a panic or an exit ended a Go package before its last test; mend or skip that test" }),
          .load_failure = "^FAIL\\t.*\\[(?:build|setup) failed\\]" }),
    .failed_assertion = "^--- FAIL: ",
    .cache_variables = LIST("GOCACHE"), .folder_variables = LIST("GOCACHE", "GOPATH"),
    .add_copy_variables = add_copy_variables,
    .detect_rank = 4, .project_signs = PROJECT_SIGNS({ "go.mod", "go test ./..." }),
};
