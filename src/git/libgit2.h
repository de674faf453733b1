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

/* We fill in ids byte by byte, and would leave a field for their type unset. */
_Static_assert(sizeof(git_oid) == 20, "goalctl needs libgit2 1.x, built without SHA-256");

/* Loads the library and sets it up, once. Any call of libgit2 does so too, but can only
 * abort if the library is missing. */
bool libgit2_start(GError **error);
/* Passes on a libgit2 status, with libgit2's message after `action`. */
bool libgit2_ok(int status, const char *action, GError **error);

/* ---- What differs between versions. Each int is a libgit2 status. ---- */

/* Opens a work tree's repository, whoever owns it, unless an extension changes its objects. */
int libgit2_open(git_repository **repository, const char *root, const char *git_dir);
/* It may miss a pack that was made since `odb` was opened. */
bool libgit2_has_object(git_odb *odb, const git_oid *oid);
int libgit2_filter(git_buf *out, git_filter_list *filters, const GString *content);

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
