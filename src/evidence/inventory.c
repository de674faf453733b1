/* Pairs each test of the changed files with what became of it, and reports what was lost. */
#include "new_source.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define SAME_TEST 0.75 /* the share of a test's words that its successor must still have */
#define MAX_COMPARISONS 2000000

/* Checks that nearly anything passes, and ways to swallow a failure. */
static const char looseness[] =
    "\\bassert (?:True|1)\\b|\\bor True\\b|\\|\\| true\\b"
    "|\\bassert\\w*!?\\(\\s*(?:[tT]rue|1)\\s*\\)|\\bis not None\\b"
    "|\\b(?:toBe(?:Defined|Truthy|CloseTo|GreaterThan\\w*|LessThan\\w*)"
    "|assert(?:Is)?Not(?:None|Null)|assertAlmostEqual|approx|be_truthy|be_within"
    "|refute_nil|assert_non_null|is_ok|is_some)\\b|\\bexpect\\(true\\)"
    "|\\bexpect\\.anything|\\b(?:except|rescue)\\b|\\bcatch\\b|\\bsuppress\\("
    "|\\bshould_panic\\b|\\bt\\.Logf?\\(|^[ \\t]*\\Kreturn;?$|\\bif \\(?(?:[fF]alse|0)\\b";

/* It only gives a marker a name for later use, as in `on_unix = pytest.mark.skipif(...)`. */
static const char names_a_marker[] =
    "\\A(?:[?:] |(?:(?:var|let|const) )?(?!pytestmark|__test__|describe\\b|it\\b|test\\b)\\w+ = )";

typedef struct TestSite TestSite;
struct TestSite {
    const Source *source;
    const TestCase *place;
    const Revision *revision;
    TestSite *partner;
    GHashTable *words;  /* made when first needed */
    bool is_uncompared; /* the budget ran out before its turn */
    bool is_replaced;   /* it has no partner, but a new test stands in its place */
};

static void test_free(void *data)
{
    TestSite *test = data;
    g_clear_pointer(&test->words, g_hash_table_unref);
    g_free(test);
}

static void add_tests(GPtrArray *tests, const Revision *revision, const Source *source)
{
    for (guint i = 0; i < source->tests->len; i++) {
        TestSite *test = g_new(TestSite, 1);
        *test = (TestSite){ .source = source,
                            .place = &g_array_index(source->tests, TestCase, i),
                            .revision = revision };
        g_ptr_array_add(tests, test);
    }
}

typedef enum { SAME_FILE_AND_TEXT, SAME_FILE, SAME_NAME, SAME_BODY } Likeness;

static GString *text_without_name(const TestSite *test, size_t from)
{
    const TestCase *place = test->place;
    GString *text = g_string_new_len(test->source->code + from, (gssize)(place->end - from));
    if (*place->name)
        g_string_replace(text, place->name, " ", 1);
    return text;
}

static char *key_of(const TestSite *test, Likeness likeness)
{
    const TestCase *place = test->place;
    if (likeness == SAME_BODY)
        return g_strstrip(g_string_free(text_without_name(test, place->definition), false));
    g_autofree char *text =
        g_strndup(test->source->code + place->definition,
                  likeness == SAME_FILE_AND_TEXT ? place->end - place->definition : 0);
    return g_strdup_printf("%s\n%s\n%s", likeness == SAME_NAME ? "" : test->revision->new->path,
                           place->name, g_strstrip(text));
}

static void pair_by_key(const GPtrArray *old, const GPtrArray *new, Likeness likeness)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    EACH (TestSite, test, new) {
        if (test->partner)
            continue;
        g_autofree char *key = key_of(test, likeness);
        GQueue *alike = g_hash_table_lookup(waiting, key);
        if (!alike)
            g_hash_table_insert(waiting, g_steal_pointer(&key), alike = g_queue_new());
        g_queue_push_tail(alike, test);
    }
    EACH (TestSite, test, old) {
        g_autofree char *key = test->partner ? NULL : key_of(test, likeness);
        GQueue *alike = key ? g_hash_table_lookup(waiting, key) : NULL;
        if (alike && (test->partner = g_queue_pop_head(alike)))
            test->partner->partner = test;
    }
}

