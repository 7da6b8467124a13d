/* Rule files that the build fills in or filters before a runtime reads them. */
#pragma once

#include "audit/rules.h"

/* Sets each rule's `branch` and `condition`. */
void rules_find_branches(RuleFile *file);
