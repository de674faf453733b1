/* What the runs and the agent's commands printed, less all that tells a judge nothing new. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/model/excerpt.h"

#include <string.h>

#define HEADING_ROOM 160
#define SUMMARY_ROOM KIB            /* the end of a run whose counts say the rest */
#define MEASUREMENT_ROOM (4 * KIB)  /* the end of any other, such as a benchmark */
#define SIDE_FAILURE_ROOM (4 * KIB) /* a failure that is expected, or is in the past */

typedef struct {
    const NumberedRun *numbered;
    char *text;
} Piece;

static void piece_clear(void *data)
{
    g_free(((Piece *)data)->text);
}

static bool has_failed(const Run *run)
{
    return run->exit > 0 || run->timed_out || run->counts.failed > 0;
}

static bool is_about_the_work(const Run *run, const ClaimRecord *record)
{
    return run->view == VIEW_OLD_TESTS ||
           (run->view == VIEW_SUBMITTED && !run_is_stale(run, record));
}

/* goalctl's own run of a command outranks the agent's on the same tree, and any in between. */
static bool is_outranked(const Run *run, const ClaimRecord *record)
{
    if (run->role != RUN_OBSERVED)
        return false;
    RunView view = run_saw_baseline(run, record) ? VIEW_BASELINE : VIEW_SUBMITTED;
    EACH (const NumberedRun, other, record->runs)
        if (other->run->role != RUN_OBSERVED && other->run->view == view &&
            other->run->exit == run->exit && g_str_equal(other->run->command, run->command))
            return true;
    return false;
}

static char *worth_reading(const Run *run, const ClaimRecord *record)
{
    if (!run->output || run->view == VIEW_HIDDEN || is_outranked(run, record))
        return g_strdup("");
    g_autofree char *raw = output_fold(run->output), *folded = text_printable(raw);
    g_strchomp(folded);
    if (!has_failed(run))
        return output_ending(folded,
                             run->counts.passed == UNKNOWN ? MEASUREMENT_ROOM : SUMMARY_ROOM);
    return is_about_the_work(run, record) ? g_steal_pointer(&folded)
                                          : output_excerpt(folded, SIDE_FAILURE_ROOM);
}

static void add_piece(GArray *pieces, const NumberedRun *numbered, const ClaimRecord *record)
{
    for (guint i = 0; i < pieces->len; i++)
        if (g_array_index(pieces, Piece, i).numbered == numbered)
            return;
    Piece piece = { numbered, worth_reading(numbered->run, record) };
    if (*piece.text)
        g_array_append_val(pieces, piece);
    else
        piece_clear(&piece);
}

/* Each check with the baseline's beside it, and then the rest. */
static GArray *gather(const ClaimRecord *record)
{
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    g_array_set_clear_func(pieces, piece_clear);
    EACH (const NumberedRun, check, record->runs) {
        if (!run_is_check(check->run))
            continue;
        add_piece(pieces, check, record);
        EACH (const NumberedRun, before, record->runs)
            if (run_saw_baseline(before->run, record) &&
                g_str_equal(before->run->command, check->run->command))
                add_piece(pieces, before, record);
    }
    EACH (const NumberedRun, numbered, record->runs)
        add_piece(pieces, numbered, record);
    return pieces;
}

/* NULL unless an earlier piece has the same text. */
static char *reference_to_twin(const GArray *pieces, guint index, const ClaimRecord *record)
{
    for (guint i = 0; i < index; i++) {
        const Piece *earlier = &g_array_index(pieces, Piece, i);
        if (g_str_equal(earlier->text, g_array_index(pieces, Piece, index).text)) {
            g_autofree char *name = run_name(earlier->numbered, record);
            return g_strdup_printf("[the same as is shown of run %s]", name);
        }
    }
    return NULL;
}

static void append_heading(GString *out, const NumberedRun *numbered, const ClaimRecord *record)
{
    const Run *run = numbered->run;
    g_autofree char *name = run_name(numbered, record), *label = run_full_label(run, record);
    g_string_append_printf(out, "=== Output of run %s (%s) ===\n", name, label);
    if (run->is_inconclusive)
        g_string_append(out, "[inconclusive: this was printed, but may not be true of that tree. "
                             "Take it as a hint, and not as proof.]\n");
}

char *content_of_output(const ClaimRecord *record, size_t max)
{
    g_autoptr(GArray) pieces = gather(record);
    g_autofree Share *shares = g_new(Share, pieces->len);
    for (guint i = pieces->len; i--;) {
        Piece *piece = &g_array_index(pieces, Piece, i);
        const Run *run = piece->numbered->run;
        char *reference = reference_to_twin(pieces, i, record);
        if (reference) {
            g_free(piece->text);
            piece->text = reference;
        }
        shares[i] = (Share){ .wanted = strlen(piece->text),
                             .weight = is_about_the_work(run, record) && has_failed(run) ? 4 : 1 };
    }
    budget_divide(shares, pieces->len, max - MIN(max, (size_t)pieces->len * HEADING_ROOM));
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        g_autofree char *excerpt = output_excerpt(piece->text, shares[i].granted);
        append_heading(out, piece->numbered, record);
        g_string_append_printf(out, "%s\n", g_strchomp(excerpt));
    }
    return g_string_free(out, false);
}

char *content_of_commands(const ClaimRecord *record)
{
    GString *out = g_string_new(NULL);
    EACH (const ShellCommand, command, record->commands) {
        g_autofree char *text = text_summary(command->text, MAX_COLUMNS),
                        *output = g_strchomp(text_printable(command->output));
        g_string_append_printf(out, "$ %s\n", text);
        /* Indented, so that no output passes for another command or for an exit status. */
        g_autoptr(GPtrArray) lines = strings_split(output, strlen(output), '\n');
        EACH (const char, line, lines)
            g_string_append_printf(out, "  %s\n", line);
        if (command->exit == UNKNOWN)
            g_string_append(out, "(exit status unknown)\n");
        else
            g_string_append_printf(out, "(exit %d)\n", command->exit);
    }
    return g_string_free(out, false);
}
