/* Each test that a verbose `go test` prints. A package is named after its tests, and a parent's
 * result comes before its subtests', so they are held until the package ends. */
#include "internal.h"

#define MAX_DEPTH 32

typedef struct {
    char *id;
    TestOutcome outcome;
    bool has_logged, has_failed_subtest;
} Result;

typedef struct {
    GHashTable *running; /* each name, and whether it has logged */
    char *speaker;       /* the test whose log is being printed */
    GPtrArray *results;
    Result *last[MAX_DEPTH]; /* at each depth */
    bool has_verdict;
} Package;

static void result_free(void *result)
{
    g_free(((Result *)result)->id);
    g_free(result);
}

static void package_clear(void *data)
{
    Package *package = data;
    g_clear_pointer(&package->running, g_hash_table_unref);
    g_clear_pointer(&package->results, g_ptr_array_unref);
    g_free(package->speaker);
    *package = (Package){ 0 };
}

static Package *package_of(Listing *listing)
{
    Package *package = listing_state(listing, sizeof *package, package_clear);
    if (!package->running) {
        package->running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        package->results = g_ptr_array_new_with_free_func(result_free);
    }
    return package;
}

/* NULL unless the package is in the module in which the command begins. */
static char *package_folder(const RunFolder *folder, const char *package)
{
    g_autofree char *dir = g_strdup(folder->dir);
    while (dir && path_is_within(dir, folder->root) && strlen(dir) > 1) {
        g_autofree char *path = g_build_filename(dir, "go.mod", NULL),
                        *text = run_folder_text(folder, path);
        if (text) {
            g_autofree char *module = pattern_capture("^\\s*module\\s+\"?([^\\s\"]+)", text);
            return module && path_is_within(package, module)
                       ? g_build_filename(dir, package + strlen(module), NULL)
                       : NULL;
        }
        g_autofree char *child = dir;
        dir = g_path_get_dirname(child);
    }
    return NULL;
}

/* The file of each function in a folder's tests; NULL for one that several files define. */
static GHashTable *files_of_functions(const RunFolder *folder, const char *dir)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) paths = run_folder_list(folder, dir);
    EACH (const char, path, paths) {
        g_autofree char *text =
            g_str_has_suffix(path, "_test.go") ? run_folder_text(folder, path) : NULL;
        EACH_MATCH (match, "^func ([^\\s(]+)\\(", text ? text : "") {
            char *function = g_match_info_fetch(match, 1);
            g_hash_table_insert(files, function,
                                g_hash_table_contains(files, function) ? NULL : g_strdup(path));
        }
    }
    return files;
}

/* Go does not say why a parent failed. One that logged something may have failed by itself too. */
static void end_package(Listing *listing, const char *name)
{
    Package *package = package_of(listing);
    g_autofree char *dir =
        name && package->results->len ? package_folder(listing->folder, name) : NULL;
    g_autoptr(GHashTable) files = files_of_functions(listing->folder, dir);
    EACH (const Result, result, package->results) {
        g_autofree char *function = g_strndup(result->id, strcspn(result->id, "/"));
        if (!result->has_failed_subtest || result->has_logged)
            listing_add(listing, (Test){ result->id, g_hash_table_lookup(files, function),
                                         result->outcome, TEST_PLAIN });
    }
    package_clear(package);
}

static void hear_result(Listing *listing, Package *package, const GMatchInfo *match)
{
    g_autofree char *id = match_group(match, "id"), *before = match_group(match, "before");
    size_t depth = strspn(before, " ") / 4;
    void *has_logged;
    /* Such a line may be part of a log. If it is not, the run is not verbose. */
    if ((depth && !strchr(id, '/')) ||
        !g_hash_table_lookup_extended(package->running, id, NULL, &has_logged)) {
        listing->is_lost |= !*before;
        return;
    }
    if ((listing->is_lost |= depth >= MAX_DEPTH || package->results->len > MAX_TESTS))
        return;
    g_hash_table_remove(package->running, id);
    Result *result = g_new(Result, 1);
    *result = (Result){ g_steal_pointer(&id), match_outcome(match), !!has_logged, false };
    g_ptr_array_add(package->results, result);
    package->last[depth] = result;
    if (depth && package->last[depth - 1] && result->outcome == TEST_FAILED)
        package->last[depth - 1]->has_failed_subtest = true;
    if (!*before)
        listing_count(listing, result->outcome);
}

static void hear_package(Listing *listing, Package *package, const GMatchInfo *match)
{
    g_autofree char *name = match_group(match, "package");
    if (match_has(match, "unloaded")) {
        listing_add(listing, (Test){ name, NULL, TEST_FAILED, TEST_UNLOADED });
        listing_count(listing, TEST_FAILED);
    } else if (!match_has(match, "empty")) {
        listing->is_lost |= !package->results->len;
        if (!package->has_verdict && !listing->tests->stopped)
            listing->tests->stopped = g_strdup(GO_PACKAGE_DIED);
    }
    end_package(listing, name);
}

void go_hear(Listing *listing, const GMatchInfo *match)
{
    Package *package = package_of(listing);
    char *speaker = match_group(match, "speaker");
    if (speaker) {
        g_free(package->speaker);
        package->speaker = speaker;
        package->has_verdict = false;
        if (match_has(match, "run"))
            g_hash_table_insert(package->running, g_strdup(speaker), NULL);
        listing->is_lost |= g_hash_table_size(package->running) > MAX_TESTS;
    } else if (match_has(match, "id")) {
        hear_result(listing, package, match);
    } else if (match_has(match, "package")) {
        hear_package(listing, package, match);
    } else if (match_has(match, "verdict")) {
        package->has_verdict = true;
    } else if (package->speaker && g_hash_table_contains(package->running, package->speaker)) {
        g_hash_table_insert(package->running, g_strdup(package->speaker), package);
    }
}

/* A test program that is run by itself names no package. */
void go_hear_end(Listing *listing)
{
    const Package *package = package_of(listing);
    listing->is_lost |=
        g_hash_table_size(package->running) || (package->results->len && !package->has_verdict);
    end_package(listing, NULL);
}
