/* Python. */
#include "internal.h"

#define TEST_FILES "(?:^|/)(?:test[^/]*|[^/]*_tests?)\\.py$"
#define PYTEST_FILES "\\Atest_.*\\.py\\z|_test\\.py\\z"
#define UNITTEST_FILES "\\Atest\\w*\\.py\\z"

static char *find_test(const Project *project, const char *names)
{
    char *found = project_find(project, "tests", names, 2);
    if (!found)
        found = project_find(project, "test", names, 2);
    return found || project->must_be_top ? found : project_find(project, ".", names, 0);
}

static bool has_file(const Project *project, const char *folder, const char *names, int depth)
{
    g_autofree char *found = project_find(project, folder, names, depth);
    return found;
}

/* Lets the tests import the work tree's code, whether or not it is installed. */
static const char *import_path(const Project *project)
{
    return has_file(project, "src", "\\.py\\z", 2) && !project_has(project, "src", "__init__.py")
               ? "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} "
               : "";
}

/* pytest, unlike `python -m`, finds the top folder's modules only from tests that lead there. */
static bool needs_top_folder(const Project *project)
{
    const char *tests = project_has(project, ".", "tests") ? "tests" : "test";
    return project_has(project, ".", tests) && !project_has(project, tests, "__init__.py") &&
           !project_has(project, ".", "conftest.py") && !*import_path(project) &&
           (has_file(project, ".", "\\A(?!setup|noxfile)\\w+\\.py\\z", 0) ||
            has_file(project, ".", "\\A__init__\\.py\\z", 1));
}

static const char *pytest_program(const Project *project)
{
    if (project_has(project, ".venv/bin", "pytest"))
        return ".venv/bin/pytest";
    if (project_has(project, "venv/bin", "pytest"))
        return "venv/bin/pytest";
    return program_is_on_path("pytest") ? "pytest" : NULL;
}

static const char *python_program(const Project *project)
{
    return project_has(project, ".venv/bin", "python") ? ".venv/bin/python" : "python3";
}

static char *pytest_command(const Project *project)
{
    const char *pytest = pytest_program(project);
    if (!pytest)
        return g_strconcat(import_path(project), python_program(project), " -m pytest", NULL);
    return g_strconcat(needs_top_folder(project) ? "PYTHONPATH=.${PYTHONPATH:+:$PYTHONPATH} "
                                                 : import_path(project),
                       pytest, NULL);
}

static char *unittest_command(const Project *project, const char *test_file)
{
    g_autofree char *folder = pattern_capture("\\A(tests?)/", test_file);
    bool is_found_from_top = !folder || project_has(project, folder, "__init__.py");
    return g_strconcat(import_path(project), python_program(project), " -m unittest",
                       is_found_from_top ? NULL : " discover -s ", folder, NULL);
}

static char *detect(const Project *project)
{
    bool is_set_up =
        project_shows(project, "pytest.ini", "") || project_shows(project, "tests/conftest.py", "");
    for (const char *const *file = LIST("pyproject.toml", "setup.cfg", "tox.ini"); *file; file++)
        is_set_up = is_set_up || project_shows(project, *file, "\\bpytest\\b");
    return is_set_up ? pytest_command(project) : NULL;
}

/* pytest also runs unittest's tests, so it is chosen where it is there and would find them. */
static char *guess(const Project *project)
{
    g_autofree char *for_pytest = find_test(project, PYTEST_FILES),
                    *for_unittest = find_test(project, UNITTEST_FILES);
    if (!project->must_be_top && project_shows(project, "conftest.py", ""))
        return pytest_command(project);
    if (for_unittest && !(for_pytest && pytest_program(project)) &&
        project_shows(project, for_unittest, "\\A(?![\\s\\S]*\\bpytest\\b)[\\s\\S]*\\bTestCase\\b"))
        return unittest_command(project, for_unittest);
    return for_pytest ? pytest_command(project) : NULL;
}

