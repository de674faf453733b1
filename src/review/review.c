/* A review's one claim. */
#include "goalctl/review.h"

#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"
#include "goalctl/claim.h"
#include "goalctl/goal/start.h"

#define PROGRESS_WIDTH 64

static bool is_cancelled(void *data)
{
    const Review *review = data;
    Goal *goal = review->goal;
    ledger_refresh(review->workspace->ledger, goal);
    if (goal_is_active(goal) && review->interruption->is_cancelled(review->interruption->data))
        review_end(review->workspace, goal, REASON_USER, REVIEW_INTERRUPTED, NULL);
    if (goal->activity.doing) {
        g_autofree char *doing = text_summary(goal->activity.doing, PROGRESS_WIDTH);
        *doing = g_ascii_toupper(*doing);
        progress_report(doing, 0);
    }
    return !goal_is_active(goal);
}

static bool settle(Review *review, GError **error)
{
    Workspace *workspace = review->workspace;
    Goal *goal = review->goal;
    g_autoptr(Iteration) iteration = iteration_take(workspace, goal, error);
    if (!iteration)
        return false;
    Claim *claim = iteration->claim = g_new(Claim, 1);
    *claim = (Claim){ .token = g_uuid_string_random(),
                      .kind = CLAIM_DONE,
                      .text = g_strdup("No agent made this claim: it is a review of work that was "
                                       "already there.") };
    goal_begin_write(workspace, goal, WRITE_DURABLE);
    ledger_add_claim(workspace->ledger, goal->id, claim);
    goal_step(workspace, goal, (Step){ .kind = STEP_ATTEMPT, .claim = claim->id }, NULL);
    g_autofree char *again = g_strdup_printf("goalctl review --goal g%d", goal->id);
    const ClaimRequest request = {
        workspace, goal, iteration, clock_steady() + REVIEW_TIME, &(Watch){ is_cancelled, review },
        again,     true
    };
    bool is_repeat = false;
    bool ok = workspace_commit(workspace, error) && claim_settle(&request, &is_repeat, error);
    review->has_verdict = ok && decision_is_settled(iteration->decision);
    return ok;
}

bool review_run(Review *review, const Watch *interruption, GError **error)
{
    g_autoptr(GError) problem = NULL;
    review->interruption = interruption;
    bool ok = settle(review, &problem);
    progress_report(NULL, 0);
    if (ok)
        return review_end(review->workspace, review->goal, REASON_USER, REVIEW_INTERRUPTED, error);
    review_end(review->workspace, review->goal, REASON_JUDGE_FAILED, problem->message, NULL);
    return failure(error, "%s", problem->message);
}
