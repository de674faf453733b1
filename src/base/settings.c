/* One table gives each setting its flag, its GOALCTL_* variable and its JSON key. Every source is
 * first turned into a JSON object, so that one reader checks them all. */
#include "goalctl/base/settings.h"
#include "goalctl/base/address.h"
#include "goalctl/base/boundary.h"
#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "settings_layer.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

typedef enum {
    TYPE_LIST,
    TYPE_TEXT,
    TYPE_SWITCH,
    TYPE_DURATION,
    TYPE_TIMEOUT,
    TYPE_COUNT,
    TYPE_MEANS
} Type;

typedef struct {
    const char *key;
    size_t offset;
    Type type;
    Authority needs;
    Flag flag;
} Setting;

const char *const scratch_means_names[] = {
    [SCRATCH_NONE] = "none",
    [SCRATCH_OVERLAY] = "overlay",
    [SCRATCH_COPY] = "copy",
    [SCRATCH_AUTO] = "auto",
};

#define FIELD(name) #name, offsetof(Settings, name)

static const Setting table[] = {
    { FIELD(plan),
      TYPE_TEXT,
      FROM_FLAGS,
      { "plan", "PATH", "A file or folder that lists the criteria; - for stdin" } },
    { FIELD(only),
      TYPE_LIST,
      FROM_FLAGS,
      { "only", "GLOB", "Take only the plan's criteria with such an id" } },
    { FIELD(drop),
      TYPE_LIST,
      FROM_FLAGS,
      { "drop", "ID", "A criterion that need no longer be met" } },
    { FIELD(checks),
      TYPE_LIST,
      FROM_PROJECT,
      { "check", "CMD", "A command that must pass at each claim" } },
    { FIELD(no_checks),
      TYPE_SWITCH,
      FROM_USER,
      { "no-checks", NULL, "Run no check, not even a detected one" } },
    { FIELD(check_timeout),
      TYPE_TIMEOUT,
      FROM_PROJECT,
      { "check-timeout", "TIME", "How long each check may take (10m)" } },
    { FIELD(prove),
      TYPE_SWITCH,
      FROM_PROJECT,
      { "prove", NULL, "Some test must fail without the change" } },
    { FIELD(hidden),
      TYPE_TEXT,
      FROM_USER,
      { "hidden", "DIR", "Tests that must pass, and that the agent never sees" } },
    { FIELD(no_sandbox),
      TYPE_SWITCH,
      FROM_USER,
      { "no-sandbox", NULL, "Run checks and judge unconfined" } },
    { FIELD(scratch),
      TYPE_MEANS,
      FROM_USER,
      { "scratch", "MEANS", "For experiments: auto, overlay, copy or none" } },
    { FIELD(reach),
      TYPE_LIST,
      FROM_PROJECT,
      { "reach", "ADDRESS", "Let experiments use HOST:PORT, a socket's path, or any" } },
    { FIELD(dir), TYPE_TEXT, FROM_FLAGS, { "dir", "PATH", "The goal's folder" } },
    { FIELD(base),
      TYPE_TEXT,
      FROM_FLAGS,
      { "base", "REV", "Judge everything since the merge base with REV" } },
    { FIELD(protect),
      TYPE_LIST,
      FROM_PROJECT,
      { "protect", "GLOB", "Paths that must not change" } },
    { FIELD(exclude), TYPE_LIST, FROM_PROJECT, { "exclude", "GLOB", "Paths not to snapshot" } },
    { FIELD(allow_failing),
      TYPE_LIST,
      FROM_PROJECT,
      { "allow-failing", "TEST", "A test that a check may fail" } },
    { FIELD(allow_known_failures),
      TYPE_SWITCH,
      FROM_PROJECT,
      { "allow-known-failures", NULL, "A check may fail the tests that failed at the baseline" } },
    { FIELD(allow_changed),
      TYPE_LIST,
      FROM_USER,
      { "allow-changed", "TEST", "An old test that may be changed or removed; a name or a glob" } },
    { FIELD(junit),
      TYPE_LIST,
      FROM_PROJECT,
      { "junit", "GLOB", "JUnit reports that the checks write" } },
    { FIELD(judge),
      TYPE_TEXT,
      FROM_USER,
      { "judge", "JUDGE", "devin, claude, codex, acp:CMD, cmd:CMD or checks" } },
    { FIELD(also_judge),
      TYPE_LIST,
      FROM_USER,
      { "also-judge", "JUDGE", "A further judge, which must agree" } },
    { FIELD(judge_model), TYPE_TEXT, FROM_USER, { "judge-model", "MODEL", "The judge's model" } },
    { FIELD(judge_timeout),
      TYPE_TIMEOUT,
      FROM_USER,
      { "judge-timeout", "TIME", "How long the judge may take (300s)" } },
    { FIELD(trust_tests),
      TYPE_SWITCH,
      FROM_USER,
      { "trust-tests", NULL, "Let the checks judge allow changed tests" } },
    { FIELD(wait_for),
      TYPE_TEXT,
      FROM_USER,
      { "wait-for", "CMD", "Returns when an outside event has happened" } },
    { FIELD(max_iterations),
      TYPE_COUNT,
      FROM_USER,
      { "max-iterations", "N", "Pause after N iterations" } },
    { FIELD(max_time), TYPE_DURATION, FROM_USER, { "max-time", "TIME", "Pause after this long" } },
    { FIELD(max_claims),
      TYPE_COUNT,
      FROM_USER,
      { "max-claims", "N", "Pause after N claims (25)" } },
    { FIELD(max_tokens),
      TYPE_COUNT,
      FROM_USER,
      { "max-tokens", "N", "Pause after N tokens, the agent's and the judges'" } },
    { FIELD(stall_idle),
      TYPE_COUNT,
      FROM_USER,
      { "stall-idle", "N", "Pause after N idle stops in a row (3)" } },
    { FIELD(stall_no_progress),
      TYPE_COUNT,
      FROM_USER,
      { "stall-no-progress", "N", "Pause after N stops with no progress (10)" } },
    { FIELD(prompt_kib),
      TYPE_COUNT,
      FROM_USER,
      { "prompt-kib", "N", "The size of the judge's prompt (128)" } },
    { FIELD(notify),
      TYPE_TEXT,
      FROM_USER,
      { "notify", "CMD", "Runs when the goal stops being active" } },
};

