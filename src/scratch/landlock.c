/* Confining a copy's command on Linux. It may not read the work tree's files either, so that
 * whatever still names the real tree fails instead of testing the wrong code. */
#include "internal.h"

#ifdef __linux__

#include "goalctl/base/text.h"

#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

const Confinement copy_confinement = CONFINEMENT_LANDLOCK;

/* From landlock(7). A distribution's headers are often older than its kernel. */
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1, SCOPE_SIGNALS = 2 };
enum {
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    MAKE_AND_REMOVE = 0x1ff << 4,
    REFER = 1 << 13,
    TRUNCATE = 1 << 14,
    OF_FILES = WRITE_FILE | READ_FILE | TRUNCATE,
};

typedef struct {
    uint64_t files, network, scopes;
} Handled;

typedef struct __attribute__((packed)) {
    uint64_t allowed;
    int32_t fd;
} PathRule;

static Handled handled_by(long version)
{
    return (Handled){
        .files = WRITE_FILE | READ_FILE | MAKE_AND_REMOVE | (version >= 2 ? REFER : 0) |
                 (version >= 3 ? TRUNCATE : 0),
        .scopes = version >= 6 ? SCOPE_SIGNALS : 0,
    };
}

/* A rule that cannot be added only leaves the command with less. */
static void allow(int ruleset, const char *path, uint64_t rights)
{
    g_auto(Fd) fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || S_ISLNK(status.st_mode))
        return;
    const PathRule rule = { S_ISDIR(status.st_mode) ? rights : rights & OF_FILES, fd };
    syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0);
}

/* Landlock can only allow, so it is given all that lies beside the ways down to what is hidden. */
static void allow_reading_around(int ruleset, const char *folder, const GPtrArray *hidden)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool leads_there = false;
        EACH (const char, each, hidden)
            leads_there |= path_is_within(each, path);
        if (!leads_there)
            allow(ruleset, path, READ_FILE);
        else if (!strings_contain(hidden, path))
            allow_reading_around(ruleset, path, hidden);
    }
}

typedef struct {
    int ruleset;
    const Guard *guard;
} Restrictions;

static bool restrict_self(const void *data)
{
    const Restrictions *restrictions = data;
    prctl(PR_CAPBSET_DROP, CAP_NET_ADMIN, 0, 0, 0); /* only root has it, and may drop it */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, restrictions->ruleset, 0) == 0 &&
           guard_enter(restrictions->guard);
}

Process *run_confined(const Scratch *scratch, const ProcessSpec *spec, GError **error)
{
    const Place *place = scratch->place;
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
    const Handled handled = handled_by(version);
    g_auto(Fd) ruleset =
        version < 0 ? -1 : (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0) {
        system_failure(error, "Landlock, of Linux 5.13 and later, cannot be used");
        return NULL;
    }
    const char *const *concealed = sandbox_concealed(error);
    if (!concealed)
        return NULL;
    g_autoptr(GPtrArray) hidden = strings_new();
    g_ptr_array_add(hidden, g_strdup(place->root));
    for (; *concealed; concealed++)
        g_ptr_array_add(hidden, g_strdup(*concealed));
    allow_reading_around(ruleset, "/", hidden);
    if (place->common_dir)
        allow(ruleset, place->common_dir, READ_FILE);
    allow(ruleset, scratch->folder, handled.files);
    for (const char *const *device = LIST("/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                                          "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts");
         *device; device++)
        allow(ruleset, *device, handled.files & OF_FILES);
    /* Semaphores live here, and parallel test runners need them. */
    if (!path_is_within(place->root, SHARED_MEMORY))
        allow(ruleset, SHARED_MEMORY, handled.files);
    g_autoptr(Guard) guard = guard_new(scratch, error);
    if (!guard)
        return NULL;
    /* The child adopts orphans, so it has to be a program that reaps them. */
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "/bin/sh", "-c", "\"$@\"; exit", "sh", NULL);
    for (const char *const *word = spec->argv; *word; word++)
        g_strv_builder_add(words, *word);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    ProcessSpec confined = *spec;
    confined.argv = (const char *const *)argv;
    confined.confine = restrict_self;
    confined.confine_data = &(Restrictions){ ruleset, guard };
    return process_run(&confined, error);
}

#endif
