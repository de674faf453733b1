/* The keys here are public: add to them, and never change one. */
#include "internal.h"

#include "goalctl/model/diagnosis.h"
#include "goalctl/model/finding.h"

static void add_count(cJSON *object, const char *key, int64_t count)
{
    cJSON_AddItemToObject(
        object, key, count == UNKNOWN ? cJSON_CreateNull() : cJSON_CreateNumber((double)count));
}

void json_add_id(cJSON *object, const char *key, const ObjectId *id)
{
    json_add_text(object, key, *id->hex ? id->hex : NULL);
}

void json_add_time(cJSON *object, const char *key, Millis time)
{
    g_autofree char *text = time_iso(time);
    json_add_text(object, key, text);
}

cJSON *strings_json(const GPtrArray *strings)
{
    cJSON *array = cJSON_CreateArray();
    EACH (const char, text, strings)
        json_add_text(array, NULL, text);
    return array;
}

static void add_settings(cJSON *object, const Settings *settings)
{
    cJSON_AddItemToObject(object, "also_judge", strings_json(settings->also_judge));
    cJSON_AddBoolToObject(object, "prove", settings->prove);
    cJSON_AddBoolToObject(object, "hidden", settings->hidden != NULL); /* never its path */
    json_add_text(object, "scratch", scratch_means_names[settings->scratch]);
    json_add_text(object, "base", settings->base);
    add_count(object, "max_tokens", settings->max_tokens ? settings->max_tokens : UNKNOWN);
}

static void add_cost(cJSON *object, const Cost *cost)
{
    cJSON *tokens = cJSON_AddObjectToObject(object, "tokens");
    add_count(tokens, "agent", cost->agent_tokens);
    add_count(tokens, "judge", cost->judge_tokens);
    cJSON_AddNumberToObject(object, "seconds", (double)cost->working_time / SECOND);
}

static void add_additions(cJSON *object, Ledger *ledger, const Goal *goal)
{
    cJSON *amendments = cJSON_AddArrayToObject(object, "amendments"),
          *messages = cJSON_AddArrayToObject(object, "messages");
    g_autoptr(GPtrArray) additions = ledger ? additions_to_show(ledger, goal) : additions_new();
    EACH (const Addition, addition, additions) {
        bool is_amendment = addition->kind == ADDITION_AMENDMENT;
        cJSON *item = json_append_object(is_amendment ? amendments : messages);
        add_count(item, "iteration", addition->iteration);
        json_add_time(item, "time", addition->time);
        json_add_text(item, "text", addition->text);
        if (is_amendment)
            json_add_text(item, "options", addition->options);
    }
}

static void add_citations(cJSON *object, const Citations *citations)
{
    cJSON *see = cJSON_AddArrayToObject(object, "see");
    EACH (const Citation, citation, citations)
        json_add_text(see, NULL, citation->text);
}

static void add_criteria(cJSON *object, const Criteria *criteria)
{
    cJSON *array = cJSON_AddArrayToObject(object, "criteria");
    EACH (const Criterion, criterion, criteria->all) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "id", criterion->id);
        json_add_text(item, "text", criterion->text);
        json_add_text(item, "grade", criterion->is_graded ? grade_names[criterion->grade] : NULL);
        add_count(item, "iteration",
                  criterion->is_graded && criterion->iteration ? criterion->iteration : UNKNOWN);
        add_citations(item, criterion->see);
        cJSON_AddBoolToObject(item, "reported", criterion->is_reported);
    }
}

static void add_progress(cJSON *object, Ledger *ledger, const Goal *goal)
{
    static const char *const presences[N_PRESENCES] = {
        [PRESENCE_ALIVE] = "alive", [PRESENCE_QUIET] = "quiet", [PRESENCE_GONE] = "gone"
    };
    json_add_text(object, "presence",
                  state_is_live(goal->standing.state) ? presences[goal_presence(goal)] : NULL);
    g_auto(Progress) progress = goal_progress(ledger, goal);
    add_criteria(object, progress.criteria);
    if (!progress.criteria->all->len && !progress.listing) {
        cJSON_AddNullToObject(object, "requirements");
        return;
    }
    cJSON *requirements = cJSON_AddObjectToObject(object, "requirements");
    add_count(requirements, "proven", progress.tally.proven);
    add_count(requirements, "total", progress.tally.total);
    add_count(requirements, "iteration", progress.iteration);
}

