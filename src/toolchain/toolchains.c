/* The list of toolchains, and what they know between them. */
#include "internal.h"

extern const Toolchain python_toolchain, javascript_toolchain, go_toolchain, rust_toolchain,
    c_toolchain, ruby_toolchain, php_toolchain, java_toolchain, shell_toolchain;

const Toolchain *const toolchains[] = {
    &python_toolchain, &javascript_toolchain, &go_toolchain,   &rust_toolchain,  &c_toolchain,
    &ruby_toolchain,   &php_toolchain,        &java_toolchain, &shell_toolchain, NULL
};

static void add_alternative(const char **all, const char *one)
{
    g_autofree char *both = *all && one ? g_strconcat(*all, "|", one, NULL) : NULL;
    if (one)
        *all = g_intern_string(both ? both : one);
}

const AllToolchains *all_toolchains(void)
{
    static AllToolchains all;
    if (all.runner_count)
        return &all;
    EACH_TOOLCHAIN (toolchain) {
        add_alternative(&all.command_words, toolchain->command_words);
        add_alternative(&all.runner_files, toolchain->runner_files);
        add_alternative(&all.build_files, toolchain->build_files);
        add_alternative(&all.failed_assertion, toolchain->failed_assertion);
        add_alternative(&all.missing_input, toolchain->missing_input);
        add_alternative(&all.missing_name, toolchain->missing_name);
        for (const Runner *runner = toolchain->runners; runner->name; runner++) {
            g_assert(all.runner_count < MAX_RUNNERS);
            all.runners[all.runner_count++] = runner;
            add_alternative(&all.command, runner->command);
            add_alternative(&all.load_failure, runner->load_failure);
        }
    }
    return &all;
}

const Language *language_of(const char *path)
{
    EACH_TOOLCHAIN (toolchain)
        if (toolchain->language.files && pattern_matches(toolchain->language.files, path))
            return &toolchain->language;
    return NULL;
}
