/* One line of `goalctl doctor`. */
#pragma once

#include "goalctl/base/common.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_FAULT, N_HEALTHS } Health;
extern const char *const health_names[N_HEALTHS];

typedef struct {
    Health health;
    char *topic, *detail;
    char *cure; /* NULL if it is well */
} Diagnosis;

GPtrArray *diagnoses_new(void);
void diagnoses_add(GPtrArray *diagnoses, Health health, const char *topic, const char *cure,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);
