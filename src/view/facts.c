/* What several views need to know of a goal, and no record holds ready. */
#include "internal.h"

#include "goalctl/base/text.h"
#include "goalctl/ledger/decisions.h"
#include "goalctl/model/finding.h"

#include <inttypes.h>
#include <string.h>

#define LONG_SILENCE (15 * MINUTE) /* a tool call is reported only when it has ended */

static char *without_hidden_path(const char *options)
{
    g_auto(GStrv) words = NULL;
    if (!strstr(options, "--hidden"))
        return g_strdup(options);
    if (!g_shell_parse_argv(options, NULL, &words, NULL))
        return g_strdup("--hidden");
    GString *out = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        bool takes_next = g_str_equal(*word, "--hidden") && word[1];
        g_autofree char *shown = takes_next || g_str_has_prefix(*word, "--hidden=")
                                     ? g_strdup("--hidden (not shown)")
                                     : text_shell_word(*word);
        g_string_append_printf(out, "%s%s", out->len ? " " : "", shown);
        word += takes_next;
    }
    return g_string_free(out, false);
}

GPtrArray *additions_to_show(Ledger *ledger, const Goal *goal)
{
    GPtrArray *additions = ledger_additions(ledger, goal->id, G_MAXINT);
    EACH (Addition, addition, additions) {
        g_autofree char *options = addition->options;
        addition->options = without_hidden_path(options);
    }
    return additions;
}

const char *addition_label(const Addition *addition)
{
    return addition->kind == ADDITION_AMENDMENT ? "amended" : "you said";
}

char *addition_text(const Addition *addition)
{
    return g_strconcat(addition->options, *addition->options && *addition->text ? " " : "",
                       addition->text, NULL);
}

GPtrArray *upstream_commits(const Iteration *iteration)
{
    const char *lines = iteration->upstream ? iteration->upstream : "";
    return strings_split(lines, strlen(lines), '\n');
}

char *counts_text(const Counts *counts)
{
    g_autoptr(GPtrArray) parts = strings_new();
    if (counts->passed != UNKNOWN)
        strings_addf(parts, "%d passed", counts->passed);
    if (counts->failed > 0)
        strings_addf(parts, "%d failed", counts->failed);
    if (counts->skipped > 0)
        strings_addf(parts, "%d skipped", counts->skipped);
    return strings_summary(parts, parts->len);
}

Verdicts *verdicts_to_show(const Iteration *iteration)
{
    const Decision *decision = iteration->decision;
    if (!decision_is_by_gate(decision))
        return g_ptr_array_ref(iteration->verdicts);
    g_autofree char *reason = decision_reason(decision);
    Verdict *verdict = verdict_new(decision->outcome, BY_GATE, reason, decision->feedback);
    verdict->iteration = iteration->n;
    verdict->time = decision->time;
    Verdicts *verdicts = verdicts_new();
    g_ptr_array_add(verdicts, verdict);
    return verdicts;
}

Verdicts *verdicts_to_log(Ledger *ledger, const Goal *goal)
{
    Verdicts *all = verdicts_new();
    g_autoptr(GArray) keys = ledger_verdicts_of(ledger, goal->id);
    for (guint i = 0; i < keys->len; i++) {
        g_autoptr(Iteration) iteration = ledger_iteration(
            ledger, goal->id, g_array_index(keys, VerdictKey, i).iteration, DETAIL_BRIEF);
        if (iteration)
            g_ptr_array_extend_and_steal(all, verdicts_to_show(iteration));
    }
    return all;
}

bool judge_call_is_unanswered(const JudgeCall *call)
{
    return call->prompt && !call->reply && !call->error;
}

char *judge_call_title(const GPtrArray *calls, guint index)
{
    const JudgeCall *call = calls->pdata[index];
    g_autofree char *judge = text_line(call->judge);
    return g_strdup_printf("Call %u of %u, to %s%s", index + 1, calls->len, judge,
                           call->is_second_opinion ? ", for a second opinion" : "");
}

bool iteration_is_claim(const Iteration *iteration)
{
    return iteration->claim && claim_kind_is_judged(iteration->claim->kind);
}

Style status_style(Status status)
{
    return status == STATUS_MET ? STYLE_GOOD : status == STATUS_FAILED ? STYLE_BAD : STYLE_NOTABLE;
}

guint strong_findings(const Iteration *iteration)
{
    guint strong = 0;
    EACH (const Finding, finding, iteration->findings)
        strong += finding->is_strong;
    return strong;
}

GPtrArray *claim_remarks(const Iteration *claim)
{
    GPtrArray *remarks = strings_new();
    guint inconclusive = 0;
    EACH (const Run, run, claim->runs)
        inconclusive += run->is_inconclusive;
    g_autofree char *fixed = text_count(claim->fixed->len, "test"),
                    *unclear = text_count(inconclusive, "run");
    if (claim->fixed->len)
        strings_addf(remarks, "%s prove%s the change", fixed, claim->fixed->len == 1 ? "s" : "");
    for (guint i = 0; claim->decision && i < claim->decision->conditions->len; i++) {
        const Condition *condition = claim->decision->conditions->pdata[i];
        if (condition->kind == CONDITION_HIDDEN && condition->status != STATUS_UNKNOWN)
            strings_addf(remarks, "the hidden tests %s",
                         condition->status == STATUS_MET ? "passed" : "did not pass");
        else if (condition->mender && condition_kinds[condition->kind].stage != STAGE_JUDGE &&
                 condition->kind != CONDITION_CHECKED && condition->kind != CONDITION_GATE)
            strings_addf(remarks, "%s: %s", condition_kinds[condition->kind].name,
                         status_names[condition->status]);
    }
    if (inconclusive)
        strings_addf(remarks, "%s inconclusive", unclear);
    return remarks;
}

char *rough_duration(Millis duration)
{
    Millis unit = duration < 10 * MINUTE ? SECOND : MINUTE;
    return duration_text(MAX(duration, 0) / unit * unit);
}

/* "1,234,567" */
static void append_grouped(GString *out, int64_t number)
{
    gssize start = (gssize)out->len;
    g_string_append_printf(out, "%" PRId64, number);
    for (gssize at = (gssize)out->len - 3; at > start; at -= 3)
        g_string_insert_c(out, at, ',');
}

char *cost_text(const Goal *goal)
{
    const Cost *cost = &goal->cost;
    const struct {
        const char *spender;
        int64_t tokens;
    } parts[] = { { "agent", cost->agent_tokens }, { "judge", cost->judge_tokens } };
    g_autofree char *time = rough_duration(cost->working_time);
    GString *out = g_string_new(time);
    g_string_append(out, " of work; tokens:");
    if (cost->agent_tokens == UNKNOWN && cost->judge_tokens == UNKNOWN)
        return g_string_free(g_string_append(out, " not reported"), false);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append_printf(out, "%s %s ", i ? "," : "", parts[i].spender);
        if (parts[i].tokens == UNKNOWN)
            g_string_append(out, "not reported");
        else
            append_grouped(out, parts[i].tokens);
    }
    if (goal->spec.settings.max_tokens)
        append_grouped(g_string_append(out, "; limit "), goal->spec.settings.max_tokens);
    return g_string_free(out, false);
}

Presence goal_presence(const Goal *goal)
{
    if (!goal->owner.session)
        return PRESENCE_NONE;
    if (goal->owner.released)
        return PRESENCE_GONE;
    bool is_silent = clock_now() - goal->activity.time >= LONG_SILENCE;
    return goal_is_active(goal) && !goal->activity.doing && is_silent ? PRESENCE_QUIET
                                                                      : PRESENCE_ALIVE;
}
