/* From what the documents list to a Plan: ids, --only and the limits. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <fnmatch.h>
#include <string.h>

/* Takes over `id`. A judge's reply parts its fields with `|`. */
static void set_id(Entry *entry, char *id)
{
    char *line = g_strdelimit(one_line(id), "|", '/');
    if (id != entry->id)
        g_free(id);
    g_free(entry->id);
    entry->id = line;
}

/* Two capabilities of one change may each have a requirement of the same name. */
static void qualify_names(const GPtrArray *entries)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          shared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (Entry, entry, entries) {
        if (!entry->id || !entry->capability)
            continue;
        char *key = g_ascii_strdown(entry->id, -1);
        const Entry *owner = g_hash_table_lookup(owners, key);
        if (owner && owner->capability != entry->capability)
            g_hash_table_add(shared, g_strdup(key));
        g_hash_table_insert(owners, key, entry);
    }
    EACH (Entry, entry, entries) {
        g_autofree char *key = entry->id ? g_ascii_strdown(entry->id, -1) : NULL;
        if (key && entry->capability && g_hash_table_contains(shared, key))
            set_id(entry, g_strdup_printf("%s/%s", entry->capability, entry->id));
    }
}

static void give_ids(const GPtrArray *entries)
{
    int last = 0;
    EACH (Entry, entry, entries) {
        if (entry->id)
            set_id(entry, entry->id);
        int number = pattern_number("\\A[Rr](\\d{1,8})\\z", entry->id);
        last = MAX(last, number);
    }
    qualify_names(entries);
    EACH (Entry, entry, entries)
        if (!entry->id)
            entry->id = g_strdup_printf("R%d", ++last);
}

static bool glob_picks(const char *glob, const Entry *entry)
{
    return g_ascii_strcasecmp(glob, entry->id) == 0 || fnmatch(glob, entry->id, FNM_CASEFOLD) == 0;
}

static bool is_picked(const Entry *entry, const GPtrArray *only)
{
    if (!only || !only->len)
        return true;
    EACH (const char, glob, only)
        if (glob_picks(glob, entry))
            return true;
    return false;
}

static bool check_glob(const char *glob, const GPtrArray *entries, const char *name, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    EACH (const Entry, entry, entries) {
        if (glob_picks(glob, entry))
            return true;
        g_ptr_array_add(ids, entry->id);
    }
    g_autofree char *some = strings_summary(ids, 5);
    return failure(error, "--only '%s' picks no criterion of %s, whose ids are %s", glob, name,
                   some);
}

static bool refuse_duplicate(const GPtrArray *entries, const Entry *entry, GError **error)
{
    int first_line = entry->line;
    EACH (const Entry, other, entries)
        if (g_ascii_strcasecmp(other->id, entry->id) == 0)
            first_line = MIN(first_line, other->line);
    return failure(
        error,
        "%s, line %d: the id %s is a duplicate of that on line %d; give each criterion its own",
        entry->file, entry->line, entry->id, first_line);
}

static bool add_criterion(Reading *reading, const Entry *entry, GError **error)
{
    Criteria *criteria = reading->plan->criteria;
    if (criteria->all->len == MAX_CRITERIA)
        return failure(
            error, "%s, line %d: the plan passes its limit of %d criteria; pick some with --only",
            entry->file, entry->line, MAX_CRITERIA);
    if (g_utf8_strlen(entry->id, -1) > MAX_ID_LENGTH)
        return failure(error, "%s, line %d: the id passes its limit of %d characters", entry->file,
                       entry->line, MAX_ID_LENGTH);
    return criteria_add(criteria, entry->id, entry->text->str) ||
           refuse_duplicate(reading->entries, entry, error);
}

static Plan *reading_finish(Reading *reading, const char *name, const GPtrArray *only,
                            GError **error)
{
    if (!reading->entries->len) {
        failure(error,
                "%s has no criteria: no checklist, no list under \"Acceptance criteria\" and no "
                "requirements with ids. `goalctl plan OBJECTIVE` drafts them from prose",
                name);
        return NULL;
    }
    give_ids(reading->entries);
    for (guint i = 0; only && i < only->len; i++)
        if (!check_glob(only->pdata[i], reading->entries, name, error))
            return NULL;
    EACH (const Entry, entry, reading->entries)
        if (is_picked(entry, only) && !add_criterion(reading, entry, error))
            return NULL;
    reading->plan->text = g_strdup(reading->text->str);
    return g_steal_pointer(&reading->plan);
}

/* The name of spec.md's folder says more than its own. */
static char *title_from_path(const char *path)
{
    g_autofree char *resolved = path_resolve(path),
                    *name = pattern_capture(
                        "(?i)([^/]+)(?:/(?:spec|requirements|tasks)\\.md|/prd\\.json)?\\z",
                        resolved),
                    *line = one_line(name ? name : path);
    return g_strdup_printf("Carry out the plan %s", line);
}

Plan *plan_read(const char *path, const GPtrArray *only, GPtrArray *warnings, GError **error)
{
    g_auto(Reading) reading = reading_begin(warnings);
    Plan *plan =
        path_read(&reading, path, error) ? reading_finish(&reading, path, only, error) : NULL;
    if (plan && !plan->title)
        plan->title = plan->files->len ? title_from_path(path) : g_strdup("Carry out the plan");
    return plan;
}

Plan *plan_parse(const char *bytes, size_t length, const char *name, const GPtrArray *only,
                 GPtrArray *warnings, GError **error)
{
    g_auto(Reading) reading = reading_begin(warnings);
    const Document document = { .name = name, .folder = "." };
    Plan *plan = document_read(&reading, &document, bytes, length, error)
                     ? reading_finish(&reading, name, only, error)
                     : NULL;
    if (plan && !plan->title)
        plan->title = g_strdup("Carry out the plan");
    return plan;
}
