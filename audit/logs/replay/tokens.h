/* Finds the few reports that a rule could match, so that time does not grow as rules by reports. */
#pragma once

#include "../store.h"

/* Text that some string of a frame must hold. It belongs to its set. */
typedef struct {
    GPtrArray *reports; /* LoggedReport *, by index: those that have such a frame */
    unsigned askers;    /* how often it was added */
    uint64_t *holders;  /* a bit for each of `reports`; NULL until the set needs that */
} LogToken;

typedef struct TokenSet TokenSet;

TokenSet *token_set_new(void);
void token_set_free(TokenSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TokenSet, token_set_free)

/* Appends the token for the text to `tokens`, unless that is NULL or too short to search for. */
void token_set_add(TokenSet *set, const char *text, GPtrArray *tokens);

/* Ends the adding, and gives each token its reports. */
void token_set_fill(TokenSet *set, const Logs *logs);

/* Of filled ones (LogToken *), the one with the fewest reports comes first. */
void tokens_sort(GPtrArray *tokens);

/*
 * The reports that hold `rarest`. Where those are many, it leaves out each that lacks one of
 * `others` (LogToken *), unless its log breaks off in it. The caller frees the array.
 */
GPtrArray *token_set_reports(const TokenSet *set, LogToken *rarest, const GPtrArray *others);

/* ---- The text to look for. The caller frees a string ---- */

/* The function's own word in a pattern that names just one; else NULL. */
char *pattern_word(const Frame *frame);

/* libpool, of a pattern for that library's file; else NULL. */
char *pattern_library(const Frame *frame);

char *pattern_longest_piece(const Frame *frame);

/* Does the pattern name the frame's library, in this version or another? */
bool names_same_library(const Frame *wanted, const LogFrame *frame);
