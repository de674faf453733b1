/* Our entries in a host's settings. Every edit is a splice, so all else keeps its bytes. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

#define EVENT_TIMEOUT (300 * SECOND)  /* a prompt may take the first snapshot of a large tree */
#define FAREWELL_TIMEOUT (3 * SECOND) /* hosts wait for SessionEnd before they exit */
#define BLOCK_CAP "1000"

static const char *const verbs[] = { "done", "progress", "blocked", "wait", "status" };

static cJSON *parse(const GString *text)
{
    return json_parse(text->str, text->len, NULL);
}

static const cJSON *descend(const cJSON *value, const char *const *path)
{
    for (; *path; path++)
        value = json_get(value, *path);
    return value;
}

/* Makes `parent`.`key`, if it is not there, as an empty value like `empty`. */
static bool ensure(GString *text, const char *const *parent, const char *key, const char *empty,
                   GError **error)
{
    g_autoptr(cJSON) config = parse(text), value = cJSON_Parse(empty);
    return json_get(descend(config, parent), key) ||
           json_edit_append(text, parent, key, value, error);
}

static bool remove_member(GString *text, const char *const *parent, const char *key, GError **error)
{
    g_autoptr(cJSON) config = parse(text);
    const cJSON *object = descend(config, parent);
    int index = 0;
    for (const cJSON *member = object->child; !g_str_equal(member->string, key);
         member = member->next)
        index++;
    return json_edit_remove(text, parent, index, error);
}

/* Removes `parent`.`key` if it is empty, unless the user had it before we came. */
static bool prune(GString *text, const char *const *parent, const char *key, const cJSON *original,
                  GError **error)
{
    g_autoptr(cJSON) config = parse(text);
    const cJSON *value = json_get(descend(config, parent), key);
    bool is_empty = (cJSON_IsArray(value) || cJSON_IsObject(value)) && !value->child;
    return !is_empty || json_get(descend(original, parent), key) ||
           remove_member(text, parent, key, error);
}

static cJSON *group_for(const InstalledHooks *installed, const HookEvent *event)
{
    Millis timeout = event->kind == EVENT_STOP          ? installed->stop_timeout
                     : event->kind == EVENT_SESSION_END ? FAREWELL_TIMEOUT
                                                        : EVENT_TIMEOUT;
    g_autofree char *command = hook_command(installed);
    cJSON *group = cJSON_CreateObject();
    json_add_text(group, "matcher", event->matcher ? event->matcher : "");
    cJSON *handler = json_append_object(cJSON_AddArrayToObject(group, "hooks"));
    json_add_text(handler, "type", "command");
    json_add_text(handler, "command", command);
    cJSON_AddNumberToObject(handler, "timeout", (int)(timeout / SECOND));
    return group;
}

static bool remove_from_group(GString *text, const char *event, int index, const cJSON *group,
                              GError **error)
{
    g_autofree char *position = g_strdup_printf("%d", index);
    const cJSON *handlers = json_get(group, "hooks");
    int left = cJSON_IsArray(handlers) ? cJSON_GetArraySize(handlers) : 0;
    for (int i = left; i--;) {
        g_autofree char *program = handler_program(cJSON_GetArrayItem(handlers, i));
        if (program && !--left)
            return json_edit_remove(text, LIST("hooks", event), index, error);
        if (program && !json_edit_remove(text, LIST("hooks", event, position, "hooks"), i, error))
            return false;
    }
    return true;
}

/* Leaves `wanted` as our only entry for the event, or none if that is NULL. */
static bool set_hook(GString *text, const char *event, const cJSON *wanted, GError **error)
{
    g_autoptr(cJSON) config = parse(text);
    const cJSON *groups = descend(config, LIST("hooks", event));
    bool is_there = !wanted;
    for (int i = cJSON_IsArray(groups) ? cJSON_GetArraySize(groups) : 0; i--;) {
        const cJSON *group = cJSON_GetArrayItem(groups, i);
        if (!is_there && cJSON_Compare(group, wanted, true))
            is_there = true;
        else if (!remove_from_group(text, event, i, group, error))
            return false;
    }
    return is_there || (ensure(text, LIST(NULL), "hooks", "{}", error) &&
                        ensure(text, LIST("hooks"), event, "[]", error) &&
                        json_edit_append(text, LIST("hooks", event), NULL, wanted, error));
}

