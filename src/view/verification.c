/* What `verify` found. Every value comes from a note that anyone may have written. */
#include "internal.h"

#include "goalctl/base/text.h"

#define SIGNED                                                                                     \
    "A signature shows which key vouches for a verdict, and not that the verdict is right."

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

static GPtrArray *criterion_lines(const Attestation *attestation)
{
    GPtrArray *lines = strings_new();
    EACH (const NotedCriterion, criterion, attestation->criteria)
        strings_addf(lines, "%s | %s%s%s", noted_grade_name(criterion), criterion->id,
                     *criterion->text ? " | " : "", criterion->text);
    return lines;
}

/* A note names a condition's kind, which alone tells a reader little. */
static char *explained(const char *line, char **parts)
{
    for (ConditionKind kind = 0; g_strv_length(parts) == 2 && kind < N_CONDITION_KINDS; kind++)
        if (g_str_equal(parts[1], condition_kinds[kind].name))
            return g_strconcat(line, " | ", condition_kinds[kind].holds, NULL);
    return g_strdup(line);
}

/* Each criterion has a line of its own below, so their conditions are only counted. */
static GPtrArray *condition_lines(const Attestation *attestation)
{
    GPtrArray *lines = strings_new();
    guint counts[N_STATUSES] = { 0 };
    EACH (const char, line, attestation->conditions) {
        g_auto(GStrv) parts = g_strsplit(line, " | ", 3);
        int status = g_strv_length(parts) == 3 ? ENUM_FROM_NAME(status_names, parts[0]) : -1;
        if (attestation->criteria->len && status >= 0 &&
            g_str_equal(parts[1], condition_kinds[CONDITION_CRITERION].name))
            counts[status]++;
        else
            g_ptr_array_add(lines, explained(line, parts));
    }
    for (Status status = 0; status < N_STATUSES; status++) {
        g_autofree char *count = criteria_count(counts[status]);
        if (counts[status])
            strings_addf(lines, "%s | %s", status_names[status], count);
    }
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
    g_autoptr(GPtrArray) judge = listed(attestation->judge), when = listed(time),
                         signer = listed(attestation->signer);
    g_autoptr(GPtrArray) folder = listed(attestation->folder),
                         outside = listed(attestation->outside);
    g_autoptr(GPtrArray) messages = strings_new(), conditions = condition_lines(attestation),
                         criteria = criterion_lines(attestation);
    if (attestation->messages)
        strings_addf(messages, "%d from the user after the start, whose text is not in the note",
                     attestation->messages);
    const Section sections[] = {
        { "objective", objective },
        { "amended", attestation->amendments },
        { "messages", messages },
        { "folder", folder },
        { "outside it", outside },
        { "verdict", verdict },
        { "conditions", conditions },
        { criteria->len ? "criteria" : "grades",
          criteria->len ? criteria : attestation->requirements },
        { attestation->opinions->len ? "judges" : "judge",
          attestation->opinions->len ? attestation->opinions : judge },
        { "checks", attestation->checks },
        { "proven by", attestation->fixed },
        { "findings", attestation->findings },
        { "remarks", attestation->remarks },
        { "time", when },
        { "signer", signer },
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

/* "0123456789ab", or for a range "0123456789ab..ba9876543210". */
static char *subject_of(const Verification *verification)
{
    return g_strdup_printf("%.12s%s%.12s", verification->base.hex,
                           *verification->base.hex ? ".." : "", verification->commit.hex);
}

static GPtrArray *gap_lines(const Verification *verification)
{
    GPtrArray *lines = strings_new();
    EACH (const Gap, gap, verification->gaps) {
        g_autofree char *subject = text_summary(gap->subject, 72);
        strings_addf(lines, "%.12s %s%s%s", gap->commit.hex, subject, gap->why ? ": " : "",
                     gap->why ? gap->why : "");
    }
    return lines;
}

/* The verdicts to spell out. Beside a range's gaps, the last commit's would only mislead. */
static GPtrArray *shown_verdicts(const Verification *verification)
{
    GPtrArray *shown = g_ptr_array_new();
    g_ptr_array_extend(shown, verification->chain, NULL, NULL);
    Attestation *deciding = verification->attestation;
    if (!shown->len && deciding && !(*verification->base.hex && attestation_approves(deciding)))
        g_ptr_array_add(shown, deciding);
    return shown;
}

static const char *caveat_of(const Verification *verification)
{
    return verification->attestation && verification->attestation->signer ? SIGNED : SELF_REPORTED;
}

void view_verification(Page *page, const Verification *verification)
{
    g_autofree char *subject = subject_of(verification);
    page_line(page, verification->is_verified ? STYLE_GOOD : STYLE_BAD, "%s is %sverified", subject,
              verification->is_verified ? "" : "not ");
    if (!verification->is_verified) {
        page_add(page, STYLE_PLAIN, ": %s", verification->problem);
    } else if (verification->chain->len) {
        g_autofree char *verdicts = text_count(verification->chain->len, "verdict");
        page_add(page, STYLE_PLAIN, ": the whole change was judged achieved, in %s", verdicts);
    } else {
        page_add(page, STYLE_PLAIN, ": its tree, %.12s, was judged achieved",
                 verification->tree.hex);
    }
    g_autoptr(GPtrArray) gaps = gap_lines(verification), shown = shown_verdicts(verification);
    EACH (const char, gap, gaps)
        page_line(page, STYLE_PLAIN, "  %s", gap);
    for (guint i = 0; i < shown->len; i++) {
        if (i || gaps->len)
            page_gap(page);
        each_section(shown->pdata[i], write_fields, page);
    }
    if (verification->uncommitted)
        page_line(page, STYLE_NOTABLE, "Not committed, and so not verified: %s",
                  verification->uncommitted);
    if (verification->cure)
        page_line(page, STYLE_PLAIN, "To mend it, %s.", verification->cure);
    if (shown->len)
        page_line(page, STYLE_DIM, "%s", caveat_of(verification));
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
    json_add_id(object, "base", &attestation->base);
    json_add_text(object, "folder", attestation->folder);
    json_add_text(object, "outside", attestation->outside);
    json_add_text(object, "signer", attestation->signer);
    json_add_text(object, "judge", attestation->judge);
    json_add_time(object, "time", attestation->time);
    cJSON_AddItemToObject(object, "conditions", strings_json(attestation->conditions));
    cJSON_AddItemToObject(object, "requirements", strings_json(attestation->requirements));
    cJSON *criteria = cJSON_AddArrayToObject(object, "criteria");
    EACH (const NotedCriterion, criterion, attestation->criteria) {
        cJSON *item = json_append_object(criteria);
        json_add_text(item, "id", criterion->id);
        json_add_text(item, "grade",
                      criterion->grade == UNKNOWN ? NULL : grade_names[criterion->grade]);
        json_add_text(item, "text", criterion->text);
    }
    cJSON_AddItemToObject(object, "checks", strings_json(attestation->checks));
    cJSON_AddItemToObject(object, "findings", strings_json(attestation->findings));
    cJSON_AddItemToObject(object, "remarks", strings_json(attestation->remarks));
    cJSON_AddItemToObject(object, "fixed", strings_json(attestation->fixed));
    cJSON_AddItemToObject(object, "opinions", strings_json(attestation->opinions));
    cJSON_AddItemToObject(object, "amendments", strings_json(attestation->amendments));
    cJSON_AddNumberToObject(object, "messages", attestation->messages);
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
    json_add_text(object, "cure", verification->cure);
    json_add_id(object, "base", &verification->base);
    cJSON *chain = cJSON_AddArrayToObject(object, "chain");
    EACH (const Attestation, attestation, verification->chain)
        cJSON_AddItemToArray(chain, attestation_json(attestation));
    cJSON *uncovered = cJSON_AddArrayToObject(object, "uncovered");
    EACH (const Gap, gap, verification->gaps) {
        cJSON *item = json_append_object(uncovered);
        json_add_id(item, "commit", &gap->commit);
        json_add_text(item, "subject", gap->subject);
        json_add_text(item, "why", gap->why);
    }
    return object;
}

char *verification_markdown(const Verification *verification)
{
    GString *out = g_string_new(NULL);
    g_autofree char *subject = subject_of(verification);
    g_string_printf(out, "### goalctl: `%s` is %sverified\n\n", subject,
                    verification->is_verified ? "" : "not ");
    g_autoptr(GPtrArray) problem = listed(verification->problem), gaps = gap_lines(verification);
    g_autoptr(GPtrArray) cure = listed(verification->cure), shown = shown_verdicts(verification);
    const Section sections[] = { { "problem", problem },
                                 { "uncovered", gaps },
                                 { "to mend it", cure } };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (sections[i].lines->len)
            write_items(out, &sections[i]);
    for (guint i = 0; i < shown->len; i++) {
        if (shown->len > 1)
            g_string_append_printf(out, "%s#### Verdict %u of %u\n\n", i ? "\n" : "", i + 1,
                                   shown->len);
        each_section(shown->pdata[i], write_items, out);
    }
    g_string_append_printf(out, "\n%s\n", caveat_of(verification));
    return g_string_free(out, false);
}
