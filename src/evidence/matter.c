/* What each changed file holds. Names and looks can mislead, so nothing is decided by this: it only
 * orders what a judge is shown. */
#include "experiment.h"
#include "new_source.h"

#include <string.h>

#define LONGEST_WRITTEN_LINE 1000

static bool is_lock(const char *path)
{
    return pattern_matches(
        "(?:\\.lock(?:b|file)?|[-.]lock\\.(?:json|ya?ml|hcl)|(?:^|/)(?:go(?:\\.work)?\\.sum"
        "|npm-shrinkwrap\\.json|Package\\.resolved|\\.pnp\\.c?js))\\z",
        path);
}

static bool is_generated(const char *path)
{
    return pattern_matches(
        "(?:^|/)(?:dist|generated|__generated__)/|(?:\\.min\\.(?:js|css)|\\.(?:[cm]?js|css|ts)\\.map"
        "|\\.pb\\.(?:go|cc|h)|_pb2(?:_grpc)?\\.pyi?|[._]generated\\.\\w+)\\z",
        path);
}

static bool is_data(const char *path)
{
    static const char data[] =
        "(?i)\\.(?:[ct]sv|jsonl?|ndjson|geojson|har|log|dat|svg|pot?|xliff?|snap|ambr|golden|expected)\\z"
        "|(?:^|/)(?:__\\w*snapshots__|cassettes|\\.changeset|(?:changelog|news)\\.d|newsfragments)/"
        "|(?:^|/)(?:change_?log|changes|history|news|release[-_]?notes)"
        "(?:[^/]*\\.(?:md|rst|txt|adoc))?\\z|[./-](?:bundle|chunk)\\.(?:[cm]?js|css)\\z";
    static const char folder[] =
        "(?:^|/)(?:data|locales?|i18n|build|coverage)/.*\\.(?:ya?ml|xml|html)\\z";
    return pattern_matches(data, path) || pattern_matches(folder, path) || is_third_party(path);
}

/* It opens with a generator's warning, or most of it is on lines that nobody typed. */
static bool looks_generated(const char *patch)
{
    if (pattern_matches("\\A(?:new mode .*\\n)?@@ \\S+ \\+1[ ,].*\\n(?:.*\\n){0,5}?[+ ]\\W*"
                        "(?:@generated\\b|(?i:.{0,80}generated.{0,120}do not (?:edit|modify)))",
                        patch))
        return true;
    size_t packed = 0;
    for (const char *line = patch; *line;) {
        size_t length = strcspn(line, "\n");
        packed += length > LONGEST_WRITTEN_LINE ? length : 0;
        line += length + (line[length] == '\n');
    }
    return packed > MAX(strlen(patch) / 2, 8 * KIB);
}

static Matter matter_of(const Change *change, const GoalSpec *spec, GHashTable *collected)
{
    const char *path = change->path;
    void *is_doctest = NULL;
    if (g_hash_table_lookup_extended(collected, path, NULL, &is_doctest) && !is_doctest)
        return MATTER_TEST;
    if (is_lock(path))
        return MATTER_LOCK;
    if (is_generated(path))
        return MATTER_GENERATED;
    if (config_kind_of(path, spec) != CONFIG_NONE && !is_third_party(path))
        return MATTER_SOURCE;
    if (change->added == UNKNOWN || is_data(path) || looks_generated(change->patch))
        return MATTER_DATA;
    if (path_is_test(path))
        return MATTER_TEST;
    return path_is_document(path) ? MATTER_DOCUMENT : MATTER_SOURCE;
}

void changes_classify(GPtrArray *changes, const GoalSpec *spec, const GPtrArray *runs)
{
    g_autoptr(GHashTable) collected = files_collected(runs);
    EACH (Change, change, changes)
        change->matter = matter_of(change, spec, collected);
}

static bool inline_tests_differ(const Change *change, Store *store, const ObjectId *base,
                                const ObjectId *tree)
{
    const Language *language = language_of(change->path);
    if (!language || !(language->syntax & SYNTAX_INLINE_TESTS))
        return false;
    g_autofree char *old = store_text(store, base, change->old_path),
                    *new = store_text(store, tree, change->path);
    return !g_str_equal(old ? old + inline_tests_offset(old) : "",
                        new ? new + inline_tests_offset(new) : "");
}

/* Tests also stand in source and documents, and in languages that no toolchain knows. */
static bool may_change_tests(const Change *change)
{
    static const char sign[] =
        "^[-+ ][ \\t]*(?:>>> |iex> |#\\[.*test\\b|(?:unit)?test *[\"{]|//[/!].*(?:```|\\bassert))";
    return change->matter == MATTER_TEST || path_is_test(change->path) ||
           path_is_test(change->old_path) || pattern_matches("\\.feature\\z", change->path) ||
           (!language_of(change->path) && change->matter == MATTER_SOURCE &&
            text_is_about_tests(change->path)) ||
           (change->matter <= MATTER_DOCUMENT && pattern_matches(sign, change->patch));
}

bool changes_are_untested(const GPtrArray *changes, Store *store, const GoalSpec *spec,
                          const ObjectId *tree)
{
    bool has_source = false;
    EACH (const Change, change, changes) {
        if (may_change_tests(change) || inline_tests_differ(change, store, &spec->base_tree, tree))
            return false;
        has_source |= change->matter == MATTER_SOURCE &&
                      config_kind_of(change->path, spec) == CONFIG_NONE &&
                      !pattern_matches("(?:^|/)\\.[^/]*\\z", change->path);
    }
    return has_source;
}
