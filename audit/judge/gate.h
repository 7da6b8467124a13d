/* The one gate. A change is a rule out and some rules in; checks and witnesses only propose it. */
#pragma once

#include "common.h"

/* It borrows all. */
typedef struct {
    const Result *old;      /* NULL if the new rules are for `cause`, and take no rule's place */
    const Cause *cause;     /* else NULL */
    const Finding *finding; /* that proposes it; NULL likewise */
    DropGround drop;
    unsigned hides;         /* a bit for the HideGround of each of its edits */
    const GPtrArray *rules; /* Result *: the new rules, audited; NULL for a removal */
} Proposal;

typedef struct {
    Change change;          /* CHANGE_NONE if it is refused, or is there already */
    Reason refusal;         /* or none. It borrows from the proposal */
    const Result *at_fault; /* the new rule that failed its own audit; may be NULL */
    const Facts *standing;  /* the rule of the file that already does the job; may be NULL */
} Admission;

/* The refusal of a repair without a ground. */
extern const char REASON_MAY_BE_ANOTHER_FAULT[];

/* Pure. */
Admission gate_admit(const Proposal *proposal);

static inline bool proposal_has(const Proposal *proposal, HideGround ground)
{
    return proposal->hides >> ground & 1;
}

/* Would the finding's repair only make a rule better, and not make it match? */
static inline bool finding_improves(const Finding *finding)
{
    return finding->verdict == VERDICT_LIVE && finding->check != &check_near_miss &&
           finding->hide != HIDE_ELSEWHERE;
}

static inline bool cannot_match_here(const Result *result)
{
    return result->verdict == VERDICT_STALE || result->verdict == VERDICT_DORMANT;
}

/* ---- The audit of a new rule (gate_audit.c, gate_replay.c). Each gives its objection, or none. */

Reason new_rule_is_dead(const Proposal *proposal, const Result *rule);
Reason new_rule_is_gone(const Proposal *proposal, const Result *rule);
Reason new_rule_is_rival(const Proposal *proposal, const Result *rule);
Reason new_rule_is_broad(const Proposal *proposal, const Result *rule);
Reason new_rule_lacks_site(const Proposal *proposal, const Result *rule);
Reason new_rule_has_namesake(const Proposal *proposal, const Result *rule);
Reason new_rule_fits_two(const Proposal *proposal, const Result *rule);

/* Replayed on the logs, the new rules hide a fault that they are not for, or miss one that they
 * are. */
Reason new_rules_stray(const Proposal *proposal);

/* ---- From findings to a proposal (proposal.c) ---- */

/*
 * Puts the most pressing repair to the gate, and appends the findings that it is made of to
 * `chosen`. Sets the result's `untried` if the witnesses must see it first, and its `repaired` if
 * it is admitted.
 */
Admission propose_repair(Result *result, GPtrArray *chosen);
