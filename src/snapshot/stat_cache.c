/* The cache file: a signature, the scan's facts, its rule files, each node in preorder as facts,
 * child count, name and name on disk, and a CRC-32. It is in this machine's byte order, and
 * disposable. */
#include "goalctl/base/file.h"
#include "scan.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define SIGNATURE "goalctl stat cache 2"
#define MAX_DEPTH 4096

typedef struct {
    const char *at, *end;
} Reader;

static bool read_bytes(Reader *reader, void *out, size_t size)
{
    if ((size_t)(reader->end - reader->at) < size)
        return false;
    memcpy(out, reader->at, size);
    reader->at += size;
    return true;
}

static const char *read_text(Reader *reader)
{
    const char *text = reader->at, *nul = memchr(text, 0, (size_t)(reader->end - text));
    reader->at = nul ? nul + 1 : reader->end;
    return nul ? text : NULL;
}

static bool read_node(Reader *reader, Node *node, int depth)
{
    uint32_t count;
    if (!read_bytes(reader, &node->facts, sizeof node->facts) ||
        !read_bytes(reader, &count, sizeof count) || !(node->name = read_text(reader)) ||
        !(node->disk_name = read_text(reader)) || node->facts.found >= N_FOUND ||
        depth > MAX_DEPTH || count > (size_t)(reader->end - reader->at) / sizeof node->facts)
        return false;
    if (!*node->disk_name)
        node->disk_name = NULL;
    node->children = g_new(Node, count);
    node->capacity = count;
    while (node->count < count) {
        Node *child = &node->children[node->count++];
        *child = (Node){ 0 };
        if (!read_node(reader, child, depth + 1))
            return false;
    }
    return true;
}

static bool read_cache(Scan *scan)
{
    const char *bytes = g_mapped_file_get_contents(scan->cache);
    size_t length = g_mapped_file_get_length(scan->cache);
    uint32_t checksum;
    if (length < sizeof SIGNATURE + sizeof checksum ||
        memcmp(bytes, SIGNATURE, sizeof SIGNATURE) != 0)
        return false;
    length -= sizeof checksum;
    memcpy(&checksum, bytes + length, sizeof checksum);
    Reader reader = { bytes + sizeof SIGNATURE, bytes + length };
    if (checksum != crc32_z(0, (const Bytef *)bytes, length) ||
        !read_bytes(&reader, &scan->facts, sizeof scan->facts))
        return false;
    for (const char *path; (path = read_text(&reader)) && *path;)
        g_ptr_array_add(scan->rule_files, g_strdup(path));
    return read_node(&reader, &scan->root, 0) && reader.at == reader.end;
}

Scan *scan_load(const char *cache_path)
{
    g_autoptr(Scan) scan = scan_new();
    scan->cache = g_mapped_file_new(cache_path, false, NULL);
    scan->is_dirty = false;
    return scan->cache && read_cache(scan) ? g_steal_pointer(&scan) : scan_new();
}

typedef struct {
    int fd;
    GString *buffer;
    uLong checksum;
    bool ok;
} CacheWriter;

static void flush(CacheWriter *writer)
{
    writer->checksum =
        crc32_z(writer->checksum, (const Bytef *)writer->buffer->str, writer->buffer->len);
    writer->ok = writer->ok && fd_write(writer->fd, writer->buffer->str, writer->buffer->len);
    g_string_truncate(writer->buffer, 0);
}

static void write_bytes(CacheWriter *writer, const void *bytes, size_t size)
{
    g_string_append_len(writer->buffer, bytes, (gssize)size);
    if (writer->buffer->len >= 256 * KIB)
        flush(writer);
}

static void write_node(CacheWriter *writer, const Node *node)
{
    write_bytes(writer, &node->facts, sizeof node->facts);
    write_bytes(writer, &node->count, sizeof node->count);
    write_bytes(writer, node->name, strlen(node->name) + 1);
    const char *disk_name = node->disk_name ? node->disk_name : "";
    write_bytes(writer, disk_name, strlen(disk_name) + 1);
    EACH_CHILD (child, node)
        write_node(writer, child);
}

bool scan_save(const Scan *scan, const char *cache_path, GError **error)
{
    g_autofree char *temporary = g_strconcat(cache_path, "-XXXXXX", NULL);
    g_auto(Fd) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0)
        return system_failure(error, "cannot write '%s'", cache_path);
    g_autoptr(GString) buffer = g_string_new(NULL);
    CacheWriter writer = { .fd = fd, .buffer = buffer, .ok = true };
    write_bytes(&writer, SIGNATURE, sizeof SIGNATURE);
    write_bytes(&writer, &scan->facts, sizeof scan->facts);
    EACH (const char, path, scan->rule_files)
        write_bytes(&writer, path, strlen(path) + 1);
    write_bytes(&writer, "", 1);
    write_node(&writer, &scan->root);
    flush(&writer);
    uint32_t checksum = (uint32_t)writer.checksum;
    if (writer.ok && fd_write(fd, &checksum, sizeof checksum) && rename(temporary, cache_path) == 0)
        return true;
    system_failure(error, "cannot write '%s'", cache_path);
    unlink(temporary);
    return false;
}
