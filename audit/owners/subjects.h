/* What the subjects of patterns and of rules share. */
#pragma once

#include "audit/owners.h"

#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

/* Is the word a library's name by its form, as libxcb is? */
bool means_library(const char *word);

/* Does the name of any object begin so? */
bool scope_has_library_like(const Scope *scope, const char *start);
