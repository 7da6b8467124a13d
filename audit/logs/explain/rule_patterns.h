/* The shapes of written rules. Each function returns NULL or a pattern, which the caller frees. */
#pragma once

#include "audit/callees.h"
#include "complete.h"

typedef struct {
    Logs *logs;
    CallWalker *walker;
    GHashTable *paths; /* a site and the frame above it, to their Paths */
} PatternFinder;

char *valgrind_pattern(PatternFinder *finder, const LoggedReport *report);

/* May narrow `*type`. */
char *sanitizer_pattern(const Logs *logs, const LoggedReport *report, const char **type);
