#include "goalctl/base/common.h"

#include <errno.h>

G_DEFINE_QUARK(goalctl - error, goalctl_error)

G_GNUC_PRINTF(4, 0)
static void set_error(GError **error, ErrorCode code, const char *cause, const char *format,
                      va_list args)
{
    g_autofree char *message = g_strdup_vprintf(format, args);
    g_set_error(error, GOALCTL_ERROR, (int)code, "%s%s%s", message, cause ? ": " : "",
                cause ? cause : "");
}

bool failure(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_error(error, ERROR_FAILED, NULL, format, args);
    va_end(args);
    return false;
}

bool misuse(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_error(error, ERROR_USAGE, NULL, format, args);
    va_end(args);
    return false;
}

bool system_failure(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list args;
    va_start(args, format);
    set_error(error, ERROR_FAILED, cause, format, args);
    va_end(args);
    return false;
}
