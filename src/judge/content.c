/* The diff and the named documents, cut so that what a judge most needs survives. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"
#include "goalctl/model/finding.h"

#include <string.h>

#define LEAST_PATCH (2 * KIB) /* less than this of a file says nothing */
#define MAX_NAMED 10
#define LIST_ROOM KIB

typedef enum { RANK_FLAGGED, RANK_WRITTEN, RANK_BULKY, N_RANKS } Rank;

static bool is_flagged(const Change *change, const ClaimRecord *record)
{
    EACH (const Finding, finding, record->iteration->findings)
        if (g_strcmp0(finding->path, change->path) == 0)
            return true;
    return false;
}

bool change_is_generated(const Change *change, const ClaimRecord *record)
{
    static const char lock[] =
        "(?:\\.lock(?:b|file)?|[-.]lock\\.(?:json|ya?ml|hcl)|(?:^|/)(?:go(?:\\.work)?\\.sum"
        "|npm-shrinkwrap\\.json|Package\\.resolved|\\.pnp\\.c?js))\\z";
    static const char built[] =
        "(?:^|/)(?:dist|generated|__generated__)/|(?:\\.min\\.(?:js|css)|\\.(?:[cm]?js|css|ts)\\.map"
        "|\\.pb\\.(?:go|cc|h)|_pb2(?:_grpc)?\\.pyi?|[._]generated\\.\\w+)\\z";
    return pattern_matches(lock, change->path) ||
           (pattern_matches(built, change->path) && !is_flagged(change, record));
}

static Rank rank_of(const Change *change, const ClaimRecord *record)
{
    if (is_flagged(change, record))
        return RANK_FLAGGED;
    bool is_bulky = pattern_matches(
        "(?:^|/)(?:vendor|node_modules|third_party|__snapshots__)/|\\.(?:snap|svg)\\z",
        change->path);
    return is_bulky ? RANK_BULKY : RANK_WRITTEN;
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

/* Appends the files of one rank, each with a fair share of `room`. Names the rest in `left_out`. */
static void append_rank(GString *out, const GPtrArray *changes, size_t room, GPtrArray *left_out)
{
    g_autoptr(GPtrArray) sections = strings_new();
    g_autofree Share *shares = g_new(Share, changes->len);
    size_t least = 0;
    EACH (const Change, change, changes) {
        g_autofree char *section = file_section(change);
        size_t length = strlen(section);
        if (least + MIN(length, LEAST_PATCH) > room) {
            g_ptr_array_add(left_out, g_strdup(change->path));
            continue;
        }
        least += MIN(length, LEAST_PATCH);
        shares[sections->len] = (Share){ .wanted = length, .weight = 1 };
        g_ptr_array_add(sections, g_steal_pointer(&section));
    }
    budget_divide(shares, sections->len, room);
    for (guint i = 0; i < sections->len; i++) {
        g_autofree char *shown = text_abridge(sections->pdata[i], shares[i].granted);
        g_string_append(out, shown);
    }
}

char *content_of_diff(const ClaimRecord *record, size_t max)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GPtrArray) left_out = strings_new();
    size_t room = max - MIN(max, LIST_ROOM);
    for (Rank rank = 0; rank < N_RANKS; rank++) {
        g_autoptr(GPtrArray) changes = g_ptr_array_new();
        EACH (Change, change, record->changes)
            if (rank_of(change, record) == rank && !change_is_generated(change, record))
                g_ptr_array_add(changes, change);
        /* Flagged files must not crowd out the rest of the work. */
        append_rank(out, changes, (room - MIN(room, out->len)) / (rank == RANK_FLAGGED ? 2 : 1),
                    left_out);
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
