/* The variables of a script, a Makefile, a CMake file or a workflow, as far as they can be told. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* What an expanded text holds in the place of a directory, or of what cannot be worked out. */
#define MARK_UNKNOWN "\001"
#define MARK_SCRIPT_DIR "\002"
#define MARK_PROJECT_DIR "\003"

/* A name to its expanded value. The caller frees. */
GHashTable *variables_new(void);

/* The caller frees. */
char *variables_expand(GHashTable *variables, const char *text);

/*
 * If the expanded `line` does nothing but set a variable, notes the value and returns true. Unless
 * it `overrides`, a value that the variable has already stays.
 */
bool variables_assign(GHashTable *variables, const char *line, bool overrides);
