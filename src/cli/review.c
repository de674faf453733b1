#include "goalctl/review.h"
#include "internal.h"
#include "report.h"

#include "goalctl/base/text.h"
#include "goalctl/verify.h"

#include <signal.h>

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
}

static bool is_interrupted(G_GNUC_UNUSED void *data)
{
    return caught_signal;
}

/* The first lets the review tidy up, and a second of its kind ends goalctl at once. */
static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
    const struct sigaction action = { .sa_handler = handler,
                                      .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

/* A step of GitHub Actions commands the runner through these files, and the code under review has
 * no business there. The variables stay set, since a script may well write to them. */
static void withhold_command_files(void)
{
    for (const char *const *name = LIST("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH",
                                        "GITHUB_STATE", "GITHUB_STEP_SUMMARY");
         *name; name++)
        if (g_getenv(*name))
            g_setenv(*name, "/dev/null", true);
}

static void introduce(const Review *review)
{
    const Goal *goal = review->goal;
    warn("g%d: reviewing the change since %s (%.12s); the judge is %s%s", goal->id,
         goal->spec.settings.base, goal->spec.base_head.hex, goal_judge(goal),
         review->chose_judge ? ", since it is installed and none is set" : "");
}

static bool print_result(const Call *call, const Review *review, const ObjectId *noted,
                         GError **error)
{
    Ledger *ledger = review->workspace->ledger;
    const Goal *goal = review->goal;
    if (call->values[OPT_JSON]) {
        g_autoptr(Iteration) claim = ledger_iteration(ledger, goal->id, 1, DETAIL_BRIEF);
        g_autoptr(cJSON) object = json_wrap("goal", goal_json(ledger, goal));
        cJSON_AddItemToObject(object, "iteration",
                              claim ? iteration_json(claim) : cJSON_CreateNull());
        json_add_text(object, "note", *noted->hex ? noted->hex : NULL);
        if (!ledger_ok(ledger, error))
            return false;
        print_json(g_steal_pointer(&object));
    }
    return print_report(call, review->workspace, goal, error);
}

static bool conclude(Call *call, const Review *review, const SigningKey *key, GError **error)
{
    ObjectId noted = { "" };
    g_autoptr(GError) unnoted = NULL;
    if (review->has_verdict)
        review_export(review->workspace, review->goal, key, &noted, &unnoted);
    if (!print_result(call, review, &noted, error))
        return false;
    if (!review->has_verdict)
        return failure(error, "the review got no verdict: %s",
                       review->goal->detail ? review->goal->detail : "it was cleared");
    /* The verdict stands without a note, unless a signature was asked for. */
    if (unnoted && key)
        return failure(error, "nothing was signed: %s", unnoted->message);
    if (unnoted)
        warn("the verdict is in no note: %s", unnoted->message);
    else
        warn("the verdict is%s in a note on %.12s; `goalctl notes push` shares it",
             key ? " signed, and" : "", noted.hex);
    call->exit_status = review->goal->standing.state != STATE_COMPLETE;
    return true;
}

bool run_review(Call *call, GError **error)
{
    const char *key_path = call->values[OPT_SIGN];
    g_autofree char *dir = path_resolve(call->dir), *plan = NULL;
    g_autofree char *text = check_report_options(call, error) && read_piped_plan(call, &plan, error)
                                ? read_text(call, MAX_OBJECTIVE, error)
                                : NULL;
    if (!text)
        return false;
    g_autofree char *objective = text_trim(text);
    if (call->arguments->len && !*objective)
        return misuse(error, "the objective is empty; leave it out to use the commit messages");
    g_autoptr(SigningKey) key = NULL;
    if (key_path && !(key = signing_key_open(dir, key_path, error)))
        return false;
    if (key)
        signing_key_conceal(key);
    g_autofree char *summary = g_strdup(g_getenv("GITHUB_STEP_SUMMARY"));
    withhold_command_files();

    const ReviewOptions options = { .dir = dir,
                                    .objective = objective,
                                    .goal = call->values[OPT_GOAL],
                                    .flags = call->goal_flags,
                                    .plan_text = plan,
                                    .key = key };
    g_auto(Review) review = { 0 };
    g_autoptr(GPtrArray) warnings = strings_new();
    bool has_started = review_start(&review, &options, warnings, error);
    if (has_started)
        introduce(&review);
    warn_all(warnings);
    if (!has_started)
        return false;
    handle_signals(catch_signal);
    bool has_run = review_run(&review, &(Watch){ .is_cancelled = is_interrupted }, error);
    handle_signals(SIG_DFL);
    if (caught_signal) {
        warn("the review was interrupted");
        (void)raise(caught_signal); /* so that a shell's loop stops too */
    }
    if (has_run && call->values[OPT_GITHUB])
        report_to_github(review.workspace, review.goal, summary);
    return has_run && conclude(call, &review, key, error);
}
