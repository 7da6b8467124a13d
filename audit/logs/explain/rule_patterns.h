/* The shapes of written rules. Each function returns NULL or a pattern, which the caller frees. */
#pragma once

#include "explain.h"

typedef struct {
    Logs *logs;
    CallWalker *walker;
    GHashTable *paths;        /* a site and the frame above it, to their AllocatorPaths */
    GHashTable *state_depths; /* a library's name, to the frames that a rule for its state needs */
} PatternFinder;

/* Deepens the rules for state so that they spare the project's logged blocks. Call it first. */
void measure_own_state(PatternFinder *finder);

/* For all that a library keeps at that depth; NULL if the report needs a rule for its site. */
char *state_pattern(PatternFinder *finder, const LoggedReport *report);

/* The ways from a frame of a leak's stack to allocators, all of which a "..." above it takes in. */
typedef enum {
    PATHS_MANY, /* another function that it calls may allocate, or its code is not at hand */
    PATHS_OWN,  /* it has other calls of allocators, but they are its own */
    PATHS_THROUGH_JUMP, /* as that, and it called a wrapper that left the stack by a tail call */
    PATHS_ONE,          /* the report's is its only way to an allocator */
} AllocatorPaths;

AllocatorPaths paths_to_allocators(PatternFinder *finder, const LoggedReport *report,
                                   unsigned position);

char *valgrind_pattern(PatternFinder *finder, const LoggedReport *report);

/* May narrow `*type`. */
char *sanitizer_pattern(const Logs *logs, const LoggedReport *report, const char **type);
