/* Nothing may be sent to an address unless its receiver is a socket of the command's own, or the
 * user has named it. */
#include "guard.h"

#ifdef __linux__

#include <errno.h>
#include <linux/netlink.h>
#include <stddef.h>
#include <string.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define DNS_PORT 53
#define MAX_MESSAGES 1024 /* the kernel sends no more in one call */

typedef union {
    struct sockaddr any;
    struct sockaddr_un local;
    struct sockaddr_in6 aligned;
    char terminated[sizeof(struct sockaddr_un) + 1];
} SocketAddress;

/* Only these kinds tell us where they send. The netlink ones ask the kernel for its tables. */
int rule_for_socket(Guard *guard, const HeldCall *call)
{
    int family = (int)call->args[0], protocol = (int)call->args[2];
    int type = (int)call->args[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (family == AF_UNIX || guard->scratch->reach->is_any)
        return 0;
    if (family == AF_NETLINK)
        return protocol == NETLINK_ROUTE || protocol == NETLINK_SOCK_DIAG ? 0 : EPROTONOSUPPORT;
    if (family != AF_INET && family != AF_INET6)
        return EAFNOSUPPORT;
    bool is_known = (type == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP)) ||
                    (type == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP));
    return is_known ? 0 : EPROTONOSUPPORT;
}

static char *socket_link(const HeldCall *call)
{
    return g_strdup_printf("/proc/%d/fd/%d", call->pid, (int)call->args[0]);
}

/* A socket gets its address when it is bound, or else when it first listens or sends. */
int rule_for_bind(Guard *guard, const HeldCall *call)
{
    g_autofree char *link = socket_link(call);
    struct stat status;
    if (stat(link, &status) == 0 && S_ISSOCK(status.st_mode))
        g_hash_table_add(guard->own_sockets, GSIZE_TO_POINTER(status.st_ino));
    return 0;
}

static Transport transport_of(const HeldCall *call)
{
    g_autofree char *link = socket_link(call);
    char name[32] = "";
    return getxattr(link, "system.sockprotoname", name, sizeof name - 1) > 0 &&
                   g_str_has_prefix(name, "UDP")
               ? TRANSPORT_DATAGRAM
               : TRANSPORT_STREAM;
}

/* This only weighs a refusal. No address is let through or kept out for being here. */
static RefusalKind kind_of_socket(const char *name)
{
    if (strstr(name, "/systemd/resolve/") || strstr(name, "/avahi-daemon/"))
        return REFUSED_LOOKUP;
    for (const char *const *part =
             LIST("/run/systemd/", "/nscd/", "/sss/pipes/", "/run/dbus/", "/tmp/dbus-",
                  "/.X11-unix/", "/wayland-", "/pulse/native", "/pipewire-");
         *part; part++)
        if (strstr(name, *part))
            return REFUSED_INCIDENT;
    bool is_session_bus = g_str_has_prefix(name, "/run/user/") && g_str_has_suffix(name, "/bus");
    return is_session_bus || g_str_equal(name, "/dev/log") ? REFUSED_INCIDENT : REFUSED_SERVICE;
}

/* A client that finds no server may start one at the same address, and has then lost nothing. */
static int admit(Guard *guard, const char *address)
{
    refusals_remove(guard->scratch->refusals, address);
    return 0;
}

static int refuse(Guard *guard, RefusalKind kind, const char *address)
{
    if (kind == REFUSED_LOOKUP && guard->scratch->reach->needs_lookups)
        return 0;
    refusals_add(guard->scratch->refusals, kind, address);
    return ECONNREFUSED;
}

static int decide_on_path(Guard *guard, const HeldCall *call, const char *path)
{
    g_auto(NamedFile) file = { 0 };
    int problem = call_find(&file, guard, call, path);
    if (problem || !file.path || !S_ISSOCK(file.status.st_mode))
        return problem ? problem : ECONNREFUSED;
    if (reach_has_socket(guard->scratch->reach, file.path) || file_is_own(guard, &file))
        return admit(guard, file.path);
    return refuse(guard, kind_of_socket(file.path), file.path);
}

/* With a network of its own the command can meet nobody else. Whom it would have met in ours is
 * still what the user has to hear. */
