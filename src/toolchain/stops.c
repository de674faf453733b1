/* Whether any runner stops before its last test, by what its row says. */
#include "internal.h"

#define MAX_SETTINGS_FILE (256 * KIB)

static char *setting_stops(const Runner *runner, const char *dir, const char *below)
{
    g_autofree char *path = g_build_filename(dir, below, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *name = g_strconcat(below, entry, NULL);
        if (!pattern_matches(runner->stop_files, name))
            continue;
        g_autofree char *file = g_build_filename(dir, name, NULL);
        g_autoptr(GString) text = file_read(file, MAX_SETTINGS_FILE, NULL);
        g_autofree char *setting = text ? pattern_capture(runner->stop_setting, text->str) : NULL;
        if (setting)
            return g_strdup_printf("%s stops at a failure; turn off %s in %s", runner->name,
                                   setting, name);
    }
    return NULL;
}

static char *option_stops(const Runner *runner, const char *command, const char *dir)
{
    g_autofree char *call = g_strdup_printf("(?<![^\\s/])(?:%s)(?!\\S)", runner->program);
    g_autofree char *given = g_strdup_printf("[ =\"'](%s)(?![^\\s\"'])", runner->stop_option);
    if (!pattern_matches(call, command))
        return NULL;
    g_autofree char *option = pattern_capture(given, command);
    if (option && !pattern_matches(" --maxfail=0| --bail[ =](?:0|false)", command))
        return g_strdup_printf("%s stops at a failure; leave out %s", runner->name, option);
    if (!dir || !runner->stop_files ||
        pattern_matches(" --no-(?:bail|fail-fast)| --bail[ =]0", command))
        return NULL;
    char *reason = setting_stops(runner, dir, "");
    return reason ? reason : setting_stops(runner, dir, "spec/");
}

char *runner_option_stops(const char *command, const char *dir)
{
    static const Runner unknown = {
        .name = "the runner",
        .program = "\\w+",
        .stop_option = "--bail|--?fail-?fast|--abort|--gtest_(?:fail_fast|break_on_failure)"
    };
    const AllToolchains *all = all_toolchains();
    char *reason = NULL;
    for (size_t i = 0; !reason && i < all->runner_count; i++)
        reason = all->runners[i]->program ? option_stops(all->runners[i], command, dir) : NULL;
    return reason ? reason : option_stops(&unknown, command, dir);
}

const char *runner_stops(const char *command, const char *output)
{
    const AllToolchains *all = all_toolchains();
    for (size_t i = 0; output && i < all->runner_count; i++)
        for (const StopSign *sign = all->runners[i]->stop_signs; sign && sign->shown; sign++)
            if (pattern_matches(sign->shown, output))
                return sign->reason;
    const char *reason = NULL;
    for (size_t i = 0; !reason && i < all->runner_count; i++)
        reason = all->runners[i]->why_stops ? all->runners[i]->why_stops(command, output) : NULL;
    return reason;
}