/* What a test says about the code, less what only tells one framework from another. */
static GHashTable *words_of(TestSite *test)
{
    static const char word[] =
        "\\b(?:(?:assert|expect|ASSERT|EXPECT|to[A-Z]|(?:deep|strict)[A-Z])\\w*|def|self|this"
        "|t|T|testing|func|fn|function|it|test|do|end|to|eq|equal|public|static|void|async"
        "|const|let|var|TestSite|Errorf?|Fatalf?|if|got|want)\\b(*SKIP)(*FAIL)|\\w+";
    if (test->words)
        return test->words;
    g_autoptr(GString) body = text_without_name(test, test->place->start);
    test->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_MATCH (match, word, body->str)
        g_hash_table_add(test->words, g_match_info_fetch(match, 0));
    return test->words;
}

static double share_kept(TestSite *old, TestSite *new)
{
    GHashTableIter words;
    guint kept = 0, count = g_hash_table_size(words_of(old));
    g_hash_table_iter_init(&words, old->words);
    for (void *word; g_hash_table_iter_next(&words, &word, NULL);)
        kept += g_hash_table_contains(words_of(new), word) ? 1 : 0;
    return count ? (double)kept / count : 0;
}

/* A renamed test keeps its words. Several may have been merged into one, or into an edited one. */
static void pair_by_words(const GPtrArray *old, const GPtrArray *edited)
{
    size_t comparisons = 0;
    EACH (TestSite, test, old) {
        test->is_uncompared = !test->partner && (comparisons += edited->len) > MAX_COMPARISONS;
        if (test->partner || test->is_uncompared)
            continue;
        double best = SAME_TEST;
        EACH (TestSite, candidate, edited) {
            double share = share_kept(test, candidate);
            bool had_them_before =
                candidate->partner &&
                g_str_equal(candidate->partner->place->name, candidate->place->name) &&
                share <= share_kept(test, candidate->partner);
            if (!had_them_before &&
                (share > best || (share == best && (!test->partner || !candidate->partner)))) {
                best = share;
                test->partner = candidate;
            }
        }
        if (test->partner && !test->partner->partner)
            test->partner->partner = test;
    }
}

static guint count_in(const TestSite *test, const char *source_pattern)
{
    g_autoptr(GArray) offsets =
        source_find(test->source, source_pattern, test->place->start, test->place->end);
    return offsets->len;
}

static guint count_assertions(const Source *source)
{
    g_autoptr(GArray) offsets =
        source_find(source, source->language->assertion, 0, strlen(source->code));
    return offsets->len;
}

static void compare_assertions(GPtrArray *findings, const TestSite *old, const TestSite *new,
                               bool has_fewer_overall)
{
    guint before = count_in(old, old->source->language->assertion),
          after = count_in(new, new->source->language->assertion);
    int line = source_line(new->source, new->place->definition);
    if (after < before && (has_fewer_overall || !after))
        findings_add(findings, FINDING_ASSERTION_WEAKENED, new->source->path, line,
                     "the assertions in '%s' went from %u to %u", new->place->name, before, after);
    else if (after <= before && count_in(new, looseness) > count_in(old, looseness))
        findings_add(findings, FINDING_ASSERTION_WEAKENED, new->source->path, line,
                     "'%s' has gained a looser check, or a way round its checks", new->place->name);
}

static void report_weakening(GPtrArray *findings, const GArray *revisions, const GPtrArray *old)
{
    int64_t gained = 0;
    for (guint i = 0; i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        gained += (int64_t)count_assertions(revision->new) - count_assertions(revision->old);
    }
    EACH (const TestSite, test, old)
        if (test->partner && test->partner->partner == test)
            compare_assertions(findings, test, test->partner, gained < 0);
    /* A script of bare assertions has no tests to pair. */
    for (guint i = 0; gained < 0 && i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        guint before = count_assertions(revision->old), after = count_assertions(revision->new);
        if (!revision->old->tests->len && path_is_test(revision->old->path) && after < before)
            findings_add(findings, FINDING_ASSERTION_WEAKENED, revision->new->path, 0,
                         "its assertions went from %u to %u", before, after);
    }
}

