/* The one boundary that text passes on its way out of goalctl: to a note, a page, a report, a
 * prompt, a terminal or the ledger. It belongs to the process, and any thread may use it.
 *
 * A secret can no longer be recognised once it is cut, wrapped or escaped. So whatever does that to
 * text passes it first (base/text.h, a Page's lines, printed JSON and the ledger's PROSE), and
 * other code need not think of secrets. A child's environment has base/environment.h. */
#pragma once

#include "goalctl/base/common.h"

#define MASK "[masked]"

/* A copy with every secret masked. NULL gives NULL. */
char *boundary_pass(const char *text);

/* The environment's secrets are always known. These add those of the .env-like files at any depth
 * under a folder, which is searched when text next passes; and those that a shell line assigns.
 * The file `memo`, unless NULL, keeps the paths that a search found. */
void boundary_add_folder(const char *root, const char *memo);
void boundary_add_command(const char *command);
/* It is searched no more. What was learnt from it is kept. */
void boundary_remove_folder(const char *root);
/* For events that are too frequent for a search: until boundary_look_again, only the top of each
 * folder is listed, and its memo stands for the rest. */
void boundary_trust_memos(void);
/* The folders may have changed. What was learnt from them is kept. */
void boundary_look_again(void);
