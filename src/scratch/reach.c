#include "reach.h"

#include "goalctl/base/address.h"
#include "goalctl/base/file.h"
#include "goalctl/base/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <string.h>

#define V4_AT 12 /* where a mapped address has its four bytes */

bool endpoint_read(Endpoint *endpoint, const struct sockaddr *address)
{
    if (address->sa_family == AF_INET6) {
        const struct sockaddr_in6 *v6 = (const void *)address;
        *endpoint = (Endpoint){ v6->sin6_addr, g_ntohs(v6->sin6_port) };
    } else if (address->sa_family == AF_INET) {
        const struct sockaddr_in *v4 = (const void *)address;
        *endpoint = (Endpoint){ .port = g_ntohs(v4->sin_port) };
        memset(endpoint->host.s6_addr + V4_AT - 2, 0xff, 2);
        memcpy(endpoint->host.s6_addr + V4_AT, &v4->sin_addr, sizeof v4->sin_addr);
    }
    return address->sa_family == AF_INET6 || address->sa_family == AF_INET;
}

char *endpoint_text(const Endpoint *endpoint)
{
    char host[INET6_ADDRSTRLEN];
    if (IN6_IS_ADDR_V4MAPPED(&endpoint->host))
        return g_strdup_printf(
            "%s:%d", inet_ntop(AF_INET, endpoint->host.s6_addr + V4_AT, host, sizeof host),
            endpoint->port);
    return g_strdup_printf("[%s]:%d", inet_ntop(AF_INET6, &endpoint->host, host, sizeof host),
                           endpoint->port);
}

static bool starts_as_v4(const Endpoint *endpoint, const char *bytes, size_t count)
{
    return IN6_IS_ADDR_V4MAPPED(&endpoint->host) &&
           memcmp(endpoint->host.s6_addr + V4_AT, bytes, count) == 0;
}

bool endpoint_is_wildcard(const Endpoint *endpoint)
{
    return IN6_IS_ADDR_UNSPECIFIED(&endpoint->host) || starts_as_v4(endpoint, "\0\0\0\0", 4);
}

bool endpoint_is_localhost(const Endpoint *endpoint)
{
    return endpoint_is_wildcard(endpoint) || IN6_IS_ADDR_LOOPBACK(&endpoint->host) ||
           starts_as_v4(endpoint, "\x7f\0\0\1", 4);
}

bool endpoint_is_loopback(const Endpoint *endpoint)
{
    return endpoint_is_localhost(endpoint) || starts_as_v4(endpoint, "\x7f", 1);
}

bool endpoint_is_on_this_machine(const Endpoint *endpoint)
{
    struct ifaddrs *all = NULL;
    bool is_here = endpoint_is_loopback(endpoint);
    if (is_here || getifaddrs(&all) < 0)
        return is_here;
    Endpoint own;
    for (const struct ifaddrs *each = all; each; each = each->ifa_next)
        is_here |= each->ifa_addr && endpoint_read(&own, each->ifa_addr) &&
                   IN6_ARE_ADDR_EQUAL(&own.host, &endpoint->host);
    freeifaddrs(all);
    return is_here;
}

static bool add_host(Reach *reach, const Address *address, GError **error)
{
    struct addrinfo *all;
    int status =
        getaddrinfo(address->name, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &all);
    if (status)
        return failure(error, "cannot look up '%s', which --reach names: %s", address->name,
                       gai_strerror(status));
    for (const struct addrinfo *each = all; each; each = each->ai_next) {
        Endpoint endpoint;
        if (!endpoint_read(&endpoint, each->ai_addr))
            continue;
        endpoint.port = address->port;
        g_array_append_val(reach->endpoints, endpoint);
    }
    freeaddrinfo(all);
    reach->needs_lookups |= !g_hostname_is_ip_address(address->name) &&
                            g_ascii_strcasecmp(address->name, "localhost") != 0;
    return true;
}

Reach *reach_new(const GPtrArray *addresses, const char *dir, GError **error)
{
    g_autoptr(Reach) reach = g_new(Reach, 1);
    *reach = (Reach){ .endpoints = g_array_new(false, false, sizeof(Endpoint)),
                      .sockets = strings_new() };
    EACH (const char, text, addresses) {
        g_auto(Address) address = { 0 };
        if (!address_parse(&address, text, error) ||
            (address.kind == ADDRESS_HOST && !add_host(reach, &address, error)))
            return NULL;
        reach->is_any |= address.kind == ADDRESS_ANY;
        if (address.kind != ADDRESS_SOCKET)
            continue;
        g_autofree char *path = path_as_typed(text, dir);
        g_ptr_array_add(reach->sockets, *text == '@' ? g_strdup(text) : path_resolve(path));
    }
    return g_steal_pointer(&reach);
}

void reach_free(Reach *reach)
{
    if (!reach)
        return;
    g_array_unref(reach->endpoints);
    g_ptr_array_unref(reach->sockets);
    g_free(reach);
}

bool reach_has_endpoint(const Reach *reach, const Endpoint *endpoint)
{
    for (guint i = 0; i < reach->endpoints->len; i++) {
        const Endpoint *given = &g_array_index(reach->endpoints, Endpoint, i);
        if (given->port == endpoint->port &&
            (IN6_ARE_ADDR_EQUAL(&given->host, &endpoint->host) ||
             (endpoint_is_localhost(given) && endpoint_is_localhost(endpoint))))
            return true;
    }
    return reach->is_any;
}

bool reach_has_socket(const Reach *reach, const char *name)
{
    return reach->is_any || strings_contain(reach->sockets, name);
}

bool reach_needs_network(const Reach *reach)
{
    EACH (const char, name, reach->sockets)
        if (*name == '@')
            return true;
    return reach->is_any || reach->endpoints->len;
}
