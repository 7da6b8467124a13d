/* The two pattern languages. Neither is fnmatch(). */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    PATTERN_GLOB,      /* Valgrind: the whole name, with * and ? */
    PATTERN_SUBSTRING, /* sanitizers: any part of it, with *, ^ and $, and no backtracking */
} PatternSyntax;

typedef struct {
    PatternSyntax syntax;
    const char *text; /* borrowed */
} Pattern;

/* Where in a name the literal parts of a pattern fell. */
typedef struct {
    size_t start, end;
} Extent;

/* `extent` may be NULL. */
bool pattern_matches(Pattern pattern, const char *name, Extent *extent);

bool pattern_matches_everything(Pattern pattern);

/* Does `wide` match every name that `narrow` does? May say no where that is hard to show. */
bool pattern_covers(Pattern wide, Pattern narrow);

/* The literal parts that every match holds, in order; none is empty. The caller frees. */
char **pattern_pieces(Pattern pattern);
