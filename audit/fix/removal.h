/* Taking rules out of a file, with the comments and the blank lines that are theirs. */
#pragma once

#include "audit/rules.h"

typedef enum {
    RULE_STAYS,
    RULE_REMOVED,
    RULE_MERGED, /* into a rule that stays; its comment goes if it is left over nothing, or is a
                    repeat */
} Removal;

/* Adds the edits that take out rules, with their own comments. There is an entry for each rule. */
void remove_rules(const RuleFile *file, const Removal *removals, GArray **edits);
