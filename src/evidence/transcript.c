/* Output is cut into chunks of whole lines. Each is cleaned, tallied by every runner's pattern and
 * then kept, or sifted for failures if it falls between the head and the tail that are stored. */
#include "output.h"

#include "goalctl/base/text.h"
#include "goalctl/evidence.h"

#include <string.h>

#define CHUNK (256 * KIB)
#define MAX_TALLIED_LINE (2 * KIB) /* bounds what a pattern can spend on one line */
#define MAX_HEAD (3 * MIB)
#define MAX_SIFTED (768 * KIB)
#define MAX_TAIL (3 * MIB)

typedef struct {
    int64_t passed, failed, skipped, total, packages;
    bool has_total, is_counted, is_partial, is_empty;
    GPtrArray *names;
} Tally;

struct Transcript {
    GString *pending, *head, *sifted;
    GQueue tail; /* of chunks */
    size_t tail_size, dropped;
    bool is_binary;
    Tally *tallies;
};

Transcript *transcript_new(void)
{
    Transcript *transcript = g_new(Transcript, 1);
    *transcript = (Transcript){
        .pending = g_string_new(NULL),
        .head = g_string_new(NULL),
        .sifted = g_string_new(NULL),
        .tallies = g_new0(Tally, runner_count),
    };
    for (size_t i = 0; i < runner_count; i++)
        transcript->tallies[i].names = strings_new();
    return transcript;
}

void transcript_free(Transcript *transcript)
{
    if (!transcript)
        return;
    g_string_free(transcript->pending, true);
    g_string_free(transcript->head, true);
    g_string_free(transcript->sifted, true);
    g_queue_clear_full(&transcript->tail, g_free);
    for (size_t i = 0; i < runner_count; i++)
        g_ptr_array_unref(transcript->tallies[i].names);
    g_free(transcript->tallies);
    g_free(transcript);
}

static const char *group_text(const GMatchInfo *match, const char *group, int *length)
{
    int start, end;
    if (!g_match_info_fetch_named_pos(match, group, &start, &end) || start < 0)
        return NULL;
    *length = end - start;
    return g_match_info_get_string(match) + start;
}

static bool add_group(int64_t *sum, const GMatchInfo *match, const char *group)
{
    int length;
    const char *text = group_text(match, group, &length);
    if (text && length)
        *sum +=
            g_ascii_isdigit(*text) ? (int64_t)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT) : 1;
    return text;
}

static void add_match(Tally *tally, const GMatchInfo *match)
{
    int length;
    const char *name = group_text(match, "name", &length);
    if (name && length && tally->names->len < MAX_FAILING_NAMES) {
        g_autofree char *raw = g_strndup(name, (size_t)length);
        g_autofree char *joined = pattern_replace("\\n +", raw, " > ");
        g_ptr_array_add(tally->names, text_summary(joined, 500));
    }
    bool has_total = add_group(&tally->total, match, "total"), has_count = has_total;
    has_count |= add_group(&tally->passed, match, "passed");
    has_count |= add_group(&tally->failed, match, "failed");
    has_count |= add_group(&tally->failed, match, "errors");
    has_count |= add_group(&tally->skipped, match, "skipped");
    has_count |= add_group(&tally->skipped, match, "pending");
    add_group(&tally->packages, match, "package");
    bool is_partial = group_text(match, "partial", &length),
         is_empty = group_text(match, "empty", &length);
    tally->has_total |= has_total;
    tally->is_partial |= is_partial;
    tally->is_empty |= is_empty;
    tally->is_counted |= !is_partial && (has_count || (!name && !is_empty));
}

static void tally_chunk(Transcript *transcript, const GString *chunk)
{
    g_autoptr(GString) lines = g_string_sized_new(chunk->len);
    for (const char *line = chunk->str; *line;) {
        size_t length = strcspn(line, "\r\n");
        g_string_append_c(g_string_append_len(lines, line, (gssize)MIN(length, MAX_TALLIED_LINE)),
                          '\n');
        line += length + strspn(line + length, "\r");
        line += *line == '\n';
    }
    for (size_t i = 0; i < runner_count; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match_full(pattern(runners[i].pattern), lines->str, (gssize)lines->len, 0, 0,
                                &match, NULL);
             g_match_info_matches(match); g_match_info_next(match, NULL))
            add_match(&transcript->tallies[i], match);
    }
}

