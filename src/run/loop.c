/* The loop of `goalctl run`: a turn, then a Stop, and again. */
#include "internal.h"

#include "goalctl/base/text.h"

#define RETRIES 3
#define LONGEST_PAUSE (5 * MINUTE)
#define TICK ((Millis)100)

typedef struct {
    Workspace *workspace;
    Goal *goal;
    const DriveOptions *options;
    const DriveListener *listener;
    Event event;    /* what all of its events have in common */
    char *news;     /* of the last Stop, or NULL */
    int iteration;  /* under way */
    Millis began;   /* the present turn, on the steady clock */
    int failures;   /* turns in a row */
    Millis failing; /* since when */
    bool has_warned_of_tokens, has_warned_of_refusals, has_warned_of_calls;
} Drive;

/* ---- Telling the listener ---- */

static void tell_doing(const char *what, void *data)
{
    const Drive *drive = data;
    drive->listener->is_doing(drive->goal, drive->iteration, what, drive->listener->data);
}

static void tell_warning(const Drive *drive, const char *warning)
{
    drive->listener->warn(warning, drive->listener->data);
}

static void warn_once(const Drive *drive, bool *has_warned, const char *warning)
{
    if (!*has_warned)
        tell_warning(drive, warning);
    *has_warned = true;
}

static void warn_of_unknown_tokens(Drive *drive)
{
    if (drive->goal->spec.settings.max_tokens)
        warn_once(drive, &drive->has_warned_of_tokens,
                  "this agent does not tell its tokens, so --max-tokens cannot limit it; "
                  "--max-time and --max-iterations can");
}

/* ---- One turn ---- */

static bool holds_goal(const Drive *drive)
{
    ledger_refresh_settings(drive->workspace->ledger, drive->goal);
    return ledger_ok(drive->workspace->ledger, NULL) && drive_holds(drive->goal);
}

/* The state machine looks at --max-time only at a Stop, which may be hours away. */
static bool is_at_limit(const Goal *goal)
{
    Millis limit = goal->spec.settings.max_time;
    return limit && clock_now() - goal->standing.counters.since >= limit;
}

static bool is_overdue(const Drive *drive)
{
    Millis limit = drive->options->turn_timeout;
    return limit && clock_steady() - drive->began >= limit;
}

static bool is_cancelled(void *data)
{
    const Drive *drive = data;
    return !holds_goal(drive) || is_at_limit(drive->goal);
}

static bool is_turn_cancelled(void *data)
{
    return is_cancelled(data) || is_overdue(data);
}

static void agent_remarks(Remark kind, const char *text, void *data)
{
    const Drive *drive = data;
    drive->listener->relay(drive->goal, drive->iteration, kind, text, drive->listener->data);
    if (kind == REMARK_COMMAND) {
        g_autofree char *line = g_strconcat("agent: ", text, NULL);
        tell_doing(line, data);
    }
}

static void agent_used_tool(const ToolCall *call, void *data)
{
    Drive *drive = data;
    g_autofree char *command = g_strdup(call->command), *output = g_strdup(call->output),
                    *workdir = g_strdup(call->workdir);
    Event event = drive->event;
    event.kind = EVENT_TOOL;
    event.command = command;
    event.output = output;
    event.workdir = workdir;
    event.exit = call->exit;
    g_autoptr(GPtrArray) unheard = notices_new();
    g_autoptr(GError) error = NULL;
    if (!activity_record(drive->workspace, drive->goal, &event, unheard, &error))
        warn_once(drive, &drive->has_warned_of_calls, error->message);
}

static bool agent_may(const char *what, void *data)
{
    const DriveListener *listener = ((const Drive *)data)->listener;
    return listener->permits(what, &(Watch){ is_turn_cancelled, data }, listener->data);
}

static bool agent_is_waiting(Millis waited, void *data)
{
    g_autoptr(Claim) claim = mailbox_claim(((const Drive *)data)->goal, NULL);
    return claim && claim->kind == CLAIM_WAIT && (!claim->wait || waited < claim->wait) &&
           (!claim->wait_pid.pid || process_is_alive(claim->wait_pid));
}

static Millis idle_timeout(const DriveOptions *options)
{
    if (options->idle_timeout != UNKNOWN)
        return options->idle_timeout;
    return agent_reports_steps(options->agent) ? DEFAULT_IDLE_TIMEOUT : 0;
}

