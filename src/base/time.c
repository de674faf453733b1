#include "goalctl/base/time.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_DURATION (3650 * DAY)

static const struct {
    Millis size;
    const char *names[5];
} units[] = {
    { DAY, { "d", "day", "days" } },
    { HOUR, { "h", "hr", "hrs", "hour", "hours" } },
    { MINUTE, { "m", "min", "mins", "minute", "minutes" } },
    { SECOND, { "s", "sec", "secs", "second", "seconds" } },
    { 1, { "ms" } },
};

Millis clock_now(void)
{
    return g_get_real_time() / 1000;
}

Millis clock_steady(void)
{
    return g_get_monotonic_time() / 1000;
}

static Millis unit_size(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (text_lookup(units[i].names, G_N_ELEMENTS(units[i].names), name) >= 0)
            return units[i].size;
    return 0;
}

bool duration_parse(Millis *out, const char *text, GError **error)
{
    double total = 0;
    const char *at = text + strspn(text, " ");
    bool first = true;
    do {
        g_autofree char *digits = g_strndup(at, strspn(at, "0123456789."));
        char *end;
        double amount = g_ascii_strtod(digits, &end);
        at += strlen(digits);
        at += strspn(at, " ");
        g_autofree char *unit = g_strndup(at, strspn(at, G_CSET_a_2_z G_CSET_A_2_Z));
        Millis size = first && !*at ? SECOND : unit_size(unit);
        total += amount * (double)size;
        if (end == digits || *end || !size || total > (double)MAX_DURATION)
            return misuse(error, "'%s' is not a duration, such as 90s, 10m or 1h30m", text);
        at += strlen(unit);
        at += strspn(at, " \r");
        first = false;
    } while (*at);
    *out = (Millis)(total + 0.5);
    return true;
}

char *duration_text(Millis duration)
{
    if (duration < 10 * SECOND && duration % SECOND)
        return g_strdup_printf("%d.%ds", (int)(duration / SECOND), (int)(duration % SECOND / 100));
    size_t i = 0;
    while (units[i].size > SECOND && duration < units[i].size)
        i++;
    int whole = (int)(duration / units[i].size);
    int rest = units[i].size > SECOND ? (int)(duration % units[i].size / units[i + 1].size) : 0;
    if (!rest)
        return g_strdup_printf("%d%s", whole, units[i].names[0]);
    return g_strdup_printf("%d%s%d%s", whole, units[i].names[0], rest, units[i + 1].names[0]);
}

char *time_local(Millis time, const char *strftime_format)
{
    static GTimeZone *zone; /* finding it costs more than the rest of a row of the history */
    zone = zone ? zone : g_time_zone_new_local();
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / SECOND);
    g_autoptr(GDateTime) moment = utc ? g_date_time_to_timezone(utc, zone) : NULL;
    return moment ? g_date_time_format(moment, strftime_format) : g_strdup("?");
}

char *time_iso(Millis time)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_unix_utc(time / SECOND);
    g_autofree char *seconds = moment ? g_date_time_format(moment, "%Y-%m-%dT%H:%M:%S") : NULL;
    return g_strdup_printf("%s.%03dZ", seconds ? seconds : "?", (int)(time % SECOND));
}
