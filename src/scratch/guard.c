/* What Landlock lets through: changing a file's mode, owner, times or attributes, and asking a
 * daemon to do the work. A seccomp filter holds those calls while a thread of ours looks at what
 * they aim at. That stops a build's habits, not a program that is written to get out. */
#include "internal.h"

#ifdef __linux__

#include "goalctl/base/pattern.h"

#include <errno.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define FCHMODAT2 452 /* newer than most headers, and the same on every architecture */
#define DNS_PORT 53

struct Guard {
    const char *folder;
    GHashTable *daemon_ports;
    Fd ours, childs; /* the ends of the socket by which the child hands over its filter */
    GThread *thread;
};

/* How a call names its file. */
typedef enum {
    BY_PATH,
    BY_PATH_NO_FOLLOW,
    BY_FD,
    BY_FD_AND_PATH,
    BY_ADDRESS,
} Naming;

typedef struct {
    int number;
    Naming naming;
    int flags_at; /* the argument that holds AT_ flags; 0 if none does */
} Call;

static const Call calls[] = {
#ifdef SYS_chmod
    { SYS_chmod, BY_PATH, 0 },
    { SYS_chown, BY_PATH, 0 },
    { SYS_lchown, BY_PATH_NO_FOLLOW, 0 },
    { SYS_utimes, BY_PATH, 0 },
    { SYS_futimesat, BY_FD_AND_PATH, 0 },
#endif
#ifdef SYS_utime
    { SYS_utime, BY_PATH, 0 },
#endif
    { SYS_fchmod, BY_FD, 0 },
    { SYS_fchmodat, BY_FD_AND_PATH, 0 },
    { FCHMODAT2, BY_FD_AND_PATH, 3 },
    { SYS_fchown, BY_FD, 0 },
    { SYS_fchownat, BY_FD_AND_PATH, 4 },
    { SYS_utimensat, BY_FD_AND_PATH, 3 },
    { SYS_setxattr, BY_PATH, 0 },
    { SYS_lsetxattr, BY_PATH_NO_FOLLOW, 0 },
    { SYS_fsetxattr, BY_FD, 0 },
    { SYS_removexattr, BY_PATH, 0 },
    { SYS_lremovexattr, BY_PATH_NO_FOLLOW, 0 },
    { SYS_fremovexattr, BY_FD, 0 },
    { SYS_truncate, BY_PATH, 0 }, /* Landlock sees it only since Linux 6.2 */
    { SYS_connect, BY_ADDRESS, 0 },
};
#define N_CALLS G_N_ELEMENTS(calls)

/* ---- Deciding. Each function gives the call's errno, or 0 to let it go ahead. ---- */

/* Reads what it can, which may be less than `size`. */
static bool read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/%u/mem", pid);
    g_auto(Fd) memory = open(path, O_RDONLY | O_CLOEXEC);
    return memory >= 0 && pread(memory, bytes, size, (off_t)address) > 0;
}

/* The path by which we reach what that process means by `path`. */
static char *path_from_here(uint32_t pid, int fd, const char *path)
{
    if (path_is_within(path, "/proc/self"))
        return g_strdup_printf("/proc/%u%s", pid, path + strlen("/proc/self"));
    if (g_path_is_absolute(path))
        return g_strdup(path);
    if (fd == AT_FDCWD)
        return g_strdup_printf("/proc/%u/cwd/%s", pid, path);
    return g_strdup_printf("/proc/%u/fd/%d%s%s", pid, fd, *path ? "/" : "", path);
}

static int decide_on_file(const Guard *guard, uint32_t pid, int fd, const char *path, bool follows)
{
    g_autofree char *reachable = path_from_here(pid, fd, path);
    g_auto(Fd) file = open(reachable, O_PATH | O_CLOEXEC | (follows || !*path ? 0 : O_NOFOLLOW));
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0)
        return errno;
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *real = g_file_read_link(link, NULL);
    if (!real)
        return EACCES;
    bool has_no_name = !status.st_nlink || !g_path_is_absolute(real);
    bool is_ours = path_is_within(real, guard->folder) || path_is_within(real, "/dev/pts");
    return has_no_name || is_ours ? 0 : EACCES;
}

static bool is_this_machine(const struct in6_addr *address)
{
    return IN6_IS_ADDR_LOOPBACK(address) || IN6_IS_ADDR_UNSPECIFIED(address) ||
           (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == IN_LOOPBACKNET);
}

static int decide_on_address(const Guard *guard, const struct seccomp_notif *request)
{
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        char terminated[sizeof(struct sockaddr_un) + 1];
    } to = { .terminated = "" };
    size_t size = MIN((socklen_t)request->data.args[2], sizeof to.local);
    if (!read_memory(request->pid, request->data.args[1], &to, size))
        return EACCES;
    if (to.any.sa_family == AF_UNIX && *to.local.sun_path)
        return decide_on_file(guard, request->pid, AT_FDCWD, to.local.sun_path, true);
    int port = 0;
    if (to.any.sa_family == AF_INET &&
        (!to.v4.sin_addr.s_addr || g_ntohl(to.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET))
        port = g_ntohs(to.v4.sin_port);
    if (to.any.sa_family == AF_INET6 && is_this_machine(&to.v6.sin6_addr))
        port = g_ntohs(to.v6.sin6_port);
    bool is_daemon = g_hash_table_contains(guard->daemon_ports, GINT_TO_POINTER(port));
    return is_daemon && port != DNS_PORT ? ECONNREFUSED : 0;
}

