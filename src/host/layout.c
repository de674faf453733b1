#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/place.h"
#include "goalctl/base/text.h"

#include <string.h>

static char *in_project(const char *dir, const char *path)
{
    g_autoptr(Place) place = place_find(dir, NULL);
    return g_build_filename(place ? place->root : dir, path, NULL);
}

char *config_path(const Host *host, Scope scope, const char *dir)
{
    g_autofree char *folder = host->user_folder();
    return scope == SCOPE_PROJECT ? in_project(dir, host->project_config)
                                  : g_build_filename(folder, host->user_config, NULL);
}

char *skill_path(const Host *host, Scope scope, const char *dir, const char *skill)
{
    g_autofree char *own = host->user_folder();
    g_autofree char *skills = scope == SCOPE_PROJECT ? in_project(dir, host->project_skills)
                              : host->user_skills
                                  ? g_build_filename(g_get_home_dir(), host->user_skills, NULL)
                                  : g_build_filename(own, "skills", NULL);
    return g_build_filename(skills, skill, "SKILL.md", NULL);
}

bool skill_is_ours(const char *path)
{
    g_autoptr(GString) text = file_read(path, MIB, NULL);
    return text && strstr(text->str, "<" SKILL_MARKER ">");
}

char *hook_command(const InstalledHooks *installed)
{
    g_autofree char *program = text_shell_word(installed->program);
    GString *command = g_string_new(program);
    g_string_append(command, " hook");
    if (installed->host != devin_host)
        g_string_append_printf(command, " --host %s", installed->host->name);
    if (installed->scope == SCOPE_PROJECT)
        g_string_append(command, " --scope project");
    if (installed->stop_timeout != DEFAULT_STOP_TIMEOUT)
        g_string_append_printf(command, " --stop-timeout %ds",
                               (int)(installed->stop_timeout / SECOND));
    return g_string_free(command, false);
}

char *handler_program(const cJSON *handler)
{
    const char *command = json_text(handler, "command");
    g_auto(GStrv) words = NULL;
    if (!command || !g_shell_parse_argv(command, NULL, &words, NULL) || !words[1] ||
        !g_strv_contains(LIST("hook", "stop"), words[1]))
        return NULL;
    return pattern_matches("(?:\\A|/)goalctl\\z", words[0]) ? g_strdup(words[0]) : NULL;
}

char *config_program(const cJSON *config, const char *event)
{
    const cJSON *group, *groups = json_get(json_get(config, "hooks"), event);
    cJSON_ArrayForEach (group, groups) {
        const cJSON *handler, *handlers = json_get(group, "hooks");
        cJSON_ArrayForEach (handler, handlers) {
            char *program = handler_program(handler);
            if (program)
                return program;
        }
    }
    return NULL;
}

bool config_is_armed(const cJSON *config, const Host *host)
{
    for (const HookEvent *event = host->events; event->name; event++) {
        g_autofree char *program = config_program(config, event->name);
        if (program)
            return true;
    }
    return false;
}
