/* What glibc loads by itself, with no DT_NEEDED entry and no dlopen() of the program's. */
#pragma once

#include "symtab/scope.h"

/*
 * The names or paths (char *) of those that the scope's objects may make this copy of glibc load.
 * Some may not be installed. The caller frees.
 */
GPtrArray *libc_modules(const Scope *scope, const Object *libc);