static int decide(const Guard *guard, const struct seccomp_notif *request)
{
    /* A program of the other word size numbers its calls differently. */
    if (!(request->data.arch & __AUDIT_ARCH_64BIT) != (sizeof(void *) == 4))
        return 0;
    const Call *call = calls;
    while (call->number != request->data.nr)
        call++;
    if (call->naming == BY_ADDRESS)
        return decide_on_address(guard, request);
    const __u64 *args = request->data.args;
    bool has_fd = call->naming == BY_FD || call->naming == BY_FD_AND_PATH;
    uint64_t address = call->naming == BY_FD ? 0 : args[has_fd ? 1 : 0];
    char path[PATH_MAX + 1] = "";
    if (address && !read_memory(request->pid, address, path, PATH_MAX))
        return EACCES;
    bool follows = call->naming != BY_PATH_NO_FOLLOW &&
                   !(call->flags_at && args[call->flags_at] & AT_SYMLINK_NOFOLLOW);
    return decide_on_file(guard, request->pid, has_fd ? (int)args[0] : AT_FDCWD, path, follows);
}

/* ---- The filter, and the thread that answers it ---- */

/* Room for a message that carries one descriptor. */
typedef struct {
    struct msghdr header;
    struct iovec data;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Parcel;

static struct cmsghdr *parcel_init(Parcel *parcel)
{
    *parcel = (Parcel){ .data = { &parcel->byte, 1 },
                        .header = { .msg_iov = &parcel->data,
                                    .msg_iovlen = 1,
                                    .msg_control = parcel->control,
                                    .msg_controllen = sizeof parcel->control } };
    return CMSG_FIRSTHDR(&parcel->header);
}

bool guard_enter(const Guard *guard)
{
    struct sock_filter code[N_CALLS + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [N_CALLS + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        [N_CALLS + 2] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };
    for (size_t i = 0; i < N_CALLS; i++)
        code[i + 1] = (struct sock_filter)BPF_JUMP(
            BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)calls[i].number, (uint8_t)(N_CALLS - i), 0);
    const struct sock_fprog program = { G_N_ELEMENTS(code), code };
    /* Without this, of Linux 5.19, a signal makes a held call fail with EINTR. */
    enum { WAIT_KILLABLE = 1 << 5, FLAGS = SECCOMP_FILTER_FLAG_NEW_LISTENER };
    int filter =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FLAGS | WAIT_KILLABLE, &program);
    if (filter < 0 && errno == EINVAL)
        filter = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FLAGS, &program);
    if (filter < 0)
        return errno == EBUSY; /* a process can have one such filter, and a container took it */
    Parcel parcel;
    struct cmsghdr *rights = parcel_init(&parcel);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof filter);
    memcpy(CMSG_DATA(rights), &filter, sizeof filter);
    return sendmsg(guard->childs, &parcel.header, 0) == 1;
}

static void *answer_calls(void *data)
{
    const Guard *guard = data;
    Parcel parcel;
    struct cmsghdr *rights = parcel_init(&parcel);
    if (recvmsg(guard->ours, &parcel.header, MSG_CMSG_CLOEXEC) != 1 || !rights->cmsg_len)
        return NULL;
    g_auto(Fd) filter = -1;
    memcpy(&filter, CMSG_DATA(rights), sizeof filter);
    struct pollfd fds[] = { { filter, POLLIN, 0 }, { guard->ours, POLLIN, 0 } };
    while (TEMP_FAILURE_RETRY(poll(fds, G_N_ELEMENTS(fds), -1)) > 0 && fds[0].revents & POLLIN &&
           !fds[1].revents) {
        struct seccomp_notif request = { 0 };
        if (ioctl(filter, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
            continue; /* the caller has died */
        int refusal = decide(guard, &request);
        struct seccomp_notif_resp reply = {
            .id = request.id,
            .error = -refusal,
            .flags = refusal ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
        };
        ioctl(filter, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
    return NULL;
}

static GHashTable *listening_ports(void)
{
    GHashTable *ports = g_hash_table_new(NULL, NULL);
    for (const char *const *path = LIST("/proc/net/tcp", "/proc/net/tcp6"); *path; path++) {
        g_autoptr(GString) table = file_read(*path, 64 * MIB, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(pattern(":([0-9A-F]{4}) 0+:0000 0A "), table ? table->str : "", 0,
                           &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_autofree char *port = g_match_info_fetch(match, 1);
            g_hash_table_add(ports, GINT_TO_POINTER(g_ascii_strtoll(port, NULL, 16)));
        }
    }
    return ports;
}

Guard *guard_new(const char *folder, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        system_failure(error, "cannot confine a process");
        return NULL;
    }
    Guard *guard = g_new(Guard, 1);
    *guard = (Guard){ folder, listening_ports(), ends[0], ends[1], NULL };
    guard->thread = g_thread_new("guard", answer_calls, guard);
    return guard;
}

void guard_free(Guard *guard)
{
    shutdown(guard->childs, SHUT_RDWR);
    g_thread_join(guard->thread);
    fd_close(&guard->ours);
    fd_close(&guard->childs);
    g_hash_table_unref(guard->daemon_ports);
    g_free(guard);
}

#endif
