#include "goalctl/model/criteria.h"

static void criterion_free(void *data)
{
    Criterion *criterion = data;
    g_free(criterion->id);
    g_free(criterion->text);
    g_free(criterion->why);
    g_ptr_array_unref(criterion->see);
    g_free(criterion);
}

Criteria *criteria_new(void)
{
    Criteria *criteria = g_new(Criteria, 1);
    *criteria = (Criteria){ .all = g_ptr_array_new_with_free_func(criterion_free),
                            .by_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
    return criteria;
}

void criteria_free(Criteria *criteria)
{
    if (!criteria)
        return;
    g_hash_table_unref(criteria->by_id);
    g_ptr_array_unref(criteria->all);
    g_free(criteria);
}

Criterion *criteria_add(Criteria *criteria, const char *id, const char *text)
{
    if (criteria_find(criteria, id))
        return NULL;
    Criterion *criterion = g_new(Criterion, 1);
    *criterion = (Criterion){ .id = g_strdup(id), .text = g_strdup(text), .see = citations_new() };
    g_ptr_array_add(criteria->all, criterion);
    g_hash_table_insert(criteria->by_id, g_ascii_strdown(id, -1), criterion);
    guint64 number;
    if (g_ascii_toupper(*id) == 'R' &&
        g_ascii_string_to_unsigned(id + 1, 10, 0, G_MAXINT, &number, NULL))
        criteria->last_number = MAX(criteria->last_number, (guint)number);
    return criterion;
}

Criterion *criteria_add_numbered(Criteria *criteria, const char *text)
{
    g_autofree char *id = g_strdup_printf("R%u", ++criteria->last_number);
    return criteria_add(criteria, id, text);
}

Criterion *criteria_find(const Criteria *criteria, const char *id)
{
    g_autofree char *key = g_ascii_strdown(id, -1);
    return g_hash_table_lookup(criteria->by_id, key);
}

bool criterion_is_open(const Criterion *criterion)
{
    return !criterion->is_graded || grade_is_gap(criterion->grade);
}

bool criterion_is_dropped(const Criterion *criterion)
{
    return criterion->is_graded && criterion->grade == GRADE_DROPPED;
}

Tally criteria_tally(const Criteria *criteria)
{
    Tally tally = { 0 };
    EACH (const Criterion, criterion, criteria->all) {
        if (criterion_is_dropped(criterion))
            tally.dropped++;
        else if (!criterion_is_open(criterion))
            tally.proven++;
        else
            tally.reported += criterion->is_reported;
    }
    tally.total = criteria->all->len - tally.dropped;
    return tally;
}
