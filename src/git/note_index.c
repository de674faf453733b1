/* Finding verdicts among all the notes. Each note is read once, and parsed only if asked about. */
#include "notes.h"

#include "goalctl/base/text.h"
#include "goalctl/git/notes.h"

#include <string.h>

typedef struct {
    ObjectId commit;
    char *text;
    GPtrArray *attestations; /* NULL until it is parsed */
} Note;

struct NoteIndex {
    GHashTable *by_commit;  /* owns the Notes */
    GHashTable *by_mention; /* from a tree or a change to the Notes that name it */
};

static void note_free(void *data)
{
    Note *note = data;
    g_free(note->text);
    g_clear_pointer(&note->attestations, g_ptr_array_unref);
    g_free(note);
}

static void add_mentions(NoteIndex *index, Note *note, const char *key)
{
    for (const char *at = note->text; (at = strcasestr(at, key));) {
        at += strlen(key);
        at += strspn(at, " \t");
        g_autofree char *id = g_ascii_strdown(at, (gssize)strnlen(at, GIT_OID_HEXSZ));
        GPtrArray *notes = g_hash_table_lookup(index->by_mention, id);
        if (!notes) {
            notes = g_ptr_array_new();
            g_hash_table_insert(index->by_mention, g_steal_pointer(&id), notes);
        }
        if (!notes->len || notes->pdata[notes->len - 1] != note)
            g_ptr_array_add(notes, note);
    }
}

static bool add_note(const git_oid *commit, const char *text, void *data,
                     G_GNUC_UNUSED GError **error)
{
    NoteIndex *index = data;
    const ObjectId id = id_from_oid(commit);
    Note *note = g_hash_table_lookup(index->by_commit, id.hex);
    if (note) {
        /* A notes tree may name a commit at two depths, and git then joins the two. */
        g_autofree char *first = note->text;
        note->text = g_strconcat(first, "\n\n", text, NULL);
    } else {
        note = g_new(Note, 1);
        *note = (Note){ .commit = id, .text = g_strdup(text) };
        g_hash_table_insert(index->by_commit, note->commit.hex, note);
    }
    add_mentions(index, note, "Goal-Tree:");
    add_mentions(index, note, "Goal-Change:");
    return true;
}

static NoteIndex *index_of(Store *store, const char *revision, GError **error)
{
    g_autoptr(NoteIndex) index = g_new(NoteIndex, 1);
    *index = (NoteIndex){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, note_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
    };
    g_auto(Notes) notes = { 0 };
    return notes_open(&notes, store, revision, error) && notes_each(&notes, add_note, index, error)
               ? g_steal_pointer(&index)
               : NULL;
}

NoteIndex *note_index_new(Store *store, GError **error)
{
    return index_of(store, NOTES_REF, error);
}

NoteIndex *note_index_before(Store *store, Millis time)
{
    g_autoptr(GPtrArray) entries =
        lines_of_git(store,
                     LIST("log", "--walk-reflogs", "--no-show-signature", "--date=unix",
                          "--format=%H %gd", NOTES_REF, "--"),
                     NULL);
    if (!entries)
        return NULL;
    EACH (const char, entry, entries) {
        const char *date = strchr(entry, '{');
        if (date && g_ascii_strtoll(date + 1, NULL, 10) < time / SECOND) {
            g_autofree char *tip = g_strndup(entry, GIT_OID_HEXSZ);
            return index_of(store, tip, NULL);
        }
    }
    return NULL;
}

void note_index_free(NoteIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->by_mention);
    g_hash_table_unref(index->by_commit);
    g_free(index);
}

static GPtrArray *parsed(Note *note)
{
    if (!note->attestations) {
        note->attestations = attestations_parse(note->text);
        EACH (Attestation, attestation, note->attestations)
            attestation->commit = note->commit;
    }
    return note->attestations;
}

GPtrArray *note_index_on(NoteIndex *index, const ObjectId *commit)
{
    GPtrArray *found = g_ptr_array_new();
    Note *note = g_hash_table_lookup(index->by_commit, commit->hex);
    if (note)
        g_ptr_array_extend(found, parsed(note), NULL, NULL);
    return found;
}

GPtrArray *note_index_about(NoteIndex *index, const ObjectId *id)
{
    GPtrArray *found = g_ptr_array_new();
    const GPtrArray *notes = g_hash_table_lookup(index->by_mention, id->hex);
    for (guint i = 0; notes && i < notes->len; i++) {
        const GPtrArray *attestations = parsed(notes->pdata[i]);
        EACH (Attestation, attestation, attestations)
            if (object_id_equal(&attestation->tree, id) || !*attestation->tree.hex ||
                object_id_equal(&attestation->change, id))
                g_ptr_array_add(found, attestation);
    }
    return found;
}
