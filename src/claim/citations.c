/* Looks up what a judge cites, in the judged tree and in the runs on it. A citation fails only if
 * it is known to name nothing, or something that did not pass. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_SEARCHED_FILES 5000

struct Sources {
    Workspace *workspace;
    const ClaimRecord *record;
    /* Each is filled when it is first needed. */
    GPtrArray *paths;
    GHashTable *path_by_ending; /* of each file, after any of its slashes; and each folder */
    GPtrArray *lists;           /* the TestLists of the runs on this tree */
    GHashTable *tests;          /* GPtrArrays of Tests, by each ending of their ids */
    GHashTable *line_counts;    /* by path */
    GHashTable *words;          /* whether the tree holds each that was sought */
};

Sources *sources_new(Workspace *workspace, const ClaimRecord *record)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        .workspace = workspace,
        .record = record,
        .line_counts = g_hash_table_new(g_str_hash, g_str_equal),
        .words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return sources;
}

void sources_free(Sources *sources)
{
    if (!sources)
        return;
    g_clear_pointer(&sources->path_by_ending, g_hash_table_unref);
    g_clear_pointer(&sources->tests, g_hash_table_unref);
    g_clear_pointer(&sources->lists, g_ptr_array_unref);
    g_clear_pointer(&sources->paths, g_ptr_array_unref);
    g_hash_table_unref(sources->line_counts);
    g_hash_table_unref(sources->words);
    g_free(sources);
}

/* ---- Messages and runs ---- */

static bool find_message(const Sources *sources, Citation *citation)
{
    int number = pattern_number(
        "(?i)\\A(?:(?:the )?user(?:'s)? )?(?:message|amendment) #?(\\d{1,6})", citation->text);
    if (number == UNKNOWN)
        return false;
    citation->kind = CITED_MESSAGE;
    citation->number = number;
    citation->status =
        addition_spoken(sources->record->additions, (guint)number) ? STATUS_MET : STATUS_FAILED;
    return true;
}

/* A run on the old code is cited for its failure. */
static Status status_of_run(const Run *run, const ClaimRecord *record)
{
    if (run->is_inconclusive ||
        (run->view == VIEW_SUBMITTED && !object_id_equal(&run->tree, &record->iteration->tree)))
        return STATUS_UNKNOWN;
    if (run->view == VIEW_BASELINE || run->view == VIEW_NEW_TESTS ||
        run_passed(run, record->goal->spec.settings.allow_failing))
        return STATUS_MET;
    return run_failed(run) ? STATUS_FAILED : STATUS_UNKNOWN;
}

static bool find_run(const Sources *sources, Citation *citation)
{
    const ClaimRecord *record = sources->record;
    int number = pattern_number("(?i)\\Arun #?(\\d{1,6})\\b", citation->text),
        iteration = pattern_number("(?i) of iteration (\\d{1,6})", citation->text);
    if (number == UNKNOWN)
        return false;
    citation->kind = CITED_RUN;
    citation->status = STATUS_FAILED;
    EACH (const NumberedRun, numbered, record->runs) {
        if (numbered->number != (guint)number)
            continue;
        if (numbered->run->iteration == (iteration == UNKNOWN ? record->iteration->n : iteration)) {
            citation->status = status_of_run(numbered->run, record);
            citation->number = iteration == UNKNOWN ? number : 0;
            break;
        }
        if (iteration == UNKNOWN)
            citation->status = STATUS_UNKNOWN;
    }
    return true;
}

/* ---- Tests ---- */

static void index_test(GHashTable *index, const Test *test, size_t length)
{
    for (const char *name = test->id; name < test->id + length; name++) {
        if (name > test->id && (!strchr(":./ #>", name[-1]) || strchr(":./ #>", *name)))
            continue;
        g_autofree char *key = g_strndup(name, length - (size_t)(name - test->id));
        GPtrArray *found = g_hash_table_lookup(index, key);
        if (!found)
            g_hash_table_insert(index, g_steal_pointer(&key), found = g_ptr_array_new());
        g_ptr_array_add(found, GSIZE_TO_POINTER(test));
    }
}

