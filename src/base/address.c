#include "goalctl/base/address.h"

#include <string.h>

bool address_parse(Address *address, const char *text, GError **error)
{
    *address = (Address){ ADDRESS_HOST, NULL, 0 };
    if (g_ascii_strcasecmp(text, "any") == 0) {
        address->kind = ADDRESS_ANY;
        return true;
    }
    if (g_ascii_strcasecmp(text, "none") == 0) {
        address->kind = ADDRESS_NONE;
        return true;
    }
    /* It is not quoted, since a URL may hold a password. */
    if (strstr(text, "://"))
        return misuse(error, "it is a URL; give only its HOST:PORT, or the socket's path");
    if (*text == '@' || strchr(text, '/')) {
        *address = (Address){ ADDRESS_SOCKET, g_strdup(text), 0 };
        return true;
    }
    g_autofree char *uri = g_strconcat("//", text, NULL), *user = NULL;
    if (g_uri_split(uri, G_URI_FLAGS_NONE, NULL, &user, &address->name, &address->port, NULL, NULL,
                    NULL, NULL) &&
        !user && address->port > 0 && *address->name && !strpbrk(text, " \t,*?#"))
        return true;
    return misuse(error,
                  "'%s' is no address; give one such as localhost:6379, [::1]:5432 or ./db.sock, "
                  "or `any`",
                  text);
}

void address_clear(Address *address)
{
    g_clear_pointer(&address->name, g_free);
}
