#include "goalctl/model/addition.h"

static void addition_free(void *data)
{
    Addition *addition = data;
    g_free(addition->text);
    g_free(addition->options);
    g_free(addition);
}

GPtrArray *additions_new(void)
{
    return g_ptr_array_new_with_free_func(addition_free);
}