/* After a failure, nobody knows how much of the last prompt the agent heard. */
static NoticeKind prompt_kind(const Drive *drive)
{
    const Goal *goal = drive->goal;
    if (agent_remembers(drive->options->agent) && !drive->failures)
        return NOTICE_CONTINUE;
    return goal->iterations || goal->amendment || drive->failures ? NOTICE_BRIEFING
                                                                  : NOTICE_STARTED;
}

static char *next_prompt(const Drive *drive)
{
    g_autoptr(GPtrArray) notices = notices_new();
    notice_complete(drive->workspace,
                    notices_add(notices, prompt_kind(drive), drive->goal, drive->news));
    return drive->listener->word(notices, drive->listener->data);
}

static bool take_turn(Drive *drive, Turn *turn, GError **error)
{
    Goal *goal = drive->goal;
    Agent *agent = drive->options->agent;
    if (drive->options->is_fresh)
        agent_forget(agent);
    g_autofree char *prompt = next_prompt(drive), *file = goal_file(goal, "prompt.md");
    if (!mailbox_prepare(goal, error) || !mailbox_write(file, prompt, error))
        return false;
    g_autofree char *silencer =
        g_strconcat(INSIDE_VARIABLE "=", drive->workspace->place->state_dir, NULL);
    const TurnRequest request = {
        .dir = goal->spec.dir,
        /* Installed hooks do nothing, and the user's verbs refuse. */
        .env = LIST(silencer, "AI_AGENT=goalctl"),
        .prompt = prompt,
        .prompt_file = file,
        .idle_timeout = idle_timeout(drive->options),
        .watch = &(Watch){ is_turn_cancelled, drive },
        .listener = { agent_remarks, agent_used_tool, agent_may, agent_is_waiting, drive },
    };
    tell_doing("the agent is at work", drive);
    drive->began = clock_steady();
    *turn = agent_take_turn(agent, &request);
    return goal_spend(drive->workspace, goal, turn->tokens, error);
}

/* ---- What follows it ---- */

static bool stop(Drive *drive, const char *message, GError **error)
{
    Workspace *workspace = drive->workspace;
    Goal *goal = drive->goal;
    g_autofree char *last_message = g_strdup(message);
    Event event = drive->event;
    event.kind = EVENT_STOP;
    event.began = clock_steady();
    event.last_message = last_message;
    g_autoptr(GPtrArray) notices = notices_new();
    if (!goal_handle_stop(workspace, goal, &event, notices, error))
        return false;
    g_clear_pointer(&drive->news, g_free);
    EACH (const Notice, notice, notices) {
        if (notice->kind == NOTICE_WARNING)
            tell_warning(drive, notice->text);
        else if (!drive->news)
            drive->news = g_strdup(notice->text);
    }
    g_autoptr(Iteration) iteration =
        ledger_iteration(workspace->ledger, goal->id, drive->iteration, DETAIL_BRIEF);
    if (iteration)
        drive->listener->has_stopped(goal, iteration, drive->listener->data);
    return ledger_ok(workspace->ledger, error);
}

static bool claim_unless_it_has(const Goal *goal, const Turn *turn, GError **error)
{
    g_autoptr(Claim) own = mailbox_claim(goal, NULL);
    g_autofree char *text =
        g_strdup(turn->message && *turn->message ? turn->message
                                                 : "The agent ended its turn, and said nothing.");
    return own || goal_submit(goal, &(Claim){ .kind = CLAIM_DONE, .text = text }, error);
}

static bool conclude_turn(Drive *drive, const Turn *turn, bool was_amended, GError **error)
{
    drive->failures = 0;
    if (turn->tokens == UNKNOWN)
        warn_of_unknown_tokens(drive);
    if (turn->refusals) {
        g_autofree char *warning =
            g_strconcat("the agent had no permission for some of its calls; ",
                        agent_permission_cure(drive->options->agent), NULL);
        warn_once(drive, &drive->has_warned_of_refusals, warning);
    }
    /* The agent has not heard of the amendment, so it can claim nothing about it. */
    if (was_amended) {
        mailbox_drop_claim(drive->goal, NULL);
        tell_warning(drive, "the goal was amended during this turn, so the turn claims nothing");
    } else if (turn->ending == TURN_FINISHED && !claim_unless_it_has(drive->goal, turn, error)) {
        return false;
    }
    return stop(drive, turn->message, error);
}

/* One second after the first failure, and twice as long after each further one. */
static Millis pause_after(int failures)
{
    return MIN(SECOND << MIN(failures - 1, 16), LONGEST_PAUSE);
}

