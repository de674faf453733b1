/* The documents that an objective or a plan names. The agent can edit them, and so what it is
 * judged by. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/model/addition.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_DOCUMENTS 20
#define MAX_IN_FOLDER 10 /* a larger folder is a manual, and no specification */

bool path_is_document(const char *path)
{
    static const char document[] =
        "(?i:\\.(?:md|mdx|markdown|rst|adoc|asciidoc|org|txt|feature)"
        "|(?:^|[/_.-])(?:spec|plan|design|requirements|openapi|swagger)\\.(?:ya?ml|json|html|tex))\\z"
        "|(?:^|/)(?:README|TODO|SPEC|PLAN|DESIGN|ROADMAP)\\z";
    static const char code[] = "(?:^|/)(?:CMakeLists|meson_options|requirements[^/]*)\\.txt\\z";
    return g_regex_match(pattern(document), path, 0, NULL) && !pattern_matches(code, path);
}

static bool continues_a_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-' || c == '/';
}

/* `name` stands in the text as a whole path, and not as a part of a longer one. */
static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        if ((at == text || !(continues_a_name(at[-1]) || at[-1] == '.')) &&
            !continues_a_name(after[*after == '.']))
            return true;
    }
    return false;
}

typedef struct {
    char *text;   /* all that was asked, with its paths made relative */
    char *folded; /* the same in lower case */
    char *prefix;
    GHashTable *documents;
} Request;

static void request_clear(Request *request)
{
    g_free(request->text);
    g_free(request->folded);
    g_free(request->prefix);
    g_hash_table_unref(request->documents);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static Request request_new(const GoalSpec *spec, const GPtrArray *additions)
{
    /* "Update README.md" says what a commit did, and not where its requirements stand. */
    g_autoptr(GString) text =
        g_string_new(spec->origin == ORIGIN_COMMIT_MESSAGES ? "" : spec->objective);
    EACH (const Addition, addition, additions)
        if (addition->kind == ADDITION_AMENDMENT)
            g_string_append_printf(text, "\n%s", addition->text);
    g_autofree char *root = g_strconcat(spec->root, "/", NULL);
    g_string_replace(text, root, " ", 0);
    g_string_replace(text, "../", " ", 0);
    g_string_replace(text, "./", " ", 0);
    g_string_replace(text, "\\ ", " ", 0);
    return (Request){ g_strdup(text->str), g_ascii_strdown(text->str, -1), goal_prefix(spec),
                      g_hash_table_new(g_str_hash, g_str_equal) };
}

/* The end of a path names it too, unless that is the whole path of another document. */
static bool names_file(const Request *request, const char *path)
{
    g_autofree char *folded = g_ascii_strdown(path, -1);
    for (size_t at = 0; at <= strlen(path); at += strcspn(path + at, "/") + 1) {
        const char *end = path + at;
        g_autofree char *nearby = g_strconcat(request->prefix, end, NULL);
        g_autofree char *capitals = pattern_capture("\\A([A-Z]{4,})(?:\\.\\w+)?\\z", end);
        bool is_whole = !at || g_str_equal(nearby, path);
        if (!is_whole && (g_hash_table_contains(request->documents, end) ||
                          g_hash_table_contains(request->documents, nearby)))
            continue;
        if ((strchr(end, '.') && mentions(request->folded, folded + at)) ||
            (is_whole && capitals && mentions(request->text, capitals)))
            return true;
    }
    return false;
}

/* A bare word is too often no folder's name, so it must be written with a slash. */
static bool names_folder_of(const Request *request, const char *path, const GPtrArray *all)
{
    g_autofree char *folder = g_path_get_dirname(path), *inside = g_strconcat(folder, "/", NULL);
    if (!mentions(request->text, inside) &&
        !(strchr(folder, '/') && mentions(request->text, folder)))
        return false;
    guint count = 0;
    EACH (const char, other, all)
        if (g_str_has_prefix(other, inside) && ++count > MAX_IN_FOLDER)
            return false;
    return true;
}

GPtrArray *documents_named(Store *store, const GoalSpec *spec, const GPtrArray *additions,
                           const GPtrArray *plan_files)
{
    g_auto(Request) request = request_new(spec, additions);
    g_autoptr(GPtrArray) paths = pattern_matches("\\.\\w|/|[A-Z]{4}", request.text)
                                     ? store_paths(store, &spec->base_tree, NULL)
                                     : NULL,
                         all = g_ptr_array_new();
    for (guint i = 0; paths && i < paths->len; i++) {
        if (path_is_document(paths->pdata[i])) {
            g_ptr_array_add(all, paths->pdata[i]);
            g_hash_table_add(request.documents, paths->pdata[i]);
        }
    }
    GPtrArray *named = strings_new();
    for (guint i = 0; plan_files && i < plan_files->len; i++)
        if (!language_of(plan_files->pdata[i])) /* a plan links code so that it gets changed */
            g_ptr_array_add(named, g_strdup(plan_files->pdata[i]));
    guint max = named->len + MAX_DOCUMENTS;
    EACH (const char, path, all)
        if (named->len < max && !strings_contain(named, path) &&
            (names_file(&request, path) || names_folder_of(&request, path, all)))
            g_ptr_array_add(named, g_strdup(path));
    return named;
}

/* Ralph's prd.json, less the keys in which an agent keeps its progress. NULL for any other text. */
static char *stories_of(const char *text)
{
    g_autoptr(cJSON) document = json_parse(text, strlen(text), NULL);
    cJSON *story, *stories = cJSON_GetObjectItem(document, "userStories");
    cJSON_ArrayForEach (story, stories) {
        cJSON_DeleteItemFromObject(story, "passes");
        cJSON_DeleteItemFromObject(story, "notes");
    }
    return stories ? cJSON_Print(document) : NULL;
}

/* A line for each that has words, with no tick in its box and no trailing space. */
static char *wording_of(const char *text)
{
    g_autofree char *unticked = pattern_replace(
        "^([ \\t>]*+(?:(?:[-*+]|\\d+[.)]|#+)[ \\t]+)?\\[)[-xX~/](?=\\])|(\\|[ \\t]*\\[)[-xX~/](?=\\])",
        text_without_bom(text), "\\1\\2 ");
    g_autofree char *ended = g_strconcat(unticked ? unticked : text, "\n", NULL);
    g_autoptr(GPtrArray) lines = strings_split(ended, strlen(ended), '\n');
    GString *wording = g_string_new(NULL);
    EACH (char, line, lines)
        if (*g_strchomp(line))
            g_string_append_printf(wording, "%s\n", line);
    return g_string_free(wording, false);
}

bool document_is_in_plan(const char *text, const char *plan_text)
{
    g_autofree char *masked = boundary_pass(text), *wording = wording_of(masked),
                    *frozen = wording_of(plan_text);
    return strstr(frozen, wording);
}

static char *substance_of(const char *text)
{
    g_autofree char *stories = stories_of(text_without_bom(text));
    return wording_of(stories ? stories : text);
}

/* NULL if it still says the same. */
static char *describe_edit(const char *old_text, const char *new_text)
{
    g_autofree char *old = substance_of(old_text), *new = substance_of(new_text);
    g_autoptr(GArray) edits = diff_lines(old, new);
    guint lost = 0, gained = 0;
    for (guint i = 0; i < edits->len; i++) {
        lost += g_array_index(edits, LineEdit, i).old_count;
        gained += g_array_index(edits, LineEdit, i).new_count;
    }
    g_autofree char *lines = text_count(lost ? lost : gained, "line");
    if (lost)
        return g_strdup_printf("the change removes or rewords %s of it", lines);
    return gained ? g_strdup_printf("the change adds %s to it", lines) : NULL;
}

/* OpenSpec archives changes/NAME/ as changes/archive/DATE-NAME/. Rename detection will not do: it
 * loses a list whose every box was ticked. Gives where each archived file went, by its old path. */
static GHashTable *archived_files(const GPtrArray *changes)
{
    static const char archive[] = "(?<![^/])(changes/)archive/(?:\\d{4}-\\d\\d-\\d\\d-)?";
    GHashTable *archived = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Change, change, changes) {
        bool is_new = change->kind == CHANGE_ADDED || change->kind == CHANGE_RENAMED;
        char *from = is_new && pattern_matches(archive, change->path)
                         ? pattern_replace(archive, change->path, "\\1")
                         : NULL;
        if (from)
            g_hash_table_insert(archived, from, change->path);
    }
    return archived;
}