#define EACH_SETTING(setting)                                                                      \
    for (const Setting *setting = table; setting < table + G_N_ELEMENTS(table); setting++)
#define VALUE(Type, settings, setting) G_STRUCT_MEMBER(Type, settings, (setting)->offset)

void settings_init(Settings *settings)
{
    *settings = (Settings){
        .scratch = SCRATCH_AUTO,
        .check_timeout = 10 * MINUTE,
        .judge_timeout = 300 * SECOND,
        .max_claims = 25,
        .stall_idle = 3,
        .stall_no_progress = 10,
        .prompt_kib = 128,
    };
    EACH_SETTING (setting)
        if (setting->type == TYPE_LIST)
            VALUE(GPtrArray *, settings, setting) = strings_new();
}

void settings_clear(Settings *settings)
{
    EACH_SETTING (setting) {
        if (setting->type == TYPE_LIST)
            g_clear_pointer(&VALUE(GPtrArray *, settings, setting), g_ptr_array_unref);
        else if (setting->type == TYPE_TEXT)
            g_clear_pointer(&VALUE(char *, settings, setting), g_free);
    }
}

static bool read_list(GPtrArray *list, const cJSON *value, GError **error)
{
    if (!cJSON_IsArray(value))
        return misuse(error, "it must be a list of strings, such as [\"a\", \"b\"]");
    g_ptr_array_set_size(list, 0);
    const cJSON *item;
    cJSON_ArrayForEach (item, value) {
        if (!cJSON_IsString(item))
            return misuse(error, "it must be a list of strings");
        g_autofree char *text = text_trim(item->valuestring);
        if (!*text)
            return misuse(error, "it must not be empty");
        boundary_add_command(text);
        g_ptr_array_add(list, g_steal_pointer(&text));
    }
    return true;
}

/* `none` takes back those before it. */
static bool are_addresses(GPtrArray *list, GError **error)
{
    for (guint i = list->len; i--;) {
        g_auto(Address) address = { 0 };
        if (!address_parse(&address, list->pdata[i], error))
            return false;
        if (address.kind == ADDRESS_NONE) {
            g_ptr_array_remove_range(list, 0, i + 1);
            break;
        }
    }
    return true;
}

