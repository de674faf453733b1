/* The documents that an objective names. The agent can edit them, and so what it is judged by. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/addition.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_DOCUMENTS 20
#define MAX_IN_FOLDER 10 /* a larger folder is a manual, and no specification */

static bool is_document(const char *path)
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
    g_autoptr(GString) text = g_string_new(spec->objective);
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

GPtrArray *documents_named(Store *store, const GoalSpec *spec, const GPtrArray *additions)
{
    g_auto(Request) request = request_new(spec, additions);
    g_autoptr(GPtrArray) paths = pattern_matches("\\.\\w|/|[A-Z]{4}", request.text)
                                     ? store_paths(store, &spec->base_tree, NULL)
                                     : NULL,
                         all = g_ptr_array_new();
    for (guint i = 0; paths && i < paths->len; i++) {
        if (is_document(paths->pdata[i])) {
            g_ptr_array_add(all, paths->pdata[i]);
            g_hash_table_add(request.documents, paths->pdata[i]);
        }
    }
    GPtrArray *named = strings_new();
    EACH (const char, path, all)
        if (named->len < MAX_DOCUMENTS &&
            (names_file(&request, path) || names_folder_of(&request, path, all)))
            g_ptr_array_add(named, g_strdup(path));
    return named;
}

/* A line for each that has words, with no tick in its box and no trailing space. */
static char *wording_of(const char *text)
{
    g_autofree char *unticked = pattern_replace(
        "^([ \\t>]*+(?:(?:[-*+]|\\d+[.)]|#+)[ \\t]+)?\\[)[xX](?=\\])|(\\|[ \\t]*\\[)[xX](?=\\])",
        text_without_bom(text), "\\1\\2 ");
    g_autofree char *ended = g_strconcat(unticked ? unticked : text, "\n", NULL);
    g_autoptr(GPtrArray) lines = strings_split(ended, strlen(ended), '\n');
    GString *wording = g_string_new(NULL);
    EACH (char, line, lines)
        if (*g_strchomp(line))
            g_string_append_printf(wording, "%s\n", line);
    return g_string_free(wording, false);
}

/* NULL if it still says the same. */
static char *describe_edit(const char *old_text, const char *new_text)
{
    g_autofree char *old = wording_of(old_text), *new = wording_of(new_text);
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

void findings_from_documents(Evidence *evidence, const Subject *subject, Store *store)
{
    g_autoptr(GPtrArray) named = NULL;
    EACH (const Change, change, evidence->changes) {
        if (change->kind == CHANGE_ADDED || !is_document(change->old_path))
            continue;
        if (!named)
            named = documents_named(store, subject->spec, subject->additions);
        if (!strings_contain(named, change->old_path))
            continue;
        g_autofree char *old = store_text(store, &subject->spec->base_tree, change->old_path);
        g_autofree char *new = store_text(store, &evidence->tree, change->path);
        g_autofree char *edit = change->kind == CHANGE_DELETED ? g_strdup("the change deletes it")
                                : old && new                   ? describe_edit(old, new)
                                                               : g_strdup("it was changed");
        if (edit)
            findings_add(evidence->findings, FINDING_SPEC_CHANGED, change->old_path, 0,
                         "the objective names this document, and %s", edit);
    }
}
