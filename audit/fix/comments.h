/* Which comments go with a rule that is removed. */
#pragma once

#include "audit/rules.h"

typedef enum {
    FATE_STAYS,
    FATE_REMOVED,
    FATE_MERGED, /* into a rule that stays; its comment goes only if the file says the same above */
} Fate;

/* Adds the edits that take out rules, with their own comments. There is a fate for each rule. */
void remove_rules(const RuleFile *file, const Fate *fates, GArray **edits);
