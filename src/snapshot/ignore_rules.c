/* Ignore rules and attributes. git applies the ignore rules, since libgit2 drops negations. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/json.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_RULES MIB
/* Where a scratch repository keeps core.excludesFile. */
#define GLOBAL_RULES ".git/global-excludes"

static char *expand_path(const Store *store, const char *path)
{
    if (g_str_has_prefix(path, "~/"))
        return g_build_filename(g_get_home_dir(), path + 2, NULL);
    return g_canonicalize_filename(path, store->place->root);
}

static Stamp stamp_rule_files(const SnapshotJob *job)
{
    const Place *place = job->store->place;
    const char *const usual[][2] = {
        { g_get_home_dir(), ".gitconfig" },        { g_get_user_config_dir(), "git/config" },
        { g_get_user_config_dir(), "git/ignore" }, { g_get_user_config_dir(), "git/attributes" },
        { place->common_dir, "info/exclude" },     { place->common_dir, "info/attributes" },
        { place->git_dir, "config.worktree" },
    };
    Stamp stamp = ~RACY;
    for (size_t i = 0; i < G_N_ELEMENTS(usual) && usual[i][0]; i++) {
        g_autofree char *path = g_build_filename(usual[i][0], usual[i][1], NULL);
        stamp = stamp_combine(stamp, stamp_of_path(path));
    }
    EACH (const char, path, job->scan->rule_files)
        stamp = stamp_combine(stamp, stamp_of_path(path));
    return stamp;
}

bool rules_refresh(SnapshotJob *job, GError **error)
{
    Scan *scan = job->scan;
    if (stamp_matches(scan->facts.rules, stamp_rule_files(job)))
        return true;
    g_autoptr(GPtrArray) records = list_git(
        job->store, &(GitCall){ .args = LIST("config", "--list", "--show-origin", "-z") }, error);
    Naming naming;
    if (!records || !naming_read(&naming, job->store->place->root, error))
        return false;
    scan_set_naming(scan, naming);
    g_ptr_array_set_size(scan->rule_files, 0);
    EACH (const char, record, records) {
        g_autofree char *named =
            pattern_capture("\\A(?:file:|core\\.(?:excludes|attributes)file\\n)(.+)", record);
        g_autofree char *path = named ? expand_path(job->store, named) : NULL;
        if (path && !strings_contain(scan->rule_files, path))
            g_ptr_array_add(scan->rule_files, g_steal_pointer(&path));
    }
    scan->facts.rules = stamp_rule_files(job);
    scan->is_dirty = true;
    node_set(&scan->root, NODE_NEW_IGNORE_RULES | NODE_NEW_ATTRIBUTES, true);
    return true;
}

/* Gives the ignored ones in the order of `paths`. `scratch` is NULL for the work tree. */
static GPtrArray *check_ignore(Store *store, const char *scratch, const GPtrArray *paths,
                               GError **error)
{
    if (!paths->len)
        return strings_new();
    g_autoptr(GString) input = g_string_new(NULL);
    EACH (const char, path, paths) /* "./" keeps a leading colon from being magic */
        g_string_append_c(g_string_append(g_string_append(input, "./"), path), 0);
    const char *const *args = LIST("-c", "core.excludesFile=" GLOBAL_RULES, "check-ignore", "-z",
                                   "--stdin", "--no-index");
    const GitCall call = {
        .args = scratch ? args : args + 2, .dir = scratch, .input = input, .may_find_nothing = true
    };
    GPtrArray *ignored = list_git(store, &call, error);
    for (guint i = 0; ignored && i < ignored->len; i++) {
        char *path = ignored->pdata[i];
        if (g_str_has_prefix(path, "./"))
            memmove(path, path + 2, strlen(path + 2) + 1);
    }
    return ignored;
}

GPtrArray *ignore_check(Store *store, const GPtrArray *paths, GError **error)
{
    return check_ignore(store, NULL, paths, error);
}