static bool read_value(Settings *settings, const Setting *setting, const cJSON *value,
                       GError **error)
{
    g_autofree char *text =
        cJSON_IsString(value) ? text_trim(value->valuestring) : json_print(value);
    switch (setting->type) {
    case TYPE_LIST:
        return read_list(VALUE(GPtrArray *, settings, setting), value, error) &&
               (setting->offset != offsetof(Settings, reach) ||
                are_addresses(settings->reach, error));
    case TYPE_TEXT:
        if (!cJSON_IsString(value) && !cJSON_IsNull(value))
            return misuse(error, "it must be a string");
        boundary_add_command(text);
        g_free(VALUE(char *, settings, setting));
        VALUE(char *, settings, setting) = cJSON_IsString(value) && *text ? g_strdup(text) : NULL;
        return true;
    case TYPE_SWITCH: {
        static const char *const words[] = { "false", "true", "0", "1", "no", "yes", "off", "on" };
        int index = text_lookup(words, G_N_ELEMENTS(words), text);
        VALUE(bool, settings, setting) = index % 2 == 1;
        return index >= 0 || misuse(error, "'%s' is neither true nor false", text);
    }
    case TYPE_DURATION:
    case TYPE_TIMEOUT:
        return duration_parse(&VALUE(Millis, settings, setting), text, error) &&
               (setting->type == TYPE_DURATION || VALUE(Millis, settings, setting) ||
                misuse(error, "it must be longer than 0"));
    case TYPE_MEANS: {
        int means = ENUM_FROM_NAME(scratch_means_names, text);
        if (means < 0)
            return misuse(error, "'%s' is not one of auto, overlay, copy or none", text);
        VALUE(ScratchMeans, settings, setting) = (ScratchMeans)means;
        return true;
    }
    case TYPE_COUNT: {
        guint64 count;
        if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &count, NULL))
            return misuse(error, "'%s' is not a whole number", text);
        VALUE(int, settings, setting) = (int)count;
        return true;
    }
    }
    g_assert_not_reached();
}

static const Setting *find_key(const char *key)
{
    g_autofree char *spelling = g_strdelimit(g_strdup(key), "-", '_');
    EACH_SETTING (setting)
        if (g_ascii_strcasecmp(setting->key, spelling) == 0)
            return setting;
    return NULL;
}

GPtrArray *settings_list(const Settings *settings, const char *key)
{
    const Setting *setting = find_key(key);
    return setting && setting->type == TYPE_LIST ? VALUE(GPtrArray *, settings, setting) : NULL;
}

bool settings_apply_layer(Settings *settings, const cJSON *layer, const char *origin,
                          Authority authority, GPtrArray *warnings, GError **error)
{
    guint checks_before = settings->checks->len;
    bool names_checks = false, seen[G_N_ELEMENTS(table)] = { false };
    const cJSON *value;
    cJSON_ArrayForEach (value, layer) {
        const Setting *setting = find_key(value->string);
        if (!setting || setting->needs > authority) {
            strings_addf(warnings, "%s: ignoring '%s', which %s", origin, value->string,
                         setting ? "cannot be set there" : "is not a setting");
            continue;
        }
        if (seen[setting - table])
            return failure(error, "%s: '%s' is set twice", origin, value->string);
        seen[setting - table] = true;
        g_autoptr(GError) problem = NULL;
        if (!read_value(settings, setting, value, &problem))
            return origin ? failure(error, "%s: '%s': %s", origin, value->string, problem->message)
                          : misuse(error, "--%s: %s", setting->flag.name, problem->message);
        g_autofree char *printed = setting->type == TYPE_LIST ? json_print(value) : NULL;
        if (printed && strstr(printed, NO_BREAK_SPACE))
            strings_addf(warnings, "'%s' has a no-break space, which a shell takes for a letter",
                         setting->key);
        names_checks |= setting->offset == offsetof(Settings, checks) && settings->checks->len;
    }
    bool refuses_checks = settings->no_checks && seen[find_key("no_checks") - table];
    if (names_checks && refuses_checks)
        return misuse(error, "--check and --no-checks contradict each other");
    if (names_checks)
        settings->no_checks = false;
    else if (refuses_checks && checks_before)
        g_ptr_array_set_size(settings->checks, 0);
    return true;
}

static void add_to_layer(cJSON *layer, const Setting *setting, const char *text)
{
    if (setting->type != TYPE_LIST) {
        cJSON_DeleteItemFromObject(layer, setting->key);
        cJSON_AddStringToObject(layer, setting->key, text);
        return;
    }
    cJSON *list = json_get(layer, setting->key);
    cJSON_AddItemToArray(list ? list : cJSON_AddArrayToObject(layer, setting->key),
                         cJSON_CreateString(text));
}

cJSON *settings_environment_layer(void)
{
    cJSON *layer = cJSON_CreateObject();
    EACH_SETTING (setting) {
        g_autofree char *upper = g_ascii_strup(setting->key, -1);
        g_autofree char *name = g_strconcat("GOALCTL_", upper, NULL);
        const char *text = g_getenv(name);
        if (text && *text && setting->needs != FROM_FLAGS)
            add_to_layer(layer, setting, text);
    }
    return layer;
}

