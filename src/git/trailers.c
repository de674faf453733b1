/* The text of a note. docs/verify.md describes it. */
#include "notes.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"

#include <string.h>

#define FORMAT "1" /* readers pass over trailers that they do not know, so a new one keeps it */
#define SIGNATURE "Goal-Signature: "
#define MAX_VALUE 2000
#define BAR " | "

/* A value is folded onto one line, so that it can never start a trailer of its own. */
static void append_trailer(GString *out, const char *key, const char *value)
{
    g_autofree char *line = value ? text_summary(value, MAX_VALUE) : NULL;
    if (line && *g_strchomp(line))
        g_string_append_printf(out, "Goal-%s: %s\n", key, line);
}

static void append_trailers(GString *out, const char *key, const GPtrArray *values)
{
    EACH (const char, value, values)
        append_trailer(out, key, value);
}

/* "proven | FR-1 | Its text", which is never cut. No id has a bar in it. */
static void append_criterion(GString *out, const NotedCriterion *criterion)
{
    g_autofree char *value = g_strjoin(BAR, noted_grade_name(criterion), criterion->id,
                                       *criterion->text ? criterion->text : NULL, NULL),
                    *line = text_summary(value, G_MAXINT / 8);
    g_string_append_printf(out, "Goal-Criterion: %s\n", g_strchomp(line));
}

static void read_criterion(Attestation *attestation, const char *value)
{
    g_auto(GStrv) parts = g_strsplit(value, BAR, 3);
    guint count = g_strv_length(parts);
    int grade = count > 1 ? ENUM_FROM_NAME(grade_names, parts[0]) : -1;
    attestation_add_criterion(attestation, count > 1 ? parts[1] : value,
                              grade < 0 ? UNKNOWN : grade, count > 2 ? parts[2] : "");
}

char *attestation_format(const Attestation *attestation)
{
    GString *out = g_string_new(NULL);
    g_autofree char *time = time_iso(attestation->time);
    append_trailer(out, "Verdict", outcome_names[attestation->outcome]);
    append_trailer(out, "Objective", attestation->objective);
    append_trailers(out, "Amendment", attestation->amendments);
    if (attestation->messages)
        g_string_append_printf(out, "Goal-Messages: %d\n", attestation->messages);
    append_trailer(out, "Tree", attestation->tree.hex);
    append_trailer(out, "Base", attestation->base.hex);
    append_trailer(out, "Change", attestation->change.hex);
    append_trailer(out, "Folder", attestation->folder);
    append_trailer(out, "Outside", attestation->outside);
    append_trailers(out, "Condition", attestation->conditions);
    EACH (const NotedCriterion, criterion, attestation->criteria)
        append_criterion(out, criterion);
    append_trailers(out, "Requirement", attestation->requirements);
    append_trailers(out, "Check", attestation->checks);
    append_trailers(out, "Fixed", attestation->fixed);
    append_trailers(out, "Finding", attestation->findings);
    append_trailers(out, "Remark", attestation->remarks);
    append_trailers(out, "Opinion", attestation->opinions);
    append_trailer(out, "Judge", attestation->judge);
    append_trailer(out, "Prompt-SHA256", attestation->prompt_sha256);
    append_trailers(out, "After", attestation->after);
    /* The first release knows a verdict by these three lines in a row. */
    append_trailer(out, "Time", time);
    append_trailer(out, "Id", attestation->id);
    append_trailer(out, "Format", FORMAT);
    if (attestation->signature)
        g_string_append_printf(out, SIGNATURE "%s\n", attestation->signature);
    return g_string_free(out, false);
}

GPtrArray *note_paragraphs(const char *note)
{
    GPtrArray *paragraphs = strings_new();
    g_autoptr(GString) paragraph = g_string_new(NULL);
    for (const char *line = text_without_bom(note); *line || paragraph->len;) {
        size_t length = strcspn(line, "\n"), content = length;
        while (content && g_ascii_isspace(line[content - 1]))
            content--;
        if (content) {
            g_string_append_c(g_string_append_len(paragraph, line, (gssize)content), '\n');
        } else if (paragraph->len) {
            g_ptr_array_add(paragraphs, g_strdup(paragraph->str));
            g_string_truncate(paragraph, 0);
        }
        line += length + (line[length] == '\n');
    }
    return paragraphs;
}

static void add_values(GPtrArray *values, const git_message_trailer_array *trailers,
                       const char *key)
{
    for (size_t i = 0; i < trailers->count; i++)
        if (g_ascii_strcasecmp(trailers->trailers[i].key, key) == 0)
            g_ptr_array_add(values, g_strdup(trailers->trailers[i].value));
}

static GPtrArray *values_of(const git_message_trailer_array *trailers, const char *key)
{
    GPtrArray *values = strings_new();
    add_values(values, trailers, key);
    return values;
}

/* NULL unless the key is there exactly once. */
static char *value_of(const git_message_trailer_array *trailers, const char *key)
{
    g_autoptr(GPtrArray) values = values_of(trailers, key);
    return values->len == 1 ? g_strdup(values->pdata[0]) : NULL;
}

