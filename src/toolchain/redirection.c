/* An editable install outside the checkout leads Python to it from any work tree. */
#include "internal.h"

#define DEEPEST_MODULE 32

bool redirection_write(GPtrArray *env, const char *folder, const char *root,
                       const GPtrArray *commands, GError **error)
{
    for (const char *const *name = LIST("python_redirect.py", "sitecustomize.py"); *name; name++) {
        g_autofree char *source = g_strconcat("src/toolchain/reporters/", *name, NULL),
                        *path = g_build_filename(folder, *name, NULL);
        if (!file_write(path, embedded_file(source), 0644, error))
            return false;
    }
    g_autoptr(GString) scripts = g_string_new(NULL);
    bool runs_scripts = false;
    EACH (const char, command, commands) {
        g_string_append_printf(scripts, "%s\n", command);
        runs_scripts |= !command_is_one_runner(command);
    }
    if (runs_scripts)
        append_scripts(scripts, root, 2);
    g_autoptr(GPtrArray) variables = strings_new();
    python_add_path(variables, folder);
    drop_variables_with_default(variables, scripts->str);
    g_ptr_array_extend_and_steal(env, g_steal_pointer(&variables));
    return true;
}

/* Python then keeps each module's bytecode in `folder`, under the module's own absolute path. */
GPtrArray *trace_variables(const char *folder)
{
    GPtrArray *variables = strings_new();
    strings_addf(variables, "PYTHONPYCACHEPREFIX=%s", folder);
    strings_addf(variables, "PYTHONDONTWRITEBYTECODE=");
    return variables;
}

char *trace_find(const char *folder, const char *checkout)
{
    g_autofree char *bytecode =
        project_find(&(Project){ .dir = folder }, checkout, "\\.pyc\\z", DEEPEST_MODULE);
    return bytecode ? pattern_replace("\\.[^/]*\\z", bytecode, ".py") : NULL;
}
