#include "goalctl/model/refusal.h"

#define MAX_OF_A_KIND 5

static void refusal_free(void *data)
{
    g_free(((Refusal *)data)->address);
    g_free(data);
}

GPtrArray *refusals_new(void)
{
    return g_ptr_array_new_with_free_func(refusal_free);
}

static gboolean has_address(const void *refusal, const void *address)
{
    return g_str_equal(((const Refusal *)refusal)->address, address);
}

bool refusals_contain(const GPtrArray *refusals, const char *address)
{
    EACH (const Refusal, refusal, refusals)
        if (has_address(refusal, address))
            return true;
    return false;
}

void refusals_add(GPtrArray *refusals, RefusalKind kind, const char *address)
{
    guint alike = 0;
    EACH (const Refusal, refusal, refusals)
        alike += refusal->kind == kind;
    if (alike >= MAX_OF_A_KIND || refusals_contain(refusals, address))
        return;
    Refusal *refusal = g_new(Refusal, 1);
    *refusal = (Refusal){ kind, g_strdup(address) };
    g_ptr_array_add(refusals, refusal);
}

void refusals_remove(GPtrArray *refusals, const char *address)
{
    guint index;
    if (g_ptr_array_find_with_equal_func(refusals, address, has_address, &index))
        g_ptr_array_remove_index(refusals, index);
}

GPtrArray *refusals_weightiest(const GPtrArray *refusals)
{
    static const RefusalKind order[] = { REFUSED_SERVICE, REFUSED_LOOKUP, REFUSED_INCIDENT };
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; !found->len && i < G_N_ELEMENTS(order); i++)
        EACH (Refusal, refusal, refusals)
            if (refusal->kind == order[i])
                g_ptr_array_add(found, refusal);
    return found;
}
