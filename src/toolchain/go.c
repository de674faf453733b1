/* Go. */
#include "internal.h"

static void add_copy_variables(GPtrArray *env, const ScratchFolders *folders)
{
    strings_addf(env, "GOTMPDIR=%s", folders->temporary);
}

#ifdef __APPLE__
#define SETTINGS_FOLDER g_get_home_dir(), "Library/Application Support"
#else
#define SETTINGS_FOLDER g_get_user_config_dir()
#endif

/* What `go env -w` has stored. */
static GString *stored_settings(void)
{
    const char *given = g_getenv("GOENV");
    g_autofree char *usual = g_build_filename(SETTINGS_FOLDER, "go/env", NULL);
    GString *text =
        g_strcmp0(given, "off") == 0 ? NULL : file_read(given && *given ? given : usual, MIB, NULL);
    return text ? text : g_string_new(NULL);
}

/* Only `go test` heeds -test.v, whereas -v would make `go build` talk too. It goes where the user's
 * flags are, and else among the stored ones: a makefile may give the variable a default, or pass it
 * on as arguments. */
static void add_reporter_variables(GPtrArray *env, const char *folder)
{
    const char *given = g_getenv("GOFLAGS");
    if (given && *given) {
        strings_addf(env, "GOFLAGS=-test.v %s", given);
        return;
    }
    g_autoptr(GString) settings = stored_settings();
    g_autofree char *stored = pattern_capture("(?s:.*)^GOFLAGS=(.*)", settings->str),
                    *path = g_build_filename(folder, "go.env", NULL);
    g_string_append_printf(settings, "\nGOFLAGS=-test.v %s\n", stored ? stored : "");
    if (g_file_set_contents_full(path, settings->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        strings_addf(env, "GOENV=%s", path);
}

/* It reads what `go test` prints, or gives the user's flags to another command as arguments. */
static bool would_disturb(const char *script)
{
    const char *given = g_getenv("GOFLAGS");
    return pattern_matches("(?:\\$\\(|`) *go test|\\bgo test[^\\n|]*\\|(?!\\|| *(?:tee|tail)\\b)",
                           script) ||
           (given && *given && pattern_matches("\\$[({]?GOFLAGS", script));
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
          .tier = TIER_FRAMEWORK, .openings = "--- |=== RUN|=== CONT|=== NAME|ok  \t|?   \t|FAIL\t",
          .console = "^--- (?:(?<passed>PASS)|(?<skipped>SKIP)|(?<failed>FAIL)(?<partial>)(?=: (?<name>\\S+))): \\S+ \\("
                     "|^=== RUN(?<pending>)  "
                     "|^(?<empty>(?:ok  |\\?   )\\t\\S+\\t.*\\[no test(?:s to run| files)\\])"
                     "|^(?:(?<package>ok  )|FAIL)\\t\\S+(?<partial>\\t| (?<errors>\\[\\w+ failed\\]))",
          /* A test's own output may leave a line open. */
          .each_test = "^(?:\\S.*?)?=== (?:(?<run>RUN)|CONT|NAME) +(?<speaker>\\S*)$"
                       "|^(?<before>(?:    )*+|\\S.*?)--- (?:(?<passed>PASS)|(?<skipped>SKIP)|(?<failed>FAIL)): (?<id>\\S+) \\("
                       "|^(?:ok  |FAIL)\\t(?<package>\\S+)(?:\\t(?<empty>.*\\[no tests to run\\])?| (?<unloaded>\\[\\w+ failed\\]))"
                       "|^(?<verdict>PASS|FAIL)$|^    \\S+\\.go:\\d+: ",
          .hear = go_hear, .hear_end = go_hear_end,
          .program = "go test", .stop_option = "--?(?:test\\.)?failfast(?:=true)?",
          .stop_signs = STOP_SIGNS(
              { "^FAIL\\n(?:(?!ok  \\t|FAIL|--- |panic: ).*\\n){0,50}FAIL\\t.*(*SKIP)(*F)|^FAIL\\t\\S+\\t",
                GO_PACKAGE_DIED }),
          .load_failure = "^FAIL\\t.*\\[(?:build|setup) failed\\]" }),
    .failed_assertion = "^--- FAIL: ",
    .cache_variables = LIST("GOCACHE"), .folder_variables = LIST("GOCACHE", "GOPATH"),
    .add_copy_variables = add_copy_variables, .add_reporter_variables = add_reporter_variables,
    .would_disturb = would_disturb,
    .detect_rank = 4, .project_signs = PROJECT_SIGNS({ "go.mod", "go test ./..." }),
};
