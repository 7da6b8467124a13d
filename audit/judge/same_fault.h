#pragma once

#include "logs.h"

/* Do the binaries show that the rule's own stack cannot happen in this build? */
bool rule_is_dead(const Result *result);

/* Is the report near enough to be shown as the rule's, whether or not it may be hidden? */
bool miss_is_meant(const Result *result, const NearMiss *miss);

bool miss_is_graver_leak(const Rule *rule, const NearMiss *miss);

/* The ground for hiding the report. `has_rival`: the rule is as near to another. */
HideGround ground_for_miss(const Result *result, const NearMiss *miss, bool has_rival);
