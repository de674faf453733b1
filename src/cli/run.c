#include "internal.h"

bool run_agent(G_GNUC_UNUSED Call *call, GError **error)
{
    return failure(error, "`run` is not built yet");
}
