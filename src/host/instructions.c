/* Fills the texts in prompts/ that tell an agent what to do. */
#include "internal.h"

#include "goalctl/base/boundary.h"
#include "goalctl/base/text.h"
#include "goalctl/host.h"
#include "goalctl/model/addition.h"
#include "goalctl/model/owner.h"

#include <string.h>

#define MAX_CRITERIA_TEXT (5 * KIB / 2)

/* The parts whose length has no bound. Each is printable, and empty if there is none. */
typedef struct {
    const char *news, *feedback, *earlier, *objective, *additions, *criteria;
} Passages;

/* Its opening, and where the whole is. */
static char *opening_of(const char *text, size_t max, const Goal *goal, const char *file)
{
    g_autofree char *printable = text_printable(text), *path = goal_file(goal, file);
    if (strlen(printable) <= max)
        return g_steal_pointer(&printable);
    g_autofree char *notice =
        g_strdup_printf("\n[This is only its opening. Read all of it in %s]", path);
    return g_strdup_printf("%.*s%s", (int)text_fit(printable, max - MIN(max, strlen(notice))),
                           printable, notice);
}

/* The user may have given a secret for the agent to use. */
static char *objective_of(const Goal *goal, size_t max)
{
    g_autofree char *passed = boundary_pass(goal->spec.objective),
                    *path = goal_file(goal, "objective.md");
    g_autofree char *notice = g_str_equal(passed, goal->spec.objective)
                                  ? g_strdup("")
                                  : g_strdup_printf("\n[For what is masked here, read %s]", path);
    g_autofree char *opening =
        opening_of(passed, max - MIN(max, strlen(notice)), goal, "objective.md");
    return g_strconcat(opening, notice, NULL);
}

/* As many of the newest as fit, and where all of them are. */
static char *latest_additions(const Notice *notice, size_t max)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *path = goal_file(notice->goal, ADDITIONS_FILE);
    g_autofree char *pointer =
        g_strdup_printf("[Not all of it is here. Read all of it in %s]", path);
    size_t room = max - MIN(max, strlen(pointer) + 1);
    for (guint i = notice->additions ? notice->additions->len : 0; i--;) {
        g_autofree char *quoted = addition_quoted(notice->additions->pdata[i]);
        if (out->len + strlen(quoted) > room) {
            g_autofree char *part = out->len ? NULL : text_abridge(quoted, room);
            return g_strchomp(g_strconcat(pointer, "\n", part ? part : out->str, NULL));
        }
        g_string_prepend(out, quoted);
    }
    return g_strchomp(g_strdup(out->str));
}

static char *commands_for(const Notice *notice, const Verbs *verbs)
{
    const Goal *goal = notice->goal;
    g_autofree char *goalctl = text_shell_word(verbs->program),
                    *dir = text_shell_word(goal->spec.dir);
    g_autofree char *target =
        g_strdup_printf("--goal g%d%s%s", goal->id, notice->is_elsewhere ? " --dir " : "",
                        notice->is_elsewhere ? dir : "");
    return g_strchomp(text_fill(embedded_file("prompts/commands.md"),
                                LIST("goalctl", goalctl, "target", target, "report", goal->report,
                                     "progress", text_flag(!verbs->lacks_progress), "done_ids",
                                     notice->criteria ? " [--done ID]..." : "", "is_driven",
                                     text_flag(owner_is_run(&goal->owner)))));
}

static char *judges_of(const Goal *goal)
{
    g_autofree char *first = text_summary(goal_judge(goal), 100),
                    *others = strings_summary(goal->spec.settings.also_judge, 5);
    g_autofree char *brief = text_summary(others, 200);
    return *brief ? g_strdup_printf("%s, and then %s (all must agree)", first, brief)
                  : g_steal_pointer(&first);
}

