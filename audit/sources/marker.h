/*
 * Marks the words of a text that may matter. Most are known by how they begin. A sieve finds a few
 * such starts fastest; with hundreds, trying the start of each word takes half its time.
 */
#pragma once

#include "marks.h"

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
 * Marks each such word, and a few others. If the text `has_holes`, as `%s_get_type` is one, a start
 * counts inside a word too. The caller clears the marks.
 */
Marks marker_mark(const Marker *marker, const SourceText *source, bool has_holes);
