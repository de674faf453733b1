#include "internal.h"

GBytes *dependencies_capture(G_GNUC_UNUSED const GoalSpec *spec,
                             G_GNUC_UNUSED const Snapshot *inventory)
{
    return NULL;
}

void findings_from_dependencies(G_GNUC_UNUSED Evidence *evidence,
                                G_GNUC_UNUSED const Subject *subject,
                                G_GNUC_UNUSED const Snapshot *inventory)
{
}