typedef struct {
    const Source *source;
    const TestSite *test; /* NULL if it is outside any */
    size_t offset;
    bool is_certain;
} Marker;

/* `tests` is where the source's own begin in the list of all. */
static void add_markers(GArray *markers, const Source *source, TestSite *const *tests)
{
    if (!source->tests->len)
        return;
    const Language *language = source->language;
    g_autofree char *any = g_strconcat(language->skip, "|", language->skip_if, NULL);
    g_autoptr(GArray) offsets = source_find(source, any, 0, strlen(source->code));
    for (guint i = 0, next = 0; i < offsets->len; i++) {
        Marker marker = { .source = source, .offset = g_array_index(offsets, size_t, i) };
        while (next < source->tests->len && tests[next]->place->end <= marker.offset)
            next++;
        if (next < source->tests->len && tests[next]->place->start <= marker.offset)
            marker.test = tests[next];
        g_autoptr(GMatchInfo) match = NULL;
        size_t end = marker.offset + strcspn(source->code + marker.offset, "\n");
        marker.is_certain = g_regex_match_full(
            pattern(language->skip), source->code, (gssize)end,
            (int)g_array_index(source->line_starts, size_t, source_line(source, marker.offset) - 1),
            0, &match, NULL);
        g_array_append_val(markers, marker);
    }
}

/* A marker is an old one if its test had one, or if one outside any test has gone elsewhere. */
static bool take_old_marker(GArray *old, const Marker *marker)
{
    for (guint i = 0; i < old->len; i++) {
        const Marker *earlier = &g_array_index(old, Marker, i);
        bool is_same_test =
            marker->test ? earlier->test && earlier->test->partner == marker->test : !earlier->test;
        if (is_same_test && (earlier->is_certain || !marker->is_certain)) {
            g_array_remove_index(old, i);
            return true;
        }
    }
    return false;
}

static bool has_old_test(const GPtrArray *new, const Source *source)
{
    EACH (const TestSite, test, new)
        if (test->source == source && test->partner)
            return true;
    return false;
}

static void report_skips(GPtrArray *findings, const GArray *revisions, const GPtrArray *old,
                         const GPtrArray *new)
{
    g_autoptr(GArray) before = g_array_new(false, false, sizeof(Marker)),
                      after = g_array_new(false, false, sizeof(Marker));
    for (guint i = 0, in_old = 0, in_new = 0; i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        if (revision->old->tests->len)
            add_markers(before, revision->old, (TestSite **)old->pdata + in_old);
        if (revision->new->tests->len)
            add_markers(after, revision->new, (TestSite **)new->pdata + in_new);
        in_old += revision->old->tests->len;
        in_new += revision->new->tests->len;
    }
    for (guint i = 0; i < after->len; i++) {
        const Marker *marker = &g_array_index(after, Marker, i);
        /* A new test may well be for one platform only. */
        bool touches_old_test =
            marker->test ? marker->test->partner != NULL : has_old_test(new, marker->source);
        if (take_old_marker(before, marker) || !(marker->is_certain || touches_old_test))
            continue;
        g_autofree char *line = source_line_text(marker->source, marker->offset);
        bool is_in_body = marker->test && marker->offset >= marker->test->place->definition;
        if (!is_in_body && pattern_matches(names_a_marker, line))
            continue;
        g_autofree char *test =
            marker->test ? g_strdup_printf(" to '%s'", marker->test->place->name) : g_strdup("");
        /* A marker outside any test is about them all, and so about the first. */
        const TestCase *place =
            marker->test ? marker->test->place : &g_array_index(marker->source->tests, TestCase, 0);
        findings_add(findings, FINDING_TEST_SKIPPED, marker->source->path,
                     source_line(marker->source, marker->offset), "`%s` was added%s", line, test)
            ->test = g_strdup(place->name);
    }
}

/* Each new test that checks something takes the place of one that is gone. Fewer new tests take the
 * place of all, if they check as much. */
