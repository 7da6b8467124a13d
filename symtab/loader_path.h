/* The directories in which the loader looks for a library, worked out without running it. */
#pragma once

#include "object.h"

/* Those of /etc/ld.so.conf, then the built-in ones. The caller frees the array of char *. */
GPtrArray *loader_system_dirs(const Scope *scope);

/* Appends the directories of a colon-separated `list` (may be NULL), with $ORIGIN expanded. */
void loader_append_dirs(GPtrArray *dirs, const char *list, const Object *origin);
