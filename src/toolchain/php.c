/* PHP. */
#include "internal.h"

static char *detect(const Project *project)
{
    for (const char *const *file = LIST("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml");
         *file; file++)
        if (project_shows(project, *file, ""))
            return g_strconcat(project_has(project, "vendor/bin", "phpunit") ? "vendor/bin/" : "",
                               "phpunit --do-not-cache-result", NULL);
    g_autofree char *text = project_text(project, "composer.json");
    g_autoptr(cJSON) package = text ? json_parse(text, strlen(text), NULL) : NULL;
    return json_get(json_get(package, "scripts"), "test") ? g_strdup("composer test") : NULL;
}

/* An empty entry stands for PHP's own folder, but a variable that is wholly empty for none. */
static void add_reporter_variables(GPtrArray *env, const char *folder)
{
    const char *folders = g_getenv("PHP_INI_SCAN_DIR");
    strings_addf(env, "PHP_INI_SCAN_DIR=%s%s%s", folders ? folders : "",
                 folders && !*folders ? "" : ":", folder);
    strings_addf(env, "PHP_GOALCTL_REPORTER=%s/php_reporter.php", folder);
}

/* clang-format off */
const Toolchain php_toolchain = {
    .language = {
        .files = "\\.php$",
        .syntax = SYNTAX_SLASH_COMMENTS | SYNTAX_HASH_COMMENTS,
        .function = "\\bfunction &?(?<name>\\w+)",
        .private_function = "\\bprivate (?:static )?function (?!__)(?<name>\\w+)",
        .computed_call = "(?:->|::)(?:\\{|\\$\\w+\\()|\\bcall_user_func",
        .comparison = COMPARISON("===?"),
        .test_files = "Test\\.php$",
        .test = "(?|\\bfunction (test\\w*) *\\(|(?:#\\[Test\\]|@test\\b[^/]*/)\\s*(?:#\\[.*\\]\\s*)*(?:public )?function (\\w+)"
                "|^(?:it|test)\\(" QUOTED ")",
        .skip = "(?<=^ {8})(?:\\$this->|self::|static::)markTest(?:Skipped|Incomplete)\\(|\\)->(?:skip|only)\\(",
        .skip_if = "\\bmarkTest(?:Skipped|Incomplete)\\(|#\\[Requires",
        .assertion = "\\b(?:assert\\w*|expect\\w*|fail)\\(" },
    .runners = RUNNERS(
        { .name = "PHPUnit", .command = "phpunit",
          .tier = TIER_FRAMEWORK, .openings = "OK (|Tests: |) |No tests",
          .console = "^OK \\((?<total>\\d+) tests?, \\d+ assertions?\\)"
                     "|^Tests: (?<total>\\d+), Assertions: " AFTER(failed, "Failures: ") AFTER(errors, "Errors: ")
                         AFTER(skipped, "Skipped: ") AFTER(pending, "Incomplete: ")
                     "|^\\d+\\) (?<name>\\S+::\\w+(?: with data set \\S+)?)"
                     "|^(?<empty>No tests executed!)",
          .program = "phpunit|pest", .stop_option = "--stop-on-(?:failure|error|defect)|--bail",
          .stop_files = "^phpunit.*\\.xml", .stop_setting = "\\b(stopOn(?:Failure|Error|Defect))\\s*=\\s*[\"']true" },
        { .name = "composer", .command = "composer test" }),
    .command_words = "unit",
    .runner_files = "phpunit[\\w.]*\\.xml[.\\w]*",
    .build_files = "composer\\.json",
    .failed_assertion = "Failed asserting",
    .missing_name = "Call to undefined ",
    .reporters = LIST("php_reporter.ini", "php_reporter.php"),
    .add_reporter_variables = add_reporter_variables,
    .detect_rank = 8, .detect = detect,
};
