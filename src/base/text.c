#include "goalctl/base/text.h"
#include "goalctl/base/boundary.h"
#include "goalctl/base/pattern.h"

#include <inttypes.h>
#include <string.h>

#define ESCAPE '\033'

/* Direction overrides and Unicode's line separators can make text read as other text. */
static bool is_deceptive(gunichar c)
{
    return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static char *spell_controls(const char *text, bool one_line)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const char *plain = at;
        while (*at >= ' ' && *at <= '~')
            at++;
        g_string_append_len(out, plain, at - plain);
        if (!*at)
            break;
        gunichar c = g_utf8_get_char(at);
        if (c == '\r' && at[1] == '\n' && !one_line)
            continue;
        if (c == '\n')
            g_string_append(out, one_line ? "\\n" : "\n");
        else if (c == '\t')
            g_string_append(out, one_line ? "\\t" : "\t");
        else if (g_unichar_iscntrl(c))
            g_string_append_printf(out, "\\x%02x", c);
        else if (is_deceptive(c))
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, false);
}

char *text_printable(const char *text)
{
    g_autofree char *passed = boundary_pass(text);
    return spell_controls(passed, false);
}

char *text_line(const char *text)
{
    g_autofree char *passed = boundary_pass(text);
    return spell_controls(passed, true);
}

static int char_width(gunichar c)
{
    return g_unichar_iszerowidth(c) ? 0 : g_unichar_iswide(c) ? 2 : 1;
}

int text_width(const char *utf8)
{
    int width = 0;
    for (const char *at = utf8; *at; at = g_utf8_next_char(at))
        width += char_width(g_utf8_get_char(at));
    return width;
}

char *text_as_name(const char *text, int columns)
{
    g_autoptr(GString) folded = g_string_new(NULL);
    size_t enough = 8 * (size_t)columns;
    for (const char *at = text; *at && folded->len < enough; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(folded, *at);
        else if (folded->len && at[1] && !g_ascii_isspace(at[1]))
            g_string_append_c(folded, ' ');
    }
    g_autofree char *line = spell_controls(folded->str, true);
    if (text_width(line) <= columns)
        return g_steal_pointer(&line);
    const char *end = line;
    for (int room = columns - 1; (room -= char_width(g_utf8_get_char(end))) >= 0;)
        end = g_utf8_next_char(end);
    return g_strdup_printf("%.*s…", (int)(end - line), line);
}

char *text_summary(const char *text, int columns)
{
    g_autofree char *passed = boundary_pass(text);
    return text_as_name(passed, columns);
}

char *strings_summary(const GPtrArray *strings, guint max)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < MIN(max, strings->len); i++) {
        g_autofree char *line = text_line(strings->pdata[i]);
        g_string_append_printf(out, "%s%s", i ? ", " : "", line);
    }
    if (strings->len > max)
        g_string_append_printf(out, " and %u more", strings->len - max);
    return g_string_free(out, false);
}

static bool continues_char(char byte)
{
    return (byte & 0xc0) == 0x80;
}

size_t text_fit(const char *text, size_t max)
{
    size_t length = strnlen(text, max);
    while (length && continues_char(text[length]))
        length--;
    return length;
}

char *text_abridge(const char *whole, size_t max)
{
    enum { NOTICE_ROOM = 48 };
    g_autofree char *text = boundary_pass(whole);
    size_t length = strlen(text);
    if (length <= max)
        return g_steal_pointer(&text);
    size_t room = max > NOTICE_ROOM ? max - NOTICE_ROOM : 0;
    size_t head = text_fit(text, room / 2);
    const char *tail = text + length - room / 2;
    while (continues_char(*tail))
        tail++;
    return g_strdup_printf("%.*s\n[... %zu bytes cut ...]\n%s", (int)head, text,
                           (size_t)(tail - text) - head, tail);
}

/* `at` is just past an ESC. No sequence goes beyond its line. */
static const char *skip_sequence(const char *at, const char *end)
{
    if (at < end && *at == ']') {
        while (at < end && *at != '\a' && *at != ESCAPE && *at != '\n')
            at++;
        return at < end && *at == '\a' ? at + 1 : at;
    }
    bool has_parameters = at < end && *at == '[';
    at += has_parameters;
    while (at < end && *at >= ' ' && *at < (has_parameters ? '@' : '0'))
        at++;
    return at < end && g_ascii_isgraph(*at) ? at + 1 : at;
}

void text_append_uncoloured(GString *out, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    while (bytes < end) {
        const char *escape = memchr(bytes, ESCAPE, (size_t)(end - bytes));
        g_string_append_len(out, bytes, (escape ? escape : end) - bytes);
        bytes = escape ? skip_sequence(escape + 1, end) : end;
    }
}

char *text_inert(const char *text)
{
    char *inert =
        pattern_replace("##(?=\\w{0,20}\\[)|^[^!-~\\n]*+:(?=:[\\w-]+(?: .*)?::)", text, "\\0 ");
    return inert ? inert : g_strdup("");
}

char *text_trim(const char *text)
{
    return g_strstrip(g_strdup(text));
}

char *text_count(int64_t count, const char *noun)
{
    return g_strdup_printf("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

char *text_shell_word(const char *word)
{
    bool plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-+:@")];
    return plain ? g_strdup(word) : g_shell_quote(word);
}

const char *text_without_bom(const char *text)
{
    static const char bom[] = "\xef\xbb\xbf";
    return strncmp(text, bom, strlen(bom)) == 0 ? text + strlen(bom) : text;
}

static const char *value_of(const char *name, const char *const *pairs)
{
    while (*pairs && !g_str_equal(*pairs, name))
        pairs += 2;
    g_assert(*pairs);
    return pairs[1];
}

/* Where a template goes on, given the text after the line of a section's mark. */
static const char *after_mark(const char *mark, const char *rest, const char *const *pairs)
{
    bool is_empty = !*value_of(mark + 1, pairs);
    if (*mark == '/' || is_empty == (*mark == '^'))
        return rest;
    g_autofree char *closing = g_strdup_printf("{{/%s}}", mark + 1);
    const char *end = strstr(rest, closing);
    g_assert(end);
    return end;
}

char *text_fill(const char *template, const char *const *pairs)
{
    GString *out = g_string_new(NULL);
    for (const char *open; (open = strstr(template, "{{"));) {
        const char *close = strstr(open, "}}");
        g_assert(close);
        g_autofree char *name = g_strndup(open + 2, (size_t)(close - open - 2));
        g_string_append_len(out, template, open - template);
        template = close + 2;
        if (strchr("#^/", *name))
            template = after_mark(name, template + (*template == '\n'), pairs);
        else
            g_string_append(out, value_of(name, pairs));
    }
    return g_string_free(g_string_append(out, template), false);
}

const char *text_flag(bool is_set)
{
    return is_set ? "set" : "";
}

int text_lookup(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (names[i] && g_ascii_strcasecmp(names[i], name) == 0)
            return (int)i;
    return -1;
}
