/* Finds the few reports that a rule could match, so that time does not grow as rules by reports. */
#pragma once

#include "store.h"

/* The reports that each frame stands in. */
typedef struct FrameIndex FrameIndex;

FrameIndex *frame_index_new(const Logs *logs);
void frame_index_free(FrameIndex *index);

/* Text that some string of a frame must hold, and the frames that do. */
typedef struct {
    GPtrArray *frames; /* LogFrame * */
    uint64_t weight;   /* the reports that they stand in, some perhaps twice */
    unsigned askers;   /* how often it was added */
} LogToken;

/* The tokens of one batch of rules. */
typedef struct TokenSet TokenSet;

TokenSet *token_set_new(const Logs *logs);
void token_set_free(TokenSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenSet, token_set_free)

/* NULL if the text is NULL, or too short to search for. The token is empty until the set is filled.
 */
const LogToken *token_set_add(TokenSet *set, const char *text);
void token_set_fill(TokenSet *set);

/*
 * LoggedReport *, by index: those that hold the token, or all for NULL; at most `most`, and none
 * that `skipped` (by index; may be NULL) marks. The caller frees the array.
 */
GPtrArray *token_reports(TokenSet *set, const LogToken *token, const bool *skipped, unsigned most);

/* The function's own word in a pattern that names just one; else NULL. The caller frees. */
char *pattern_word(const Frame *frame);
