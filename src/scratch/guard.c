/* The guard keeps a confined command to what it started itself. A seccomp filter holds each call
 * that could reach anything else, while a thread of ours looks at what it aims at. That stops a
 * program's habits, not a program that is written to get out. */
#include "guard.h"

#ifdef __linux__

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stddef.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer than most headers, and the same on every architecture. */
enum { IO_URING_SETUP = 425, FCHMODAT2 = 452 };
/* In an argument that sendmsg does not have, it lets the filter itself be handed over. */
#define HANDOVER 0x676f616cU

typedef struct {
    int number;
    Rule *rule; /* with none, the call seems not to exist */
    Operands operands;
    struct {
        uint8_t argument;
        uint32_t bits;
    } only_with; /* if set, the call is held only if it has one of those bits */
} Call;

#define PATH                                                                                       \
    {                                                                                              \
        .path = ARGUMENT(0)                                                                        \
    }
#define LINK(index)                                                                                \
    {                                                                                              \
        .path = ARGUMENT(index), .keeps_link = true                                                \
    }
#define FD                                                                                         \
    {                                                                                              \
        .fd = ARGUMENT(0)                                                                          \
    }
#define AT(flags)                                                                                  \
    {                                                                                              \
        .fd = ARGUMENT(0), .path = ARGUMENT(1), .at_flags = (flags)                                \
    }
#define LINK_AT(index)                                                                             \
    {                                                                                              \
        .fd = ARGUMENT(index), .path = ARGUMENT((index) + 1), .keeps_link = true                   \
    }
#define WRITING(index) .only_with = { ARGUMENT(index), O_WRONLY | O_RDWR }
#define CALL(name, its_rule, ...)                                                                  \
    {                                                                                              \
        .number = SYS_##name, .rule = (its_rule), __VA_ARGS__                                      \
    }

static const Call calls_everywhere[] = {
    CALL(socket, rule_for_socket, ),
    CALL(bind, rule_for_bind, ),
    CALL(listen, rule_for_bind, ),
    CALL(connect, rule_for_connect, ),
    CALL(sendto, rule_for_sendto, .only_with = { ARGUMENT(5), G_MAXUINT32 }),
    CALL(sendmsg, rule_for_sendmsg, ),
    CALL(sendmmsg, rule_for_sendmmsg, ),
    CALL(openat, rule_for_opening, .operands = AT(0), WRITING(2)),
#ifdef SYS_open
    CALL(open, rule_for_opening, .operands = PATH, WRITING(1)),
    CALL(creat, rule_for_opening, .operands = PATH),
#endif
    /* These would do the same unseen. */
    { .number = IO_URING_SETUP },
#ifdef SYS_socketcall
    CALL(socketcall, NULL, ),
#endif
};

/* An overlay has mounts, processes and shared memory of its own. */
static const Call calls_in_a_copy[] = {
#ifdef SYS_chmod
    CALL(chmod, rule_for_status, .operands = PATH),
    CALL(chown, rule_for_status, .operands = PATH),
    CALL(lchown, rule_for_status, .operands = LINK(0)),
    CALL(utimes, rule_for_status, .operands = PATH),
    CALL(futimesat, rule_for_status, .operands = AT(0)),
    CALL(unlink, rule_for_removal, .operands = LINK(0)),
    CALL(rmdir, rule_for_removal, .operands = LINK(0)),
    CALL(rename, rule_for_removal, .operands = LINK(0)),
    CALL(rename, rule_for_removal, .operands = LINK(1)),
#endif
#ifdef SYS_utime
    CALL(utime, rule_for_status, .operands = PATH),
#endif
#ifdef SYS_renameat
    CALL(renameat, rule_for_removal, .operands = LINK_AT(0)),
    CALL(renameat, rule_for_removal, .operands = LINK_AT(2)),
#endif
    CALL(renameat2, rule_for_removal, .operands = LINK_AT(0)),
    CALL(renameat2, rule_for_removal, .operands = LINK_AT(2)),
    CALL(unlinkat, rule_for_removal, .operands = LINK_AT(0)),
    CALL(fchmod, rule_for_status, .operands = FD),
    CALL(fchmodat, rule_for_status, .operands = AT(0)),
    { .number = FCHMODAT2, .rule = rule_for_status, .operands = AT(ARGUMENT(3)) },
    CALL(fchown, rule_for_status, .operands = FD),
    CALL(fchownat, rule_for_status, .operands = AT(ARGUMENT(4))),
    CALL(utimensat, rule_for_status, .operands = AT(ARGUMENT(3))),
    CALL(setxattr, rule_for_status, .operands = PATH),
    CALL(lsetxattr, rule_for_status, .operands = LINK(0)),
    CALL(fsetxattr, rule_for_status, .operands = FD),
    CALL(removexattr, rule_for_status, .operands = PATH),
    CALL(lremovexattr, rule_for_status, .operands = LINK(0)),
    CALL(fremovexattr, rule_for_status, .operands = FD),
    CALL(truncate, rule_for_status, .operands = PATH), /* Landlock sees it only since Linux 6.2 */
    CALL(kill, rule_for_kill, ),
    CALL(rt_sigqueueinfo, rule_for_kill, ),
    CALL(shmat, rule_for_shared_object, .operands = { .kind = "shm" }),
    CALL(shmctl, rule_for_shared_object, .operands = { .kind = "shm" }),
    CALL(semctl, rule_for_shared_object, .operands = { .kind = "sem" }),
#ifdef SYS_semop
    CALL(semop, rule_for_shared_object, .operands = { .kind = "sem" }),
    CALL(semtimedop, rule_for_shared_object, .operands = { .kind = "sem" }),
#endif
    CALL(msgctl, rule_for_shared_object, .operands = { .kind = "msg" }),
    CALL(msgsnd, rule_for_shared_object, .operands = { .kind = "msg" }),
    CALL(msgrcv, rule_for_shared_object, .operands = { .kind = "msg" }),
    CALL(mq_open, NULL, ),
    CALL(mq_unlink, NULL, ),
#ifdef SYS_pidfd_send_signal
    CALL(pidfd_send_signal, NULL, ), /* its users then turn to kill */
#endif
};

