/*
 * Marks the words of a text that may matter. Most are known by how they begin, and for those only
 * the start of each word is tried, which with hundreds of names is twice as fast as the sieve.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Marker Marker;

Marker *marker_new(void);
void marker_free(Marker *marker);

/* Words that are `start`, or go on from it with an underscore or a capital. Leading ones aside. */
void marker_add_start(Marker *marker, const char *start);

/* Likewise, but only where a parenthesis stands next to it or it ends its line. */
void marker_add_argument(Marker *marker, const char *word);

/* Words that hold `token` anywhere. It must be long enough for a sieve. */
void marker_add_token(Marker *marker, const char *token);

/* Ends the adding. From here on it may be shared between threads. */
void marker_seal(Marker *marker);

bool marker_is_empty(const Marker *marker);

/*
 * Sets the bit of the first byte of each such word, and of a few others. `text` is padded as a
 * SourceText is, and `marks` is zeroed. If it `has_holes`, as `%s_get_type` is one, a start counts
 * inside a word too.
 */
void marker_mark(const Marker *marker, const char *text, size_t length, bool has_holes,
                 uint64_t *marks);
