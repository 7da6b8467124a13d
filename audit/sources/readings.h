/* From a rule's pattern to the words that a source file would have for it. */
#pragma once

#include "audit/file_kind.h"
#include "audit/pattern.h"

/* One way in which the sources could spell what a pattern names. Its words are globs. */
typedef struct {
    GPtrArray *words;  /* char *: the scopes, outermost first, and last the name itself */
    Language language; /* the only one that it is for; LANGUAGE_NONE for any */
    bool is_loose;     /* the scopes need only be words of the same file */
    bool may_be_scope; /* a class or namespace of the name would do */
} Reading;

/* The readings (Reading), the plainest first; none if it names no code. The caller frees. */
GArray *pattern_readings(Pattern pattern);

/* The longest stretch of a glob that has no wildcard. The caller frees. */
char *glob_literal(const char *glob);

/* The glob without the stars at its ends. The caller frees. */
char *glob_core(const char *glob);
