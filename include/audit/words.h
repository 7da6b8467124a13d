/* Small helpers for text: lists of words, regular expressions, lines and sentences. */
#pragma once

#include "symtab/containers.h"

#include <stdint.h>

/* Is `word` one of the space-separated `words`? Such a list reads well in a table. */
bool words_hold(const char *words, const char *word);

/* On bytes. `regex` must be a constant, since it is compiled once and kept. Safe from any thread.
 */
const GRegex *regex_of(const char *regex);
bool text_matches(const char *regex, const char *text);

/* What follows the first `mark` in `text`; NULL if there is none. */
char *text_after(const char *text, const char *mark);

/* Counts lines as a reader moves through its text. */
typedef struct {
    const char *counted;
    unsigned line; /* of that place */
} LineCounter;

/* Costs as much as `at` is far from the last place, in either direction. */
unsigned line_at(LineCounter *counter, const char *at);

/* For sorting an array of char *. */
int compare_strings(const void *a, const void *b);

/* "a, b and 7 more": at most `most` of `words` (char *), of which there are `total`. */
char *words_listed(const GPtrArray *words, unsigned most, unsigned total);

/* At most that many bytes, in whole characters, and "..." for the rest. The caller frees. */
char *shortened(const char *text, size_t most);

/* With the bytes that are not UTF-8 spelt out, as \xff. The caller frees. */
char *valid_text(const char *text);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
