/* Rules that are put to the witnesses together: those of the audit, or a round of repairs. */
#pragma once

#include "audit/audit.h"

/* The rules of one file, for finding those that cover another (overlap.c). */
typedef struct RuleIndex RuleIndex;

/* Also sets `repeats` and `twin` among these facts, of which it needs only the meanings. */
RuleIndex *rule_index_new(Facts *const *facts, unsigned count);
void rule_index_free(RuleIndex *index);

/* Sets `covered_by`, once the rules are resolved. */
void rule_index_find_covered(RuleIndex *index, unsigned jobs);

/* The rule that would do the job of one that is proposed in the place of `origin`; or NULL. */
const Facts *rule_index_find_standing(const RuleIndex *index, const Facts *proposed,
                                      const Rule *origin);

/* Owns the facts and all that they point to, but for the rules. */
typedef struct {
    Witnesses witnesses;
    bool is_trial;
    LogReplay *replay; /* may be NULL */
    GPtrArray *facts;  /* Facts *, in the order of the rules */
    Resolver *resolver;
    Links *links;
    Builds *builds;
    ObjectFacts *object_facts;
    GPtrArray *files;    /* RuleFile *: the texts on trial; empty for the audit's own batch */
    GHashTable *indexes; /* RuleFile * to RuleIndex *; empty for any other */
} Batch;

/* `rules` holds Rule *: all of each file's, in turn. */
Batch *batch_gather(const GPtrArray *rules, const Witnesses *witnesses, bool is_trial);
void batch_free(Batch *batch);

/* Once the rules are judged: sets the report's causes, and a finding for each uncovered one. */
void examine_causes(Report *report, const LogReplay *replay);