static cJSON *frozen_value(const Settings *settings, const Setting *setting)
{
    switch (setting->type) {
    case TYPE_LIST: {
        cJSON *list = cJSON_CreateArray();
        EACH (const char, item, VALUE(GPtrArray *, settings, setting))
            cJSON_AddItemToArray(list, cJSON_CreateString(item));
        return list;
    }
    case TYPE_TEXT: {
        const char *text = VALUE(char *, settings, setting);
        return text ? cJSON_CreateString(text) : cJSON_CreateNull();
    }
    case TYPE_SWITCH:
        return cJSON_CreateBool(VALUE(bool, settings, setting));
    case TYPE_DURATION:
    case TYPE_TIMEOUT: {
        g_autofree char *text = g_strdup_printf("%" PRId64 "ms", VALUE(Millis, settings, setting));
        return cJSON_CreateString(text);
    }
    case TYPE_MEANS:
        return cJSON_CreateString(scratch_means_names[VALUE(ScratchMeans, settings, setting)]);
    case TYPE_COUNT:
        return cJSON_CreateNumber(VALUE(int, settings, setting));
    }
    g_assert_not_reached();
}

bool settings_amend(Settings *settings, const cJSON *flags, GPtrArray *warnings, GError **error)
{
    g_autoptr(cJSON) layer = cJSON_Duplicate(flags, true);
    EACH_SETTING (setting) {
        if (setting->type != TYPE_LIST || !json_get(flags, setting->key))
            continue;
        cJSON *list = frozen_value(settings, setting);
        const cJSON *item;
        cJSON_ArrayForEach (item, json_get(flags, setting->key))
            if (!strings_contain(VALUE(GPtrArray *, settings, setting), item->valuestring))
                cJSON_AddItemToArray(list, cJSON_Duplicate(item, false));
        cJSON_ReplaceItemInObject(layer, setting->key, list);
    }
    return settings_apply_layer(settings, layer, NULL, FROM_FLAGS, warnings, error);
}

static void append_flag(GString *out, const Setting *setting, const char *value)
{
    bool is_secret = setting->offset == offsetof(Settings, hidden) && *value;
    g_autofree char *word = text_shell_word(value);
    g_string_append_printf(out, "%s--%s", out->len ? " " : "", setting->flag.name);
    if (setting->flag.argument)
        g_string_append_printf(out, " %s", is_secret ? setting->flag.argument : word);
}

char *settings_flags_text(const cJSON *flags)
{
    GString *out = g_string_new(NULL);
    const cJSON *value, *item;
    cJSON_ArrayForEach (value, flags) {
        if (cJSON_IsString(value))
            append_flag(out, find_key(value->string), value->valuestring);
        cJSON_ArrayForEach (item, value)
            append_flag(out, find_key(value->string), item->valuestring);
    }
    return g_string_free(out, false);
}

char *settings_freeze(const Settings *settings)
{
    g_autoptr(cJSON) object = cJSON_CreateObject();
    EACH_SETTING (setting)
        cJSON_AddItemToObject(object, setting->key, frozen_value(settings, setting));
    return json_print(object);
}

bool settings_thaw(Settings *settings, const char *frozen, GError **error)
{
    g_autoptr(cJSON) layer = json_parse(frozen, strlen(frozen), error);
    g_autoptr(GPtrArray) ignored = strings_new();
    return layer && (cJSON_IsObject(layer) || failure(error, "the settings are damaged")) &&
           settings_apply_layer(settings, layer, "the ledger", FROM_FLAGS, ignored, error);
}

static const Setting *find_flag(const char *name)
{
    EACH_SETTING (setting)
        if (g_ascii_strcasecmp(setting->flag.name, name) == 0)
            return setting;
    return NULL;
}

bool settings_add_flag(cJSON *flags, const char *name, const char *value, GError **error)
{
    if (value && pattern_matches("\\A(?:“|”|‘|’|„|«)", value))
        return misuse(
            error, "--%s: its value starts with a smart quote; use straight ones (\" or ')", name);
    add_to_layer(flags, find_flag(name), value ? value : "true");
    return true;
}

const Flag *settings_find_flag(const char *name)
{
    const Setting *setting = find_flag(name);
    return setting ? &setting->flag : NULL;
}

bool settings_check_dash(const char *word, GError **error)
{
    if (strncmp(word, "\xe2", 1) != 0 && strncmp(word, "-\xe2", 2) != 0)
        return true;
    g_autofree char *name = pattern_capture("\\A-?(?:–|—|−|‐|‑|―){1,2}-?([A-Za-z-]+)", word);
    return !name || !find_flag(name) ||
           misuse(error, "the option '%s' starts with a long dash; type two hyphens: --%s", name,
                  name);
}

const Flag *settings_flag_at(size_t index)
{
    return index < G_N_ELEMENTS(table) ? &table[index].flag : NULL;
}
