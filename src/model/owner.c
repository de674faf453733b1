#include "goalctl/model/owner.h"

#include "goalctl/base/text.h"

#include <unistd.h>

/* The agent's own sessions come and go under it. */
#define RUN_SESSION "goalctl run"

Owner owner_of_run(char *agent)
{
    return (Owner){ agent, RUN_SESSION, process_identify(getpid()), false };
}

bool owner_is_run(const Owner *owner)
{
    return g_strcmp0(owner->session, RUN_SESSION) == 0;
}

bool owner_is_driving(const Owner *owner)
{
    return owner_is_run(owner) && !owner->released && !process_has_ended(owner->process);
}

char *goal_run_command(const Goal *goal)
{
    if (!owner_is_run(&goal->owner))
        return NULL;
    g_autofree char *agent = text_shell_word(goal->owner.host);
    return g_strdup_printf("goalctl run --agent %s --goal g%d", agent, goal->id);
}

char *goal_command_to_take(const Goal *goal)
{
    if (goal->standing.state == STATE_QUEUED && goal->branch->is_of_queue)
        return g_strdup("goalctl run --agent AGENT --queue");
    char *command = goal_run_command(goal);
    return command ? command : g_strdup_printf("goalctl run --agent AGENT --goal g%d", goal->id);
}
