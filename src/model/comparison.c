#include "goalctl/model/comparison.h"
#include "goalctl/base/pattern.h"

#include <string.h>

static bool has_unloaded(const TestList *list, const char *file)
{
    for (guint i = 0; list->unloaded && i < list->tests->len; i++) {
        const Test *test = &g_array_index(list->tests, Test, i);
        if (test->kind == TEST_UNLOADED && (!file || !test->file || g_str_equal(file, test->file)))
            return true;
    }
    return false;
}

static bool is_known_to_lack(const TestList *list, const Test *test)
{
    return list && !test_list_outcome(list, test) && !has_unloaded(list, test->file);
}

/* A failing old test that has gone may have come back under this name, with another expectation. */
static bool may_replace_a_failure(const Lists *lists, const Test *test)
{
    if (!lists->old_tests)
        return false;
    EACH_TEST (old, lists->old_tests)
        if (old->outcome == TEST_FAILED && old->kind != TEST_UNLOADED &&
            g_strcmp0(old->file, test->file) == 0 && !test_list_outcome(lists->check, old))
            return true;
    return false;
}

static bool is_new(const Lists *lists, const Test *test)
{
    return !test_list_outcome(lists->baseline, test) &&
           !test_list_outcome(lists->old_tests, test) &&
           (is_known_to_lack(lists->baseline, test) || is_known_to_lack(lists->old_tests, test)) &&
           !may_replace_a_failure(lists, test);
}

bool test_is_fixed(const Lists *lists, const Test *test)
{
    if (test_list_outcome(lists->check, test) != TEST_PASSED)
        return false;
    TestOutcome as_it_was = test_list_outcome(lists->old_tests, test);
    if (as_it_was && as_it_was != TEST_PASSED)
        return false;
    /* A new file of tests can patch the code under an old one. */
    if (test_list_outcome(lists->baseline, test) == TEST_FAILED &&
        (as_it_was || !(lists->were_tests_edited || lists->were_tests_added)))
        return true;
    return test_list_outcome(lists->new_tests, test) == TEST_FAILED &&
           (as_it_was || !lists->were_tests_edited || is_new(lists, test));
}

bool test_is_changed(const Lists *lists, const Test *test)
{
    return test->outcome == TEST_FAILED && test->kind != TEST_UNLOADED &&
           test_list_outcome(lists->check, test) != TEST_FAILED;
}

bool test_is_lost(const Test *test, const TestList *later)
{
    return test->outcome != TEST_SKIPPED && test->kind != TEST_UNLOADED &&
           !test_list_has(later, test, TEST_PASSED) && !test_list_has(later, test, TEST_FAILED);
}

static bool is_word(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

bool test_id_holds_name(const char *id, const char *name)
{
    for (const char *at = id; *name && (at = strstr(at, name)); at++) {
        const char *rest = at + strlen(name);
        if ((at == id || !is_word(at[-1])) &&
            (!*rest || strchr("[(/:", *rest) ||
             pattern_matches("\\A (?:[(\\[>›/]|with data set)", rest)))
            return true;
    }
    return false;
}

Sighting tests_find(const TestList *list, const char *file, const char *name)
{
    Sighting found = { 0 };
    if (!list)
        return found;
    EACH_TEST (test, list) {
        if ((test->file ? !g_str_equal(test->file, file) : !name) ||
            (name && (test->kind == TEST_UNLOADED || !test_id_holds_name(test->id, name))))
            continue;
        found.count++;
        found.worst = MAX(found.worst, test->outcome);
    }
    return found;
}

char *test_family(const Test *test)
{
    return pattern_replace(test->file ? "(?:\\[| \\(| with data set ).*" : "(?:\\[|(?<=\\w)/).*",
                           test->id, "");
}

bool test_is_named(const char *id, const char *given)
{
    if (!g_str_has_suffix(id, given))
        return false;
    g_autofree char *before = g_strndup(id, strlen(id) - strlen(given));
    return pattern_matches("(?:\\A|[:./#]| (?:>|›|/) )\\z", before);
}

bool test_matches(const char *id, const char *file, const GPtrArray *patterns)
{
    EACH (const char, given, patterns) {
        if ((id && (test_is_named(id, given) || g_pattern_match_simple(given, id))) ||
            (file && g_pattern_match_simple(given, file)))
            return true;
        /* A name stands for each of its cases. */
        const char *at = id ? strstr(id, given) : NULL;
        g_autofree char *opening = at ? g_strndup(id, (size_t)(at - id) + strlen(given)) : NULL;
        if (at && strchr("[/", id[strlen(opening)]) && test_is_named(opening, given))
            return true;
    }
    return false;
}
