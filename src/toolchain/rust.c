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

typedef struct {
    char *file; /* at the top of an integration test */
    bool is_running;
} Target;

static void target_clear(void *target)
{
    g_free(((Target *)target)->file);
}

/* Cargo names a target's file from its package's folder, but not which package that is. */
static bool is_lone_package(const RunFolder *folder)
{
    g_autofree char *manifest = run_folder_text(folder, "Cargo.toml");
    return manifest && !pattern_matches("^\\s*(?:workspace\\.)?members\\b", manifest);
}

/* Follows the modules in `id` from the target's `top` file, for as long as each has a file. */
static char *module_file(const RunFolder *folder, const char *top, const char *id)
{
    char *file = g_strdup(top);
    g_autofree char *dir = g_path_get_dirname(top);
    g_autoptr(GString) stem = g_string_new(dir);
    for (const char *end; (end = strstr(id, "::")); id = end + 2) {
        g_string_append_printf(stem, "/%.*s", (int)(end - id), id);
        for (const char *const *ending = LIST(".rs", "/mod.rs"); *ending; ending++) {
            g_autofree char *guess = g_strconcat(stem->str, *ending, NULL),
                            *found = run_folder_path(folder, guess);
            if (found) {
                g_free(file);
                file = g_steal_pointer(&guess);
            }
        }
    }
    return file;
}

static void hear_test(Listing *listing, const Target *target, const GMatchInfo *match)
{
    g_autofree char *id = match_group(match, "id"), *file = match_group(match, "file");
    TestKind kind = file ? TEST_DOCTEST : TEST_PLAIN;
    if (!file && target->file)
        file = module_file(listing->folder, target->file, id);
    listing_add(listing, (Test){ id, file, match_outcome(match), kind });
    listing_count(listing, match_outcome(match));
}

static void cargo_hear(Listing *listing, const GMatchInfo *match)
{
    Target *target = listing_state(listing, sizeof *target, target_clear);
    if (match_has(match, "id")) {
        hear_test(listing, target, match);
    } else if (match_has(match, "crate")) {
        g_autofree char *crate = match_group(match, "crate");
        const Test test = { crate, NULL, TEST_FAILED, TEST_UNLOADED };
        if (!target->is_running && !test_list_outcome(listing->tests, &test))
            listing_add(listing, test);
    } else if (match_has(match, "begin")) {
        listing->is_lost |= target->is_running;
        target->is_running = true;
    } else {
        g_free(target->file);
        target->file = match_has(match, "target") && is_lone_package(listing->folder)
                           ? match_group(match, "target")
                           : NULL;
        target->is_running &= match_has(match, "target");
    }
}

static void cargo_hear_end(Listing *listing)
{
    listing->is_lost |=
        ((Target *)listing_state(listing, sizeof(Target), target_clear))->is_running;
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
        .doctest = "^[ \\t]*//[/!] *```.*(?:\\n[ \\t]*//[/!](?! *```).*)*(?:\\n[ \\t]*//[/!] *```)",
        .skip = "#\\[ignore\\b|#!?\\[cfg\\((?:any\\(\\)|false|FALSE|all\\(test, *any\\(\\)\\))\\)\\]",
        .skip_if = "#\\[cfg_attr\\(.*\\bignore\\b",
        .assertion = "\\b(?:assert\\w*|panic)!" },
    .runners = RUNNERS(
        { .name = "cargo test", .command = "cargo(?: \\+\\S+)? test",
          .tier = TIER_FRAMEWORK, .openings = "test |---- |running |Running |error: could not compile",
          .console = "^test result: \\w+\\. (?<passed>\\d+) passed; (?<failed>\\d+) failed; (?<skipped>\\d+) ignored"
                     "|^---- (?<name>.+) stdout ----$|^(?<partial>error: could not compile `)",
          .each_test = "^test (?:(?<id>(?<file>\\S.*?\\.\\w+)(?:| - .+?))(?: -)? \\(line \\d+\\)|(?<id>\\S+))(?: - [a-z ]+)?"
                           " \\.\\.\\. (?:(?<passed>ok)|(?<failed>FAILED)|(?<skipped>ignored))\\b"
                       "|^ +Running (?<target>tests/.+\\.rs) \\(|^(?<begin>running) \\d+ tests?$|^test result: "
                       "|^error: could not compile `(?<crate>[^`\\n]+)`",
          .hear = cargo_hear, .hear_end = cargo_hear_end,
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
    .folder_variables = LIST("CARGO_HOME", "CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"),
    .build = { "\\ACargo\\.toml\\z", LIST("cargo", "metadata", "--no-deps", "--offline", "--format-version=1"),
               (const BuildFolder[]){ { "target_directory", "CARGO_TARGET_DIR" },
                                      { "build_directory", "CARGO_BUILD_BUILD_DIR" }, { 0 } } },
    .add_copy_variables = add_copy_variables,
    .detect_rank = 3, .project_signs = PROJECT_SIGNS({ "Cargo.toml", "cargo test" }),
};
