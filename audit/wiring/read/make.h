/* What the parts of Make's reader share. */
#pragma once

#include "reader.h"

/* Make's variables are kept unexpanded, and apart from those of the shell that runs a recipe. */
#define MAKE_PREFIX "make:"

const char *make_expand(Script *script, const char *text);