static bool has_string(const cJSON *array, const char *text)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        if (g_strcmp0(cJSON_GetStringValue(item), text) == 0)
            return true;
    return false;
}

static bool is_our_rule(const Host *host, const char *rule)
{
    if (!rule || !g_str_has_prefix(rule, host->rule_opening) ||
        !g_str_has_suffix(rule, host->rule_closing))
        return false;
    g_autofree char *command = g_strndup(rule, strlen(rule) - strlen(host->rule_closing));
    return pattern_matches("[(/]goalctl'? (?:done|progress|blocked|wait|status)\\z", command);
}

bool config_approves(const cJSON *config, const Host *host, const char *verb)
{
    if (!host->rule_opening)
        return false;
    g_autofree char *ending = g_strconcat(" ", verb, host->rule_closing, NULL);
    const cJSON *item, *rules = descend(config, LIST("permissions", "allow"));
    cJSON_ArrayForEach (item, rules) {
        const char *rule = cJSON_GetStringValue(item);
        if (is_our_rule(host, rule) && g_str_has_suffix(rule, ending))
            return true;
    }
    return false;
}

/* Leaves `wanted` as our only pre-approved commands. */
static bool set_rules(GString *text, const Host *host, const GPtrArray *wanted,
                      const cJSON *original, GError **error)
{
    const char *const *path = LIST("permissions", "allow");
    g_autoptr(cJSON) config = parse(text);
    const cJSON *rules = descend(config, path);
    for (int i = cJSON_IsArray(rules) && host->rule_opening ? cJSON_GetArraySize(rules) : 0; i--;) {
        const char *rule = cJSON_GetStringValue(cJSON_GetArrayItem(rules, i));
        if (is_our_rule(host, rule) && !strings_contain(wanted, rule) &&
            !has_string(descend(original, path), rule) && !json_edit_remove(text, path, i, error))
            return false;
    }
    EACH (const char, rule, wanted) {
        g_autoptr(cJSON) value = cJSON_CreateString(rule);
        if (!has_string(rules, rule) && !(ensure(text, LIST(NULL), path[0], "{}", error) &&
                                          ensure(text, LIST(path[0]), path[1], "[]", error) &&
                                          json_edit_append(text, path, NULL, value, error)))
            return false;
    }
    return true;
}

bool config_arm(GString *text, const InstalledHooks *installed, const cJSON *original,
                GError **error)
{
    const Host *host = installed->host;
    for (const HookEvent *event = host->events; event->name; event++) {
        g_autoptr(cJSON) group = group_for(installed, event);
        if (!set_hook(text, event->name, group, error)) {
            g_prefix_error(error, "in hooks.%s: ", event->name);
            return false;
        }
    }
    g_autoptr(GPtrArray) rules = strings_new();
    g_autofree char *absolute = text_shell_word(installed->program);
    for (const char *const *program = LIST(absolute, "goalctl"); *program && host->rule_opening;
         program++)
        for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++)
            strings_addf(rules, "%s%s %s%s", host->rule_opening, *program, verbs[i],
                         host->rule_closing);
    return set_rules(text, host, rules, original, error) &&
           (!host->cap_variable ||
            (ensure(text, LIST(NULL), "env", "{}", error) &&
             ensure(text, LIST("env"), host->cap_variable, "\"" BLOCK_CAP "\"", error)));
}

static bool remove_cap(GString *text, const char *variable, const cJSON *original, GError **error)
{
    g_autoptr(cJSON) config = parse(text);
    bool is_ours = g_strcmp0(json_text(json_get(config, "env"), variable), BLOCK_CAP) == 0 &&
                   !descend(original, LIST("env", variable));
    return !is_ours || (remove_member(text, LIST("env"), variable, error) &&
                        prune(text, LIST(NULL), "env", original, error));
}

bool config_disarm(GString *text, const Host *host, const cJSON *original, GError **error)
{
    for (const HookEvent *event = host->events; event->name; event++)
        if (!set_hook(text, event->name, NULL, error) ||
            !prune(text, LIST("hooks"), event->name, original, error))
            return false;
    g_autoptr(GPtrArray) none = strings_new();
    return prune(text, LIST(NULL), "hooks", original, error) &&
           set_rules(text, host, none, original, error) &&
           prune(text, LIST("permissions"), "allow", original, error) &&
           prune(text, LIST(NULL), "permissions", original, error) &&
           (!host->cap_variable || remove_cap(text, host->cap_variable, original, error));
}
