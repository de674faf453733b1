/* The finding unused_code: a new private function that nothing but tests names. */
#include "new_source.h"

#include "goalctl/model/finding.h"

#include <string.h>

#define MAX_FUNCTIONS 100

typedef struct {
    const Source *source;
    char *name;
    size_t offset;
    bool is_used, is_tested;
} Function;

static void function_free(void *data)
{
    g_free(((Function *)data)->name);
    g_free(data);
}

static const char *function_of(const Language *language)
{
    return language->function;
}

/* A decorator or an attribute may hand the function to a framework. */
static bool is_decorated(const Source *source, size_t name)
{
    size_t from = name - MIN(name, KIB);
    g_autofree char *before = g_strndup(source->skeleton + from, name - from);
    return pattern_matches("^[ \\t]*(?:@|#\\[|\\)$|__attribute__).*+\\s*+.*\\z", before);
}

static void add_functions(GPtrArray *functions, const NewSource *file)
{
    const Source *source = file->source;
    const Language *language = source->language;
    if (language->computed_call && pattern_matches(language->computed_call, source->skeleton))
        return;
    g_autofree char *code = g_strndup(source->code, file->end);
    int tried = 0; /* each try reads the whole file */
    EACH_MATCH (match, language->private_function, source->skeleton) {
        size_t offset = group_offset(match, "name");
        if (offset >= file->end || functions->len == MAX_FUNCTIONS || tried == MAX_FUNCTIONS)
            return;
        g_autofree char *name = g_match_info_fetch_named(match, "name");
        if (!g_hash_table_contains(file->names, name))
            continue;
        tried++;
        if (word_find(code, name) != code + offset ||
            word_find(code + offset + strlen(name), name) || is_decorated(source, offset))
            continue;
        Function *function = g_new(Function, 1);
        *function = (Function){ source, g_steal_pointer(&name), offset, false, false };
        g_ptr_array_add(functions, function);
    }
}

/* Any mention counts, since a template, a setting or a manual may be what calls it. Gives whether
 * some are still unused. */
static bool note_uses(const GPtrArray *functions, const char *path, const char *text)
{
    bool has_unused = false;
    EACH (Function, function, functions) {
        const Source *own = g_str_equal(path, function->source->path) ? function->source : NULL;
        const char *code = own ? own->code : text;
        const char *from = own ? code + function->offset + strlen(function->name) : code;
        const char *at = function->is_used ? NULL : word_find(from, function->name);
        if (at && (size_t)(at - code) < tests_offset(path, code))
            function->is_used = true;
        else if (at)
            function->is_tested = true;
        has_unused |= !function->is_used;
    }
    return has_unused;
}

void findings_from_unused_code(GPtrArray *findings, Store *store, const ObjectId *tree,
                               const GPtrArray *changes)
{
    g_autoptr(GPtrArray) files = new_sources(store, tree, changes, function_of, "name");
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(function_free);
    EACH (const NewSource, file, files)
        add_functions(functions, file);
    /* Unless every file is read, it is not known that none uses it. */
    g_autoptr(GPtrArray) paths = functions->len ? store_paths(store, tree, NULL) : NULL;
    if (!paths || paths->len > MAX_FILES_READ)
        return;
    size_t bytes = 0;
    EACH (const char, path, paths) {
        g_autofree char *text = store_text(store, tree, path);
        if (!text && language_of(path))
            return;
        if (text && ((bytes += strlen(text)) > MAX_BYTES_READ || !note_uses(functions, path, text)))
            return;
    }
    EACH (const Function, function, functions)
        if (!function->is_used)
            findings_add(findings, FINDING_UNUSED_CODE, function->source->path,
                         source_line(function->source, function->offset),
                         "%s the new private function '%s'",
                         function->is_tested ? "only tests use" : "nothing uses", function->name);
}
