#include "goalctl/model/spec.h"
#include "goalctl/base/file.h"

#include <string.h>

void goal_spec_clear(GoalSpec *spec)
{
    g_free(spec->root);
    g_free(spec->dir);
    g_free(spec->objective);
    settings_clear(&spec->settings);
    g_free(spec->detected_check);
}

char *goal_prefix(const GoalSpec *spec)
{
    const char *below = path_is_within(spec->dir, spec->root) ? spec->dir + strlen(spec->root) : "";
    return *below ? g_strconcat(below + 1, "/", NULL) : g_strdup("");
}

char *goal_folder(const GoalSpec *spec)
{
    const char *below = spec->dir + strlen(spec->root);
    return *below ? g_strdup(below + 1) : NULL;
}

const char *spec_judge_at(const GoalSpec *spec, guint index)
{
    const Settings *settings = &spec->settings;
    if (!index)
        return settings->judge ? settings->judge : "devin";
    return index <= settings->also_judge->len ? settings->also_judge->pdata[index - 1] : NULL;
}
