/* Ruby. */
#include "internal.h"

static char *detect(const Project *project)
{
    /* Without a lock file, bundler would write one. */
    const char *bundler = project_has(project, ".", "Gemfile.lock") && program_is_on_path("bundle")
                              ? "bundle exec "
                              : "";
    g_autofree char *spec = project_find(project, "spec", "_spec\\.rb\\z", 3);
    if (project_shows(
            project, "Rakefile",
            "TestTask\\.(?:new|create)\\b(?![ (]*(?::|[\"'])(?!test\\b))|^\\s*task[ (]+[:\"']?test\\b"))
        return g_strconcat(bundler, "rake test", NULL);
    return spec || project_shows(project, ".rspec", "") ? g_strconcat(bundler, "rspec", NULL)
                                                        : NULL;
}

/* RUBYOPT has no quotes, and a file that it cannot find would break every Ruby. */
static void add_reporter_variables(GPtrArray *env, const char *folder)
{
    const char *options = g_getenv("RUBYOPT");
    if (!pattern_matches("\\s", folder))
        strings_addf(env, "RUBYOPT=%s -r%s/ruby_reporter.rb", options ? options : "", folder);
}

/* clang-format off */
const Toolchain ruby_toolchain = {
    .language = {
        .files = "\\.rb$",
        .syntax = SYNTAX_HASH_COMMENTS,
        .function = "\\bdef (?:self\\.)?(?<name>\\w+)",
        .private_function = "(?:^[ \\t]*private$|\\G(?!\\A))(?:(?!^[ \\t]*(?:public|class|module)\\b)[\\s\\S])*?\\bdef (?!initialize|method_|respond_to_missing|marshal_|_dump|_load|to_|coerce|inherited|included|extended|prepended|const_missing|encode_with|init_with|inspect|hash\\b|each\\b|self\\.)(?<name>\\w+)",
        .computed_call = "\\b(?:__)?send(?:__)?[ (]+[^:]",
        .comparison = COMPARISON("=="),
        .test_files = "_(?:spec|test)\\.rb$|(?:^|/)(?:test|spec)_[^/]*$",
        .test = "(?|\\bdef (test_\\w+)|(?<![\\w.:])[xf]?(?:it|specify|example|scenario|test)[ (]+" QUOTED ")",
        .skip = "(?<![\\w.:])(?:x(?:it|specify|example|describe|context)|f(?:it|describe|context))[ (]"
                "|^[ \\t]*\\K(?:skip|pending)\\b(?!.*\\b(?:if|unless)\\b| *=)|, *(?::(?:skip|focus)\\b|(?:skip|focus): *(?:true|['\"]))",
        .skip_if = "^[ \\t]*\\K(?:skip|pending|omit)\\b(?! *=)",
        .assertion = "\\b(?:expect|is_expected|assert\\w*|refute\\w*)\\b|\\.(?:should|must_|wont_)" },
    .runners = RUNNERS(
        { .name = "rspec", .command = "rspec",
          .tier = TIER_FRAMEWORK, .openings = "example|rspec ",
          .console = "^(?<total>\\d+) examples?, (?<failed>\\d+) failures?" BEFORE(skipped, "pending") BEFORE(errors, "errors?")
                     "|^rspec \\S+ # (?<name>.+)$",
          .program = "rspec", .stop_option = "--fail-fast(?:=\\d+)?",
          .stop_files = "^\\.rspec(?:-local)?$|^spec/\\w+_helper\\.rb$", .stop_setting = "^[^#\\n]*(--fail-fast|fail_fast(?= *= *(?:true|[1-9])))",
          .load_failure = "errors? occurred outside of examples" },
        { .name = "minitest",
          .tier = TIER_FRAMEWORK, .openings = "runs, |) |Failure:|Error:",
          .console = "^(?<total>\\d+) runs, \\d+ assertions, (?<failed>\\d+) failures, (?<errors>\\d+) errors, (?<skipped>\\d+) skips"
                     "|^ *(?:\\d+\\) )?(?:Failure|Error):\\n(?<name>\\S+#.+?)(?: \\[.*\\])?:$",
          .stop_signs = STOP_SIGNS(
              { "^Interrupted\\. Exiting",
                "minitest stopped early; leave out --fail-fast" }) },
        { .name = "test-unit",
          .tier = TIER_FRAMEWORK, .openings = "tests, ",
          .console = "^(?<total>\\d+) tests, \\d+ assertions, (?<failed>\\d+) failures, (?<errors>\\d+) errors, "
                     "(?<pending>\\d+) pendings, (?<skipped>\\d+) omissions" },
        { .name = "rake", .command = "rake" BUILDS_TESTS }),
    .runner_files = "\\.rspec|(?:spec|test|rails)_helper\\.rb",
    .build_files = "Rakefile",
    .failed_assertion = "^Failure:|^ +expected:",
    .missing_input = "\\(LoadError\\)",
    .missing_name = "\\b(?:NameError|NoMethodError)\\b",
    .reporters = LIST("ruby_reporter.rb"),
    .add_reporter_variables = add_reporter_variables,
    .detect_rank = 8, .detect = detect,
};