void python_add_path(GPtrArray *env, const char *folder)
{
    const char *path = g_getenv("PYTHONPATH");
    if (path && *path)
        strings_addf(env, "PYTHONPATH=%s:%s", folder, path);
    else
        strings_addf(env, "PYTHONPATH=%s/.", folder); /* sitecustomize.py tells why */
}

/* Naming a plugin would break a command that sets PYTHONPATH itself. Such a pytest loads no
 * reporter, and names its tests on the console for the option, which the reporter takes away. */
static void add_reporter_variables(GPtrArray *env, const char *folder)
{
    const char *options = g_getenv("PYTEST_ADDOPTS");
    python_add_path(env, folder);
    strings_addf(env, "PYTEST_ADDOPTS=-rpxXsEf %s", options ? options : "");
}

static TestKind kind_of(const char *id, const char *file)
{
    const char *name = id + strlen(file);
    if (!*name)
        return TEST_UNLOADED;
    /* A doctest bears its module's name. */
    return pattern_matches("\\A::[^[]*\\.", name) ||
                   (!path_is_test(file) && pattern_matches("(\\w+)(?:/__init__)?\\.py::\\1\\z", id))
               ? TEST_DOCTEST
               : TEST_PLAIN;
}

/* A line of pytest's short summary, which for skipped tests tells only how many, and where. */
static void hear_pytest(Listing *listing, const GMatchInfo *match)
{
    g_autofree char *id = match_group(match, "id"), *file = match_group(match, "file");
    if (id) {
        listing_add(listing, (Test){ id, file, match_outcome(match), kind_of(id, file) });
        listing_count(listing, match_outcome(match));
        return;
    }
    g_autofree char *count = match_group(match, "count"), *place = match_group(match, "place");
    g_autofree char *unnamed = g_strconcat(place, "::(skipped)", NULL);
    /* Where a helper skips, any file's tests may be missing. */
    listing->is_lost |= !pattern_matches(TEST_FILES, place);
    for (guint64 n = g_ascii_strtoull(count, NULL, 10); n && !listing->is_lost; n--) {
        listing_add(listing, (Test){ unnamed, place, TEST_SKIPPED, TEST_PLAIN });
        listing_count(listing, TEST_SKIPPED);
    }
}

