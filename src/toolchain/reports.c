/* Finding the JUnit reports that a run wrote. They are usually ignored, so no snapshot has them. */
#include "internal.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>

typedef struct {
    GHashTable *found;
    size_t base_length;
    const char *glob, *shallow_glob; /* below the base; empty for all XML files */
} Search;

static bool is_wanted(const Search *search, const char *path)
{
    if (!*search->glob)
        return strlen(path) == search->base_length || g_str_has_suffix(path, ".xml");
    const char *below = path + MIN(strlen(path), search->base_length + 1);
    return fnmatch(search->glob, below, 0) == 0 || fnmatch(search->shallow_glob, below, 0) == 0;
}

static void visit(const Search *search, const char *path)
{
    struct stat status;
    if ((strlen(path) == search->base_length ? stat : lstat)(path, &status) < 0)
        return;
    if (S_ISREG(status.st_mode) && is_wanted(search, path))
        g_hash_table_insert(search->found, g_strdup(path),
                            g_strdup_printf("%" PRId64 ".%09ld", (int64_t)status.st_mtim.tv_sec,
                                            status.st_mtim.tv_nsec));
    g_autoptr(GDir) folder = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        if (!g_str_equal(name, ".git") && !g_str_equal(name, "node_modules"))
            visit(search, child);
    }
}

GHashTable *reports_list(const char *dir, const GPtrArray *globs)
{
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    EACH (const char, glob, globs) {
        size_t literal = strcspn(glob, "*?[");
        while (glob[literal] && literal && glob[literal - 1] != '/')
            literal--;
        g_autofree char *start = g_strndup(glob, literal),
                        *base = g_canonicalize_filename(start, dir);
        g_autofree char *shallow =
            g_regex_replace_literal(pattern("\\*\\*/"), glob + literal, -1, 0, "", 0, NULL);
        visit(&(Search){ found, strlen(base), glob + literal, shallow }, base);
    }
    return found;
}

static void remark_unreadable(Run *run, const char *dir, const char *path, const char *cause)
{
    g_free(run->remark);
    run->remark = g_strdup_printf("the JUnit report '%s' is unreadable: %s",
                                  path_is_within(path, dir) ? path + strlen(dir) + 1 : path, cause);
}

/* The counts and names serve if there are more tests than a list takes. */
typedef struct {
    const RunFolder *folder;
    TestList *tests;
    Counts counts;
    GPtrArray *failing;
} Reading;

static void add_case(const JunitCase *test, void *data)
{
    Reading *reading = data;
    g_autofree char *id = g_strconcat(test->class, *test->class ? "." : "", test->name, NULL);
    g_autofree char *file = run_folder_path(reading->folder, test->file);
    test_list_add(reading->tests, (Test){ id, file, test->outcome, TEST_PLAIN });
    reading->counts.passed += test->outcome == TEST_PASSED;
    reading->counts.skipped += test->outcome == TEST_SKIPPED;
    reading->counts.failed += test->outcome == TEST_FAILED;
    if (test->outcome == TEST_FAILED && reading->failing->len < MAX_FAILING_NAMES)
        g_ptr_array_add(reading->failing, text_as_name(id, 500));
}

void reports_read(Run *run, const RunFolder *folder, const char *dir, const GPtrArray *globs,
                  GHashTable *before)
{
    if (!globs->len)
        return;
    g_autoptr(GHashTable) after = reports_list(dir, globs);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(after), (GCompareFunc)g_strcmp0);
    g_autoptr(GPtrArray) failing = strings_new();
    g_autoptr(TestList) tests = test_list_new();
    Reading reading = { .folder = folder, .tests = tests, .failing = failing };
    Millis began = clock_now() - run->duration - 5 * SECOND; /* allows for a coarse file system */
    bool has_report = false;
    const char *stranger = NULL; /* XML of another kind, such as failsafe-summary.xml */
    for (const GList *item = paths; item; item = item->next) {
        const char *path = item->data, *modified = g_hash_table_lookup(after, path);
        if (g_ascii_strtoll(modified, NULL, 10) * SECOND < began ||
            (before && g_strcmp0(modified, g_hash_table_lookup(before, path)) == 0))
            continue;
        g_autoptr(GError) problem = NULL;
        if (junit_read(path, add_case, &reading, &problem)) {
            has_report = true;
        } else if (problem->domain == junit_no_suite_quark()) {
            stranger = path;
        } else {
            /* Counts from only some of the reports would be a guess. */
            remark_unreadable(run, dir, path, problem->message);
            return;
        }
    }
    if (!has_report) {
        if (stranger)
            remark_unreadable(run, dir, stranger, "it has no test suite");
        return;
    }
    /* What was said of the counts in its output no longer holds. */
    g_clear_pointer(&run->remark, g_free);
    if (!tests->is_overfull) {
        tests->is_reported = true;
        tests->is_coarse = run->tests && run->tests->is_coarse;
        tests->stopped = run->tests ? g_strdup(run->tests->stopped) : NULL;
        run_set_tests(run, tests);
        return;
    }
    g_clear_pointer(&run->tests, test_list_unref);
    run->counts = reading.counts;
    g_ptr_array_set_size(run->failing, 0);
    EACH (const char, name, failing)
        g_ptr_array_add(run->failing, g_strdup(name));
}

typedef struct {
    const Runner *runner;
    const RunFolder *folder;
    const char *module;
    TestList *tests;
} Unasked;

static void add_unasked(const JunitCase *test, void *data)
{
    const Unasked *unasked = data;
    unasked->runner->add_reported(unasked->tests, test, unasked->folder, unasked->module);
}

TestList *reports_of_runner(const Runner *runner, const RunFolder *folder)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    visit(&(Search){ found, strlen(folder->files), "", "" }, folder->files);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(found), (GCompareFunc)g_strcmp0);
    g_autoptr(TestList) tests = test_list_new();
    for (const GList *item = paths; item; item = item->next) {
        const char *path = item->data;
        g_autofree char *module =
            pattern_capture(runner->reports, path + strlen(folder->files) + 1);
        double modified = g_ascii_strtod(g_hash_table_lookup(found, path), NULL) * SECOND;
        if (module && modified > (double)folder->began &&
            modified < (double)(clock_now() + SECOND) &&
            !junit_read(path, add_unasked, &(Unasked){ runner, folder, module, tests }, NULL))
            return NULL;
    }
    return tests->tests->len ? g_steal_pointer(&tests) : NULL;
}