cJSON *goal_json(Ledger *ledger, const Goal *goal)
{
    cJSON *object = cJSON_CreateObject();
    g_autofree char *id = g_strdup_printf("g%d", goal->id);
    json_add_text(object, "id", id);
    json_add_text(object, "objective", goal->spec.objective);
    json_add_text(object, "state", state_names[goal->standing.state]);
    json_add_text(object, "reason", reason_names[goal->standing.reason]);
    json_add_text(object, "detail", goal->detail);
    json_add_text(object, "host", goal->owner.host);
    json_add_text(object, "session", goal->owner.released ? NULL : goal->owner.session);
    json_add_text(object, "dir", goal->spec.dir);
    json_add_text(object, "report", goal->report);
    add_count(object, "iterations", goal->iterations);
    add_count(object, "claims", goal->claims);
    const ObjectId none = { "" };
    bool is_queued = goal->standing.state == STATE_QUEUED;
    json_add_id(object, "base_tree", is_queued ? &none : &goal->spec.base_tree);
    json_add_id(object, "tree", is_queued ? &none : &goal->tree);
    const Branch *branch = goal->branch ? goal->branch : &(Branch){ 0 };
    json_add_text(object, "branch", branch->name);
    json_add_text(object, "work_tree", branch->work_tree);
    json_add_id(object, "commit", &branch->result);
    json_add_text(object, "problem", branch->problem);
    cJSON_AddItemToObject(object, "checks", strings_json(goal->spec.settings.checks));
    json_add_text(object, "detected_check", goal->spec.detected_check);
    json_add_text(object, "judge",
                  goal->spec.settings.judge || goal->owner.host ? goal_judge(goal) : NULL);
    json_add_text(object, "feedback", goal->feedback);
    json_add_text(object, "doing", goal->activity.doing);
    json_add_time(object, "created", goal->created);
    json_add_time(object, "last_activity", goal->activity.time);
    cJSON_AddBoolToObject(object, "shared",
                          goal->is_shared && state_is_live(goal->standing.state) && !is_queued);
    cJSON_AddBoolToObject(object, "collected", goal->is_collected);
    json_add_text(object, "origin", origin_names[goal->spec.origin]);
    add_settings(object, &goal->spec.settings);
    add_cost(object, &goal->cost);
    add_additions(object, ledger, goal);
    add_progress(object, ledger, goal);
    return object;
}

static cJSON *run_json(const Run *run)
{
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "command", run->command);
    json_add_text(object, "source", run->role == RUN_OBSERVED ? "observed" : "captured");
    json_add_text(object, "role", run_role_names[run->role]);
    json_add_text(object, "view", run_view_names[run->view]);
    json_add_id(object, "tree", &run->tree);
    add_count(object, "exit", run->exit);
    cJSON_AddBoolToObject(object, "timed_out", run->timed_out);
    cJSON_AddNumberToObject(object, "seconds", (double)run->duration / SECOND);
    add_count(object, "passed", run->counts.passed);
    add_count(object, "failed", run->counts.failed);
    add_count(object, "skipped", run->counts.skipped);
    cJSON_AddItemToObject(object, "failing", strings_json(run->failing));
    cJSON_AddItemToObject(object, "excused", strings_json(run->excused));
    json_add_text(object, "remark", run->remark);
    json_add_text(object, "cut_short", run->cut_short);
    cJSON_AddBoolToObject(object, "inconclusive", run->is_inconclusive);
    json_add_text(object, "scratch", run_scratch_name(run));
    json_add_text(object, "confinement", confinement_names[run->confinement]);
    return object;
}

cJSON *verdict_json(const Verdict *verdict)
{
    if (!verdict)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    add_count(object, "iteration", verdict->iteration);
    json_add_text(object, "outcome", outcome_names[verdict->outcome]);
    json_add_text(object, "by", verdict->by);
    cJSON *requirements = cJSON_AddArrayToObject(object, "requirements");
    EACH (const Requirement, requirement, verdict->requirements) {
        cJSON *item = json_append_object(requirements);
        json_add_text(item, "grade", grade_names[requirement->grade]);
        json_add_text(item, "text", requirement->text);
        json_add_text(item, "id", requirement->id);
        add_citations(item, requirement->see);
    }
    json_add_text(object, "evidence", verdict->evidence);
    json_add_text(object, "feedback", verdict->feedback);
    return object;
}

cJSON *tests_json(const TestList *tests)
{
    if (!tests)
        return cJSON_CreateNull();
    cJSON *array = cJSON_CreateArray();
    EACH_TEST (test, tests) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "id", test->id);
        json_add_text(item, "file", test->file);
        json_add_text(item, "outcome", test_outcome_names[test->outcome]);
    }
    return array;
}

cJSON *changes_json(const GPtrArray *changes)
{
    cJSON *array = cJSON_CreateArray();
    EACH (const Change, change, changes) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "kind", change_kind_names[change->kind]);
        json_add_text(item, "path", change->path);
        json_add_text(item, "old_path", change->kind == CHANGE_RENAMED ? change->old_path : NULL);
        add_count(item, "added", change->added);
        add_count(item, "deleted", change->deleted);
    }
    return array;
}

cJSON *skips_json(const GPtrArray *skips)
{
    cJSON *array = cJSON_CreateArray();
    EACH (const Skip, skip, skips) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "path", skip->path);
        json_add_text(item, "why", skip->why);
    }
    return array;
}