static void keep_chunk(Transcript *transcript, const GString *chunk)
{
    if (!transcript->tail.length && transcript->head->len + chunk->len <= MAX_HEAD) {
        g_string_append(transcript->head, chunk->str);
        return;
    }
    g_queue_push_tail(&transcript->tail, g_strdup(chunk->str));
    transcript->tail_size += chunk->len;
    while (transcript->tail_size > MAX_TAIL) {
        g_autofree char *oldest = g_queue_pop_head(&transcript->tail);
        size_t length = strlen(oldest);
        output_append_failures(transcript->sifted, oldest, length, MAX_SIFTED);
        transcript->tail_size -= length;
        transcript->dropped += length;
    }
}

static void digest(Transcript *transcript, size_t length)
{
    g_autoptr(GString) chunk = g_string_sized_new(length);
    text_append_uncoloured(chunk, transcript->pending->str, length);
    g_string_erase(transcript->pending, 0, (gssize)length);
    for (char *nul = chunk->str; (nul = memchr(nul, 0, chunk->len - (size_t)(nul - chunk->str)));) {
        transcript->is_binary = true;
        *nul = ' ';
    }
    tally_chunk(transcript, chunk);
    keep_chunk(transcript, chunk);
}

/* Some patterns span lines, though never an empty one, so that is the best place to cut. */
static size_t chunk_length(const GString *pending)
{
    size_t line_end = 0;
    for (size_t at = pending->len; at > pending->len / 2; at--) {
        if (pending->str[at - 1] != '\n')
            continue;
        if (pending->str[at - 2] == '\n')
            return at;
        line_end = MAX(line_end, at);
    }
    return line_end ? line_end : pending->len;
}

void transcript_feed(Transcript *transcript, const char *bytes, size_t length)
{
    while (length) {
        size_t taken = MIN(length, CHUNK - transcript->pending->len);
        g_string_append_len(transcript->pending, bytes, (gssize)taken);
        bytes += taken;
        length -= taken;
        if (transcript->pending->len == CHUNK)
            digest(transcript, chunk_length(transcript->pending));
    }
}

static bool is_recognised(const Tally *tally)
{
    return tally->is_counted || tally->is_partial || tally->is_empty;
}

static void sum_tallies(const Transcript *transcript, Run *run, const Masker *masker)
{
    int top = -1;
    for (size_t i = 0; i < runner_count; i++)
        if (is_recognised(&transcript->tallies[i]))
            top = MAX(top, (int)runners[i].tier);
    int64_t passed = 0, failed = 0, skipped = 0, packages = 0;
    bool is_partial = false;
    for (size_t i = 0; i < runner_count; i++) {
        const Tally *tally = &transcript->tallies[i];
        if ((int)runners[i].tier != top || !is_recognised(tally))
            continue;
        passed += tally->has_total ? MAX(tally->total - tally->failed - tally->skipped, 0)
                                   : tally->passed;
        failed += tally->failed;
        skipped += tally->skipped;
        packages += tally->is_counted ? 0 : tally->packages;
        is_partial |= tally->is_partial && !tally->is_counted;
        for (guint k = 0; tally->failed && k < tally->names->len; k++) {
            g_autofree char *name = masker_apply(masker, tally->names->pdata[k]);
            if (!strings_contain(run->failing, name))
                g_ptr_array_add(run->failing, g_steal_pointer(&name));
        }
    }
    if (top < 0)
        return;
    run->counts = (Counts){ (int)MIN(passed, G_MAXINT), (int)MIN(failed, G_MAXINT),
                            (int)MIN(skipped, G_MAXINT) };
    if (is_partial)
        run->counts.passed = run->counts.skipped = UNKNOWN;
    if (packages && !run->remark) {
        g_autofree char *count = text_count(packages, "package");
        run->remark =
            g_strdup_printf("the tests of %s passed; go test counts them only with -v", count);
    }
}

void transcript_finish(Transcript *transcript, Run *run, const Masker *masker)
{
    digest(transcript, transcript->pending->len);
    sum_tallies(transcript, run, masker);
    if (transcript->is_binary && run->counts.failed == UNKNOWN)
        run->remark = g_strdup("its output is binary, and unreadable");
    GString *kept = transcript->head;
    if (transcript->dropped)
        g_string_append_printf(kept, "\n[... %zu bytes cut here, but for their failures ...]\n%s",
                               transcript->dropped, transcript->sifted->str);
    for (char *chunk; (chunk = g_queue_pop_head(&transcript->tail)); g_free(chunk))
        g_string_append(kept, chunk);
    g_autofree char *masked = masker_apply(masker, kept->str);
    run->output = text_abridge(masked, MAX_STORED_OUTPUT);
}