static const GPtrArray *tests_named(Sources *sources, const char *name)
{
    if (sources->tests)
        return g_hash_table_lookup(sources->tests, name);
    sources->lists = g_ptr_array_new_with_free_func((GDestroyNotify)test_list_unref);
    sources->tests =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    EACH (const NumberedRun, numbered, sources->record->runs) {
        const Run *run = numbered->run;
        TestList *list = run->view == VIEW_SUBMITTED &&
                                 object_id_equal(&run->tree, &sources->record->iteration->tree)
                             ? ledger_run_tests(sources->workspace->ledger, run->id)
                             : NULL;
        if (!list)
            continue;
        g_ptr_array_add(sources->lists, list);
        EACH_TEST (test, list) {
            index_test(sources->tests, test, strlen(test->id));
            if (strchr(test->id, '[')) /* a name stands for all of its parameters */
                index_test(sources->tests, test, strcspn(test->id, "["));
        }
    }
    return g_hash_table_lookup(sources->tests, name);
}

static bool find_test(Sources *sources, Citation *citation, const char *name)
{
    const GPtrArray *tests = tests_named(sources, name);
    if (!tests)
        return false;
    guint counts[N_TEST_OUTCOMES] = { 0 };
    const char *file = ((const Test *)tests->pdata[0])->file;
    EACH (const Test, test, tests) {
        counts[test->outcome]++;
        file = g_strcmp0(file, test->file) == 0 ? file : NULL;
    }
    citation->kind = CITED_TEST;
    citation->path = g_strdup(file);
    citation->status = !counts[TEST_PASSED]  ? STATUS_FAILED
                       : counts[TEST_FAILED] ? STATUS_UNKNOWN
                                             : STATUS_MET;
    return true;
}

/* ---- Files ---- */

static char several[] = ""; /* stands for a folder, or for an ending that two paths share */

static void index_path(GHashTable *index, char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        const char *other = g_hash_table_lookup(index, slash + 1);
        if (g_strcmp0(other, slash + 1) != 0)
            g_hash_table_insert(index, g_strdup(slash + 1), other ? several : path);
        g_hash_table_insert(index, g_strndup(path, (size_t)(slash - path)), several);
    }
    g_hash_table_insert(index, g_strdup(path), path);
}