static cJSON *claim_json(const Claim *claim)
{
    if (!claim)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    json_add_text(object, "kind", claim_kind_names[claim->kind]);
    json_add_text(object, "text", claim->text);
    return object;
}

static cJSON *upstream_json(const Iteration *iteration)
{
    if (!iteration->upstream && !iteration->upstream_doubt)
        return cJSON_CreateNull();
    cJSON *object = cJSON_CreateObject();
    g_autoptr(GPtrArray) commits = upstream_commits(iteration);
    cJSON_AddItemToObject(object, "commits", strings_json(commits));
    json_add_text(object, "doubt", iteration->upstream_doubt);
    return object;
}

static void add_decision(cJSON *object, const Iteration *iteration)
{
    cJSON *conditions = cJSON_AddArrayToObject(object, "conditions");
    for (guint i = 0; iteration->decision && i < iteration->decision->conditions->len; i++) {
        const Condition *condition = iteration->decision->conditions->pdata[i];
        cJSON *item = json_append_object(conditions);
        json_add_text(item, "kind", condition_kinds[condition->kind].name);
        json_add_text(item, "subject", condition->subject);
        json_add_text(item, "status", status_names[condition->status]);
        json_add_text(item, "detail", condition->detail);
        json_add_text(item, "mender", mender_names[condition->mender]);
        json_add_text(item, "cure", condition->cure);
    }
    g_autoptr(GPtrArray) shown = verdicts_to_show(iteration);
    cJSON_AddItemToObject(object, "verdict",
                          verdict_json(shown->len ? shown->pdata[shown->len - 1] : NULL));
    cJSON *verdicts = cJSON_AddArrayToObject(object, "verdicts");
    EACH (const Verdict, verdict, shown)
        cJSON_AddItemToArray(verdicts, verdict_json(verdict));
}

cJSON *iteration_json(const Iteration *iteration)
{
    cJSON *object = cJSON_CreateObject();
    add_count(object, "n", iteration->n);
    json_add_text(object, "kind", iteration_kind_names[iteration->kind]);
    json_add_time(object, "time", iteration->time);
    json_add_id(object, "tree", &iteration->tree);
    json_add_id(object, "head", &iteration->head);
    cJSON *changed = cJSON_AddArrayToObject(object, "changed");
    EACH (const Change, change, iteration->changes) {
        if (change->kind == CHANGE_RENAMED)
            json_add_text(changed, NULL, change->old_path);
        json_add_text(changed, NULL, change->path);
    }
    cJSON_AddItemToObject(object, "skipped", skips_json(iteration->skipped));
    cJSON_AddItemToObject(object, "claim", claim_json(iteration->claim));
    cJSON *runs = cJSON_AddArrayToObject(object, "runs"),
          *findings = cJSON_AddArrayToObject(object, "findings");
    EACH (const Run, run, iteration->runs)
        cJSON_AddItemToArray(runs, run_json(run));
    EACH (const Finding, finding, iteration->findings) {
        cJSON *item = json_append_object(findings);
        json_add_text(item, "kind", finding_kind_names[finding->kind]);
        cJSON_AddBoolToObject(item, "strong", finding->is_strong);
        json_add_text(item, "path", finding->path);
        add_count(item, "line", finding->line ? finding->line : UNKNOWN);
        json_add_text(item, "detail", finding->detail);
    }
    add_decision(object, iteration);
    cJSON_AddItemToObject(object, "fixed", strings_json(iteration->fixed));
    cJSON_AddItemToObject(object, "changed_tests", strings_json(iteration->changed));
    json_add_id(object, "base", &iteration->base);
    cJSON_AddItemToObject(object, "upstream", upstream_json(iteration));
    return object;
}

cJSON *judge_call_json(const JudgeCall *call)
{
    cJSON *object = cJSON_CreateObject();
    add_count(object, "iteration", call->iteration);
    json_add_time(object, "time", call->time);
    cJSON_AddItemToObject(object, "seconds",
                          judge_call_is_unanswered(call)
                              ? cJSON_CreateNull()
                              : cJSON_CreateNumber((double)call->duration / SECOND));
    json_add_text(object, "judge", call->judge);
    json_add_text(object, "model", call->model);
    cJSON_AddBoolToObject(object, "second_opinion", call->is_second_opinion);
    json_add_text(object, "reply", call->reply);
    json_add_text(object, "error", call->error);
    return object;
}

cJSON *diagnoses_json(const GPtrArray *diagnoses)
{
    cJSON *array = cJSON_CreateArray();
    EACH (const Diagnosis, diagnosis, diagnoses) {
        cJSON *item = json_append_object(array);
        json_add_text(item, "topic", diagnosis->topic);
        json_add_text(item, "health", health_names[diagnosis->health]);
        json_add_text(item, "detail", diagnosis->detail);
        json_add_text(item, "cure", diagnosis->cure);
    }
    return array;
}
