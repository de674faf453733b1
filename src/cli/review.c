#include "internal.h"

bool run_review(G_GNUC_UNUSED Call *call, GError **error)
{
    return failure(error, "`review` is not built yet");
}
