#include "goalctl/model/tests.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_ID 500

const char *const test_outcome_names[] = {
    [TEST_PASSED] = "passed", [TEST_SKIPPED] = "skipped", [TEST_FAILED] = "failed"
};

/* A list holds each text once, so its table has no keys of its own: only the pair's two texts. */
typedef struct {
    const char *id, *file;
} Key;

static guint key_hash(const void *data)
{
    const Key *key = data;
    return g_str_hash(key->id) * 31 + (key->file ? g_str_hash(key->file) : 0);
}

static gboolean key_equal(const void *left, const void *right)
{
    const Key *a = left, *b = right;
    return g_str_equal(a->id, b->id) && g_strcmp0(a->file, b->file) == 0;
}

TestList *test_list_new(void)
{
    TestList *list = g_rc_box_new(TestList);
    *list = (TestList){ .tests = g_array_new(false, false, sizeof(Test)),
                        .texts = g_string_chunk_new(16 * KIB),
                        .outcomes = g_hash_table_new_full(key_hash, key_equal, g_free, NULL) };
    return list;
}

TestList *test_list_ref(TestList *list)
{
    return list ? g_rc_box_acquire(list) : NULL;
}

static void test_list_clear(void *data)
{
    TestList *list = data;
    g_array_unref(list->tests);
    g_string_chunk_free(list->texts);
    g_hash_table_unref(list->outcomes);
    g_free(list->stopped);
}

void test_list_unref(TestList *list)
{
    if (list)
        g_rc_box_release_full(list, test_list_clear);
}

/* A bit for each outcome that the name has had. */
static guint outcomes_of(const TestList *list, const Test *test)
{
    return list ? GPOINTER_TO_UINT(
                      g_hash_table_lookup(list->outcomes, &(Key){ test->id, test->file }))
                : 0;
}

void test_list_add(TestList *list, Test test)
{
    if ((list->is_overfull |= list->tests->len == MAX_TESTS))
        return;
    g_autofree char *id = text_as_name(test.id, MAX_ID);
    test.id = g_string_chunk_insert(list->texts, id);
    test.file = test.file && !strpbrk(test.file, "\t\n")
                    ? g_string_chunk_insert_const(list->texts, test.file)
                    : NULL;
    g_array_append_val(list->tests, test);
    list->unloaded += test.kind == TEST_UNLOADED;
    const Key key = { test.id, test.file };
    g_hash_table_insert(list->outcomes, g_memdup2(&key, sizeof key),
                        GUINT_TO_POINTER(outcomes_of(list, &test) | 1U << test.outcome));
}

void test_list_extend(TestList *list, const TestList *more)
{
    EACH_TEST (test, more)
        test_list_add(list, *test);
    list->is_overfull |= more->is_overfull;
    list->is_coarse |= more->is_coarse;
    if (!list->stopped)
        list->stopped = g_strdup(more->stopped);
}

TestOutcome test_list_outcome(const TestList *list, const Test *test)
{
    guint seen = outcomes_of(list, test);
    return seen ? (TestOutcome)g_bit_nth_msf(seen, -1) : TEST_ABSENT;
}

bool test_list_has(const TestList *list, const Test *test, TestOutcome outcome)
{
    return outcomes_of(list, test) & 1U << outcome;
}

bool test_list_tells_files(const TestList *list)
{
    for (guint i = 0; list && i < list->tests->len; i++)
        if (g_array_index(list->tests, Test, i).file)
            return true;
    return false;
}
