/* A review's one claim. It takes the same path as an agent's. */
#include "goalctl/goal/review.h"
#include "internal.h"
#include "review_end.h"
#include "start.h"

#include "goalctl/base/progress.h"
#include "goalctl/base/text.h"

#include <unistd.h>

#define PROGRESS_WIDTH 64

typedef struct {
    const Review *review;
    const Watch *outer;
} Vigil;

static bool is_cancelled(void *data)
{
    const Vigil *vigil = data;
    Workspace *workspace = vigil->review->workspace;
    Goal *goal = vigil->review->goal;
    ledger_refresh(workspace->ledger, goal);
    if (goal_is_active(goal) && vigil->outer->is_cancelled(vigil->outer->data))
        review_end(workspace, goal, REVIEW_INTERRUPTED, NULL);
    if (goal->activity.doing) {
        g_autofree char *doing = text_summary(goal->activity.doing, PROGRESS_WIDTH);
        *doing = g_ascii_toupper(*doing);
        progress_report(doing, 0);
    }
    return !goal_is_active(goal);
}

static Claim *claim_of_review(void)
{
    Claim *claim = g_new(Claim, 1);
    *claim = (Claim){ .token = g_uuid_string_random(),
                      .kind = CLAIM_DONE,
                      .text = g_strdup("No agent made this claim: it is a review of work that was "
                                       "already there.") };
    return claim;
}

static char *why_not_complete(const Goal *goal, const Verdict *verdict, const GError *problem)
{
    if (problem || goal->standing.state == STATE_JUDGE_ERROR)
        return g_strconcat("The review got no verdict: ", problem ? problem->message : goal->detail,
                           NULL);
    if (!verdict)
        return g_strdup(REVIEW_INTERRUPTED);
    return g_strdup_printf("The review's verdict is %s.", outcome_names[verdict->outcome]);
}

/* No agent will read them. The folder above goes too, unless a goal has something in it. */
static void remove_files(const Goal *goal)
{
    g_autofree char *folder = g_build_filename(goal->spec.dir, AGENT_FOLDER, NULL),
                    *parent = g_path_get_dirname(folder),
                    *ignore = g_build_filename(folder, ".gitignore", NULL);
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
        return;
    mailbox_empty(goal);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_equal(name, ".gitignore"))
            return;
    if (unlink(ignore) == 0 && rmdir(folder) == 0)
        rmdir(parent);
}

static bool is_tracked_here(const Review *review)
{
    g_autofree char *prefix = goal_prefix(&review->goal->spec),
                    *path = g_strconcat(prefix, AGENT_FOLDER "/.gitignore", NULL);
    g_autofree char *text = store_text(review->workspace->store, &review->goal->tree, path);
    return text;
}

bool review_run(Review *review, const Watch *watch, GError **error)
{
    Workspace *workspace = review->workspace;
    Goal *goal = review->goal;
    g_autoptr(GString) news = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    const Stop stop = { .workspace = workspace,
                        .goal = goal,
                        .deadline = clock_steady() + REVIEW_TIME,
                        .watch = { is_cancelled, &(Vigil){ review, watch } },
                        .news = news };
    stop_examine(&stop, claim_of_review(), &problem);
    progress_report(NULL, 0);
    if (!is_tracked_here(review))
        remove_files(goal);
    g_autoptr(Iteration) claim = ledger_iteration(workspace->ledger, goal->id, 1, DETAIL_BRIEF);
    const Verdict *verdict = claim ? claim->verdict : NULL;
    review->has_verdict = verdict;
    g_autofree char *why = why_not_complete(goal, verdict, problem);
    bool has_ended = review_end(workspace, goal, why, problem ? NULL : error);
    return problem ? failure(error, "%s", problem->message) : has_ended;
}
