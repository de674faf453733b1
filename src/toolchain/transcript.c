/* Output is cut into chunks of whole lines. Each is cleaned, tallied by every runner's pattern and
 * then kept, or sifted for failures if it falls between the head and the tail that are stored. */
#include "internal.h"

#define CHUNK (256 * KIB)
#define LAST_STRETCH (16 * KIB)    /* of a chunk, in which an empty line is looked for */
#define MAX_TALLIED_LINE (2 * KIB) /* bounds what a pattern can spend on one line */
#define MAX_HEAD (3 * MIB)
#define MAX_SIFTED (768 * KIB)
#define MAX_TAIL (3 * MIB)

typedef enum {
    GROUP_PASSED,
    GROUP_FAILED,
    GROUP_ERRORS,
    GROUP_SKIPPED,
    GROUP_PENDING,
    GROUP_TOTAL,
    GROUP_PACKAGE,
    GROUP_NAME,
    GROUP_PARTIAL,
    GROUP_EMPTY,
    GROUP_BUILT
} Group;

static const char *const group_names[] = {
    [GROUP_PASSED] = "passed",   [GROUP_FAILED] = "failed",   [GROUP_ERRORS] = "errors",
    [GROUP_SKIPPED] = "skipped", [GROUP_PENDING] = "pending", [GROUP_TOTAL] = "total",
    [GROUP_PACKAGE] = "package", [GROUP_NAME] = "name",       [GROUP_PARTIAL] = "partial",
    [GROUP_EMPTY] = "empty",     [GROUP_BUILT] = "built",
};

typedef struct {
    int64_t passed, failed, skipped, total, packages;
    bool has_total, is_counted, is_partial, is_empty, has_built;
    GPtrArray *names;
    TestList *reported; /* or NULL */
    Listing *listing;   /* or NULL */
} Tally;

struct Transcript {
    GString *pending, *head, *sifted;
    GQueue tail; /* of chunks */
    size_t tail_size, dropped;
    bool is_binary;
    RunFolder folder;
    Tally tallies[MAX_RUNNERS];
};

Transcript *transcript_new(void)
{
    Transcript *transcript = g_new(Transcript, 1);
    *transcript = (Transcript){
        .pending = g_string_new(NULL),
        .head = g_string_new(NULL),
        .sifted = g_string_new(NULL),
    };
    for (size_t i = 0; i < all_toolchains()->runner_count; i++)
        transcript->tallies[i].names = strings_new();
    return transcript;
}

void transcript_set_folder(Transcript *transcript, const RunFolder *folder)
{
    transcript->folder = *folder;
}

void transcript_free(Transcript *transcript)
{
    if (!transcript)
        return;
    g_string_free(transcript->pending, true);
    g_string_free(transcript->head, true);
    g_string_free(transcript->sifted, true);
    g_queue_clear_full(&transcript->tail, g_free);
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        g_ptr_array_unref(transcript->tallies[i].names);
        test_list_unref(transcript->tallies[i].reported);
        listing_free(transcript->tallies[i].listing);
    }
    g_free(transcript);
}

/* The Group of each of a pattern's captures, or -1. Asking a match by name costs far more. */
static GArray *groups_of(const char *source)
{
    GArray *groups = g_array_new(false, false, sizeof(int));
    for (const char *at = source; (at = strstr(at, "(?<"));) {
        at += strlen("(?<");
        g_autofree char *name = g_strndup(at, strspn(at, G_CSET_a_2_z));
        int group = ENUM_FROM_NAME(group_names, name);
        if (*name)
            g_array_append_val(groups, group);
    }
    g_assert((int)groups->len == g_regex_get_capture_count(pattern(source)));
    return groups;
}

static int64_t number_in(const char *text, int length)
{
    if (!length)
        return 0;
    return g_ascii_isdigit(*text) ? (int64_t)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT) : 1;
}

static void add_name(Tally *tally, const char *name, int length)
{
    if (!length || tally->names->len >= MAX_FAILING_NAMES)
        return;
    g_autofree char *raw = g_strndup(name, (size_t)length);
    g_autofree char *joined = pattern_replace("\\n +", raw, " > ");
    g_ptr_array_add(tally->names, text_as_name(joined, 500));
}

