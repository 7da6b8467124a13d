/* Places in a text, and edits to it. */
#pragma once

#include "symtab/containers.h"

/* Byte offsets into a file, and the line of `start`, counted from 1. */
typedef struct {
    size_t start, end;
    unsigned line;
} Span;

/* Puts `text` in the place of the bytes from `start` to `end`. */
typedef struct {
    size_t start, end;
    char *text;
} Edit;

/* Appends to an array of Edit, which is made on first use and owns its copy of `text`. */
void edits_add(GArray **edits, size_t start, size_t end, const char *text);

/* Appends copies of `more`, which may be NULL. */
void edits_add_all(GArray **edits, const GArray *more);

/* Appends the bytes of `text` within `span`, as `count` settled edits in it would leave them. */
void edits_apply(const Edit *edits, unsigned count, const char *text, Span span, GString *out);

/* Does one of `some` touch bytes that one of `others` does? Either may be NULL. */
bool edits_collide(const GArray *some, const GArray *others);

/* Orders them by place, and leaves out each that overlaps an earlier one. */
void edits_settle(GArray *edits);

/* The offset past the newline of the line that holds offset `at`, or else `length`. */
size_t line_end(const char *text, size_t length, size_t at);
