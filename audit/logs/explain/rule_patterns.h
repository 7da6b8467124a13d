/* The shapes of written rules. Each function returns NULL or a pattern, which the caller frees. */
#pragma once

#include "audit/callees.h"
#include "complete.h"

typedef struct {
    Logs *logs;
    CallWalker *walker;
    GHashTable *paths;        /* a site and the frame above it, to their Paths */
    GHashTable *state_depths; /* a library's name, to the frames that a rule for its state needs */
} PatternFinder;

/* Deepens the rules for state so that they spare the project's logged blocks. Call it first. */
void measure_own_state(PatternFinder *finder);

/* For all that a library keeps at that depth; NULL if the report needs a rule for its site. */
char *state_pattern(PatternFinder *finder, const LoggedReport *report);

char *valgrind_pattern(PatternFinder *finder, const LoggedReport *report);

/* May narrow `*type`. */
char *sanitizer_pattern(const Logs *logs, const LoggedReport *report, const char **type);
