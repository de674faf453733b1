/* Which files and variables a goal's settings come from, and which of them wins. */
#include "settings_layer.h"
#include "subfolder.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

static bool apply_file(Settings *settings, const char *path, Authority authority,
                       GPtrArray *warnings, GError **error)
{
    g_autoptr(cJSON) layer = json_read_object(path, error);
    return layer && settings_apply_layer(settings, layer, path, authority, warnings, error);
}

/* NULL if the item means the same in any folder. */
static char *item_from_below(const Settings *settings, const GPtrArray *list, const char *item,
                             const char *up)
{
    if (list == settings->checks)
        return check_from_below(item, up);
    if (list == settings->protect || list == settings->exclude)
        return pathspec_from_top(item);
    return list == settings->junit && *item != '/' ? g_strconcat(up, item, NULL) : NULL;
}

static void replace_item(GPtrArray *list, guint index, char *text)
{
    g_free(list->pdata[index]);
    list->pdata[index] = text;
}

static void reword_from_below(Settings *settings, const cJSON *layer, const char *up)
{
    const cJSON *value;
    cJSON_ArrayForEach (value, layer) {
        GPtrArray *list = settings_list(settings, value->string);
        for (guint i = 0; list && i < list->len; i++) {
            char *moved = item_from_below(settings, list, list->pdata[i], up);
            if (moved)
                replace_item(list, i, moved);
        }
    }
}

static GPtrArray *kept_from_root(const GPtrArray *list, const cJSON *root_layer, const char *key)
{
    GPtrArray *kept = strings_new();
    for (guint i = 0; cJSON_GetObjectItem(root_layer, key) && i < list->len; i++)
        g_ptr_array_add(kept, g_strdup(list->pdata[i]));
    return kept;
}

static void add_missing(GPtrArray *list, const GPtrArray *items)
{
    EACH (const char, item, items)
        if (!strings_contain(list, item))
            g_ptr_array_add(list, g_strdup(item));
}

/* A subfolder's file adds to the root's checks and protected paths, and replaces the rest. */
static bool apply_project(Settings *settings, const SettingsSources *sources, GPtrArray *warnings,
                          GError **error)
{
    g_autofree char *up = way_up(sources->project_root, sources->project_dir);
    g_auto(ProjectFiles) on_disk = { 0 };
    const ProjectFiles *files = sources->project ? sources->project : &on_disk;
    if ((!sources->project &&
         !project_files_read(&on_disk, sources->project_root, sources->project_dir, error)) ||
        !settings_apply_layer(settings, files->root, files->root_name, FROM_PROJECT, warnings,
                              error))
        return false;
    if (*up)
        reword_from_below(settings, files->root, up);
    if (!files->near)
        return true;
    g_autoptr(GPtrArray) checks = kept_from_root(settings->checks, files->root, "checks"),
                         protect = kept_from_root(settings->protect, files->root, "protect");
    if (!settings_apply_layer(settings, files->near, files->near_name, FROM_PROJECT, warnings,
                              error))
        return false;
    add_missing(settings->checks, checks);
    add_missing(settings->protect, protect);
    return true;
}

bool project_files_read(ProjectFiles *files, const char *root, const char *dir, GError **error)
{
    files->root_name = g_build_filename(root, PROJECT_FILE, NULL);
    files->near_name = g_build_filename(dir, PROJECT_FILE, NULL);
    return (files->root = json_read_object(files->root_name, error)) &&
           (g_str_equal(root, dir) || !file_exists(files->near_name) ||
            (files->near = json_read_object(files->near_name, error)));
}

void project_files_clear(ProjectFiles *files)
{
    g_clear_pointer(&files->root, cJSON_Delete);
    g_clear_pointer(&files->near, cJSON_Delete);
    g_clear_pointer(&files->root_name, g_free);
    g_clear_pointer(&files->near_name, g_free);
}

void settings_move_checks(Settings *settings, const char *root, const char *from, const char *to)
{
    g_autofree char *old = way_up(root, from), *new = way_up(root, to);
    for (guint i = 0; *old && i < settings->checks->len; i++) {
        g_autofree char *check = check_at_root(settings->checks->pdata[i], old);
        if (check)
            replace_item(settings->checks, i, check_from_below(check, new));
    }
}

bool settings_load(Settings *settings, const SettingsSources *sources, GPtrArray *warnings,
                   GError **error)
{
    if (sources->frozen)
        return settings_thaw(settings, sources->frozen, error) &&
               settings_apply_layer(settings, sources->flags, NULL, FROM_FLAGS, warnings, error);
    g_autofree char *user = g_build_filename(g_get_user_config_dir(), "goalctl/config.json", NULL);
    g_autoptr(cJSON) variables = sources->environment ? settings_environment_layer() : NULL;
    return apply_file(settings, user, FROM_USER, warnings, error) &&
           apply_project(settings, sources, warnings, error) &&
           settings_apply_layer(settings, variables, "the GOALCTL_* variables", FROM_USER, warnings,
                                error) &&
           settings_apply_layer(settings, sources->flags, NULL, FROM_FLAGS, warnings, error);
}