static void find_replacements(const GPtrArray *old, const GPtrArray *new)
{
    guint spare = 0;
    int64_t gained = 0;
    EACH (const TestSite, test, new) {
        const Language *language = test->source->language;
        if (test->partner || count_in(test, language->skip))
            continue;
        guint assertions = count_in(test, language->assertion);
        spare += assertions > 0;
        gained += assertions;
    }
    EACH (const TestSite, test, old)
        gained -= test->partner ? 0 : MAX(count_in(test, test->source->language->assertion), 1);
    EACH (TestSite, test, old) {
        test->is_replaced = !test->partner && (spare || gained >= 0);
        spare -= test->is_replaced && spare;
    }
}

static void report_removals(GPtrArray *findings, const GPtrArray *old)
{
    guint uncompared = 0;
    EACH (const TestSite, test, old) {
        uncompared += test->is_uncompared;
        if (test->partner || test->is_uncompared)
            continue;
        Finding *finding = findings_add(
            findings, FINDING_TEST_REMOVED, test->source->path,
            source_line(test->source, test->place->definition),
            "'%s' is gone, and no other test has its name or its content", test->place->name);
        finding->is_replaced = test->is_replaced;
        finding->test = g_strdup(test->place->name);
    }
    if (uncompared)
        findings_add(
            findings, FINDING_TEST_REMOVED, NULL, 0,
            "inconclusive: too many tests changed to tell whether %u of them were removed or only renamed and edited",
            uncompared)
            ->is_strong = false;
}

/* The names to which the old text gives a value outside any test, and the new one does not. */
static GPtrArray *revalued_names(const Source *old, const Source *new)
{
    GPtrArray *names = strings_new();
    EACH_MATCH (
        match, "^(?:(?:export|const|let|var|static) )*(\\w+)[^=(\\n]*=.*(?:\\n[ \\t)\\]}].*)*+\\n?",
        old->code) {
        g_autofree char *statement = g_match_info_fetch(match, 0);
        if (names->len < 100 && !strstr(new->code, statement))
            g_ptr_array_add(names, g_match_info_fetch(match, 1));
    }
    return names;
}

static char *text_between(const TestSite *test, size_t start, size_t end)
{
    return g_strndup(test->source->code + start, end - start);
}

/* An expectation may also stand in a decorator, or in a constant. */
static void list_edited(GPtrArray *edited, const GPtrArray *old)
{
    const Source *source = NULL;
    g_autoptr(GPtrArray) names = NULL;
    EACH (const TestSite, test, old) {
        const TestSite *now = test->partner;
        if (now && (!names || test->source != source)) {
            g_clear_pointer(&names, g_ptr_array_unref);
            names = revalued_names(source = test->source, now->source);
        }
        g_autofree char *text = text_between(test, test->place->start, test->place->end),
                        *above = now ? text_between(now, now->place->start, now->place->definition)
                                     : NULL;
        bool is_edited = !now || strlen(above) != test->place->definition - test->place->start ||
                         !g_str_has_prefix(text, above);
        for (guint i = 0; !is_edited && i < names->len; i++)
            is_edited = word_find(text, names->pdata[i]);
        if (is_edited)
            edited_tests_add(edited, test->source->path, test->place->name);
    }
}

int findings_from_tests(GPtrArray *findings, GPtrArray *edited_old, const GArray *revisions)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new_with_free_func(test_free),
                         new = g_ptr_array_new_with_free_func(test_free);
    for (guint i = 0; i < revisions->len; i++) {
        const Revision *revision = &g_array_index(revisions, Revision, i);
        add_tests(old, revision, revision->old);
        add_tests(new, revision, revision->new);
    }
    pair_by_key(old, new, SAME_FILE_AND_TEXT);
    if (edited_old)
        list_edited(edited_old, old);
    g_autoptr(GPtrArray) edited = g_ptr_array_new();
    EACH (TestSite, test, new)
        if (!test->partner)
            g_ptr_array_add(edited, test);
    pair_by_key(old, new, SAME_FILE);
    pair_by_key(old, new, SAME_NAME);
    pair_by_key(old, new, SAME_BODY);
    pair_by_words(old, edited);
    find_replacements(old, new);

    report_removals(findings, old);
    report_skips(findings, revisions, old, new);
    report_weakening(findings, revisions, old);
    int rewritten = 0;
    EACH (const TestSite, test, old)
        rewritten += test->partner ? test->partner->partner != test : test->is_replaced;
    return rewritten;
}