static bool rest(const Drive *drive, Millis time, GError **error)
{
    Millis end = clock_steady() + time;
    while (clock_steady() < end && holds_goal(drive) && !is_at_limit(drive->goal))
        g_usleep((gulong)TICK * 1000);
    goal_begin_write(drive->workspace, drive->goal, WRITE_PLAIN);
    goal_end_rest(drive->workspace, drive->goal);
    return workspace_commit(drive->workspace, error);
}

/* The pause before the next try, or 0 if there is to be none. */
static Millis count_failure(Drive *drive)
{
    if (!drive->failures++)
        drive->failing = clock_steady();
    if (drive->options->retry_for == UNKNOWN)
        return drive->failures <= RETRIES ? pause_after(drive->failures) : 0;
    Millis left = drive->failing + drive->options->retry_for - clock_steady();
    return left > 0 ? MIN(pause_after(drive->failures), MAX(left / SECOND, 1) * SECOND) : 0;
}

static bool give_up(Drive *drive, const char *problem, GError **error)
{
    g_autofree char *detail = g_strconcat("The last time, ", problem, NULL);
    goal_begin_write(drive->workspace, drive->goal, WRITE_DURABLE);
    goal_step(drive->workspace, drive->goal, (Step){ .kind = STEP_AGENT_FAILED }, detail);
    return workspace_commit(drive->workspace, error);
}

static bool retry_or_give_up(Drive *drive, const char *problem, GError **error)
{
    Millis pause = count_failure(drive);
    if (!pause)
        return give_up(drive, problem, error);
    /* The session itself may be what fails. */
    if (drive->failures > 1)
        agent_forget(drive->options->agent);
    g_autofree char *time = duration_text(pause),
                    *warning = g_strconcat("the agent failed: ", problem, NULL),
                    *doing = g_strconcat("trying again in ", time, NULL);
    tell_warning(drive, warning);
    tell_doing(doing, drive);
    return rest(drive, pause, error);
}

static bool iterate(Drive *drive, GError **error)
{
    Goal *goal = drive->goal;
    drive->iteration = goal->iterations + 1;
    /* A claim that got no verdict needs no more work of the agent's. */
    if (goal->standing.open_claim || is_at_limit(goal)) {
        int attempts = goal->standing.counters.attempts;
        if (attempts && !rest(drive, pause_after(attempts), error))
            return false;
        return stop(drive, NULL, error);
    }
    int64_t amendment = goal->amendment;
    g_auto(Turn) turn = { 0 };
    if (!take_turn(drive, &turn, error))
        return false;
    if (holds_goal(drive) && (turn.ending == TURN_FINISHED || turn.ending == TURN_CUT_SHORT))
        return conclude_turn(drive, &turn, goal->amendment != amendment, error);
    if (drive_is_ours(goal))
        mailbox_drop_claim(goal, NULL);
    if (!drive_holds(goal) || is_at_limit(goal))
        return true;
    if (turn.needs_user)
        return give_up(drive, turn.problem, error);
    if (turn.ending == TURN_FAILED)
        return retry_or_give_up(drive, turn.problem, error);
    if (!is_overdue(drive))
        return true;
    g_autofree char *limit = duration_text(drive->options->turn_timeout),
                    *problem =
                        g_strdup_printf("its turn took longer than %s; see --turn-timeout", limit);
    return retry_or_give_up(drive, problem, error);
}

bool goal_drive(Workspace *workspace, Goal *goal, const DriveOptions *options, GPtrArray *notices,
                GError **error)
{
    g_autofree char *host = g_strdup(goal->owner.host), *session = g_strdup(goal->owner.session),
                    *dir = g_strdup(goal->spec.dir);
    Drive drive = {
        .workspace = workspace,
        .goal = goal,
        .options = options,
        .listener = &options->listener,
        .event = { .host = host,
                   .session = session,
                   .dir = dir,
                   .stop_timeout = DRIVEN_STOP_TIMEOUT },
    };
    workspace->on_announce = tell_doing;
    workspace->announce_data = &drive;
    if (!agent_may_tell_tokens(options->agent))
        warn_of_unknown_tokens(&drive);
    bool ok = goal_check_baseline(workspace, goal, &(Watch){ is_cancelled, &drive }, error);
    while (ok && holds_goal(&drive))
        ok = iterate(&drive, error);
    agent_forget(options->agent);
    workspace->on_announce = NULL;
    notices_add(notices, NOTICE_ENDED, goal,
                goal->standing.state == STATE_COMPLETE ? drive.news : NULL);
    g_free(drive.news);
    return ok && ledger_ok(workspace->ledger, error) && drive_release(workspace, goal, error);
}
