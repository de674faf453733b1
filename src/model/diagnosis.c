#include "goalctl/model/diagnosis.h"

static void diagnosis_free(void *data)
{
    Diagnosis *diagnosis = data;
    g_free(diagnosis->topic);
    g_free(diagnosis->detail);
    g_free(diagnosis->cure);
    g_free(diagnosis);
}

GPtrArray *diagnoses_new(void)
{
    return g_ptr_array_new_with_free_func(diagnosis_free);
}

void diagnoses_add(GPtrArray *diagnoses, Health health, const char *topic, const char *cure,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Diagnosis *diagnosis = g_new(Diagnosis, 1);
    *diagnosis =
        (Diagnosis){ health, g_strdup(topic), g_strdup_vprintf(format, args), g_strdup(cure) };
    va_end(args);
    g_ptr_array_add(diagnoses, diagnosis);
}
