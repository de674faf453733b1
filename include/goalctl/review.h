/* Examining and judging work that is already there, with no agent. */
#pragma once

#include "goalctl/base/process.h"
#include "goalctl/git/signature.h"
#include "goalctl/goal.h"

typedef struct {
    const char *dir;
    const char *objective; /* "" for that of `goal`, or else the commit messages */
    const char *goal;      /* whose settings to begin from, or NULL */
    const cJSON *flags;
    const char *plan_text; /* for `--plan -`; or NULL */
    const SigningKey *key; /* if set, the work tree must be HEAD's, and must not hold the key */
} ReviewOptions;

typedef struct {
    Workspace *workspace;
    Goal *goal;
    bool chose_judge; /* none was set, and this one is installed */
    bool has_verdict;
    const Watch *interruption;
} Review;

/* Records a goal that no session adopts. It reads as finished as soon as this process is gone. */
bool review_start(Review *review, const ReviewOptions *options, GPtrArray *warnings,
                  GError **error);
/* Makes the goal's one claim. Whatever happens, the goal is then complete or cleared. */
bool review_run(Review *review, const Watch *interruption, GError **error);
void review_clear(Review *review);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Review, review_clear)
