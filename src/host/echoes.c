/* Words that an agent has arranged to get back as a prompt. They arrive just like typed ones, so
 * they are kept until then. Each has a file of its own, since hooks run side by side. */
#include "internal.h"

#include "goalctl/base/file.h"
#include "goalctl/base/place.h"
#include "goalctl/base/text.h"

#include <string.h>
#include <unistd.h>

#define RECURRING "recurring"
#define OPENING 512 /* a host cuts a long prompt short where it lists it */

static char *folder_of(const Event *event)
{
    g_autofree char *key = g_strconcat(event->host, " ", event->session, NULL);
    return user_state_path("echoes", key);
}

/* Hosts may trim a text, and join several with line breaks. Gives only what shows, with one break
 * after each line. */
static char *as_lines(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *lines = g_string_new("\n");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '\n' && lines->str[lines->len - 1] != '\n')
            g_string_append_c(lines, '\n');
        else if (g_unichar_isprint(letter) && !g_unichar_isspace(letter))
            g_string_append_unichar(lines, letter);
    }
    if (lines->str[lines->len - 1] != '\n')
        g_string_append_c(lines, '\n');
    return g_string_free(lines, false);
}

static char *opening_of(const char *text)
{
    char *lines = as_lines(text);
    lines[text_fit(lines, OPENING)] = 0;
    return lines;
}

/* A file is named DIGEST-ID, and holds the opening. */
static bool is_kept(const char *folder, const char *digest)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, digest))
            return true;
    return false;
}

bool echo_expect(const Event *event, const Echo *echo, GError **error)
{
    g_autofree char *opening = echo->text ? opening_of(echo->text) : NULL;
    if (!opening || g_str_equal(opening, "\n"))
        return true;
    g_autofree char *folder = folder_of(event),
                    *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, opening, -1);
    if (!echo->recurs && !echo->call && is_kept(folder, digest))
        return true;
    g_autofree char *id =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, echo->call ? echo->call : "", -1);
    g_autofree char *path =
        g_strdup_printf("%s/%s-%s", folder, digest, echo->recurs ? RECURRING : id);
    return file_exists(path) || file_write(path, opening, 0600, error);
}

/* A prompt that only begins with an echo may be several of them, or one that quotes another which
 * is still to come. So it uses up none. */
Speaker echo_speaker(const Event *event, const char *prompt)
{
    g_autofree char *folder = folder_of(event);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!listing)
        return file_exists(folder) ? SPEAKER_DOUBTFUL : SPEAKER_USER;
    g_autofree char *lines = as_lines(prompt);
    Speaker speaker = SPEAKER_USER;
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autoptr(GString) opening = file_read(path, OPENING, NULL);
        if (!opening || !opening->len || !g_str_has_prefix(lines, opening->str))
            continue;
        if (speaker != SPEAKER_ECHO)
            speaker = lines[opening->len] ? SPEAKER_DOUBTFUL : SPEAKER_ECHO;
        if (!lines[opening->len] && !g_str_has_suffix(name, RECURRING) && unlink(path) == 0)
            break;
    }
    return speaker;
}
