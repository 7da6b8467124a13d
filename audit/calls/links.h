/* The stages that fill in Links, in their order. */
#pragma once

#include "callers.h"

#include <stdatomic.h>

static inline const Lookup *lookup_of(const RuleLinks *rule, unsigned index)
{
    return rule->resolution->frames[index].lookup;
}

static inline FrameKind kind_of(const RuleLinks *rule, unsigned index)
{
    return rule_frame(rule->resolution->rule, index)->kind;
}

static inline unsigned depth_of(const RuleLinks *rule)
{
    return rule->resolution->rule->depth;
}

static inline bool has_match(const RuleLinks *rule, unsigned index)
{
    return lookup_of(rule, index) && lookup_of(rule, index)->answer.count > 0;
}

/* Is it a fun: or an obj: that the runtime reads? */
static inline bool names_code(const RuleLinks *rule, unsigned index)
{
    return (kind_of(rule, index) == FRAME_FUN || kind_of(rule, index) == FRAME_OBJ) &&
           lookup_of(rule, index);
}

/* How many of its frames can be held to the call graph: none below the lazy binder. */
unsigned trusted_depth(const RuleLinks *rule);

/* A rule with a frame that matches nothing is judged by that. */
bool has_all_matches(const RuleLinks *rule);

/* Does one of the caller's own calls lead to the callee? With `is_shown`, as Valgrind's default. */
bool caller_calls(const Caller *caller, const Lookup *callee, bool is_shown);

/* Two neighbouring frames of a rule. */
typedef struct {
    RuleLinks *rule;
    unsigned index; /* of the calling frame */
    const Lookup *callee;
    Caller *caller;
    atomic_bool may_be_hooked; /* an object may send one of the caller's calls to the callee */
} Pair;

static inline FrameLink *calling_frame(const Pair *pair)
{
    return &pair->rule->frames[pair->index];
}

/* A round that sets `may_be_hooked` of these Pairs. */
void find_hooks(CallGraph *graph, const GPtrArray *pairs);

/* Of Pairs that no call joins, makes unsure those that may be neighbours all the same. */
void find_other_ways(CallGraph *graph, GArray *pairs);

/* Sets `calls`, `link` and what goes with them. */
void find_neighbours(CallGraph *graph, const Links *links);

/* Sets `has_false_top`. */
void find_false_tops(CallGraph *graph, const Links *links);

/* Sets `makes_no_call` and `may_be_interrupted`. */
void find_leaves(CallGraph *graph, const Links *links);

/* Sets `hands_on`, and doubts each path or bridge that would give its rule another site. */
void find_wrappers(CallGraph *graph, const Links *links);

/* Sets the paths and the bridges. */
void find_repairs(CallGraph *graph, const Links *links);

/* Of an index set of objects, those that may make a client request. The caller frees. */
GArray *objects_with_requests(CallGraph *graph, const GArray *objects);
