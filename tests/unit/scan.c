#include "../../src/snapshot/scan.h"
#include "unit.h"

#include "goalctl/base/file.h"

#include <fcntl.h>

static Stamp stamp_at(time_t seconds, long nanoseconds, Millis now)
{
    struct stat status = { 0 };
#ifdef __APPLE__
    status.st_ctimespec = (struct timespec){ seconds, nanoseconds };
#else
    status.st_ctim = (struct timespec){ seconds, nanoseconds };
#endif
    return stamp_of(&status, now);
}

/* A real kernel's fine clock hides these races, so the times are made up. */
TEST(a_file_that_could_change_again_within_its_tick_is_not_trusted)
{
    assert_int_equal(stamp_at(100, 1000, 100 * SECOND + 5), RACY);
    assert_int_equal(stamp_at(100, 0, 101 * SECOND), RACY); /* whole seconds, as on FAT */
    assert_int_equal(stamp_at(200, 1000, 100 * SECOND), RACY);
    assert_false(stamp_matches(RACY, RACY));
    assert_true(
        stamp_matches(stamp_at(100, 1000, 101 * SECOND), stamp_at(100, 1000, 500 * SECOND)));
    assert_false(
        stamp_matches(stamp_at(100, 1000, 101 * SECOND), stamp_at(100, 1001, 101 * SECOND)));
}

TEST(a_cache_reads_back_and_any_damage_empties_it)
{
    g_autoptr(TempFolder) folder = temp_folder_new(NULL, NULL);
    g_autofree char *file = g_build_filename(folder, "a.txt", NULL),
                    *cache = g_build_filename(folder, "cache", NULL);
    assert_true(file_write(file, "x", 0700, NULL));
    g_auto(Fd) root = open(folder, O_RDONLY);
    g_autoptr(Scan) scan = scan_new();
    g_autoptr(GPtrArray) folders = node_paths_new();
    node_paths_add(folders, &scan->root, "");
    scan_walk(scan, root, folders);
    assert_true(scan_save(scan, cache, NULL));
    g_autoptr(Scan) loaded = scan_load(cache);
    assert_int_equal(node_child(&loaded->root, "a.txt")->facts.found, FOUND_EXECUTABLE);

    g_autoptr(GString) bytes = file_read(cache, MIB, NULL);
    for (size_t i = 0; i < bytes->len; i++) {
        bytes->str[i] ^= 1;
        assert_true(g_file_set_contents_full(file, bytes->str, (gssize)bytes->len,
                                             G_FILE_SET_CONTENTS_NONE, 0600, NULL));
        bytes->str[i] ^= 1;
        g_autoptr(Scan) damaged = scan_load(file);
        assert_int_equal(damaged->root.count, 0);
    }
}

RUN_TESTS(cmocka_unit_test(a_file_that_could_change_again_within_its_tick_is_not_trusted),
          cmocka_unit_test(a_cache_reads_back_and_any_damage_empties_it))
