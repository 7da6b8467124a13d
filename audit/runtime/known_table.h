/* Functions and libraries that stand on the stacks of reports that are not about them. */
#pragma once

#include "audit/runtime.h"

#define LEAKS "leak Leak"

enum {
    FUNCTION = SEES_FUNCTION | SEES_FUN,
    SOURCE = SEES_SOURCE | SEES_SRC,
    LIBRARY = SEES_MODULE | SEES_OBJ
};

/* Several names, each of which is known so. Without a reason they hide the blocks that they make.
 */
typedef struct {
    const char *const *names; /* NULL-terminated */
    KnownCode code;
} KnownGroup;

/* It ends in a group without names. */
extern const KnownGroup known_table[];
