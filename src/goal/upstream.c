#include "internal.h"

bool goal_follow_upstream(G_GNUC_UNUSED Workspace *workspace, G_GNUC_UNUSED Goal *goal,
                          G_GNUC_UNUSED GError **error)
{
    return true;
}
