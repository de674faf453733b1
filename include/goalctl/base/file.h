/* Files, folders and paths. */
#pragma once

#include "goalctl/base/common.h"

typedef int Fd; /* g_auto(Fd) closes it */
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

/* Reads to the end, or to one byte past `max`, so that the caller can tell. */
GString *fd_read(int fd, size_t max, GError **error);
bool fd_write(int fd, const void *bytes, size_t length);
/* Reads a regular file as fd_read does. An absent one reads as empty. */
GString *file_read(const char *path, size_t max, GError **error);
/* Replaces `path` itself, atomically, making its folders as needed. */
bool file_write(const char *path, const char *text, int mode, GError **error);
/* Replaces the content of a user's file, keeping its mode, its owner and any symlink to it. */
bool file_update(const char *path, const char *text, GError **error);
bool file_exists(const char *path); /* a dangling symlink does */
bool folder_make(const char *path, int mode, GError **error);
void folder_remove(const char *path); /* with its content, following no symlink */
/* The same for a name in an open folder. True if nothing is left of it. */
bool entry_remove(int folder, const char *name);
/* The names in an open folder, or NULL with errno set. */
GPtrArray *folder_list(int folder);
bool path_is_within(const char *path, const char *folder);
char *path_resolve(const char *path); /* absolute, and free of symlinks if it exists */

typedef enum { FILE_PLAIN, FILE_EXECUTABLE, FILE_LINK } FileKind;

/* All that git keeps of a file. A symlink's bytes are its target. */
typedef struct {
    FileKind kind;
    GString *bytes;
} FileContent;

void file_content_clear(FileContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileContent, file_content_clear)

typedef char TempFolder; /* g_autoptr(TempFolder) removes it */
/* Under `parent`, or under the system's temporary folder if that is NULL. */
TempFolder *temp_folder_new(const char *parent, GError **error);
void temp_folder_free(TempFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempFolder, temp_folder_free)
/* Absolute, from `dir`. A leading ~ is the home folder, for a path that no shell has read. */
char *path_as_typed(const char *path, const char *dir);
