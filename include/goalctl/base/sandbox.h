/* Running a child under bubblewrap. */
#pragma once

#include "goalctl/base/process.h"

typedef enum {
    CONFINEMENT_UNKNOWN, /* goalctl did not run it */
    CONFINEMENT_NONE,
    CONFINEMENT_BUBBLEWRAP,
    CONFINEMENT_LANDLOCK,
    CONFINEMENT_SANDBOX_EXEC,
    N_CONFINEMENTS
} Confinement;
extern const char *const confinement_names[N_CONFINEMENTS];

/* `options` are bubblewrap's own. Fails, with its words, unless the child got inside. */
Process *bubblewrap_run(const ProcessSpec *spec, const char *const *options, GError **error);
/* The same with everything as it is, except that the `read_only` folders cannot be written. */
Process *sandbox_run(const ProcessSpec *spec, const char *const *read_only, GError **error);
/* The same, but unconfined if `read_only` is NULL or bubblewrap fails. `used` may be NULL. */
Process *sandbox_try(const ProcessSpec *spec, const char *const *read_only, Confinement *used,
                     GError **error);
