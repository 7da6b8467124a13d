/* Small helpers for lists of words, and for sentences about them. */
#pragma once

#include "symtab/containers.h"

#include <stdint.h>

/* Is `word` one of the space-separated `words`? Such a list reads well in a table. */
bool words_hold(const char *words, const char *word);

/* For sorting an array of char *. */
int compare_strings(const void *a, const void *b);

/* "a, b and 7 more": at most `most` of `words` (char *), of which there are `total`. */
char *words_listed(const GPtrArray *words, unsigned most, unsigned total);

/* With the bytes that are not UTF-8 spelt out, as \xff. The caller frees. */
char *valid_text(const char *text);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
