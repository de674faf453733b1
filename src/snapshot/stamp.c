#include "scan.h"

#define FINE_TICK ((Millis)20) /* two ticks of the slowest kernel clock */
#define COARSE_TICK (2 * SECOND)
#define STAMP_OF_NOTHING ((Stamp)1)

static uint64_t mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9e3779b97f4a7c15U;
    return digest ^ digest >> 29;
}

Stamp stamp_of(const struct stat *status, Millis now)
{
    /* No program can set a ctime back, so it alone tells how recent the last change was. */
    const struct timespec *changed = &status->st_ctim, *modified = &status->st_mtim;
    Millis age = now - (changed->tv_sec * SECOND + changed->tv_nsec / 1000000);
    if (age <= (changed->tv_nsec ? FINE_TICK : COARSE_TICK))
        return RACY;
    const uint64_t fields[] = {
        (uint64_t)changed->tv_sec,
        (uint64_t)changed->tv_nsec,
        (uint64_t)modified->tv_sec,
        (uint64_t)modified->tv_nsec,
        (uint64_t)status->st_size,
        status->st_ino,
        status->st_mode,
    };
    uint64_t digest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        digest = mix(digest, fields[i]);
    return digest;
}

Stamp stamp_of_path(const char *path)
{
    Millis now = clock_now();
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? stamp_of(&status, now)
                                                               : STAMP_OF_NOTHING;
}

Stamp stamp_combine(Stamp a, Stamp b)
{
    return a == RACY || b == RACY ? RACY : mix(mix(0, a), b);
}

bool stamp_matches(Stamp a, Stamp b)
{
    return a == b && a != RACY;
}
