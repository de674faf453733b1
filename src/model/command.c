#include "goalctl/model/command.h"

ShellCommand *shell_command_new(char *text, int exit, char *output)
{
    ShellCommand *command = g_new(ShellCommand, 1);
    command->text = text;
    command->exit = exit;
    command->output = output;
    return command;
}

void shell_command_free(ShellCommand *command)
{
    if (!command)
        return;
    g_free(command->text);
    g_free(command->output);
    g_free(command);
}
