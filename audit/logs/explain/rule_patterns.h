/* The shapes of written rules. */
#pragma once

#include "explain.h"

typedef struct {
    Logs *logs;
    CallWalker *walker;
    GHashTable *paths;        /* a site and the frame above it, to their AllocatorPaths */
    GHashTable *passed;       /* a library's Object, to its passed_to_library() */
    GHashTable *state_depths; /* a library's name, to the frames that a rule for its state needs */
} PatternFinder;

/* ---- Facts from the code ---- */

/* SignatureBit bits: what the project's calls may pass to it, or to a library next to it. */
unsigned passed_to_library(PatternFinder *finder, const Object *library);

/* Is it the function's job to call the project's? */
bool runs_callbacks(PatternFinder *finder, const LogFrame *frame);

/* May that happen anywhere below it? The frame must be no inlined one. */
bool may_lead_to_callbacks(PatternFinder *finder, const LogFrame *host);

/* The ways from a frame of a leak's stack to allocators, all of which a "..." above it takes in. */
typedef enum {
    PATHS_MANY, /* another function that it calls may allocate, or its code is not at hand */
    PATHS_OWN,  /* any other calls of allocators are its own */
    PATHS_THROUGH_JUMP, /* as that, and it called a wrapper that left the stack by a tail call */
} AllocatorPaths;

AllocatorPaths paths_to_allocators(PatternFinder *finder, const LoggedReport *report,
                                   unsigned position);

/* ---- The patterns. Each is NULL if none is safe, and else the caller frees it ---- */

/* Settles how deep the rules for the state among these LoggedReports are. Call it first. */
void measure_state(PatternFinder *finder, const GPtrArray *reports);

/* For all that a library keeps at that depth; NULL if the report needs a rule for its site. */
char *state_pattern(PatternFinder *finder, const LoggedReport *report);

char *valgrind_pattern(PatternFinder *finder, const LoggedReport *report);

/* Sets the report's `risk`, and may narrow its `rule_type`. */
char *sanitizer_pattern(PatternFinder *finder, LoggedReport *report);
