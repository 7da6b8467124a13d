/* Functions and libraries that stand on the stacks of reports that are not about them. */
#pragma once

#include "audit/runtime.h"

#define LEAKS "leak Leak"

enum {
    FUNCTION = SEES_FUNCTION | SEES_FUN,
    LIBRARY = SEES_MODULE | SEES_OBJ
};

/* It ends in a row without a name. */
extern const KnownCode known_table[];
