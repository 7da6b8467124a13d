/* Rules that are put to the witnesses together: those of the audit, or a round of repairs. */
#pragma once

#include "audit/audit.h"

/* Owns the facts and all that they point to, but for the rules. */
typedef struct {
    LogReplay *replay; /* may be NULL */
    GPtrArray *facts;  /* Facts *, in the order of the rules */
    Resolver *resolver;
    Links *links;
    Builds *builds;
    ObjectFacts *object_facts;
    GPtrArray *files; /* RuleFile *: the texts on trial; empty for the audit's own batch */
} Batch;

/* `rules` holds Rule *. */
Batch *batch_gather(const GPtrArray *rules, const Witnesses *witnesses, bool is_trial);
void batch_free(Batch *batch);

/* Once the rules are judged: sets the report's causes, and adds a finding for each uncovered one.
 */
void examine_causes(Report *report, const LogReplay *replay);

/* Sets `repeats`, `covered_by` and `twin` among the facts of one file. */
void find_overlaps(Facts *const *facts, unsigned count);

/* Sets `stands_as` for the rules of these trials, which are for the file that has `facts`. */
void find_standing_rules(Facts *const *facts, unsigned count, Trial *const *trials,
                         unsigned trial_count);
