#include "goalctl/base/environment.h"
#include "goalctl/base/group.h"
#include "goalctl/base/place.h"

#include <string.h>

/* Each is the beginning of "NAME=value". These are `git rev-parse --local-env-vars`, and the others
 * that git sets for a hook or an alias to say what it is working on. GIT_CONFIG_COUNT stays: only
 * the user sets it, and a check may need it to fetch, or to trust a folder. */
static const char *const repository_variables[] = {
    "GIT_ALTERNATE_OBJECT_DIRECTORIES=",
    "GIT_ATTR_SOURCE=",
    "GIT_COMMON_DIR=",
    "GIT_CONFIG=",
    "GIT_DIR=",
    "GIT_GLOB_PATHSPECS=",
    "GIT_GRAFT_FILE=",
    "GIT_ICASE_PATHSPECS=",
    "GIT_IMPLICIT_WORK_TREE=",
    "GIT_INDEX_FILE=",
    "GIT_INTERNAL_SUPER_PREFIX=",
    "GIT_LITERAL_PATHSPECS=",
    "GIT_NAMESPACE=",
    "GIT_NOGLOB_PATHSPECS=",
    "GIT_NO_REPLACE_OBJECTS=",
    "GIT_OBJECT_DIRECTORY=",
    "GIT_PREFIX=",
    "GIT_QUARANTINE_PATH=",
    "GIT_REFERENCE_BACKEND=",
    "GIT_REPLACE_REF_BASE=",
    "GIT_SHALLOW_FILE=",
    "GIT_WORK_TREE=",
    NULL,
};

static bool is_among(const char *variable, const char *const *beginnings)
{
    for (; *beginnings; beginnings++)
        if (g_str_has_prefix(variable, *beginnings))
            return true;
    return false;
}

static bool is_inherited(const char *variable, Heir heir)
{
    /* These are no settings: a goalctl tells them to its descendants. */
    if (g_str_has_prefix(variable, "GOALCTL_"))
        return is_among(variable, LIST(INSIDE_VARIABLE "=", GROUP_VARIABLE "=",
                                       WORK_TREE_VARIABLE "=", CHECKOUT_VARIABLE "="));
    return !is_among(variable, repository_variables) &&
           (heir == HEIR_GIT || !g_str_has_prefix(variable, "GIT_CONFIG_PARAMETERS="));
}

/* A caller that copies variables from our environment cannot bring back what is withheld. */
static bool may_be_set(const char *variable, Heir heir)
{
    return heir == HEIR_GIT || is_inherited(variable, heir) ||
           is_among(variable, LIST("GOALCTL_JUDGE_MODEL=", "GOALCTL_PROMPT_FILE="));
}

GStrv child_environment(Heir heir, const char *const *changes)
{
    g_auto(GStrv) ours = g_get_environ();
    g_autoptr(GStrvBuilder) inherited = g_strv_builder_new();
    for (char **variable = ours; *variable; variable++)
        if (is_inherited(*variable, heir))
            g_strv_builder_add(inherited, *variable);
    GStrv environment = g_strv_builder_end(inherited);
    for (; changes && *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        if (!parts[1])
            environment = g_environ_unsetenv(environment, parts[0]);
        else if (may_be_set(*changes, heir))
            environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    return environment;
}