/* NULL past the last. */
static const Call *call_at(const Guard *guard, size_t index)
{
    if (index < G_N_ELEMENTS(calls_everywhere))
        return &calls_everywhere[index];
    index -= G_N_ELEMENTS(calls_everywhere);
    bool is_there = !guard->scratch->means->is_layer && index < G_N_ELEMENTS(calls_in_a_copy);
    return is_there ? &calls_in_a_copy[index] : NULL;
}

/* ---- The filter ---- */

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_ARGUMENT(index)                                                                       \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)offsetof(struct seccomp_data, args) +             \
                                           8U * (index) + (G_BYTE_ORDER == G_BIG_ENDIAN ? 4 : 0))
#define IF(test, value, yes, no) BPF_JUMP(BPF_JMP | (test) | BPF_K, (uint32_t)(value), yes, no)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define HOLD BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)
#define DENY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS)
#define EMIT(filter, ...)                                                                          \
    g_array_append_vals(filter, (struct sock_filter[]){ __VA_ARGS__ },                             \
                        G_N_ELEMENTS(((struct sock_filter[]){ __VA_ARGS__ })))

/* A program of the other word size numbers its calls differently, and so gets no socket. */
static void emit_other_word_size(GArray *filter)
{
    enum { SOCKETCALL = 102, ARM_SOCKET = 281, X86_SOCKET = 359, X32_CALLS = 0x40000000 };
    EMIT(filter, LOAD(arch),
         IF(BPF_JSET, __AUDIT_ARCH_64BIT, sizeof(void *) == 8 ? 7 : 0, sizeof(void *) == 8 ? 0 : 7),
         LOAD(nr), IF(BPF_JEQ, SOCKETCALL, 4, 0), IF(BPF_JEQ, ARM_SOCKET, 3, 0),
         IF(BPF_JEQ, X86_SOCKET, 2, 0), IF(BPF_JEQ, IO_URING_SETUP, 1, 0), ALLOW, DENY, LOAD(nr),
         IF(BPF_JSET, X32_CALLS, 0, 1), DENY);
}

static GArray *filter_new(const Guard *guard)
{
    GArray *filter = g_array_new(false, false, sizeof(struct sock_filter));
    emit_other_word_size(filter);
    EMIT(filter, IF(BPF_JEQ, SYS_sendmsg, 0, 4), LOAD_ARGUMENT(3), IF(BPF_JEQ, HANDOVER, 0, 1),
         ALLOW, LOAD(nr));
    const Call *call;
    for (size_t i = 0; (call = call_at(guard, i)); i++) {
        if (call->only_with.argument)
            EMIT(filter, IF(BPF_JEQ, call->number, 0, 4),
                 LOAD_ARGUMENT(call->only_with.argument - 1U),
                 IF(BPF_JSET, call->only_with.bits, 0, 1), HOLD, ALLOW);
        else if (call->rule)
            EMIT(filter, IF(BPF_JEQ, call->number, 0, 1), HOLD);
        else
            EMIT(filter, IF(BPF_JEQ, call->number, 0, 1), DENY);
    }
    EMIT(filter, ALLOW);
    return filter;
}

