/* install, uninstall and doctor. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/host.h"
#include "goalctl/model/diagnosis.h"

#define LEAST_STOP_TIMEOUT (5 * SECOND)
#define MAX_STOP_TIMEOUT (7 * DAY)

typedef bool (*Installer)(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                          GError **error);

static bool run_installer(const Call *call, Installer installer, GError **error)
{
    InstalledHooks installed = { host_find(call->values[OPT_HOST], error),
                                 call->values[OPT_PROJECT] ? SCOPE_PROJECT : SCOPE_USER,
                                 call->program, DEFAULT_STOP_TIMEOUT };
    if (!installed.host || !call_duration(call, OPT_STOP_TIMEOUT, &installed.stop_timeout, error))
        return false;
    if (installed.stop_timeout < LEAST_STOP_TIMEOUT || installed.stop_timeout > MAX_STOP_TIMEOUT)
        return misuse(error, "--stop-timeout must be between 5s and 7d");
    g_autoptr(Place) project =
        installed.scope == SCOPE_PROJECT ? place_find(call->dir, error) : NULL;
    if (installed.scope == SCOPE_PROJECT && (!project || place_is_too_wide(project->root)))
        return project &&
               failure(error,
                       "'%s' is no project's folder; run this in one, or leave out --project",
                       project->root);
    g_autofree char *dir = path_resolve(call->dir);
    g_autoptr(GPtrArray) lines = strings_new();
    if (!installer(&installed, dir, lines, error))
        return false;
    EACH (const char, line, lines)
        say("%s", line);
    return true;
}

bool run_install(Call *call, GError **error)
{
    g_autofree char *name = g_path_get_basename(call->program);
    if (!g_str_equal(name, "goalctl"))
        return failure(error,
                       "this program is named '%s'; it must be 'goalctl', which is how its hooks "
                       "are recognised",
                       name);
    return run_installer(call, host_install, error);
}

bool run_uninstall(Call *call, GError **error)
{
    return run_installer(call, host_uninstall, error);
}

/* The named host, else all that are armed, else the default. */
static GPtrArray *hosts_to_examine(const Host *named, const char *dir)
{
    GPtrArray *names = strings_new();
    for (size_t i = 0; !named && host_at(i); i++)
        if (host_is_armed(host_at(i), dir))
            strings_addf(names, "%s", host_name(host_at(i)));
    if (!names->len)
        strings_addf(names, "%s", host_name(named ? named : host_at(0)));
    return names;
}

bool run_doctor(Call *call, GError **error)
{
    const Host *named = call->values[OPT_HOST] ? host_find(call->values[OPT_HOST], error) : NULL;
    if (call->values[OPT_HOST] && !named)
        return false;
    g_autofree char *dir = path_resolve(call->dir), *hook_path = NULL;
    g_autoptr(GPtrArray) hosts = hosts_to_examine(named, dir), diagnoses = diagnoses_new();
    EACH (const char, name, hosts) {
        host_diagnose(diagnoses, host_find(name, NULL), dir, call->program);
        if (!hook_path)
            hook_path = host_last_path(host_find(name, NULL));
    }
    goal_diagnose(diagnoses,
                  &(DoctorOptions){ dir, hosts, hook_path, call->values[OPT_CALL_JUDGE] });
    EACH (const Diagnosis, diagnosis, diagnoses)
        call->exit_status |= diagnosis->health == HEALTH_FAULT;
    if (call->values[OPT_JSON]) {
        cJSON *object = json_wrap("ok", cJSON_CreateBool(!call->exit_status));
        cJSON_AddItemToObject(object, "checks", diagnoses_json(diagnoses));
        print_json(object);
        return true;
    }
    g_autoptr(Page) page = page_new(PAGE_WIDTH);
    view_diagnoses(page, diagnoses);
    print_page(call, page);
    return true;
}