/* clang-format off */
const Toolchain python_toolchain = {
    .language = {
        .files = "\\.py$",
        .syntax = SYNTAX_HASH_COMMENTS | SYNTAX_TRIPLE_QUOTES,
        .function = "\\bdef (?<name>\\w+)",
        .private_function = "^(?:async )?def (?<name>_[A-Za-z]\\w*)",
        .computed_call = "\\b(?:globals|locals|vars)\\(\\)|\\bsys\\.modules\\b",
        .comparison = COMPARISON("=="),
        .test_files = TEST_FILES,
        .test = "(?<![\\w.])(?:async )?def (test\\w*) *\\(",
        .doctest = "^[ \\t]*>>> .*(?:\\n(?![ \\t]*(?:\\r?$|\"\"\"|''')).*)*",
        .skip = "\\bmark\\.(?:skip|xfail)\\b|@(?:unittest\\.)?(?:skip|expectedFailure)\\b|\\b__test__ *= *False"
                "|\\bskip[iI]f\\( *(?:True|1)\\b",
        .skip_if = "\\bskip(?:if|If|Unless|Test)\\b|\\bSkipTest\\b|\\bpytest\\.(?:skip|xfail|importorskip)\\(",
        .assertion = "\\bassert\\w*\\b|\\.(?:raises|warns|fail)\\(" },
    .runners = RUNNERS(
        { .name = "pytest", .command = "py\\.?test[-\\d]*",
          .tier = TIER_FRAMEWORK, .openings = "=|passed|failed|skipped|deselected|xfailed|xpassed|error|warning|no tests|FAILED |ERROR |PASSED |XPASS |XFAIL |SKIPPED ",
          .console = "^(?:=+ )?(?=(?:\\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)\\b[\\w ,]*"
                     "|no tests ran) in [\\d.]+ ?s)"
                         BEFORE(passed, "passed") BEFORE(passed, "xpassed") BEFORE(failed, "failed") BEFORE(errors, "errors?")
                         BEFORE(skipped, "skipped") BEFORE(pending, "xfailed") "."
                     "|^(?:FAILED|ERROR) (?=\\S*(?:::|\\.py\\b))(?<name>[^\\s(]\\S*?(?:\\[.*?\\])?)(?: - .*)?$",
          .each_test = "^(?:(?<passed>PASSED|(?<unexpected>XPASS))|(?<failed>FAILED|ERROR)|(?<skipped>XFAIL)) "
                           "(?<id>(?<file>[^\\s:][^\\n:]*?\\.\\w+)(?:::[^\\s[]+(?:\\[.*?\\])?)?)(?: - .*|(?(<unexpected>) .*))?$"
                       "|^SKIPPED \\[(?<count>\\d+)\\] (?<place>[^\\n:]+):",
          .hear = hear_pytest, .may_miss_reporter = true,
          .program = "py\\.?test[-\\d]*", .stop_option = "-[qvsl]*x[qvsl]*|--exitfirst|--maxfail[ =][1-9]\\d*|--sw|--stepwise",
          .stop_signs = STOP_SIGNS(
              { "^!+ (?:stopping after \\d+ failures|xdist\\S*Interrupted: stopping)",
                "pytest stopped at a failure; the check needs --maxfail=0 in place of -x" },
              { "^!+ (?:Interrupted: |KeyboardInterrupt|_pytest\\.outcomes\\.Exit)|^INTERNALERROR>",
                "pytest was interrupted, by an error in collecting tests, --stepwise or an exit" },
              { "^(?:FAIL Required test coverage|ERROR: Coverage for )", FAILS_FOR_COVERAGE }),
          .load_failure = "^_+ ERROR collecting |^ImportError while (?:importing|loading)|^ERROR: file or directory not found" },
        { .name = "unittest", .command = "unittest",
          .tier = TIER_FRAMEWORK, .openings = "Ran |OK (|FAILED (|FAIL: |ERROR: ",
          .console = "^Ran (?<total>\\d+) tests? in [\\d.]+s$"
                     "|^(?:OK|FAILED) (?=\\([a-z ]+=)" AFTER(failed, "\\(failures=") AFTER(errors, "errors=")
                         AFTER(skipped, "skipped=") AFTER(pending, "expected failures=")
                     "|^(?:FAIL|ERROR): (?=\\w+ \\()(?:(?<method>\\w+) \\((?<name>[\\w.]+\\.\\k<method>)\\)|(?<name>\\w+))",
          .program = "unittest|manage\\.py test", .stop_option = "-[vqb]*f[vqb]*|--failfast",
          .load_failure = "^ImportError: Failed to import" },
        { .name = "tox", .command = "tox" },
        { .name = "nox", .command = "nox" }),
    .command_words = "[tn]ox",
    .runner_files = "\\.?pytest\\.(?:ini|toml)|conftest\\.py|tox\\.ini|noxfile\\.py|sitecustomize\\.py|(?:pytest|unittest)\\.py",
    .build_files = "pyproject\\.toml|setup\\.cfg",
    .failed_assertion = "AssertionError|^E +assert\\b",
    .missing_input = "^(?:ModuleNotFound|Import)Error|No module named|no tests ran",
    .missing_name = "\\b(?:AttributeError|NameError)\\b",
    .reporters = LIST("sitecustomize.py", "python_watch.py", "python_reporter.py"),
    .add_reporter_variables = add_reporter_variables,
    .cache_variables = LIST("UV_CACHE_DIR"),
    .detect_rank = 6, .detect = detect, .guess = guess,
};
