/* Keeping secrets out of text. */
#pragma once

#include "goalctl/base/common.h"

typedef struct Masker Masker;
/* Knows the values of secret-named variables, in the environment and in the folders' .env files. */
Masker *masker_new(const char *const *folders);
char *masker_apply(const Masker *masker, const char *text); /* NULL gives NULL */
void masker_rewrite(const Masker *masker, char **text);
void masker_free(Masker *masker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Masker, masker_free)
bool path_holds_secrets(const char *path);
