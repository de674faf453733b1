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
bool sandbox_works(GError **error);
/* `output`, of a child that ran in the sandbox, holds what sudo says when it cannot work there. */
bool sandbox_refused_sudo(const char *output);

/* From now on no child under bubblewrap can open this file or socket, and sandbox_try fails rather
 * than run unconfined a child that is to be confined. Call it before any thread starts. */
void sandbox_conceal(const char *path);
/* The resolved paths that were concealed, for other means of confinement to deny. It ends with
 * NULL. Fails, giving NULL, if one was moved or replaced, since nobody knows where it is now. */
const char *const *sandbox_concealed(GError **error);

/* The user's checkout, while a goal is driven in another work tree. */
typedef struct {
    const char *checkout, *tree, *common_dir;
    bool is_readable; /* or else it seems empty */
} Cover;

/* From now on, no child of sandbox_run that may write the tree, as a check may, can write the
 * checkout. `cover` is lent until the next call, and may be NULL. Gives the one before. */
const Cover *sandbox_cover(const Cover *cover);
