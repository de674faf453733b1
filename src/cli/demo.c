/* Runs demo.sh, which plays the agent, in a scratch folder with a scratch home. */
#include "internal.h"

#include "goalctl/base/pattern.h"
#include "goalctl/base/text.h"

#include <stdio.h>

static bool pass_on(const char *bytes, size_t length, G_GNUC_UNUSED GString *reply,
                    G_GNUC_UNUSED void *data)
{
    print_bytes(bytes, length);
    return fflush(stdout) == 0;
}

bool run_demo(Call *call, GError **error)
{
    g_autoptr(TempFolder) scratch = temp_folder_new(NULL, error);
    if (!scratch)
        return false;
    g_autoptr(GPtrArray) env = strings_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (pattern_matches("\\A(?:GOALCTL_|GIT_|XDG_|DEVIN_|CLAUDE|CODEX_|CHISEL_|AI_AGENT)",
                            *name))
            strings_addf(env, "%s", *name);
    strings_addf(env, "HOME=%s/home", scratch);
    g_ptr_array_add(env, NULL);
    const ProcessSpec spec = {
        .argv = LIST("/bin/sh", "-c", embedded_file("src/cli/demo.sh"), "demo", call->program,
                     console_has_colour(call) ? "always" : "never"),
        .dir = scratch,
        .env = (const char *const *)env->pdata,
        .listener = pass_on,
        .merges_stderr = true,
    };
    g_autoptr(Process) script = process_run(&spec, error);
    if (!script || (script->ending == PROCESS_EXITED && script->status))
        return script && failure(error, "the demo did not go as scripted");
    if (call->values[OPT_KEEP]) {
        g_autofree char *kept = g_steal_pointer(&scratch);
        say("\nThe repository is kept. Try:\n\n    goalctl -C %s/project history -i", kept);
    }
    return true;
}
