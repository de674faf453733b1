/* The diff and the named documents, cut so that what a judge most needs survives. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define LEAST_PATCH (2 * KIB) /* less than this of a file says nothing */
#define MAX_NAMED 10
#define LIST_ROOM KIB

static const Finding *gravest_finding(const Change *change, const ClaimRecord *record)
{
    const Finding *gravest = NULL;
    EACH (const Finding, finding, record->iteration->findings)
        if (g_strcmp0(finding->path, change->path) == 0 && (!gravest || finding->is_strong))
            gravest = finding;
    return gravest;
}

bool change_is_generated(const Change *change, const ClaimRecord *record)
{
    return change->matter == MATTER_LOCK ||
           (change->matter == MATTER_GENERATED && !gravest_finding(change, record));
}

static char *file_section(const Change *change)
{
    g_autofree char *old_path = text_line(change->old_path), *path = text_line(change->path),
                    *patch = text_printable(change->patch);
    return g_strdup_printf("--- %s\n+++ %s\n%s%s",
                           change->kind == CHANGE_ADDED ? "/dev/null" : old_path,
                           change->kind == CHANGE_DELETED ? "/dev/null" : path, patch,
                           !*patch || g_str_has_suffix(patch, "\n") ? "" : "\n");
}

typedef struct {
    const Change *change;
    const Finding *finding; /* or NULL */
    char *text;
    size_t length, granted;
} Section;

static void section_free(void *data)
{
    Section *section = data;
    g_free(section->text);
    g_free(section);
}

/* Of one matter, edits come before whole files, which the judge can as well open. */
static int by_need(const void *a, const void *b)
{
    static const int kinds[N_CHANGE_KINDS] = { [CHANGE_ADDED] = 1, [CHANGE_DELETED] = 2 };
    const Section *one = *(Section *const *)a, *other = *(Section *const *)b;
    if (one->change->matter != other->change->matter)
        return (int)one->change->matter - (int)other->change->matter;
    if (!one->finding != !other->finding)
        return one->finding ? -1 : 1;
    return kinds[one->change->kind] - kinds[other->change->kind];
}

static GPtrArray *sections_of(const ClaimRecord *record)
{
    GPtrArray *sections = g_ptr_array_new_with_free_func(section_free);
    EACH (const Change, change, record->changes) {
        if (change_is_generated(change, record))
            continue;
        Section *section = g_new(Section, 1);
        char *text = file_section(change);
        *section = (Section){ change, gravest_finding(change, record), text, strlen(text), 0 };
        g_ptr_array_add(sections, section);
    }
    g_ptr_array_sort(sections, by_need);
    return sections;
}

/* Grants the section the least that says something, if `room` has that much. */
static bool admit(Section *section, size_t *room)
{
    size_t more = MIN(section->length, LEAST_PATCH) - section->granted;
    if (more > *room)
        return false;
    *room -= more;
    section->granted += more;
    return true;
}

/* Admits as many files of one matter as fit, and shares the rest of `room` fairly among them. */
static void grant(const GPtrArray *sections, Matter matter, size_t *room)
{
    g_autoptr(GPtrArray) admitted = g_ptr_array_new();
    g_autofree Share *shares = g_new(Share, sections->len);
    EACH (Section, section, sections) {
        if (section->change->matter != matter || !admit(section, room))
            continue;
        shares[admitted->len] =
            (Share){ .wanted = section->length - section->granted, .weight = 1 };
        g_ptr_array_add(admitted, section);
    }
    budget_divide(shares, admitted->len, *room);
    for (guint i = 0; i < admitted->len; i++) {
        ((Section *)admitted->pdata[i])->granted += shares[i].granted;
        *room -= shares[i].granted;
    }
}

size_t content_size_of_code(const ClaimRecord *record)
{
    g_autoptr(GPtrArray) sections = sections_of(record);
    size_t size = 2 * LIST_ROOM; /* for the notices of what was cut */
    EACH (const Section, section, sections)
        if (section->change->matter <= MATTER_TEST)
            size += section->length;
        else if (section->finding && section->finding->is_strong)
            size += MIN(section->length, LEAST_PATCH);
    return size;
}

char *content_of_diff(const ClaimRecord *record, size_t max)
{
    g_autoptr(GPtrArray) sections = sections_of(record), left_out = strings_new();
    size_t room = max - MIN(max, LIST_ROOM), reserve = room / 4;
    /* However much source there is, it must not hide what looks like a gamed pass. */
    room -= reserve;
    EACH (Section, section, sections)
        if (section->finding && section->finding->is_strong)
            admit(section, &reserve);
    room += reserve;
    for (Matter matter = 0; matter < N_MATTERS; matter++)
        grant(sections, matter, &room);

    GString *out = g_string_new(NULL);
    EACH (const Section, section, sections) {
        g_autofree char *shown =
            section->granted ? text_abridge(section->text, section->granted) : NULL;
        if (shown)
            g_string_append(out, shown);
        else
            g_ptr_array_add(left_out, g_strdup(section->change->path));
    }
    if (left_out->len) {
        g_autofree char *count = text_count(left_out->len, "file"),
                        *names = strings_summary(left_out, MAX_NAMED);
        g_autofree char *brief = text_summary(names, LIST_ROOM / 4);
        g_string_append_printf(out, "[left out of this diff: %s: %s]\n", count, brief);
    }
    return g_string_free(out, false);
}

char *content_of_documents(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const Document, document, record->documents) {
        g_autofree char *path = text_line(document->path), *text = text_printable(document->text);
        g_string_append_printf(out, "=== %s ===\n%s\n", path, g_strchomp(text));
    }
    return g_string_free(out, false);
}
