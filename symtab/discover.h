/* Fills a scope with its objects. */
#pragma once

#include "symtab/scope.h"

/* Adds those that --libs and --bin name. */
bool discover_requested(Scope *scope, GError **error);

/* Adds what the scope's objects need, found as the loader would find it, and lists the rest. */
void discover_needed(Scope *scope);
