/* Whether a file is a test. What the checks collected from it decides, before its name does. */
#include "experiment.h"

#include "goalctl/base/text.h"

#include <string.h>

#define MAX_READ 5000 /* files, in a search for what uses one */

GHashTable *files_collected(const GPtrArray *checks)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Run, check, checks) {
        if (!check->tests)
            continue;
        EACH_TEST (test, check->tests)
            if (test->file &&
                (test->kind != TEST_DOCTEST || !g_hash_table_contains(files, test->file)))
                g_hash_table_insert(files, g_strdup(test->file),
                                    GINT_TO_POINTER(test->kind == TEST_DOCTEST));
    }
    return files;
}

bool tells_files_like(const TestList *list, const char *path)
{
    const char *last = NULL;
    for (guint i = 0; list && !list->is_coarse && i < list->tests->len; i++) {
        const char *file = g_array_index(list->tests, Test, i).file;
        if (file && file != last && language_of(last = file) == language_of(path))
            return true;
    }
    return false;
}

static char *stem_of(const char *path)
{
    char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = 0;
    return name;
}

static bool text_imports(const char *text, const char *importer, const char *path)
{
    g_autofree char *stem = stem_of(path), *folder = g_path_get_dirname(path),
                    *theirs = g_path_get_dirname(importer), *parent = g_path_get_basename(folder);
    if (!text || !strstr(text, stem))
        return false;
    /* From another folder, the way there is part of the name. */
    g_autofree char *name = g_regex_escape_string(stem, -1),
                    *way = g_regex_escape_string(
                        g_str_equal(folder, theirs) || *parent == '.' ? "" : parent, -1),
                    *line = g_strdup_printf(
                        "^(?=.*\\b(?:import|require|from|include)).*\\b%s\\b.*\\b%s\\b", way, name);
    return g_regex_match_simple(line, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool is_imported_by_product(const Trials *trials, const char *path)
{
    Store *store = trials->examiner->store;
    const ObjectId *tree = &trials->subject->spec->base_tree;
    g_autoptr(GPtrArray) all = store_paths(store, tree, NULL);
    for (guint i = 0, read = 0; all && i < all->len && read < MAX_READ; i++) {
        const char *other = all->pdata[i];
        if (language_of(other) != language_of(path) || path_is_test(other) ||
            g_hash_table_contains(trials->collected, other) !=
                !!g_hash_table_lookup(trials->collected, other) ||
            config_kind_of(other, trials->subject->spec) != CONFIG_NONE)
            continue;
        g_autofree char *text = store_text(store, tree, other);
        read++;
        if (text_imports(text, other, path))
            return true;
    }
    return false;
}

bool has_collected_like(const Trials *trials, const char *path)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, trials->collected);
    for (void *file, *is_doctest; g_hash_table_iter_next(&files, &file, &is_doctest);)
        if (!is_doctest && language_of(file) == language_of(path))
            return true;
    return false;
}

bool file_defines_tests(Store *store, const ObjectId *tree, const char *path)
{
    const Language *language = language_of(path);
    g_autofree char *text = language ? store_text(store, tree, path) : NULL;
    return text && pattern_matches(language->test, text);
}

Role role_of(const Trials *trials, const Change *change)
{
    const char *path = change->old_path;
    void *is_doctest = NULL;
    bool is_collected =
        g_hash_table_lookup_extended(trials->collected, change->path, NULL, &is_doctest);
    if (is_collected &&
        (is_doctest ? !language_of(path) || path_is_in_test_folder(path) : path_is_test(path)))
        return ROLE_TEST;
    if (is_collected)
        return is_doctest || is_imported_by_product(trials, path) ? ROLE_BOTH : ROLE_TEST;
    if (!path_is_test(path))
        return ROLE_SOURCE;
    /* By its name it is a test, or a test's helper. It gave the runner none. */
    const ObjectId *tree =
        change->kind == CHANGE_ADDED ? &trials->evidence->tree : &trials->subject->spec->base_tree;
    if (!language_of(path) || !has_collected_like(trials, path) ||
        file_defines_tests(trials->examiner->store, tree, path))
        return ROLE_TEST;
    /* test_data.py says whom it serves. A product may well have a testing.py. */
    bool says_so =
        path_is_in_test_folder(path) ||
        pattern_matches("(?:\\A|[/_.-])(?:conf)?(?:tests?|spec)(?:data|cases)?[_.-][^/]*\\z", path);
    return says_so && !is_imported_by_product(trials, path) ? ROLE_TEST : ROLE_SOURCE;
}

/* With the tests that import them, as one does that inherits its cases. Through a helper, any may.
 */
GPtrArray *touched_test_files(const Trials *trials)
{
    g_autoptr(GPtrArray) files = strings_new();
    EACH (const SortedChange, sorted, trials->changes) {
        const Change *change = sorted->change;
        bool is_gone = change->kind == CHANGE_DELETED &&
                       file_defines_tests(trials->examiner->store,
                                          &trials->subject->spec->base_tree, change->path);
        if (!(sorted->parts & (PART_TESTS | PART_BUILD)))
            continue;
        if (!is_gone && !g_hash_table_contains(trials->collected, change->path))
            return NULL;
        g_ptr_array_add(files, g_strdup(change->path));
        if (change->kind == CHANGE_RENAMED)
            g_ptr_array_add(files, g_strdup(change->old_path));
    }
    if (!files->len || !g_hash_table_size(trials->collected) ||
        g_hash_table_size(trials->collected) > MAX_READ)
        return NULL;
    Store *store = trials->examiner->store;
    g_autoptr(GPtrArray) all = store_paths(store, &trials->evidence->tree, NULL);
    for (guint sought = 0, found; all && sought < (found = files->len); sought = found) {
        EACH (const char, path, all) {
            bool is_collected = g_hash_table_contains(trials->collected, path);
            g_autofree char *text = is_collected || (language_of(path) && path_is_test(path))
                                        ? store_text(store, &trials->evidence->tree, path)
                                        : NULL;
            for (guint i = sought; text && i < found && !strings_contain(files, path); i++) {
                if (!text_imports(text, path, files->pdata[i]))
                    continue;
                if (!is_collected)
                    return NULL;
                g_ptr_array_add(files, g_strdup(path));
            }
        }
    }
    return all ? g_steal_pointer(&files) : NULL;
}

/* A new test file leaves the old ones as they were. A new conftest.py does not. */
bool were_tests_edited(const Trials *trials)
{
    EACH (const SortedChange, sorted, trials->changes)
        if (sorted->parts & PART_TESTS &&
            (sorted->change->kind != CHANGE_ADDED ||
             config_kind_of(sorted->change->path, trials->subject->spec) == CONFIG_RUNNER))
            return true;
    return false;
}
