/* Whose code is at each of many places. To be folded into owners.h. */
#pragma once

#include "audit/owners.h"

typedef struct {
    Origin origin;
    const char *path; /* of its source file, if the project has one like it; the project's string */
} CodeOwner;

/*
 * One for each place. Those of one module are weighed together: it is the project's if it was built
 * from the project's files. `project` may be NULL. The caller frees.
 */
CodeOwner *owners_of_places(const CodePlace *places, unsigned count, const Scope *scope,
                            Project *project);