static char *terms_of(const Notice *notice, const Passages *passages)
{
    const Goal *goal = notice->goal;
    const Settings *settings = &goal->spec.settings;
    g_autofree char *all_checks = goal_checks_text(goal), *checks = text_summary(all_checks, 400),
                    *judges = judges_of(goal);
    g_autofree char *protected = strings_summary(settings->protect, 10),
                    *protect = text_summary(protected, 300);
    return g_strchomp(
        text_fill(embedded_file("prompts/terms.md"),
                  LIST("objective", passages->objective, "additions", passages->additions, "checks",
                       checks, "judge", notice->kind == NOTICE_CONTINUE ? "" : judges, "protect",
                       protect, "prove", text_flag(settings->prove), "hidden",
                       text_flag(settings->hidden), "criteria", passages->criteria, "boxes",
                       text_flag(notice->has_plan && notice->kind != NOTICE_CONTINUE))));
}

static char *fill(const Notice *notice, const Verbs *verbs, const Passages *passages)
{
    const Goal *goal = notice->goal;
    const char *template = notice->kind == NOTICE_STARTED    ? "prompts/start.md"
                           : notice->kind == NOTICE_BRIEFING ? "prompts/briefing.md"
                                                             : "prompts/continue.md";
    g_autofree char *id = g_strdup_printf("g%d", goal->id),
                    *iteration = g_strdup_printf("%d", goal->iterations),
                    *terms = terms_of(notice, passages), *commands = commands_for(notice, verbs);
    g_autofree char *method = g_strchomp(text_fill(embedded_file("prompts/method.md"),
                                                   LIST("is_early", text_flag(!goal->iterations))));
    g_autofree char *feedback =
        text_fill(embedded_file("prompts/feedback.md"),
                  LIST("latest", passages->feedback, "earlier", passages->earlier));
    return g_strchomp(text_fill(embedded_file(template),
                                LIST("id", id, "iteration", iteration, "news", passages->news,
                                     "feedback", g_strchomp(feedback), "terms", terms, "method",
                                     method, "commands", commands)));
}

static size_t less(size_t room, const char *used)
{
    return room - MIN(room, strlen(used));
}

/* The commands always fit, and the passages share what is left. Each is sure of an equal part, and
 * may have what those before it did not need. */
char *instructions_for(const Notice *notice, const Verbs *verbs, size_t max)
{
    const Goal *goal = notice->goal;
    g_autofree char *all_news = text_printable(notice->text ? notice->text : "");
    const char *all_feedback = notice->feedback ? notice->feedback : "",
               *all_earlier = notice->open_feedback ? notice->open_feedback : "";
    const Passages marks = { text_flag(*all_news),         text_flag(*all_feedback),
                             text_flag(*all_earlier),      "",
                             text_flag(notice->additions), text_flag(notice->criteria) };
    g_autofree char *frame = fill(notice, verbs, &marks);
    size_t room = less(max, frame);
    g_autofree char *news = text_abridge(all_news, room / 2);
    room = less(room, news);
    size_t part = room / (size_t)(2 + !!notice->additions + !!*all_earlier + !!notice->criteria);
    size_t for_objective = MIN(strlen(goal->spec.objective), part),
           for_feedback = MIN(strlen(all_feedback), part),
           for_earlier = MIN(strlen(all_earlier), part),
           for_criteria = notice->criteria ? MIN(MAX_CRITERIA_TEXT, part) : 0;
    size_t spare = room - for_objective - for_feedback - for_earlier - for_criteria;
    g_autofree char *additions = latest_additions(notice, spare);
    spare = less(spare, additions) + for_earlier;
    g_autofree char *earlier = opening_of(all_earlier, spare, goal, FEEDBACK_FILE);
    spare = less(spare, earlier) + for_feedback;
    g_autofree char *feedback = opening_of(all_feedback, spare, goal, FEEDBACK_FILE),
                    *said = g_strjoin("\n", feedback, earlier, NULL);
    spare = less(spare, feedback) + for_criteria;
    g_autofree char *criteria = open_criteria_text(notice, said, MIN(spare, MAX_CRITERIA_TEXT));
    g_autofree char *objective = objective_of(goal, less(spare, criteria) + for_objective);
    return fill(notice, verbs,
                &(Passages){ news, feedback, earlier, objective, additions, criteria });
}

char *host_briefing(Goal *goal, const char *program)
{
    return instructions_for(&(Notice){ .kind = NOTICE_STARTED, .goal = goal },
                            &(Verbs){ .program = program }, MAX_INJECTED);
}
