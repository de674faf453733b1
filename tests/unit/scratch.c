#include "../../src/scratch/internal.h"
#include "unit.h"

#include "goalctl/base/text.h"

static const char netstat[] =
    "Active Internet connections (including servers)\n"
    "Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)\n"
    "tcp4       0      0  127.0.0.1.50001        127.0.0.1.5432         ESTABLISHED\n"
    "tcp6       0      0  ::1.5432               *.*                    LISTEN\n"
    "tcp46      0      0  *.6379                 *.*                    LISTEN\n"
    "udp4       0      0  *.8125                 *.*\n";

/* The options of sandbox-exec, one to a line. */
static char *options_for(const char *address)
{
    char root[] = "/Users/a\")(allow default) b", state[] = "/state";
    g_autoptr(GPtrArray) addresses = strings_new();
    if (address)
        g_ptr_array_add(addresses, g_strdup(address));
    g_autoptr(Reach) reach = reach_new(addresses, "/", NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    seatbelt_add_options(words, &(SeatbeltFacts){ &(Place){ .root = root, .state_dir = state },
                                                  "/tmp/scratch", reach,
                                                  LIST("/private/var/folders/x/T"), netstat });
    g_auto(GStrv) all = g_strv_builder_end(words);
    return g_strjoinv("\n", all);
}

TEST(the_macos_profile_allows_only_ports_that_were_free)
{
    g_autofree char *options = options_for(NULL);
    const char *profile = strstr(options, "(version 1)");
    assert_contains(profile, "(deny file-write* network-outbound signal");
    const char *rest = strstr(profile, "(allow network-outbound (remote ip \"localhost:*\"))");
    assert_contains(rest, "(deny network-outbound (remote tcp \"localhost:5432\"))");
    assert_contains(rest, "(deny network-outbound (remote tcp \"localhost:6379\"))");
    assert_contains(rest, "(deny network-outbound (remote udp \"localhost:8125\"))");
    assert_null(strstr(profile, "50001"));
    assert_null(strstr(profile, "(allow network-outbound)"));
    assert_contains(options, "=/private/var/folders/x/T\n");
    assert_null(strstr(profile, "/Users"));
}

TEST(reach_comes_after_the_denials_of_the_macos_profile)
{
    g_autofree char *one = options_for("127.0.0.1:5432"), *any = options_for("any");
    assert_contains(strstr(one, "localhost:8125"),
                    "(allow network-outbound (remote ip \"localhost:5432\"))");
    assert_contains(strstr(any, "localhost:8125"), "(allow network-outbound)");
}

static bool is_out_of_time(G_GNUC_UNUSED void *data)
{
    return true;
}

TEST(a_copy_stops_when_its_time_is_up)
{
    g_autofree char *root = g_dir_make_tmp(NULL, NULL), *copy = g_dir_make_tmp(NULL, NULL),
                    *files = g_build_filename(copy, "tree", NULL);
    assert_true(folder_make(files, 0700, NULL));
    const Scratch scratch = { .place = &(Place){ .root = root }, .folder = copy, .files = files };
    assert_false(mirror_work_tree(&scratch, &(Watch){ is_out_of_time, NULL }, NULL));
    assert_true(mirror_work_tree(&scratch, NULL, NULL));
    folder_remove(root);
    folder_remove(copy);
}

RUN_TESTS(cmocka_unit_test(the_macos_profile_allows_only_ports_that_were_free),
          cmocka_unit_test(reach_comes_after_the_denials_of_the_macos_profile),
          cmocka_unit_test(a_copy_stops_when_its_time_is_up))
