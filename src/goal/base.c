/* What a goal takes from the branch that --base names. */
#include "goalctl/goal/start.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

static cJSON *parse_project(const char *text, const char *name, GError **error)
{
    bool is_blank =
        !text || pattern_matches("\\A(?:\\s|//.*|/\\*[\\s\\S]*?\\*/)*+\\z", text_without_bom(text));
    g_autoptr(cJSON) object =
        is_blank ? cJSON_CreateObject() : json_parse(text, strlen(text), error);
    if (object && (cJSON_IsObject(object) || failure(error, "it is no JSON object")))
        return g_steal_pointer(&object);
    g_prefix_error(error, "cannot parse '%s': ", name);
    return NULL;
}

/* It is the tip's and not the merge base's, since a branch chooses where it begins. */
static bool read_project(Base *base, Store *store, const Place *place, const Commit *tip,
                         GError **error)
{
    const char *below = place->dir + strlen(place->root);
    ProjectFiles *files = &base->project;
    g_autofree char *path = g_build_filename(*below ? below + 1 : "", PROJECT_FILE, NULL),
                    *root = store_text(store, &tip->tree, PROJECT_FILE),
                    *near = *below ? store_text(store, &tip->tree, path) : NULL;
    files->root_name = g_strconcat(base->name, ":" PROJECT_FILE, NULL);
    files->near_name = g_strconcat(base->name, ":", path, NULL);
    return (files->root = parse_project(root, files->root_name, error)) &&
           (!near || (files->near = parse_project(near, files->near_name, error)));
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
    g_auto(ProjectFiles) own = { 0 };
    if (!project_files_read(&own, place->root, place->dir, NULL) ||
        !cJSON_Compare(own.root, base->project.root, true) ||
        (own.near != base->project.near && !cJSON_Compare(own.near, base->project.near, true)))
        strings_addf(warnings,
                     PROJECT_FILE
                     " is taken as %s has it, and not as it is here, so that a branch "
                     "cannot choose its own checks; options such as --check still count",
                     base->name);
}

void base_clear(Base *base)
{
    g_clear_pointer(&base->name, g_free);
    project_files_clear(&base->project);
}