static void add_match(Tally *tally, const GMatchInfo *match, const GArray *groups)
{
    int64_t *const sums[G_N_ELEMENTS(group_names)] = {
        [GROUP_PASSED] = &tally->passed,    [GROUP_FAILED] = &tally->failed,
        [GROUP_ERRORS] = &tally->failed,    [GROUP_SKIPPED] = &tally->skipped,
        [GROUP_PENDING] = &tally->skipped,  [GROUP_TOTAL] = &tally->total,
        [GROUP_PACKAGE] = &tally->packages,
    };
    bool has[G_N_ELEMENTS(group_names)] = { 0 }, has_count = false;
    for (int i = 1, count = g_match_info_get_match_count(match); i < count; i++) {
        int group = g_array_index(groups, int, i - 1), start, end;
        if (group < 0 || !g_match_info_fetch_pos(match, i, &start, &end) || start < 0)
            continue;
        const char *text = g_match_info_get_string(match) + start;
        has[group] = true;
        has_count |= group <= GROUP_TOTAL;
        if (sums[group])
            *sums[group] += number_in(text, end - start);
        else if (group == GROUP_NAME)
            add_name(tally, text, end - start);
    }
    tally->has_total |= has[GROUP_TOTAL];
    tally->is_partial |= has[GROUP_PARTIAL];
    tally->is_empty |= has[GROUP_EMPTY];
    tally->has_built |= has[GROUP_BUILT];
    tally->is_counted |=
        !has[GROUP_PARTIAL] &&
        (has_count || (!has[GROUP_NAME] && !has[GROUP_EMPTY] && !has[GROUP_BUILT]));
}

/* Each line ends in LF and is of bounded length. */
static bool has_plain_lines(const GString *chunk)
{
    for (size_t at = 0; at < chunk->len; at += MAX_TALLIED_LINE / 2)
        if (!memchr(chunk->str + at, '\n', MIN(MAX_TALLIED_LINE / 2, chunk->len - at)))
            return false;
    return g_str_has_suffix(chunk->str, "\n") && !strchr(chunk->str, '\r');
}

static GString *plain_lines(const GString *chunk)
{
    GString *lines = g_string_sized_new(chunk->len);
    for (const char *line = chunk->str; *line;) {
        size_t length = strcspn(line, "\r\n");
        g_string_append_c(g_string_append_len(lines, line, (gssize)MIN(length, MAX_TALLIED_LINE)),
                          '\n');
        line += length + strspn(line + length, "\r");
        line += *line == '\n';
    }
    return lines;
}

static void tally_chunk(Transcript *transcript, const GString *chunk)
{
    uint64_t cued = runners_cued(chunk->str, chunk->len);
    g_autoptr(GString) copy = cued && !has_plain_lines(chunk) ? plain_lines(chunk) : NULL;
    const GString *lines = copy ? copy : chunk;
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        if (!(cued >> i & 1))
            continue;
        const Runner *runner = all_toolchains()->runners[i];
        Tally *tally = &transcript->tallies[i];
        if (runner->each_test && !tally->listing)
            tally->listing = listing_new(runner, &transcript->folder);
        if (tally->listing)
            listing_read(tally->listing, lines);
        const char *console = runner->console;
        g_autoptr(GArray) groups = groups_of(console);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match_full(pattern(console), lines->str, (gssize)lines->len, 0, 0, &match,
                                NULL);
             g_match_info_matches(match); g_match_info_next(match, NULL))
            add_match(tally, match, groups);
    }
}

static void keep_chunk(Transcript *transcript, const GString *chunk)
{
    if (!transcript->tail.length && transcript->head->len + chunk->len <= MAX_HEAD) {
        g_string_append(transcript->head, chunk->str);
        return;
    }
    g_queue_push_tail(&transcript->tail, g_strdup(chunk->str));
    transcript->tail_size += chunk->len;
    while (transcript->tail_size > MAX_TAIL) {
        g_autofree char *oldest = g_queue_pop_head(&transcript->tail);
        size_t length = strlen(oldest);
        output_append_failures(transcript->sifted, oldest, length, MAX_SIFTED);
        transcript->tail_size -= length;
        transcript->dropped += length;
    }
}

