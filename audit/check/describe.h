/* Puts a rule's resolution into words. */
#pragma once

#include "audit/findings.h"

/* Fills in the evidence and the matches. */
void result_describe(const Report *report, Result *result);

/* Adds the allocation sites that a too-broad leak rule covers. It reads all the scope's code. */
void result_describe_breadth(const Report *report, Result *result);
