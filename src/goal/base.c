/* What a goal takes from the branch that --base names. */
#include "start.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

/* It is the tip's and not the merge base's, since a branch chooses where it begins. */
static bool read_project(Base *base, Store *store, const Place *place, const Commit *tip,
                         GError **error)
{
    const char *below = place->dir + strlen(place->root);
    g_autofree char *near = g_build_filename(*below ? below + 1 : "", PROJECT_FILE, NULL);
    const char *path = near;
    g_autofree char *text = store_text(store, &tip->tree, path);
    base->project_is_near = text;
    if (!text)
        text = store_text(store, &tip->tree, path = PROJECT_FILE);
    base->project_name = g_strconcat(base->name, ":", path, NULL);
    bool is_blank =
        !text || pattern_matches("\\A(?:\\s|//.*|/\\*[\\s\\S]*?\\*/)*+\\z", text_without_bom(text));
    base->project = is_blank ? cJSON_CreateObject() : json_parse(text, strlen(text), error);
    if (base->project && (cJSON_IsObject(base->project) || failure(error, "it is no JSON object")))
        return true;
    g_prefix_error(error, "cannot parse '%s': ", base->project_name);
    return false;
}

bool base_find(Base *base, const Place *place, const char *revision, GError **error)
{
    if (!place->git_dir)
        return failure(error, "--base needs a git repository, and '%s' is in none", place->dir);
    g_autoptr(Store) store = store_new(place);
    Commit tip;
    if (!store_merge_base(store, revision, "HEAD", &base->merge_base, error) ||
        !store_resolve(store, revision, &tip, error) ||
        !store_obtain(store, &base->merge_base, error) || !store_obtain(store, &tip, error))
        return false;
    bool is_relative = pattern_matches("\\A(?:HEAD\\b|@)|[~^]", revision);
    base->name = is_relative ? g_strndup(tip.id.hex, 12) : g_strdup(revision);
    return read_project(base, store, place, &tip, error);
}

void base_warn(const Base *base, const Place *place, GPtrArray *warnings)
{
    g_autofree char *near = g_build_filename(place->dir, PROJECT_FILE, NULL),
                    *far = g_build_filename(place->root, PROJECT_FILE, NULL);
    g_autoptr(cJSON) own = json_read_object(file_exists(near) ? near : far, NULL);
    if (!own || !cJSON_Compare(own, base->project, true))
        strings_addf(warnings,
                     PROJECT_FILE
                     " is taken as %s has it, and not as it is here, so that a branch "
                     "cannot choose its own checks; options such as --check still count",
                     base->name);
}

void base_clear(Base *base)
{
    g_clear_pointer(&base->name, g_free);
    g_clear_pointer(&base->project, cJSON_Delete);
    g_clear_pointer(&base->project_name, g_free);
}
