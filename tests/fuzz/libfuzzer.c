/* Fuzzes the target that FUZZ_TARGET names, after putting its seeds in the folder FUZZ_CORPUS. */
#include "targets.h"

#include "goalctl/base/file.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const char *data, size_t size);

static const Target *target;

/* NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer's own signature */
int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    for (size_t i = 0; target_at(i); i++)
        if (g_strcmp0(target_at(i)->name, g_getenv("FUZZ_TARGET")) == 0)
            target = target_at(i);
    g_assert_nonnull(target);
    for (int i = 0; target->seeds[i]; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%d", g_getenv("FUZZ_CORPUS"), i);
        g_assert_true(file_write(path, target->seeds[i], 0666, NULL));
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    g_autoptr(GString) input = g_string_new_len(data, (gssize)size);
    target->run(input);
    return 0;
}
