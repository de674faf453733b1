/* What every file uses: sizes, lists and errors.
 *
 * Throughout goalctl, a `char *` or `GPtrArray *` result belongs to the caller and a `const` one is
 * lent. A function that takes a GError returns false or NULL exactly when it sets it. A record
 * owns its strings and arrays. An enum's names are public: they are stored, and printed as JSON. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define UNKNOWN (-1) /* a count or an exit status */

/* A NULL-terminated list of strings, in place. */
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Visits a GPtrArray that holds no NULL. */
#define EACH(Type, item, array)                                                                    \
    for (Type * item, **item##_slot = (Type **)(void *)(array)->pdata;                             \
         item##_slot && item##_slot < (Type **)(void *)(array)->pdata + (array)->len &&            \
         ((item) = *item##_slot);                                                                  \
         item##_slot++)

/* Visits a GHashTable, which must not change meanwhile. Both names are of a `void *`. */
#define EACH_PAIR(key, value, table)                                                               \
    for (GHashTableIter key##_place,                                                               \
         *key##_once = (g_hash_table_iter_init(&key##_place, table), &key##_place);                \
         key##_once; key##_once = NULL)                                                            \
        for (void *key, *value; g_hash_table_iter_next(&key##_place, &key, &value);)

/* ---- Errors. Each returns false, so that `return failure(...)` reads well. ---- */

#define GOALCTL_ERROR (goalctl_error_quark())
GQuark goalctl_error_quark(void);

typedef enum {
    ERROR_FAILED,
    ERROR_USAGE, /* the command line was wrong: exit 2 */
    ERROR_LOGIN, /* a judge is not logged in: another transport may be */
} ErrorCode;

bool failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool misuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds the text of errno. */
bool system_failure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
