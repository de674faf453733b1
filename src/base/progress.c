#include "goalctl/base/progress.h"

static ProgressListener current_listener;

void progress_listen(ProgressListener listener)
{
    current_listener = listener;
}

void progress_report(const char *what, size_t count)
{
    if (current_listener)
        current_listener(what, count);
}
