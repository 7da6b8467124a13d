/* Whether a "..." above a frame of a leak's stack would take in other leaks, by the call graph. */
#pragma once

#include "../store.h"
#include "audit/callees.h"

typedef enum {
    PATHS_MANY, /* another function that it calls may allocate, or its code is not at hand */
    PATHS_OWN,  /* it has other calls of allocators, but they are its own */
    PATHS_THROUGH_JUMP, /* as that, and it called a wrapper that left the stack by a tail call */
    PATHS_ONE,          /* the report's is its only way to an allocator */
} Paths;

Paths paths_to_allocators(const Logs *logs, CallWalker *walker, const LoggedReport *report,
                          unsigned position);
