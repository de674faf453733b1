/* Clocks and durations. */
#pragma once

#include "goalctl/base/common.h"

typedef int64_t Millis;
#define SECOND ((Millis)1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

Millis clock_now(void);    /* since the epoch */
Millis clock_steady(void); /* for deadlines */
/* Reads "90", "90s", "1.5h" or "1h 30m". A bare number is seconds. */
bool duration_parse(Millis *out, const char *text, GError **error);
char *duration_text(Millis duration);
char *time_local(Millis time, const char *strftime_format);
char *time_iso(Millis time); /* UTC, to the millisecond */