/* Room for a message that carries the child's process id, and one descriptor. */
typedef struct {
    struct msghdr header;
    struct iovec data;
    pid_t pid;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Parcel;

static struct cmsghdr *parcel_init(Parcel *parcel)
{
    *parcel = (Parcel){ .data = { &parcel->pid, sizeof parcel->pid },
                        .header = { .msg_iov = &parcel->data,
                                    .msg_iovlen = 1,
                                    .msg_control = parcel->control,
                                    .msg_controllen = sizeof parcel->control } };
    return CMSG_FIRSTHDR(&parcel->header);
}

bool guard_enter(const void *data)
{
    const Guard *guard = data;
    const struct sock_fprog program = { (unsigned short)guard->filter->len,
                                        (void *)guard->filter->data };
    /* Without this, of Linux 5.19, a signal makes a held call fail with EINTR. */
    enum { WAIT_KILLABLE = 1 << 5, FLAGS = SECCOMP_FILTER_FLAG_NEW_LISTENER };
    /* Yama lets us read only our descendants, which a daemon must therefore remain. */
    if (prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return false;
    int filter =
        (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FLAGS | WAIT_KILLABLE, &program);
    if (filter < 0 && errno == EINVAL)
        filter = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, FLAGS, &program);
    if (filter < 0) {
        /* A process can have only one such filter, and a container may have taken it. */
        static const char cause[] = "seccomp cannot watch its connections here\n";
        fd_write(STDERR_FILENO, cause, sizeof cause - 1);
        return false;
    }
    Parcel parcel;
    struct cmsghdr *rights = parcel_init(&parcel);
    parcel.pid = getpid();
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof filter);
    memcpy(CMSG_DATA(rights), &filter, sizeof filter);
    return syscall(SYS_sendmsg, guard->childs, &parcel.header, 0, HANDOVER) > 0;
}

/* ---- The thread that answers it ---- */

static int decide(Guard *guard, const struct seccomp_notif *request)
{
    HeldCall held = { .pid = (pid_t)request->pid };
    memcpy(held.args, request->data.args, sizeof held.args);
    int refusal = 0;
    const Call *call;
    for (size_t i = 0; !refusal && (call = call_at(guard, i)); i++) {
        held.operands = &call->operands;
        if (call->number == request->data.nr)
            refusal = call->rule(guard, &held);
    }
    return refusal;
}

static void *answer_calls(void *data)
{
    Guard *guard = data;
    Parcel parcel;
    struct cmsghdr *rights = parcel_init(&parcel);
    if (recvmsg(guard->ours, &parcel.header, MSG_CMSG_CLOEXEC) <= 0 || !rights->cmsg_len)
        return NULL;
    guard->leader = parcel.pid;
    g_auto(Fd) filter = -1;
    memcpy(&filter, CMSG_DATA(rights), sizeof filter);
    struct pollfd fds[] = { { filter, POLLIN, 0 }, { guard->ours, POLLIN, 0 } };
    for (;;) {
        if (poll(fds, G_N_ELEMENTS(fds), -1) < 0 && errno == EINTR)
            continue;
        if (fds[1].revents || fds[0].revents & (POLLHUP | POLLNVAL))
            return NULL;
        struct seccomp_notif request = { 0 };
        /* The request is too large for the type that musl gives it in ioctl(). */
        if (!(fds[0].revents & POLLIN) ||
            syscall(SYS_ioctl, filter, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
            continue; /* the caller has died */
        int refusal = decide(guard, &request);
        struct seccomp_notif_resp reply = {
            .id = request.id,
            .error = -refusal,
            .flags = refusal ? 0U : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE,
        };
        syscall(SYS_ioctl, filter, SECCOMP_IOCTL_NOTIF_SEND, &reply);
    }
}

Guard *guard_new(const Scratch *scratch, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) {
        system_failure(error, "cannot confine a process");
        return NULL;
    }
    Guard *guard = g_new(Guard, 1);
    *guard = (Guard){ .scratch = scratch,
                      .own_sockets = g_hash_table_new(NULL, NULL),
                      .earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                      .ours = ends[0],
                      .childs = ends[1] };
    guard->filter = filter_new(guard);
    note_shared_files(guard->earlier);
    note_shared_objects(guard->earlier);
    guard->thread = g_thread_new("guard", answer_calls, guard);
    return guard;
}

void guard_free(Guard *guard)
{
    shutdown(guard->childs, SHUT_RDWR);
    g_thread_join(guard->thread);
    fd_close(&guard->ours);
    fd_close(&guard->childs);
    g_array_unref(guard->filter);
    g_hash_table_unref(guard->own_sockets);
    g_hash_table_unref(guard->earlier);
    g_free(guard);
}

#endif
