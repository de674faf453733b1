/* install, uninstall and doctor. */
#include "internal.h"

#include "goalctl/base/process.h"
#include "goalctl/base/text.h"
#include "goalctl/host.h"
#include "goalctl/model/diagnosis.h"

#define LEAST_STOP_TIMEOUT (5 * SECOND)
#define MAX_STOP_TIMEOUT (7 * DAY)

typedef bool (*Installer)(const InstalledHooks *installed, const char *dir, GPtrArray *lines,
                          GError **error);

/* The first that is armed or installed, so that nobody is given a host that they do not have. */
static const Host *default_host(const char *dir, bool prefers_armed)
{
    for (size_t i = 0; prefers_armed && host_at(i); i++)
        if (host_is_armed(host_at(i), dir))
            return host_at(i);
    for (size_t i = 0; host_at(i); i++) {
        g_autofree char *program = agent_program(host_name(host_at(i)));
        if (program || host_is_armed(host_at(i), dir))
            return host_at(i);
    }
    return host_at(0);
}

static bool run_installer(const Call *call, Installer installer, GError **error)
{
    g_autofree char *dir = path_resolve(call->dir);
    const char *named = call->values[OPT_HOST];
    InstalledHooks installed = { named ? host_find(named, error)
                                       : default_host(dir, installer == host_uninstall),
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

/* The named host, else all that are armed. */
static GPtrArray *hosts_to_examine(const Host *named, const char *dir)
{
    GPtrArray *names = strings_new();
    for (size_t i = 0; host_at(i); i++)
        if (named ? host_at(i) == named : host_is_armed(host_at(i), dir))
            strings_addf(names, "%s", host_name(host_at(i)));
    return names;
}

/* It is no fault, since only a goal typed in an agent needs hooks. */
static void tell_of_no_hooks(GPtrArray *diagnoses)
{
    g_autoptr(GString) offers = g_string_new(NULL);
    for (size_t i = 0; host_at(i); i++) {
        g_autofree char *program = agent_program(host_name(host_at(i)));
        if (program)
            g_string_append_printf(offers, "%s`goalctl install --host %s`",
                                   offers->len ? " or " : ". To set goals inside your agent, run ",
                                   host_name(host_at(i)));
    }
    diagnoses_add(diagnoses, HEALTH_OK, "hooks", NULL,
                  "none for an agent that is installed, and `review` and `run` need none%s",
                  offers->str);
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
    if (!hosts->len)
        tell_of_no_hooks(diagnoses);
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
