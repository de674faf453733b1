/* A shell command of the agent's that was no test run. */
#pragma once

#include "goalctl/base/common.h"

/* Its texts are masked. */
typedef struct {
    char *text;
    int exit;     /* or UNKNOWN */
    char *output; /* only its end */
} ShellCommand;

/* Takes over both texts. */
ShellCommand *shell_command_new(char *text, int exit, char *output);
void shell_command_free(ShellCommand *command);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShellCommand, shell_command_free)
