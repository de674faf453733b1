/* Recognising secrets in text. base/boundary.h applies this to all that leaves. */
#pragma once

#include "goalctl/base/secret_files.h"

#define SHORTEST_SECRET 6

typedef struct Masker Masker;
/* Knows the shapes of secrets, and the values of the environment's secret-named variables. */
Masker *masker_new(void);
/* From a file like .env. */
void masker_learn_file(Masker *masker, const char *path);
/* No part of that path is masked, even if it is a password too. */
void masker_learn_root(Masker *masker, const char *root);
/* From such words as --password=X, --token X and DB_PASS=X. */
void masker_learn_command(Masker *masker, const char *command);
char *masker_apply(const Masker *masker, const char *text);
void masker_free(Masker *masker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Masker, masker_free)