static ObjectId id_of(const git_message_trailer_array *trailers, const char *key)
{
    g_autofree char *value = value_of(trailers, key);
    bool is_id = value && pattern_matches("\\A[0-9a-fA-F]{40}\\z", value);
    g_autofree char *lower = is_id ? g_ascii_strdown(value, -1) : NULL;
    return object_id(lower);
}

static void read_trailers(Attestation *attestation, const git_message_trailer_array *trailers)
{
    g_autofree char *verdict = value_of(trailers, "Goal-Verdict"),
                    *tree = value_of(trailers, "Goal-Tree");
    g_autofree char *time = value_of(trailers, "Goal-Time"),
                    *format = value_of(trailers, "Goal-Format");
    g_autoptr(GDateTime) moment = time ? g_date_time_new_from_iso8601(time, NULL) : NULL;
    int outcome = ENUM_FROM_NAME(outcome_names, verdict);
    g_autoptr(GPtrArray) bases = values_of(trailers, "Goal-Base");
    attestation->base = id_of(trailers, "Goal-Base");
    attestation->change = id_of(trailers, "Goal-Change");
    attestation->is_damaged = outcome < 0 || !tree || !moment || g_strcmp0(format, FORMAT) != 0 ||
                              (bases->len && !*attestation->base.hex);
    attestation->outcome = outcome < 0 ? OUTCOME_NOT_ACHIEVED : (Outcome)outcome;
    if (moment)
        attestation->time = g_date_time_to_unix(moment) * SECOND +
                            (g_date_time_get_microsecond(moment) + 500) / 1000;
    attestation->folder = value_of(trailers, "Goal-Folder");
    g_autoptr(GPtrArray) outside = values_of(trailers, "Goal-Outside");
    attestation->outside = outside->len ? g_strdup(outside->pdata[0]) : NULL;
    attestation->id = value_of(trailers, "Goal-Id");
    attestation->objective = value_of(trailers, "Goal-Objective");
    attestation->judge = value_of(trailers, "Goal-Judge");
    attestation->prompt_sha256 = value_of(trailers, "Goal-Prompt-SHA256");
    add_values(attestation->conditions, trailers, "Goal-Condition");
    g_autoptr(GPtrArray) criteria = values_of(trailers, "Goal-Criterion");
    EACH (const char, value, criteria)
        read_criterion(attestation, value);
    add_values(attestation->requirements, trailers, "Goal-Requirement");
    add_values(attestation->checks, trailers, "Goal-Check");
    add_values(attestation->fixed, trailers, "Goal-Fixed");
    add_values(attestation->findings, trailers, "Goal-Finding");
    add_values(attestation->remarks, trailers, "Goal-Remark");
    add_values(attestation->opinions, trailers, "Goal-Opinion");
    add_values(attestation->amendments, trailers, "Goal-Amendment");
    add_values(attestation->after, trailers, "Goal-After");
    g_autofree char *messages = value_of(trailers, "Goal-Messages");
    guint64 count = 0;
    if (messages && g_ascii_string_to_unsigned(messages, 10, 0, G_MAXINT, &count, NULL))
        attestation->messages = (int)count;
}

/* Every line but the signature's own is in the body, so none can be added to what was signed. */
static void part_signature(Attestation *attestation, const char *paragraph)
{
    const char *line = strstr(paragraph, "\n" SIGNATURE);
    if (!line) {
        attestation->body = g_strdup(paragraph);
        return;
    }
    const char *value = line + strlen("\n" SIGNATURE);
    size_t length = strcspn(value, "\n");
    attestation->signature = g_strndup(value, length);
    attestation->body =
        g_strdup_printf("%.*s%s", (int)(line - paragraph), paragraph, value + length);
}

Attestation *paragraph_parse(const char *paragraph)
{
    if (!pattern_matches("(?i)^Goal-(?:Verdict|Tree):", paragraph))
        return NULL;
    Attestation *attestation = attestation_new();
    part_signature(attestation, paragraph);
    attestation->is_damaged = true;
    /* The tree is read on its own, so that even a damaged verdict is known to be about it. */
    g_autofree char *tree = pattern_capture("(?i)^Goal-Tree: *([0-9a-f]{40})$", paragraph);
    g_autofree char *lower = tree ? g_ascii_strdown(tree, -1) : NULL;
    attestation->tree = object_id(lower);
    g_autofree char *message =
        g_strconcat("Trailers come after a subject\n\n", attestation->body, NULL);
    git_message_trailer_array trailers = { 0 };
    if (tree && libgit2_start(NULL) && git_message_trailers(&trailers, message) == 0) {
        read_trailers(attestation, &trailers);
        git_message_trailer_array_free(&trailers);
    }
    return attestation;
}

GPtrArray *attestations_parse(const char *note)
{
    GPtrArray *attestations = attestations_new();
    g_autoptr(GPtrArray) paragraphs = note_paragraphs(note);
    EACH (const char, paragraph, paragraphs) {
        Attestation *attestation = paragraph_parse(paragraph);
        if (attestation)
            g_ptr_array_add(attestations, attestation);
    }
    return attestations;
}
