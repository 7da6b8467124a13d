/* The listing of a tree in which programs and libraries are sought. */
#pragma once

#include "symtab/listing.h"
#include "symtab/scope.h"

/*
 * It lacks headers, archives and the like, and a file whose first bytes show that it is no module
 * is an ENTRY_PASSED_OVER. `left_out` holds the real paths of directories not to enter.
 */
Listing *module_listing_read(const Scope *scope, const char *real_dir, GHashTable *left_out);
