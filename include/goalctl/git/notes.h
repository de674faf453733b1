/* Verdicts as git notes. */
#pragma once

#include "goalctl/git.h"
#include "goalctl/model/attestation.h"

#define NOTES_REF "refs/notes/goal"

/* Fails, saying why, where notes cannot be kept. */
bool notes_available(Store *store, GError **error);
/* Adds to the commit's note each Attestation that it lacks, and counts them in `added`. One that
 * is signed, or has a base, takes the place of a lesser wording of the same verdict. */
bool notes_attach(Store *store, const ObjectId *commit, const GPtrArray *attestations, int *added,
                  GError **error);

typedef struct NoteIndex NoteIndex;

/* All the notes, as they are now. */
NoteIndex *note_index_new(Store *store, GError **error);
/* As this clone surely had them by `time`, going by its reflog. NULL if that does not tell. */
NoteIndex *note_index_before(Store *store, Millis time);
void note_index_free(NoteIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NoteIndex, note_index_free)
/* Each Attestation in a commit's note, which the index lends. */
GPtrArray *note_index_on(NoteIndex *index, const ObjectId *commit);
/* Those about a tree or a change, on any commit; and any beside them that have lost their tree. */
GPtrArray *note_index_about(NoteIndex *index, const ObjectId *id);

/* The remote that git would push the current branch to. */
char *notes_default_remote(Store *store);

typedef enum { SYNC_NO_NOTES, SYNC_UP_TO_DATE, SYNC_UPDATED } Sync;

/* Called once the remote's notes are merged in, and again if the push has to be repeated. */
typedef struct {
    bool (*run)(void *data, GError **error);
    void *data;
} BeforePush;

/* Both merge, so that no verdict on either side is lost. */
bool notes_fetch(Store *store, const char *remote, Sync *result, GError **error);
/* Only the notes on HEAD's history, or on commits that the remote has, leave. It counts the rest.
 */
bool notes_push(Store *store, const char *remote, const BeforePush *before_push, Sync *result,
                int *withheld, GError **error);

/* One paragraph of trailers. With no signature, it is the text to sign. */
char *attestation_format(const Attestation *attestation);
/* An Attestation for each paragraph of a note that is ours, damaged ones included. */
GPtrArray *attestations_parse(const char *note);
