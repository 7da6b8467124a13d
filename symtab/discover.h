/* Turns --libs and --bin into the scope's requested objects. */
#pragma once

#include "symtab/scope.h"

bool discover_requested(Scope *scope, GError **error);

/* Adds what the scope's objects need, found as the loader would find it, and lists the rest. */
void discover_needed(Scope *scope);
