/* Each test of a run, as its runner told it. */
#pragma once

#include "goalctl/base/common.h"

#define MAX_TESTS 250000 /* past it, a run has no list */

/* Of several results under one name, the last in this order counts. */
typedef enum { TEST_ABSENT, TEST_PASSED, TEST_SKIPPED, TEST_FAILED, N_TEST_OUTCOMES } TestOutcome;
extern const char *const test_outcome_names[N_TEST_OUTCOMES];

typedef enum {
    TEST_PLAIN,
    TEST_DOCTEST,  /* it stands inside a source file */
    TEST_UNLOADED, /* a file or package that could not be loaded, in place of its tests */
} TestKind;

typedef struct {
    const char *id;   /* the same wherever the test stands in its file */
    const char *file; /* from the root of the work tree; NULL if the runner does not tell */
    TestOutcome outcome;
    TestKind kind;
} Test;

typedef struct {
    GArray *tests;    /* Tests, in the order in which they were told */
    guint unloaded;   /* how many are TEST_UNLOADED */
    bool is_overfull; /* some were dropped */
    bool is_reported; /* by a reporter or a report, and not read from the console */
    bool is_coarse;   /* an entry may be a whole program of tests, as ctest's are */
    char *stopped;    /* why the runner says that it did not reach its end; or NULL. Not stored. */
    /* The rest is private. */
    GStringChunk *texts;
    GHashTable *outcomes;
} TestList;

#define EACH_TEST(test, list)                                                                      \
    for (const Test *test = (const Test *)(void *)(list)->tests->data;                             \
         test && test < (const Test *)(void *)(list)->tests->data + (list)->tests->len; test++)

TestList *test_list_new(void);
TestList *test_list_ref(TestList *list); /* NULL gives NULL */
void test_list_unref(TestList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestList, test_list_unref)
/* Copies the texts, each made into one line. */
void test_list_add(TestList *list, Test test);
void test_list_extend(TestList *list, const TestList *more);
/* Of the tests with that id and file. TEST_ABSENT if there is none, or `list` is NULL. */
TestOutcome test_list_outcome(const TestList *list, const Test *test);
/* It has a test whose id and file are those, with that very outcome. */
bool test_list_has(const TestList *list, const Test *test, TestOutcome outcome);
bool test_list_tells_files(const TestList *list);
