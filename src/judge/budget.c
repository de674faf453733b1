#include "internal.h"

#define LEAST_BUDGET (24 * KIB)

size_t prompt_budget(const ClaimRecord *record)
{
    return MAX((size_t)record->goal->spec.settings.prompt_kib * KIB, LEAST_BUDGET);
}

void budget_divide(Share *shares, size_t count, size_t total)
{
    for (size_t i = 0; i < count; i++)
        shares[i].granted = 0;
    for (bool any_satisfied = true; any_satisfied;) {
        size_t weights = 0;
        for (size_t i = 0; i < count; i++)
            weights += shares[i].granted < shares[i].wanted ? shares[i].weight : 0;
        if (!weights)
            return;
        size_t unit = total / weights;
        any_satisfied = false;
        for (Share *share = shares; share < shares + count; share++) {
            if (share->granted == share->wanted)
                continue;
            share->granted = MIN(share->wanted, unit * share->weight);
            if (share->granted == share->wanted) {
                total -= share->wanted;
                any_satisfied = true;
            }
        }
    }
}

void budget_spend(Share *shares, size_t count, size_t total)
{
    budget_divide(shares, count, total / 3);
    for (size_t i = 0; i < count; i++)
        total -= shares[i].granted;
    g_autofree Share *more = g_new(Share, count);
    for (Priority priority = 0; priority < N_PRIORITIES; priority++) {
        for (size_t i = 0; i < count; i++) {
            size_t lacking = shares[i].wanted - shares[i].granted;
            more[i] = (Share){ .wanted = shares[i].priority == priority ? lacking : 0,
                               .weight = shares[i].weight };
        }
        budget_divide(more, count, total);
        for (size_t i = 0; i < count; i++) {
            shares[i].granted += more[i].granted;
            total -= more[i].granted;
        }
    }
}
