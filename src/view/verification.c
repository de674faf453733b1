/* What `verify` found. Every value comes from a note that anyone may have written. */
#include "internal.h"

#include "goalctl/base/text.h"

typedef struct {
    const char *label;
    const GPtrArray *lines;
} Section;

static GPtrArray *listed(const char *text)
{
    GPtrArray *lines = strings_new();
    if (text)
        g_ptr_array_add(lines, g_strdup(text));
    return lines;
}

typedef void (*SectionWriter)(void *out, const Section *section);

static void each_section(const Attestation *attestation, SectionWriter write, void *out)
{
    if (!attestation || attestation->is_damaged)
        return;
    g_autofree char *time = time_iso(attestation->time);
    g_autoptr(GPtrArray) verdict = listed(outcome_names[attestation->outcome]),
                         objective = listed(attestation->objective);
    g_autoptr(GPtrArray) judge = listed(attestation->judge), when = listed(time);
    const Section sections[] = {
        { "objective", objective },
        { "verdict", verdict },
        { "grades", attestation->requirements },
        { "judge", judge },
        { "checks", attestation->checks },
        { "findings", attestation->findings },
        { "remarks", attestation->remarks },
        { "time", when },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (sections[i].lines->len)
            write(out, &sections[i]);
}

static void write_fields(void *page, const Section *section)
{
    for (guint i = 0; i < section->lines->len; i++)
        page_field(page, i ? "" : section->label, STYLE_PLAIN, section->lines->pdata[i]);
}

void view_verification(Page *page, const Verification *verification)
{
    if (verification->is_verified) {
        page_line(page, STYLE_GOOD, "%.12s is verified", verification->commit.hex);
        page_add(page, STYLE_PLAIN, ": its tree, %.12s, was judged achieved",
                 verification->tree.hex);
    } else {
        page_line(page, STYLE_BAD, "%.12s is not verified", verification->commit.hex);
        page_add(page, STYLE_PLAIN, ": %s", verification->problem);
    }
    each_section(verification->attestation, write_fields, page);
    if (verification->attestation)
        page_line(page, STYLE_DIM, SELF_REPORTED);
}

/* In a code span nothing is markup, a link or a mention. Its fence outruns any backticks inside. */
static void append_code(GString *out, const char *text)
{
    g_autofree char *line = text_line(text);
    size_t longest = 0, run = 0;
    for (const char *at = line; *at; at++) {
        run = *at == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%s%s%s%s%s\n", fence, longest ? " " : "", line, longest ? " " : "",
                           fence);
}

static void write_items(void *out, const Section *section)
{
    g_string_append_printf(out, "- **%c%s:**%s", g_ascii_toupper(*section->label),
                           section->label + 1, section->lines->len > 1 ? "\n" : " ");
    EACH (const char, line, section->lines)
        append_code(section->lines->len > 1 ? g_string_append(out, "  - ") : out, line);
}

static cJSON *attestation_json(const Attestation *attestation)
{
    if (!attestation || attestation->is_damaged)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "id", attestation->id);
    json_add_text(object, "outcome", outcome_names[attestation->outcome]);
    json_add_text(object, "objective", attestation->objective);
    json_add_id(object, "tree", &attestation->tree);
    json_add_text(object, "judge", attestation->judge);
    json_add_time(object, "time", attestation->time);
    cJSON_AddItemToObject(object, "requirements", strings_json(attestation->requirements));
    cJSON_AddItemToObject(object, "checks", strings_json(attestation->checks));
    cJSON_AddItemToObject(object, "findings", strings_json(attestation->findings));
    cJSON_AddItemToObject(object, "remarks", strings_json(attestation->remarks));
    return object;
}

cJSON *verification_json(const Verification *verification)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddBoolToObject(object, "verified", verification->is_verified);
    json_add_id(object, "commit", &verification->commit);
    json_add_id(object, "tree", &verification->tree);
    json_add_text(object, "problem", verification->problem);
    cJSON_AddItemToObject(object, "note", attestation_json(verification->attestation));
    return object;
}

char *verification_markdown(const Verification *verification)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### goalctl: `%.12s` is %sverified\n\n", verification->commit.hex,
                    verification->is_verified ? "" : "not ");
    if (verification->problem)
        append_code(g_string_append(out, "- **Problem:** "), verification->problem);
    each_section(verification->attestation, write_items, out);
    return g_string_free(g_string_append(out, "\n" SELF_REPORTED "\n"), false);
}