/* Archiving also merges changes/NAME/specs/X into specs/X. */
static bool is_merged_into(const char *path, const GPtrArray *named, GHashTable *archived)
{
    EACH (const char, document, named) {
        g_autofree char *target =
            g_hash_table_contains(archived, document)
                ? pattern_replace("(?<![^/])changes/[^/]+/(?=specs/)", document, "")
                : NULL;
        if (g_strcmp0(target, path) == 0 && !g_str_equal(document, path))
            return true;
    }
    return false;
}

/* NULL if it still says the same, wherever it is now. */
static char *describe_change(const Change *change, GHashTable *archived, const ObjectId *base,
                             const ObjectId *tree, Store *store)
{
    const char *moved_to =
        change->kind == CHANGE_MODIFIED ? NULL : g_hash_table_lookup(archived, change->old_path);
    if (change->kind == CHANGE_DELETED && !moved_to)
        return g_strdup("the change deletes it");
    g_autofree char *old = store_text(store, base, change->old_path),
                    *new = store_text(store, tree, moved_to ? moved_to : change->path);
    return old && new ? describe_edit(old, new) : g_strdup("it was changed");
}

void findings_from_documents(Evidence *evidence, const Subject *subject, Store *store)
{
    g_autoptr(GPtrArray) named = NULL;
    g_autoptr(GHashTable) archived = archived_files(evidence->changes);
    EACH (const Change, change, evidence->changes) {
        const char *path = change->old_path;
        bool is_plans = subject->plan_files && strings_contain(subject->plan_files, path);
        if (change->kind == CHANGE_ADDED || !(is_plans || path_is_document(path)))
            continue;
        if (!named)
            named = documents_named(store, subject->spec, subject->additions, subject->plan_files);
        if (!strings_contain(named, path) || is_merged_into(path, named, archived))
            continue;
        g_autofree char *edit =
            describe_change(change, archived, &subject->spec->base_tree, &evidence->tree, store);
        if (edit)
            findings_add(evidence->findings, FINDING_SPEC_CHANGED, path, 0, "%s, and %s",
                         is_plans ? "this document belongs to the plan"
                                  : "the objective names this document",
                         edit);
    }
}
