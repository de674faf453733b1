/* Which runners' patterns are worth trying on a piece of output, at the cost of one pass over it.
 */
#include "internal.h"

typedef struct Cue {
    const char *text;
    size_t length;
    uint64_t runner; /* its bit */
    struct Cue *next;
} Cue;

typedef struct {
    Cue *openings[256]; /* by first byte */
    Cue *phrases;
} Cues;

static void add_cue(Cue **list, const char *text, size_t length, size_t runner)
{
    Cue *cue = g_new(Cue, 1);
    *cue = (Cue){ g_strndup(text, length), length, UINT64_C(1) << runner, *list };
    *list = cue;
}

static const Cues *all_cues(void)
{
    static Cues cues;
    if (cues.phrases)
        return &cues;
    for (size_t i = 0; i < all_toolchains()->runner_count; i++) {
        const Runner *runner = all_toolchains()->runners[i];
        size_t length;
        for (const char *at = runner->openings; at && (length = strcspn(at, "|"));
             at += length + !!at[length])
            add_cue(&cues.openings[(guchar)*at], at, length, i);
        for (const char *at = runner->phrases; at && (length = strcspn(at, "|"));
             at += length + !!at[length])
            add_cue(&cues.phrases, at, length, i);
    }
    return &cues;
}

/* Cues that begin alike differ at their ends, so the last byte spares most comparisons. */
static bool opens_with(const char *at, const char *end, const Cue *cue)
{
    return (size_t)(end - at) >= cue->length && at[cue->length - 1] == cue->text[cue->length - 1] &&
           memcmp(at, cue->text, cue->length) == 0;
}

static uint64_t cued_by_openings(const Cues *cues, const char *text, const char *end, char line_end)
{
    uint64_t cued = 0;
    for (const char *at = text;; at++) {
        while (*at == ' ' || *at == '\t' || (*at >= '0' && *at <= '9'))
            at++;
        for (const Cue *cue = cues->openings[(guchar)*at]; cue; cue = cue->next)
            if (!(cued & cue->runner) && opens_with(at, end, cue))
                cued |= cue->runner;
        if (!(at = memchr(at, line_end, (size_t)(end - at))))
            return cued;
    }
}

uint64_t runners_cued(const char *text, size_t length)
{
    const Cues *cues = all_cues();
    uint64_t cued = cued_by_openings(cues, text, text + length, '\n') |
                    cued_by_openings(cues, text, text + length, '\r');
    for (const Cue *cue = cues->phrases; cue; cue = cue->next)
        if (strstr(text, cue->text))
            cued |= cue->runner;
    return cued;
}
