/* Each criterion as a condition: met only if every judge that reads proved it on this tree. */
#include "decide.h"

#include "goalctl/base/text.h"
#include "goalctl/judge.h"

#define MAX_COLUMNS 300

static void hash_table_free(void *table)
{
    if (table)
        g_hash_table_unref(table);
}

/* NULL if the judge has said nothing of this tree. */
static GHashTable *requirements_by_id(const Verdict *verdict, const Grounds *grounds)
{
    if (!verdict || !object_id_equal(&verdict->tree, &grounds->evidence->tree))
        return NULL;
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (Requirement, requirement, verdict->requirements)
        if (requirement->id)
            g_hash_table_insert(table, requirement->id, requirement);
    return table;
}

static void weigh(Condition *condition, const Criterion *criterion, const GPtrArray *gradings)
{
    guint agreeing = 0;
    for (guint i = 0; i < gradings->len; i++) {
        GHashTable *by_id = gradings->pdata[i];
        const Requirement *graded = by_id ? g_hash_table_lookup(by_id, criterion->id) : NULL;
        if (graded && grade_is_gap(graded->grade)) {
            g_autofree char *text = text_summary(criterion->text, MAX_COLUMNS);
            condition_set(condition, STATUS_FAILED, MENDER_AGENT, "%s is %s: %s", criterion->id,
                          grade_names[graded->grade], text);
            return;
        }
        agreeing += graded != NULL;
    }
    if (criterion_is_dropped(criterion))
        condition_set(condition, STATUS_MET, MENDER_NOBODY, "The user dropped it.");
    else if (agreeing && agreeing == gradings->len)
        condition->status = STATUS_MET;
}

void weigh_criteria(Conditions *conditions, const Grounds *grounds)
{
    g_autoptr(GPtrArray) gradings = g_ptr_array_new_with_free_func(hash_table_free);
    const char *judge;
    for (guint i = 0; (judge = spec_judge_at(grounds->spec, i)); i++) {
        const Verdict *verdict = i < grounds->verdicts->len ? grounds->verdicts->pdata[i] : NULL;
        if (judge_is_model(judge) && !(verdict && verdict->is_on_whole))
            g_ptr_array_add(gradings, requirements_by_id(verdict, grounds));
    }
    /* A list that a judge made binds only judges that read one. A plan binds whoever judges. */
    if (!grounds->criteria || (!gradings->len && !grounds->spec->settings.plan))
        return;
    EACH (const Criterion, criterion, grounds->criteria->all)
        weigh(conditions_add(conditions, CONDITION_CRITERION, criterion->id), criterion, gradings);
}
