/* What the judge makes of logged reports, for the checks and steps that are defined elsewhere. */
#pragma once

#include "audit/causes.h"
#include "common.h"

static inline bool is_in_use(const Facts *facts)
{
    return facts->logs.uses > 0 || facts->logs.reports > 0;
}

/* Shows what a too-broad rule hides, and offers narrow rules for that; or says how to find out. */
void narrow_from_logs(Result *result, Finding *broad);
