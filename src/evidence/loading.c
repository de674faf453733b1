#include "internal.h"

bool run_failed_to_load(const Run *run)
{
    static const char while_loading[] =
        "ERROR collecting |ImportError while (?:importing|loading)"
        "|Failed to import test module|^ERROR: file or directory not found"
        "|Test suite failed to run|Failed Suites \\d|Cannot find module"
        "|does not provide an export named|\\[(?:build|setup) failed\\]"
        "|^error: could not compile|COMPILATION ERROR|Compilation failed"
        "|errors? occurred outside of examples|\\(LoadError\\)|undefined reference to"
        "|No rule to make target|Missing script:"
        "|^\\S+:\\d+:(?:\\d+:)? (?:fatal )?error: (?!Failure!)";
    static const char before_any_test[] =
        "No such file or directory|(?:command |: )not found|can(?:not|'t) open"
        "|^(?:ModuleNotFound|Import)Error|No module named|No tests? (?:files )?found"
        "|no tests ran";
    bool ran_tests = run->counts.passed > 0 || run->counts.failed > 0;
    return run->exit > 0 && run->output &&
           (pattern_matches(while_loading, run->output) ||
            (!ran_tests && pattern_matches(before_any_test, run->output)));
}
