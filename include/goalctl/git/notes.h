/* Verdicts as git notes. */
#pragma once

#include "goalctl/git/commits.h"
#include "goalctl/model/attestation.h"

#define NOTES_REF "refs/notes/goal"

/* Fails, saying why, where notes cannot be kept. */
bool notes_available(Store *store, GError **error);
/* Adds to the commit's note the attestations that it lacks, and counts them in `added`. */
bool notes_attach(Store *store, const ObjectId *commit, const GPtrArray *attestations, int *added,
                  GError **error);
/* The attestations for commit->tree, on any commit, and those on `commit` for any tree. */
GPtrArray *notes_search(Store *store, const Commit *commit, GError **error);
/* The remote that git would push the current branch to. */
char *notes_default_remote(Store *store);

typedef enum { SYNC_NO_NOTES, SYNC_UP_TO_DATE, SYNC_UPDATED } Sync;

/* Both merge, so that no paragraph on either side is lost. */
bool notes_fetch(Store *store, const char *remote, Sync *result, GError **error);
bool notes_push(Store *store, const char *remote, Sync *result, GError **error);

GPtrArray *attestations_new(void);
/* One paragraph of trailers. */
char *attestation_format(const Attestation *attestation);
/* The paragraphs of a note that are ours, damaged ones included. */
GPtrArray *attestations_parse(const char *note);
