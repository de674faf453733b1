/* Rust. */
#include "internal.h"

#define FAILED_TARGET "^error: (?:doc)?test failed, to rerun pass"
#define ONE_CARGO_TARGET                                                                           \
    "\\bcargo\\b(?!.* --(?:workspace|all)\\b)(?!(?:.* --(?:lib|doc|test|bin)s?\\b){2}).* --(?:lib|doc|test|bin)[ =\\n]"

static const char *cargo_stops(const char *command, const char *output)
{
    if (output &&
        pattern_count(FAILED_TARGET, output) > pattern_count("^test result: FAILED", output))
        return "a target of cargo's failed without naming a test";
    g_autofree char *ended = g_strconcat(command, "\n", NULL);
    bool stops =
        output ? pattern_matches(FAILED_TARGET, output) &&
                     !pattern_matches("^error: \\d+ targets? failed", output) &&
                     !strstr(command, "--no-fail-fast")
               : pattern_matches(
                     "\\bcargo(?: \\+\\S+)? +(?:test|nextest run)\\b(?!.* --no-fail-fast)", ended);
    return stops && !pattern_matches(ONE_CARGO_TARGET, ended)
               ? "cargo stops at the first target that fails; the check needs --no-fail-fast"
               : NULL;
}

/* Cargo goes by times, so its folder must be one that is reset with the tree. */
static void add_copy_variables(GPtrArray *env, const ScratchFolders *folders)
{
    g_autofree char *near = g_build_filename(folders->dir, "target", NULL),
                    *top = g_build_filename(folders->root, "target", NULL);
    strings_addf(env, "CARGO_TARGET_DIR=%s", file_exists(near) ? near : top);
}

/* clang-format off */
const Toolchain rust_toolchain = {
    .language = {
        .files = "\\.rs$",
        .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_LIFETIMES | SYNTAX_INLINE_TESTS,
        .function = "\\bfn (?<name>\\w+)",
        .private_function = "(?:^|\\bpub\\((?:crate|super)\\) )(?:(?:const|async|unsafe) )*fn (?!main\\b)(?<name>[a-z]\\w*)",
        .comparison = COMPARISON("=="),
        .test_files = "",
        .test = "#\\[(?:\\w+::)*(?:rs)?test\\b[^\\]]*\\]\\s*(?:#\\[.*\\]\\s*)*(?:pub )?(?:async )?fn (\\w+)",
        .skip = "#\\[ignore\\b|#!?\\[cfg\\((?:any\\(\\)|false|FALSE|all\\(test, *any\\(\\)\\))\\)\\]",
        .skip_if = "#\\[cfg_attr\\(.*\\bignore\\b",
        .assertion = "\\b(?:assert\\w*|panic)!" },
    .runners = RUNNERS(
        { .name = "cargo test", .command = "cargo(?: \\+\\S+)? test",
          .tier = TIER_FRAMEWORK, .openings = "test result: |---- ",
          .console = "^test result: \\w+\\. (?<passed>\\d+) passed; (?<failed>\\d+) failed; (?<skipped>\\d+) ignored"
                     "|^---- (?<name>.+) stdout ----$",
          .stop_signs = STOP_SIGNS(
              { "^ +process didn't exit successfully: .*\\((?:signal|exit status: (?!101))",
                "a test program of cargo's died before its last test; mend or ignore that test" }),
          .why_stops = cargo_stops,
          .load_failure = "^error: could not compile" },
        { .name = "nextest", .command = "cargo(?: \\+\\S+)? nextest run",
          .stop_signs = STOP_SIGNS(
              { "\\btests? (?:was|were) not run due to ",
                "nextest stopped at a failure; the check needs --no-fail-fast" }) }),
    .runner_files = "nextest\\.toml|\\.cargo/config(?:\\.toml)?",
    .build_files = "Cargo\\.toml",
    .missing_input = "^error: (?:failed to (?:parse|load)|the lock file|cannot update the lock)",
    .folder_variables = LIST("CARGO_HOME", "CARGO_TARGET_DIR"),
    .add_copy_variables = add_copy_variables,
    .detect_rank = 3, .project_signs = PROJECT_SIGNS({ "Cargo.toml", "cargo test" }),
};
