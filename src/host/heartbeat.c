/* The last event from each host. It is written at every event, so cheaply and not atomically. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/place.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void host_note_event(const Event *event)
{
    g_autoptr(cJSON) record = cJSON_CreateObject();
    cJSON_AddNumberToObject(record, "time", (double)clock_now());
    json_add_text(record, "event", event->name);
    json_add_text(record, "path", g_getenv("PATH"));
    g_autofree char *text = json_print(record), *path = user_state_path("hosts", event->host),
                    *folder = g_path_get_dirname(path);
    if (!file_exists(folder))
        folder_make(folder, 0700, NULL);
    g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && fd_write(fd, text, strlen(text)) && ftruncate(fd, (off_t)strlen(text)) < 0)
        unlink(path);
}

cJSON *heartbeat_read(const Host *host)
{
    g_autofree char *path = user_state_path("hosts", host->name);
    g_autoptr(cJSON) record = json_read_object(path, NULL);
    return json_text(record, "event") && cJSON_IsNumber(json_get(record, "time"))
               ? g_steal_pointer(&record)
               : NULL;
}

char *host_last_path(const Host *host)
{
    g_autoptr(cJSON) record = heartbeat_read(host);
    return g_strdup(json_text(record, "path"));
}