/* The judge may name a file from the root, from the goal's folder or by its last parts. */
static char *path_named(Sources *sources, const char *name)
{
    const GoalSpec *spec = &sources->record->goal->spec;
    if (!sources->path_by_ending) {
        sources->path_by_ending = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        sources->paths =
            store_paths(sources->workspace->store, &sources->record->iteration->tree, NULL);
        for (guint i = 0; sources->paths && i < sources->paths->len; i++)
            index_path(sources->path_by_ending, sources->paths->pdata[i]);
    }
    for (const char *const *from = LIST(spec->root, spec->dir); *from; from++) {
        g_autofree char *whole = g_canonicalize_filename(name, *from);
        size_t length = strlen(spec->root);
        char *found = path_is_within(whole, spec->root) && whole[length]
                          ? g_hash_table_lookup(sources->path_by_ending, whole + length + 1)
                          : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static bool has_line(Sources *sources, char *path, int line)
{
    void *count = g_hash_table_lookup(sources->line_counts, path);
    if (!count) {
        g_autofree char *text =
            store_text(sources->workspace->store, &sources->record->iteration->tree, path);
        int lines = text ? 1 : G_MAXINT;
        for (const char *at = text; at && (at = strchr(at, '\n')) && at[1]; at++)
            lines++;
        g_hash_table_insert(sources->line_counts, path, count = GINT_TO_POINTER(lines));
    }
    return line <= GPOINTER_TO_INT(count);
}

/* That a file is gone may be just what was asked. */
static const Change *removal_of(const ClaimRecord *record, const char *name)
{
    g_autofree char *ending = g_strconcat("/", name, NULL);
    EACH (const Change, change, record->changes)
        if ((change->kind == CHANGE_DELETED || change->kind == CHANGE_RENAMED) &&
            (g_str_equal(change->old_path, name) || g_str_has_suffix(change->old_path, ending)))
            return change;
    return NULL;
}

static bool find_file(Sources *sources, Citation *citation, const char *name, int line)
{
    char *path = path_named(sources, name);
    const Change *removal = path ? NULL : removal_of(sources->record, name);
    if (!path && !removal)
        return false;
    citation->kind = CITED_FILE;
    citation->status = STATUS_MET;
    citation->path = removal ? g_strdup(removal->path) : *path ? g_strdup(path) : NULL;
    citation->number = path && *path ? MAX(line, 0) : 0;
    if (citation->number && !has_line(sources, path, line))
        citation->status = STATUS_FAILED;
    return true;
}

/* ---- The rest ---- */

static bool tree_holds(Sources *sources, const char *word)
{
    void *known;
    if (g_hash_table_lookup_extended(sources->words, word, NULL, &known))
        return known;
    bool holds = !sources->paths || sources->paths->len > MAX_SEARCHED_FILES;
    for (guint i = 0; !holds && i < sources->paths->len; i++) {
        g_autofree char *text = store_text(
            sources->workspace->store, &sources->record->iteration->tree, sources->paths->pdata[i]);
        holds = text && strstr(text, word);
    }
    g_hash_table_insert(sources->words, g_strdup(word), GINT_TO_POINTER(holds));
    return holds;
}

/* One word, spelled as a path or an identifier is, that nothing in the tree or on the disk has. */
static bool is_invented(Sources *sources, const char *name, bool has_line_number)
{
    const GoalSpec *spec = &sources->record->goal->spec;
    g_autofree char *on_disk = g_canonicalize_filename(name, spec->root);
    if (!sources->paths || file_exists(on_disk) || strchr(name, ' ') || strstr(name, "://"))
        return false;
    g_autofree char *last = pattern_capture("(?:::|#|\\.(?=\\w{5,}\\z))(\\w+)\\z", name);
    return pattern_matches("\\A[\\w./:#-]+\\z", name) &&
           pattern_matches("\\w[_./:]+\\w|[a-z][A-Z]", name) &&
           (has_line_number || !tree_holds(sources, last ? last : name));
}

static void look_up(Sources *sources, Citation *citation)
{
    if (find_message(sources, citation) || find_run(sources, citation))
        return;
    /* Less a link's target, what encloses it, a remark, or the brackets of a call. */
    g_autofree char *inner = pattern_capture(
        "\\A(?|\\[(.+?)\\]\\(.*\\)|\\[(.+)\\]|\\((.+)\\)|<(.+)>|'(.+)'|\"(.+)\")\\z",
        citation->text);
    g_autofree char *bare =
        pattern_replace(" \\(.*\\)\\z|\\(\\)\\z", inner ? inner : citation->text, "");
    if (!bare)
        return;
    g_autofree char *file =
        pattern_capture("(?i)\\A(.*?[^\\s:])(?::L?|#L| lines? )\\d{1,9}(?:\\W|\\z)", bare);
    int line = pattern_number("(?i)[^\\s:](?::L?|#L| lines? )(\\d{1,9})(?:\\W|\\z)", bare);
    g_autofree char *in_file = pattern_capture("\\A\\S+\\.\\w+::?(\\w\\S*)\\z", bare);
    if (find_file(sources, citation, file ? file : bare, line) ||
        find_test(sources, citation, citation->text) || find_test(sources, citation, bare) ||
        (!file && in_file && find_test(sources, citation, in_file)))
        return;
    if (is_invented(sources, file ? file : bare, file))
        citation->status = STATUS_FAILED;
}

void citations_check(Citations *citations, void *sources)
{
    EACH (Citation, citation, citations)
        look_up(sources, citation);
}
