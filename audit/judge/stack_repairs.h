/* The repairs that the call graph offers. Each is applied only if no doubt about it is left. */
#pragma once

#include "common.h"

/* Offers the path of the frame at `index`, or says why there may be one that was not found. */
void suggest_path(Finding *finding, const Result *result, unsigned index);
