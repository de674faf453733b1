#include "goalctl/model/branch.h"

void branch_free(Branch *branch)
{
    if (!branch)
        return;
    g_free(branch->name);
    g_free(branch->work_tree);
    g_free(branch->left);
    g_free(branch->problem);
    g_free(branch);
}