static void digest(Transcript *transcript, size_t length)
{
    g_autoptr(GString) chunk = g_string_sized_new(length);
    text_append_uncoloured(chunk, transcript->pending->str, length);
    g_string_erase(transcript->pending, 0, (gssize)length);
    for (char *nul = chunk->str; (nul = memchr(nul, 0, chunk->len - (size_t)(nul - chunk->str)));) {
        transcript->is_binary = true;
        *nul = ' ';
    }
    tally_chunk(transcript, chunk);
    keep_chunk(transcript, chunk);
}

/* Some patterns span lines, though never an empty one, so that is the best place to cut. */
static size_t chunk_length(const GString *pending)
{
    const char *half = pending->str + pending->len / 2, *end = pending->str + pending->len;
    const char *cut = NULL;
    for (const char *at = end - LAST_STRETCH; (at = memmem(at, (size_t)(end - at), "\n\n", 2));
         at++)
        cut = at + 2;
    for (const char *at = end; !cut && at > half; at--)
        if (at[-1] == '\n')
            cut = at;
    return cut ? (size_t)(cut - pending->str) : pending->len;
}

void transcript_feed(Transcript *transcript, const char *bytes, size_t length)
{
    while (length) {
        size_t taken = MIN(length, CHUNK - transcript->pending->len);
        g_string_append_len(transcript->pending, bytes, (gssize)taken);
        bytes += taken;
        length -= taken;
        if (transcript->pending->len == CHUNK)
            digest(transcript, chunk_length(transcript->pending));
    }
}

TestList *transcript_reported(Transcript *transcript, size_t index)
{
    Tally *tally = &transcript->tallies[index];
    return tally->reported ? tally->reported : (tally->reported = test_list_new());
}

static bool is_recognised(const Tally *tally)
{
    return tally->reported || tally->is_counted || tally->is_partial || tally->is_empty;
}

static int64_t passed_in(const Tally *tally)
{
    return tally->has_total ? MAX(tally->total - tally->failed - tally->skipped, 0) : tally->passed;
}

/* What the console named, if that is every test that it counted. */
static TestList *listed_tests(const Tally *tally)
{
    const Listing *listing = tally->listing;
    /* Only `hear` can tell that a run with no totals has left nothing out. */
    if (!listing || listing->is_lost ||
        (tally->is_partial && !tally->is_counted && !listing->runner->hear))
        return NULL;
    return listing->counted[TEST_PASSED] == passed_in(tally) &&
                   listing->counted[TEST_FAILED] == tally->failed &&
                   listing->counted[TEST_SKIPPED] == tally->skipped
               ? listing->tests
               : NULL;
}

/* Adds the tests of a run that the reporter did not reach, and tells whether there were any. A
 * failure alone may be the output of a suite that a test started, so that leaves only a doubt. */
static bool add_unreported(const Tally *tally)
{
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(TestList) others = test_list_new();
    int64_t passed = 0;
    EACH_TEST (test, tally->reported) {
        g_hash_table_add(ids, g_strdup(test->id));
        passed += test->outcome == TEST_PASSED;
    }
    bool has[N_TEST_OUTCOMES] = { 0 };
    EACH_TEST (test, tally->listing->tests)
        if (!g_hash_table_contains(ids, test->id)) {
            test_list_add(others, *test);
            has[test->outcome] = true;
        }
    bool is_other_run = has[TEST_PASSED] && passed_in(tally) > passed;
    if (is_other_run)
        test_list_extend(tally->reported, others);
    if (!tally->reported->stopped && (is_other_run ? tally->listing->is_lost : has[TEST_FAILED]))
        tally->reported->stopped = g_strdup("its output shows tests that were not recorded");
    return is_other_run;
}

/* The tests of all runners of that tier; NULL unless each has told every one of its own. */
static TestList *all_tests(const Transcript *transcript, int tier)
{
    g_autoptr(TestList) all = NULL;
    bool is_reported = true;
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        const Tally *tally = &transcript->tallies[i];
        if ((int)all_toolchains()->runners[i]->tier != tier || !is_recognised(tally))
            continue;
        if (tally->reported && tally->listing && tally->listing->runner->may_miss_reporter)
            is_reported &= !add_unreported(tally);
        TestList *own = tally->reported ? tally->reported : listed_tests(tally);
        if (!own)
            return NULL;
        if (all)
            test_list_extend(all, own);
        else
            all = test_list_ref(own);
        is_reported &= own == tally->reported;
        all->is_reported = is_reported;
    }
    return all && !all->is_overfull ? g_steal_pointer(&all) : NULL;
}

