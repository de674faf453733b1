/* On mbedTLS, libgit2 parses every CA certificate when it starts, which would be a third of a Stop,
 * and no option turns that off. We leave all transport to git, so these replace mbedTLS's own. */
#include <glib.h>

int mbedtls_x509_crt_parse_file(void *chain, const char *path);
int mbedtls_x509_crt_parse_path(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(G_GNUC_UNUSED void *chain, G_GNUC_UNUSED const char *path)
{
    return 0;
}

int mbedtls_x509_crt_parse_path(G_GNUC_UNUSED void *chain, G_GNUC_UNUSED const char *path)
{
    return 0;
}
