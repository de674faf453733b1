#include "internal.h"

GStrv sandbox_command(const ProcessSpec *spec)
{
    const Sandbox *sandbox = spec->sandbox;
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, "bwrap", sandbox->throwaway ? "--ro-bind" : "--dev-bind", "/",
                            "/", "--dev-bind", "/dev", "/dev", "--die-with-parent", NULL);
    if (sandbox->writable)
        g_strv_builder_add_many(argv, "--bind", sandbox->writable, sandbox->writable, "--setenv",
                                "TMPDIR", sandbox->writable, NULL);
    for (const char *const *folder = sandbox->throwaway; folder && *folder; folder++)
        g_strv_builder_add_many(argv, "--overlay-src", *folder, "--tmp-overlay", *folder, NULL);
    for (const char *const *folder = sandbox->read_only; folder && *folder; folder++)
        g_strv_builder_add_many(argv, "--ro-bind", *folder, *folder, NULL);
    if (spec->dir)
        g_strv_builder_add_many(argv, "--chdir", spec->dir, NULL);

    g_autofree char *script = g_strdup_printf("%s && echo >&%d && exec \"$@\" %d>&-",
                                              sandbox->prelude ? sandbox->prelude : ":",
                                              SANDBOX_READY_FD, SANDBOX_READY_FD);
    g_strv_builder_add_many(argv, "/bin/sh", "-c", script, "sh", NULL);
    for (const char *const *word = spec->argv; *word; word++)
        g_strv_builder_add(argv, *word);
    return g_strv_builder_end(argv);
}

bool sandbox_probe(const Sandbox *sandbox, GError **error)
{
    Sandbox required = *sandbox;
    required.required = true;
    const ProcessSpec spec = { .argv = LIST("true"), .sandbox = &required, .timeout = 10 * SECOND };
    g_autoptr(Process) process = process_run(&spec, error);
    return process && (process_succeeded(process) || failure(error, "nothing runs in the sandbox"));
}