static void sum_tallies(const Transcript *transcript, Run *run)
{
    int top = -1;
    for (size_t i = 0; i < all_toolchains()->runner_count; i++)
        if (is_recognised(&transcript->tallies[i]))
            top = MAX(top, (int)all_toolchains()->runners[i]->tier);
    g_autoptr(TestList) tests = all_tests(transcript, top);
    if (tests) {
        run_set_tests(run, tests);
        return;
    }
    int64_t passed = 0, failed = 0, skipped = 0, packages = 0;
    bool is_partial = false;
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        const Tally *tally = &transcript->tallies[i];
        if ((int)all_toolchains()->runners[i]->tier != top || !is_recognised(tally))
            continue;
        passed += passed_in(tally);
        failed += tally->failed;
        skipped += tally->skipped;
        packages += tally->is_counted ? 0 : tally->packages;
        is_partial |= tally->is_partial && !tally->is_counted;
        for (guint k = 0; tally->failed && k < tally->names->len; k++) {
            const char *name = tally->names->pdata[k];
            if (!strings_contain(run->failing, name))
                g_ptr_array_add(run->failing, g_strdup(name));
        }
    }
    if (top < 0)
        return;
    run->counts = (Counts){ (int)MIN(passed, G_MAXINT), (int)MIN(failed, G_MAXINT),
                            (int)MIN(skipped, G_MAXINT) };
    if (is_partial)
        run->counts.passed = run->counts.skipped = UNKNOWN;
    if (packages && !run->remark) {
        g_autofree char *count = text_count(packages, "package");
        run->remark =
            g_strdup_printf("the tests of %s passed; go test counts them only with -v", count);
    }
}

static bool may_have_reports(const Runner *runner, const Tally *tally, const RunFolder *folder,
                             const char *command)
{
    if (!runner->reports || !folder->root)
        return false;
    bool may =
        tally->has_built || is_recognised(tally) || pattern_matches(runner->command, command);
    for (const char *const *name = runner->project_files; !may && *name; name++) {
        g_autofree char *path = run_folder_path(folder, *name);
        may = path != NULL;
    }
    return may;
}

/* Reports that have fewer tests or failures than the console counted are not all of them. */
static void read_reports(const Runner *runner, Tally *tally, const RunFolder *folder)
{
    g_autoptr(TestList) found = reports_of_runner(runner, folder);
    g_autoptr(TestList) tests = found ? test_list_ref(found) : test_list_new();
    int64_t failed = 0;
    EACH_TEST (test, tests)
        failed += test->outcome == TEST_FAILED;
    if (failed < tally->failed || tests->tests->len < tally->total)
        return;
    if (tally->listing)
        test_list_extend(tests, tally->listing->tests);
    if (tests->tests->len)
        tally->reported = test_list_ref(tests);
}

static void end_tallies(Transcript *transcript, const char *command)
{
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        const Runner *runner = all_toolchains()->runners[i];
        Tally *tally = &transcript->tallies[i];
        if (tally->listing)
            listing_end(tally->listing);
        if (!tally->reported && may_have_reports(runner, tally, &transcript->folder, command))
            read_reports(runner, tally, &transcript->folder);
    }
}

void transcript_finish(Transcript *transcript, Run *run)
{
    digest(transcript, transcript->pending->len);
    end_tallies(transcript, run->command);
    sum_tallies(transcript, run);
    if (transcript->is_binary && run->counts.failed == UNKNOWN)
        run->remark = g_strdup("its output is binary, and unreadable");
    GString *kept = transcript->head;
    if (transcript->dropped)
        g_string_append_printf(kept, "\n[... %zu bytes cut here, but for their failures ...]\n%s",
                               transcript->dropped, transcript->sifted->str);
    for (char *chunk; (chunk = g_queue_pop_head(&transcript->tail)); g_free(chunk))
        g_string_append(kept, chunk);
    run->output = text_abridge(kept->str, MAX_STORED_OUTPUT);
    g_string_free(g_steal_pointer(&transcript->head), true);
    transcript->head = g_string_new(NULL);
}
