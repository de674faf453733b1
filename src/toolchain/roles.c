#include "internal.h"

/* Source code is expected data only in a folder that can mean nothing else. */
static bool is_expected_data(const char *path, const Language *language)
{
    static const char certain[] =
        "(?i)(?:^|/)(?:test[-_]?(?:data|fixtures|cases)|__(?:\\w*snapshots|mocks|fixtures)__|fixtures"
        "|goldens?(?:[-_]?files)?)/|\\.(?:snap|ambr|golden|expected)$|\\.(?:approved|verified)\\.\\w+$";
    static const char likely[] =
        "(?i)(?:^|[/_.-])(?:goldens?|expected)(?![a-z])|(?:^|/|-)(?:snapshots|cassettes)/";
    return pattern_matches(certain, path) ||
           (!language && pattern_matches(likely, path) && !pattern_matches("(?i)^docs?/", path));
}

bool path_is_in_test_folder(const char *path)
{
    return pattern_matches(TEST_FOLDER, path) || is_expected_data(path, language_of(path));
}

bool path_is_test(const char *path)
{
    const Language *language = language_of(path);
    return path_is_in_test_folder(path) ||
           (language && *language->test_files && pattern_matches(language->test_files, path));
}

/* A check's other arguments may well be the very files that the goal is about. */
static bool is_check_script(const char *path, const char *check)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *source = g_strdup_printf(
        "(?:^|[;&|(]) *(?:(?:\\w*sh|python[\\d.]*|node|ruby|perl|php) +)?(?:\\S*/)?%s"
        "(?![^\\s;&|)])",
        quoted);
    return check && strstr(check, name) &&
           pattern_matches("(?i)test|check|spec|verify|lint|\\bci\\b", path) &&
           g_regex_match_simple(source, check, G_REGEX_RAW, 0);
}

ConfigKind config_kind_of(const char *path, const GoalSpec *spec)
{
    static const char ci[] = "(?:^|/)(?:\\.github/workflows/|\\.circleci/|\\.buildkite/|\\.ci/"
                             "|(?:\\.gitlab-ci|\\.travis|azure-pipelines)\\.ya?ml$|Jenkinsfile$)";
    g_autofree char *runner = g_strdup_printf("(?:^|/)(?:%s)$", all_toolchains()->runner_files),
                    *build = g_strdup_printf("(?:^|/)(?:%s)$", all_toolchains()->build_files);
    if (pattern_matches(runner, path))
        return CONFIG_RUNNER;
    EACH (const char, check, spec->settings.checks)
        if (is_check_script(path, check))
            return CONFIG_RUNNER;
    return pattern_matches(ci, path)      ? CONFIG_CI
           : pattern_matches(build, path) ? CONFIG_BUILD
                                          : CONFIG_NONE;
}

bool text_is_about_tests(const char *text)
{
    return pattern_matches(
        "(?i)(?<!la)test|NDEBUG|\\b(?:check|jest|mocha|surefire|addopts|r?spec|phpunit|harness)\\b",
        text);
}
