/* The part of `doctor` that is about a host. */
#include "internal.h"

#include "goalctl/base/process.h"
#include "goalctl/base/text.h"
#include "goalctl/base/version.h"
#include "goalctl/model/diagnosis.h"

static void examine_program(GPtrArray *diagnoses, const Host *host)
{
    g_autofree char *program = agent_program(host->name);
    g_autofree char *version = program ? version_of_program(program) : NULL;
    const char *wanted = host->oldest_version ? host->oldest_version : host->tried_version;
    g_autofree char *update = g_strdup_printf("update it to %s or later", wanted);
    if (!program)
        diagnoses_add(diagnoses, HEALTH_FAULT, host->name, "install it, or put its folder on PATH",
                      "%s is not installed: there is no '%s' on PATH or in ~/.local/bin",
                      host->title, host->name);
    else if (!version)
        diagnoses_add(diagnoses, HEALTH_FAULT, host->name, "install it again",
                      "`%s --version` gives no version", program);
    else if (host->oldest_version && version_is_older(version, wanted))
        diagnoses_add(diagnoses, HEALTH_FAULT, host->name, update, "%s %s is too old", host->title,
                      version);
    else if (version_is_older(version, wanted))
        diagnoses_add(diagnoses, HEALTH_OK, host->name, NULL,
                      "%s %s, at %s; goalctl was tried with %s", host->title, version, program,
                      wanted);
    else
        diagnoses_add(diagnoses, HEALTH_OK, host->name, NULL, "%s %s, at %s", host->title, version,
                      program);
}

static char *install_command(const Host *host, Scope scope)
{
    return g_strdup_printf("run `goalctl install%s%s%s`", host == devin_host ? "" : " --host ",
                           host == devin_host ? "" : host->name,
                           scope == SCOPE_PROJECT ? " --project" : "");
}

static bool has_matcher(const cJSON *config, const HookEvent *event)
{
    const cJSON *group, *groups = json_get(json_get(config, "hooks"), event->name);
    cJSON_ArrayForEach (group, groups)
        if (g_strcmp0(json_text(group, "matcher"), event->matcher) == 0)
            return true;
    return false;
}

static void examine_entries(GPtrArray *diagnoses, const InstalledHooks *installed,
                            const cJSON *config, const char *path)
{
    g_autofree char *cure = install_command(installed->host, installed->scope), *named = NULL;
    g_autoptr(GPtrArray) missing = strings_new();
    for (const HookEvent *event = installed->host->events; event->name; event++) {
        g_autofree char *program = config_program(config, event->name);
        if (!program)
            strings_addf(missing, "%s", event->name);
        else if (event->matcher && !has_matcher(config, event))
            strings_addf(missing, "%s for %s", event->name, event->matcher);
        if (!named)
            named = g_steal_pointer(&program);
    }
    g_autofree char *found = named ? g_find_program_in_path(named) : NULL,
                    *absent = strings_summary(missing, missing->len);
    g_autofree char *theirs = found ? path_resolve(found) : NULL,
                    *ours = path_resolve(installed->program);
    if (!found)
        diagnoses_add(diagnoses, HEALTH_FAULT, "hooks", cure,
                      "%s runs %s, which has been moved or removed", path, named);
    else if (missing->len)
        diagnoses_add(diagnoses, HEALTH_FAULT, "hooks", cure, "%s lacks %s", path, absent);
    else if (cJSON_IsTrue(json_get(config, "disableAllHooks")))
        diagnoses_add(diagnoses, HEALTH_FAULT, "hooks", "remove that setting",
                      "%s has disableAllHooks", path);
    else if (!g_str_equal(theirs, ours))
        diagnoses_add(diagnoses, HEALTH_WARNING, "hooks", cure,
                      "%s runs %s, which is not this goalctl", path, named);
    else if (config_approves(config, installed->host, "done") &&
             !config_approves(config, installed->host, "progress"))
        diagnoses_add(diagnoses, HEALTH_WARNING, "hooks", cure,
                      "%s does not allow `goalctl progress`, so the agent is not told of it", path);
    else
        diagnoses_add(diagnoses, HEALTH_OK, "hooks", NULL, "armed in %s", path);
}

