#include "internal.h"

#include "goalctl/ledger/commands.h"

#define MAX_COMMANDS 20

void ledger_add_command(Ledger *ledger, int goal, int iteration, const ShellCommand *command)
{
    EXECUTE(ledger, "INSERT INTO command VALUES (NULL, ?, ?, ?, ?, ?)", NUMBER(goal),
            NUMBER(iteration), PROSE(command->text), COUNT(command->exit), PROSE(command->output));
    EXECUTE(ledger,
            "DELETE FROM command WHERE id = (SELECT id FROM command WHERE goal = ? AND n = ?"
            " ORDER BY id DESC LIMIT 1 OFFSET ?)",
            NUMBER(goal), NUMBER(iteration), NUMBER(MAX_COMMANDS));
}

GPtrArray *ledger_commands(Ledger *ledger, int goal, int up_to_iteration)
{
    GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)shell_command_free);
    g_auto(Rows) rows = QUERY(ledger,
                              "SELECT text, exit, output FROM command WHERE goal = ? AND n <= ?"
                              " ORDER BY n DESC, id DESC LIMIT ?",
                              NUMBER(goal), NUMBER(up_to_iteration), NUMBER(MAX_COMMANDS));
    while (rows_next(&rows)) {
        char *text = take_copy(&rows);
        int exit = take_int(&rows);
        g_ptr_array_insert(commands, 0, shell_command_new(text, exit, take_copy(&rows)));
    }
    return commands;
}
