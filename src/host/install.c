/* The files of an install. The backup is never copied back over the host's own later edits: it
 * only tells uninstall what the user had. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <string.h>
#include <unistd.h>

#define MAX_CONFIG (4 * MIB)
#define EMPTY_CONFIG "{}\n"

static const char *const skills[] = { "goal", "goalctl" };

typedef struct {
    char *path, *backup_path;
    GString *text, *edited, *backup;
    cJSON *original; /* NULL if there was no file */
    bool is_armed;
} Config;

static void config_clear(Config *config)
{
    g_free(config->path);
    g_free(config->backup_path);
    for (GString **text = (GString *[]){ config->text, config->edited, config->backup, NULL };
         *text; text++)
        g_string_free(*text, true);
    cJSON_Delete(config->original);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Config, config_clear)

static bool config_load(Config *config, const InstalledHooks *installed, const char *dir,
                        GError **error)
{
    config->path = config_path(installed->host, installed->scope, dir);
    config->backup_path = g_strconcat(config->path, ".goal-bak", NULL);
    g_autoptr(cJSON) present = json_read_object(config->path, error);
    if (!present || !(config->text = file_read(config->path, MAX_CONFIG, error))) {
        g_prefix_error(error, "nothing was changed: ");
        return false;
    }
    config->edited = g_string_new(config->text->str);
    g_autoptr(cJSON) document = json_parse(config->text->str, config->text->len, NULL);
    if (!document) /* it is empty, or has only comments */
        g_string_append_printf(
            config->edited, "%s" EMPTY_CONFIG,
            !config->text->len || g_str_has_suffix(config->text->str, "\n") ? "" : "\n");
    config->is_armed = config_is_armed(present, installed->host);
    config->backup = file_read(config->backup_path, MAX_CONFIG, error);
    config->original =
        config->is_armed ? json_read_object(config->backup_path, NULL) : g_steal_pointer(&present);
    return config->backup;
}

static char *skill_text(const InstalledHooks *installed, const char *name)
{
    g_autofree char *program = text_shell_word(installed->program);
    return text_fill(embedded_file("skills/goal/SKILL.md"), LIST("name", name, "goalctl", program));
}

static bool install_skills(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                           GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(skills); i++) {
        g_autofree char *path = skill_path(installed->host, installed->scope, dir, skills[i]),
                        *text = skill_text(installed, skills[i]);
        g_autoptr(GString) present = file_read(path, MIB, error);
        if (!present)
            return false;
        if (present->len && !skill_is_ours(path))
            strings_addf(
                lines, "Left your own skill in %s alone, so its name will not be goalctl's.", path);
        else if (!g_str_equal(present->str, text) && !file_update(path, text, error))
            return false;
    }
    return true;
}

static bool back_up(const Config *config, GPtrArray *lines, GError **error)
{
    if (config->is_armed)
        return true;
    if (!file_exists(config->path)) {
        unlink(config->backup_path); /* it would tell uninstall of a file that is no more */
        return true;
    }
    strings_addf(lines, "Your settings as they were are in %s.", config->backup_path);
    return file_write(config->backup_path, config->text->str, 0600, error);
}

bool host_install(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                  GError **error)
{
    g_auto(Config) config = { 0 };
    if (!config_load(&config, installed, dir, error))
        return false;
    if (!config_arm(config.edited, installed, config.original, error)) {
        g_prefix_error(error, "nothing was changed: cannot edit '%s': ", config.path);
        return false;
    }
    bool is_changed = !g_string_equal(config.edited, config.text);
    strings_addf(lines, is_changed ? "Armed %s in %s." : "%s is already armed in %s.",
                 installed->host->title, config.path);
    if (!install_skills(installed, dir, lines, error) ||
        (is_changed &&
         (!back_up(&config, lines, error) || !file_update(config.path, config.edited->str, error))))
        return false;
    strings_addf(lines, "\n%s", installed->host->next_steps);
    return true;
}

/* Removes a file, and up to `levels` folders above it that it leaves empty. */
static bool remove_with_folders(const char *path, int levels, GError **error)
{
    if (unlink(path) < 0)
        return system_failure(error, "cannot remove '%s'", path);
    g_autofree char *folder = g_strdup(path);
    do
        *strrchr(folder, '/') = 0;
    while (levels-- && rmdir(folder) == 0);
    return true;
}

static char *without_space(const char *text, const char *more)
{
    GString *out = g_string_new(NULL);
    for (const char *const *part = LIST(text, more); *part; part++)
        for (const char *at = *part; *at; at++)
            if (!g_ascii_isspace(*at))
                g_string_append_c(out, *at);
    return g_string_free(out, false);
}

static bool write_disarmed(const Config *config, GError **error)
{
    g_autofree char *left = without_space(config->edited->str, NULL),
                    *had = without_space(config->backup->str, NULL);
    g_autofree char *had_with_object = without_space(config->backup->str, EMPTY_CONFIG);
    g_autoptr(cJSON) now = json_parse(config->edited->str, config->edited->len, NULL);
    bool is_as_before = (g_str_equal(left, had) || g_str_equal(left, had_with_object)) &&
                        cJSON_Compare(now, config->original, true);
    if (!is_as_before)
        return file_update(config->path, config->edited->str, error);
    if (!file_exists(config->backup_path) && !g_file_test(config->path, G_FILE_TEST_IS_SYMLINK))
        return remove_with_folders(config->path, 1, error);
    if (!file_exists(config->backup_path))
        return file_update(config->path, config->edited->str, error);
    return file_update(config->path, config->backup->str, error) &&
           remove_with_folders(config->backup_path, 0, error);
}

bool host_uninstall(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                    GError **error)
{
    enum { SKILL_DEPTH = 3 }; /* its own folder, skills/, and the host's */
    g_auto(Config) config = { 0 };
    if (!config_load(&config, installed, dir, error) ||
        (config.is_armed && !config_disarm(config.edited, installed->host, config.original, error)))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(skills); i++) {
        g_autofree char *path = skill_path(installed->host, installed->scope, dir, skills[i]);
        if (skill_is_ours(path) && !remove_with_folders(path, SKILL_DEPTH, error))
            return false;
    }
    if (config.is_armed && !write_disarmed(&config, error))
        return false;
    strings_addf(lines,
                 config.is_armed ? "Removed goalctl from %s. Your goals' history is kept."
                                 : "%s has none of goalctl's hooks.",
                 config.path);
    return true;
}
