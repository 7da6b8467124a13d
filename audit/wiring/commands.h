/* Cuts a script, a Makefile, a CMake file or a workflow into commands, by what they have in common.
 */
#pragma once

#include <glib.h>

typedef struct {
    char *text; /* without comments, and without a keyword such as `then` before it */
    unsigned line;
    unsigned branch; /* of the innermost if or case, from 1; 0 outside any */
} Command;

/* Command, in order. The caller frees. */
GArray *commands_of(const char *text);
