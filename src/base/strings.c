#include "goalctl/base/text.h"

#include <string.h>

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void strings_addf(GPtrArray *strings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, args));
    va_end(args);
}

bool strings_contain(const GPtrArray *strings, const char *text)
{
    EACH (const char, item, strings)
        if (g_str_equal(item, text))
            return true;
    return false;
}

GPtrArray *strings_split(const char *bytes, size_t length, char separator)
{
    GPtrArray *pieces = strings_new();
    for (size_t at = 0; at < length;) {
        const char *end = memchr(bytes + at, separator, length - at);
        size_t size = end ? (size_t)(end - bytes) - at : length - at;
        if (size)
            g_ptr_array_add(pieces, g_strndup(bytes + at, size));
        at += size + 1;
    }
    return pieces;
}

GStrv strv_concat(const char *const *first, const char *const *second)
{
    g_autoptr(GStrvBuilder) joined = g_strv_builder_new();
    for (; *first; first++)
        g_strv_builder_add(joined, *first);
    for (; second && *second; second++)
        g_strv_builder_add(joined, *second);
    return g_strv_builder_end(joined);
}
