/* Reading and extending the notes ref. */
#pragma once

#include "store.h"

#include "goalctl/model/attestation.h"

typedef struct {
    Store *store;
    git_repository *repository;        /* with the user's own objects */
    ObjectId tip;                      /* none if there are no notes */
    git_signature *author, *committer; /* found when first needed */
} Notes;

bool notes_open(Notes *notes, Store *store, const char *ref, GError **error);
void notes_clear(Notes *notes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Notes, notes_clear)
typedef bool (*NoteVisitor)(const git_oid *commit, const char *note, void *data, GError **error);
bool notes_each(const Notes *notes, NoteVisitor visit, void *data, GError **error);
/* Commits, on notes->tip, `text` as the whole note, or its removal if that is NULL. */
bool notes_set(Notes *notes, const git_oid *commit, const char *text, GError **error);
/* Commits, on notes->tip, those of the `paragraphs` that the note lacks. It moves no ref. */
bool notes_extend(Notes *notes, const git_oid *commit, const GPtrArray *paragraphs, int *added,
                  GError **error);
/* Fails if the ref is no longer at `expected`. */
bool notes_publish(const Notes *notes, const ObjectId *expected, GError **error);
/* Repeats `attempt` a few times, since others may be moving the same ref. */
bool notes_retry(bool (*attempt)(void *data, GError **error), void *data, GError **error);
GPtrArray *note_paragraphs(const char *note);
/* NULL if the paragraph is not one of ours. */
Attestation *paragraph_parse(const char *paragraph);
