#include "internal.h"

bool run_amend(G_GNUC_UNUSED Call *call, GError **error)
{
    return failure(error, "`amend` is not built yet");
}
