#include "goalctl/base/version.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/process.h"

char *version_of_program(const char *program)
{
    const ProcessSpec spec = { .argv = LIST(program, "--version"),
                               .timeout = 20 * SECOND,
                               .max_output = MIB };
    g_autoptr(Process) process = process_run(&spec, NULL);
    return process && process_succeeded(process)
               ? pattern_capture("(\\d+\\.\\d+\\.\\d+)", process->out->str)
               : NULL;
}

bool version_is_older(const char *version, const char *than)
{
    for (char *rest, *other_rest; *than;
         version = rest + !!*rest, than = other_rest + !!*other_rest) {
        guint64 part = g_ascii_strtoull(version, &rest, 10),
                other = g_ascii_strtoull(than, &other_rest, 10);
        if (part != other)
            return part < other;
    }
    return false;
}