/* Gives false if that scope has none of ours. */
static bool examine_scope(GPtrArray *diagnoses, const InstalledHooks *installed, const char *dir)
{
    g_autofree char *path = config_path(installed->host, installed->scope, dir),
                    *users = config_path(installed->host, SCOPE_USER, dir);
    g_autoptr(GError) problem = NULL;
    if (installed->scope == SCOPE_PROJECT && g_str_equal(path, users))
        return false;
    g_autoptr(cJSON) config = json_read_object(path, &problem);
    if (!config)
        diagnoses_add(diagnoses, HEALTH_FAULT, "hooks", "mend that line", "%s", problem->message);
    else if (config_is_armed(config, installed->host))
        examine_entries(diagnoses, installed, config, path);
    return !config || config_is_armed(config, installed->host);
}

static void examine_last_event(GPtrArray *diagnoses, const Host *host)
{
    g_autoptr(cJSON) last = heartbeat_read(host);
    double time = cJSON_GetNumberValue(json_get(last, "time")), now = (double)clock_now();
    g_autofree char *age =
        last ? duration_text((Millis)(now - CLAMP(time, 0, now)) / SECOND * SECOND) : NULL;
    if (last)
        diagnoses_add(diagnoses, HEALTH_OK, "last event", NULL, "%s, %s ago",
                      json_text(last, "event"), age);
    else
        diagnoses_add(diagnoses, HEALTH_FAULT, "last event", host->silence_cure,
                      "%s has never fired a hook of goalctl's", host->title);
}

static void examine_trigger(GPtrArray *diagnoses, const Host *host, const char *dir)
{
    const char *trigger = trigger_in(host->name), *skill = trigger + 1;
    g_autofree char *users = skill_path(host, SCOPE_USER, dir, skill),
                    *projects = skill_path(host, SCOPE_PROJECT, dir, skill);
    g_autofree char *install = install_command(host, SCOPE_USER),
                    *other = g_str_equal(skill, "goal")
                                 ? g_strdup_printf("type %sctl instead", trigger)
                                 : g_strdup_printf("rename that skill, and %s", install);
    if (!skill_is_ours(users) && !skill_is_ours(projects) && !file_exists(users))
        diagnoses_add(diagnoses, HEALTH_FAULT, "trigger", install,
                      "the skill %s is missing, so %s is unknown or is %s's built-in", users,
                      trigger, host->title);
    else if (file_exists(users) && !skill_is_ours(users))
        diagnoses_add(diagnoses, HEALTH_WARNING, "trigger", other,
                      "%s is shadowed by another skill, %s", trigger, users);
    else
        diagnoses_add(diagnoses, HEALTH_OK, "trigger", NULL, "%s <objective>", trigger);
}

/* A project's settings may be a colleague's choice, and a broken file may hold nothing of ours, so
 * neither counts for a host that is not installed. */
bool host_is_armed(const Host *host, const char *dir)
{
    g_autofree char *program = agent_program(host->name),
                    *users = config_path(host, SCOPE_USER, dir);
    if (!program) {
        g_autoptr(cJSON) config = json_read_object(users, NULL);
        return config && config_is_armed(config, host);
    }
    g_autoptr(GPtrArray) unused = diagnoses_new();
    return examine_scope(unused, &(InstalledHooks){ host, SCOPE_USER, ".", 0 }, dir) ||
           examine_scope(unused, &(InstalledHooks){ host, SCOPE_PROJECT, ".", 0 }, dir);
}

void host_diagnose(GPtrArray *diagnoses, const Host *host, const char *dir, const char *program)
{
    examine_program(diagnoses, host);
    g_autofree char *install = install_command(host, SCOPE_USER);
    bool for_user =
        examine_scope(diagnoses, &(InstalledHooks){ host, SCOPE_USER, program, 0 }, dir);
    bool for_project =
        examine_scope(diagnoses, &(InstalledHooks){ host, SCOPE_PROJECT, program, 0 }, dir);
    if (!for_user && !for_project) {
        diagnoses_add(diagnoses, HEALTH_FAULT, "hooks", install, "%s has none of goalctl's hooks",
                      host->title);
        return;
    }
    examine_last_event(diagnoses, host);
    examine_trigger(diagnoses, host, dir);
}
