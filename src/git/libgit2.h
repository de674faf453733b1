/* libgit2, loaded when it is first needed. It brings TLS, SSH and Kerberos with it, and loading
 * them would be most of the cost of a hook that takes no snapshot.
 *
 * Callers write ordinary calls. The build defines each function that the library exports as a
 * look-up in the loaded one. */
#pragma once

#include "goalctl/base/common.h"

#include <git2.h>
#include <git2/sys/odb_backend.h>
#include <git2/sys/repository.h>
#if __has_include(<git2/sys/errors.h>) /* since libgit2 1.8 */
#include <git2/sys/errors.h>
#endif

/* Loads the library and sets it up, once. Any call of libgit2 does so too, but can only
 * abort if the library is missing. */
bool libgit2_start(GError **error);
/* Passes on a libgit2 status, with libgit2's message after `action`. */
bool libgit2_ok(int status, const char *action, GError **error);

#ifdef LIBGIT2_NAME /* otherwise meson.build has linked it in the usual way */

typedef void (*AnyFunction)(void);
AnyFunction libgit2_function(const char *name);

/* The function `name`, with the type that libgit2's header gives it. */
#define LOADED(name)                                                                               \
    (__extension__({                                                                               \
        static _Thread_local AnyFunction loaded_function;                                          \
        (__typeof__(&name))(loaded_function ? loaded_function                                      \
                                            : (loaded_function = libgit2_function(#name)));        \
    }))

#include "libgit2_functions.h"

#endif