static bool has_own_network(const Guard *guard)
{
    return guard->scratch->means->is_layer && !reach_needs_network(guard->scratch->reach);
}

static int decide_on_name(Guard *guard, const HeldCall *call, char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (!name[i])
            name[i] = '@';
    Receiver receiver = receiver_named(call->pid, name, guard->own_sockets);
    if (receiver == RECEIVER_OWN || reach_has_socket(guard->scratch->reach, name))
        return admit(guard, name);
    if (has_own_network(guard))
        receiver = receiver_named(getpid(), name, guard->own_sockets);
    return receiver == RECEIVER_NONE ? ECONNREFUSED : refuse(guard, kind_of_socket(name), name);
}

static int decide_on_endpoint(Guard *guard, const HeldCall *call, const Endpoint *to)
{
    Transport transport = transport_of(call);
    g_autofree char *address = endpoint_text(to);
    if (reach_has_endpoint(guard->scratch->reach, to))
        return 0;
    Receiver receiver = RECEIVER_OTHER;
    if (endpoint_is_on_this_machine(to))
        receiver = receiver_at(call->pid, transport, to, guard->own_sockets);
    if (receiver == RECEIVER_OWN)
        return admit(guard, address);
    if (receiver == RECEIVER_NONE && has_own_network(guard))
        receiver = receiver_at(getpid(), transport, to, guard->own_sockets);
    /* A datagram that nobody would get is no error. */
    if (receiver == RECEIVER_NONE)
        return transport == TRANSPORT_DATAGRAM ? 0 : ECONNREFUSED;
    return refuse(guard,
                  to->port == DNS_PORT              ? REFUSED_LOOKUP
                  : transport == TRANSPORT_DATAGRAM ? REFUSED_INCIDENT
                                                    : REFUSED_SERVICE,
                  address);
}

typedef enum { TO_CONNECT, TO_SEND } Purpose;

static int decide(Guard *guard, const HeldCall *call, Purpose purpose, uint64_t at, size_t size)
{
    const size_t name_at = offsetof(struct sockaddr_un, sun_path);
    SocketAddress to = { .terminated = "" };
    size = MIN(size, sizeof to.local);
    if (!at || size <= name_at || guard->scratch->reach->is_any)
        return 0;
    if (!call_read(call, at, &to, size))
        return EACCES;
    rule_for_bind(guard, call);
    /* To connect to no family is to disconnect, but UDP sends to it as if it were IPv4. */
    if (to.any.sa_family == AF_UNSPEC && purpose == TO_SEND)
        to.any.sa_family = AF_INET;
    Endpoint endpoint;
    if (endpoint_read(&endpoint, &to.any))
        return decide_on_endpoint(guard, call, &endpoint);
    if (to.any.sa_family != AF_UNIX)
        return to.any.sa_family == AF_UNSPEC || to.any.sa_family == AF_NETLINK ? 0 : EAFNOSUPPORT;
    return *to.local.sun_path
               ? decide_on_path(guard, call, to.terminated + name_at)
               : decide_on_name(guard, call, to.terminated + name_at, size - name_at);
}

int rule_for_connect(Guard *guard, const HeldCall *call)
{
    return decide(guard, call, TO_CONNECT, call->args[1], (socklen_t)call->args[2]);
}

int rule_for_sendto(Guard *guard, const HeldCall *call)
{
    return decide(guard, call, TO_SEND, call->args[4], (socklen_t)call->args[5]);
}

static int decide_on_message(Guard *guard, const HeldCall *call, uint64_t at)
{
    struct msghdr message = { 0 };
    if (!call_read(call, at, &message, sizeof message))
        return EACCES;
    return decide(guard, call, TO_SEND, (uintptr_t)message.msg_name, message.msg_namelen);
}

int rule_for_sendmsg(Guard *guard, const HeldCall *call)
{
    return decide_on_message(guard, call, call->args[1]);
}

int rule_for_sendmmsg(Guard *guard, const HeldCall *call)
{
    int refusal = 0;
    for (size_t i = 0; !refusal && i < MIN((unsigned)call->args[2], MAX_MESSAGES); i++)
        refusal = decide_on_message(guard, call, call->args[1] + i * sizeof(struct mmsghdr));
    return refusal;
}

#endif