static void capture_file(cJSON *rules, const char *name, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GString) text = file_read(path, MAX_RULES, NULL);
    cJSON_AddStringToObject(rules, name, text ? text->str : "");
}

/* Whether the rules heed letter case is part of what they say. */
static bool capture_naming(cJSON *rules, const Store *store, GError **error)
{
    Naming naming;
    if (!naming_read(&naming, store->place->root, error))
        return false;
    if (naming & NAMING_IGNORES_CASE)
        cJSON_AddStringToObject(rules, ".git/config", "[core]\nignorecase = true\n");
    return true;
}

char *ignore_rules_capture(Store *store, const Snapshot *inventory, GError **error)
{
    g_autofree char *configured = ask_git(store, LIST("config", "core.excludesFile"), error);
    if (!configured)
        return NULL;
    g_autofree char *global = *configured
                                  ? expand_path(store, configured)
                                  : g_build_filename(g_get_user_config_dir(), "git/ignore", NULL);
    g_autoptr(cJSON) rules = cJSON_CreateObject();
    capture_file(rules, GLOBAL_RULES, global, NULL);
    if (store->place->common_dir)
        capture_file(rules, ".git/info/exclude", store->place->common_dir, "info/exclude");
    EACH (const char, path, inventory->ignore_files)
        capture_file(rules, path, store->place->root, path);
    return capture_naming(rules, store, error) ? json_print(rules) : NULL;
}

static TempFolder *scratch_with_rules(const char *rules, GError **error)
{
    g_autoptr(cJSON) files = json_parse(rules, strlen(rules), error);
    g_autoptr(TempFolder) scratch = files ? temp_folder_new(NULL, error) : NULL;
    g_autofree char *git_dir = scratch ? g_build_filename(scratch, ".git", NULL) : NULL;
    if (!scratch || !bare_repository_make(git_dir, error))
        return NULL;
    const cJSON *file;
    cJSON_ArrayForEach (file, files) {
        g_autofree char *path = g_build_filename(scratch, file->string, NULL);
        if (cJSON_IsString(file) && !file_write(path, file->valuestring, 0600, error))
            return NULL;
    }
    return g_steal_pointer(&scratch);
}

GPtrArray *ignore_newly_hidden(Store *store, const Snapshot *inventory, const char *earlier_rules,
                               GError **error)
{
    g_autofree char *rules = ignore_rules_capture(store, inventory, error);
    if (!rules)
        return NULL;
    if (g_str_equal(rules, earlier_rules))
        return strings_new();
    g_autoptr(TempFolder) scratch = scratch_with_rules(earlier_rules, error);
    g_autoptr(GPtrArray) known =
        scratch ? check_ignore(store, scratch, inventory->ignored, error) : NULL;
    if (!known)
        return NULL;
    GPtrArray *hidden = strings_new();
    guint next = 0;
    EACH (const char, path, inventory->ignored) {
        if (next < known->len && g_str_equal(path, known->pdata[next]))
            next++;
        else
            g_ptr_array_add(hidden, g_strdup(path));
    }
    return hidden;
}

GPtrArray *ignore_check_in(Store *store, const ObjectId *tree, const GPtrArray *paths,
                           GError **error)
{
    g_autoptr(cJSON) files = cJSON_CreateObject();
    g_autoptr(GHashTable) looked_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const char, path, paths) {
        for (const char *name = path; name;
             name = strchr(name, '/') ? strchr(name, '/') + 1 : NULL) {
            g_autofree char *file = g_strdup_printf("%.*s.gitignore", (int)(name - path), path);
            g_autofree char *text =
                g_hash_table_add(looked_up, g_strdup(file)) ? store_text(store, tree, file) : NULL;
            if (text)
                cJSON_AddStringToObject(files, file, text);
        }
    }
    if (!capture_naming(files, store, error))
        return NULL;
    g_autofree char *rules = json_print(files);
    g_autoptr(TempFolder) scratch = scratch_with_rules(rules, error);
    return scratch ? check_ignore(store, scratch, paths, error) : NULL;
}
