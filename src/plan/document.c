/* One document, from its bytes as people save them. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <string.h>

static int line_of(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

static bool check_bytes(const char *name, const char *bytes, size_t length, GError **error)
{
    const char *fault;
    if (g_utf8_validate_len(bytes, length, &fault))
        return true;
    bool has_mark = length > 1 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    if (has_mark ||
        (length > 3 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3]))
        return failure(error, "%s is UTF-16; save it as UTF-8", name);
    if (memchr(bytes, 0, length))
        return failure(error, "%s, line %d: it is binary, and a plan is text", name,
                       line_of(bytes, fault));
    return failure(error, "%s, line %d: it is not UTF-8; save it as UTF-8", name,
                   line_of(bytes, fault));
}

static void offer_title(Plan *plan, const char *title)
{
    g_autofree char *line = title ? text_as_name(title, 200) : NULL;
    if (!plan->title && line && *line)
        plan->title = g_steal_pointer(&line);
}

/* Front matter, or the fields that `gh issue view` prints, give a title and are then left out. */
static void take_fields(Plan *plan, char *text)
{
    const char *closing = g_str_has_prefix(text, "title:\t")           ? "\n--\n"
                          : pattern_matches("\\A---\\n[\\w-]+:", text) ? "\n---\n"
                          : g_str_has_prefix(text, "+++\n")            ? "\n+++\n"
                                                                       : NULL;
    const char *end = closing ? strstr(text, closing) : NULL;
    if (!end)
        return;
    end += strlen(closing);
    g_autofree char *fields = g_strndup(text, (size_t)(end - text)),
                    *title = pattern_capture(
                        "^title ?[:=][ \\t]*+(?![>|])(?|\"(.*)\"$|'(.*)'$|(.*))", fields);
    offer_title(plan, title);
    for (; text < end; text++)
        *text = *text == '\n' ? '\n' : ' ';
}

static void take_title(Plan *plan, const GPtrArray *blocks)
{
    const Block *first = NULL;
    for (guint i = 0; !first && i < blocks->len; i++)
        if (block_at(blocks, i)->kind == BLOCK_HEADING)
            first = blocks->pdata[i];
    if (!first || first->level != 1 || first->topic ||
        pattern_matches("(?i)\\A(?:requirements document|implementation plan|tasks|proposal|"
                        "spec(?:ification)?|design)\\z",
                        first->text->str))
        return;
    g_autofree char *title = pattern_replace(
        "(?i)\\A(?:feature specification|change|proposal|tasks): ", first->text->str, "");
    offer_title(plan, title);
}

static void read_markdown(Reading *reading, const Document *document, char *text)
{
    take_fields(reading->plan, text);
    int stray_line;
    g_autofree char *markdown = tidy_markdown(text, &stray_line);
    if (stray_line && reading->warnings && !document->is_background)
        strings_addf(
            reading->warnings,
            "%s, line %d: this fence or comment seems to lack its other half, so a list after it is not read",
            document->name, stray_line);
    g_autoptr(GPtrArray) blocks = outline_parse(markdown);
    sections_mark(blocks);
    if (!document->capability)
        take_title(reading->plan, blocks);
    if (!document->is_background)
        lists_read(reading, document, blocks);
    remarks_read(reading, document, blocks);
}

static bool read_json(Reading *reading, const Document *document, const char *text, GError **error)
{
    g_autoptr(cJSON) root = json_parse(text, strlen(text), error);
    if (!root) {
        g_prefix_error(error, "%s: ", document->name);
        return false;
    }
    for (const char *const *key = LIST("title", "description", "project"); *key; key++)
        offer_title(reading->plan, json_text(root, *key));
    const char *body = json_text(root, "body"); /* from `gh issue view --json title,body` */
    if (!body)
        return ralph_read(reading, document, root, text, error);
    g_autofree char *valid = g_utf8_make_valid(body, -1), *issue = tidy_text(valid, strlen(valid));
    read_markdown(reading, document, issue);
    return true;
}

bool document_read(Reading *reading, const Document *document, const char *bytes, size_t length,
                   GError **error)
{
    if (reading->text->len + length > MAX_PLAN_SIZE)
        return failure(error, "%s takes the plan past its limit of %zu KiB; split the plan",
                       document->name, MAX_PLAN_SIZE / KIB);
    if (!check_bytes(document->name, bytes, length, error))
        return false;
    g_autofree char *text = tidy_text(bytes, length);
    g_string_append(reading->text, text);
    if (pattern_matches("\\A\\s*+\\{\\s*+[\"/}]", text) ||
        g_str_has_suffix(document->name, ".json"))
        return read_json(reading, document, text, error);
    read_markdown(reading, document, text);
    return true;
}
