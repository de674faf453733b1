#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/json.h"
#include "goalctl/base/text.h"

#include <string.h>

#define MAX_FILE (4 * MIB)
#define MAX_VALUES 1000000 /* cJSON spends about 100 bytes on each */
#define WHITE_SPACE " \t\r\n"

static bool syntax_error(GError **error, const char *text, size_t offset, const char *what)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return failure(error, "line %zu: %s", line, what);
}

/* The code unit of a \uXXXX escape, or -1. */
static int code_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int value = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(at[i]))
            return -1;
        value = value * 16 + g_ascii_xdigit_value(at[i]);
    }
    return value;
}

/* Moves *cursor from a string's opening quote to its closing one. Returns what is wrong, if any. */
static const char *normalise_string(char **cursor)
{
    enum { ESCAPE_LENGTH = 6, SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00 };
    char *at = *cursor + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\') {
        int unit = code_unit(at);
        if (unit < 0 && (!at[1] || !strchr("\"\\/bfnrt", at[1])))
            return "a string has a bad escape (write a backslash as \\\\)";
        if (unit < 0) {
            at += 2;
            continue;
        }
        if ((unit & ~0x3ff) == SURROGATE &&
            (code_unit(at + ESCAPE_LENGTH) & ~0x3ff) == LOW_SURROGATE)
            at += ESCAPE_LENGTH;
        else if (unit == 0 || (unit & ~0x7ff) == SURROGATE)
            at[2] = at[3] = at[4] = 'f', at[5] = 'd';
        at += ESCAPE_LENGTH;
    }
    if (!*at)
        return "a string is never closed";
    *cursor = at;
    return NULL;
}

static const char *blank_comment(char **cursor)
{
    char *at = *cursor;
    const char *end = at + strcspn(at, "\r\n");
    if (at[1] == '*') {
        if (!(end = strstr(at + 2, "*/")))
            return "a comment is never closed";
        end += 2;
    }
    memset(at, ' ', (size_t)(end - at));
    *cursor = at + (end - at) - 1;
    return NULL;
}

/* What comes along from a web page or a chat, and would otherwise be a bare syntax error. */
static const char *pasted_mark(const char *at)
{
    static const char curly[] = "JSON needs straight quotes (\"), and these are curly";
    static const char *const marks[][2] = {
        { "“", curly },
        { "”", curly },
        { NO_BREAK_SPACE, "there is a no-break space where a plain one belongs" },
        { "```", "there is a Markdown code fence; remove it" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (*at == *marks[i][0] && strncmp(at, marks[i][0], strlen(marks[i][0])) == 0)
            return marks[i][1];
    return NULL;
}

char *json_normalise(const char *text, size_t length, GError **error)
{
    if (memchr(text, 0, length)) {
        failure(error, "it holds NUL bytes; if it is UTF-16, save it as UTF-8");
        return NULL;
    }
    g_autofree char *copy = g_strndup(text, length);
    memset(copy, ' ', (size_t)(text_without_bom(copy) - copy));
    char *comma = NULL; /* after a value, with only blanks since */
    char previous = 0;
    size_t values = 0;
    for (char *at = copy; *(at += strspn(at, WHITE_SPACE)); at++) {
        const char *problem = NULL;
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            problem = blank_comment(&at);
        } else {
            if (comma && (*at == '}' || *at == ']'))
                *comma = ' ';
            comma = *at == ',' && !strchr("[{,", previous) ? at : NULL;
            previous = *at;
            if (*at == '"')
                problem = normalise_string(&at);
            else if (g_ascii_iscntrl(*at)) /* cJSON would take it for a space */
                problem = "there is a stray control character";
            else if (strchr("[{,", *at) && ++values > MAX_VALUES)
                problem = "there are over a million values";
            else
                problem = pasted_mark(at);
        }
        if (problem) {
            syntax_error(error, text, (size_t)(at - copy), problem);
            return NULL;
        }
    }
    return g_steal_pointer(&copy);
}

cJSON *json_parse(const char *text, size_t length, GError **error)
{
    g_autofree char *clean = json_normalise(text, length, error);
    if (!clean)
        return NULL;
    const char *end = clean;
    cJSON *value = cJSON_ParseWithOpts(clean, &end, true);
    if (!value)
        syntax_error(error, text, (size_t)(end - clean), "this is not valid JSON");
    return value;
}

static cJSON *parse_object(const GString *text, GError **error)
{
    if (text->len > MAX_FILE) {
        failure(error, "it is larger than 4 MiB");
        return NULL;
    }
    g_autofree char *clean = json_normalise(text->str, text->len, NULL);
    if (clean && !clean[strspn(clean, WHITE_SPACE)])
        return cJSON_CreateObject();
    g_autoptr(cJSON) value = json_parse(text->str, text->len, error);
    if (value && !cJSON_IsObject(value)) {
        failure(error, "line 1: it must hold a JSON object");
        return NULL;
    }
    return g_steal_pointer(&value);
}

cJSON *json_read_object(const char *path, GError **error)
{
    g_autoptr(GString) text = file_read(path, MAX_FILE, error);
    if (!text)
        return NULL;
    cJSON *object = parse_object(text, error);
    if (!object)
        g_prefix_error(error, "cannot parse '%s': ", path);
    return object;
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

void json_add_text(cJSON *parent, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    cJSON *item = valid ? cJSON_CreateString(valid) : cJSON_CreateNull();
    if (key)
        cJSON_AddItemToObject(parent, key, item);
    else
        cJSON_AddItemToArray(parent, item);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

char *json_print(const cJSON *value)
{
    g_autofree char *text = cJSON_PrintUnformatted(value);
    GString *out = g_string_sized_new(strlen(text));
    /* cJSON leaves DEL and the C1 controls raw, and terminals obey them. A CI runner obeys "##[".
     */
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            g_string_append_printf(out, "\\u%04x", *++at);
        else if (*at == 0x7f || (*at == '#' && at[1] == '#' && at[2] == '['))
            g_string_append_printf(out, "\\u%04x", *at);
        else
            g_string_append_c(out, (char)*at);
    }
    return g_string_free(out, false);
}
