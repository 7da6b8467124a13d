/*
 * The one gate. A change is a rule out and some rules in. A check only says what could be written,
 * and asks here on what ground; only a slip, or the user's word, is its own ground. Once the new
 * rules have been audited, gate_admit() decides.
 */
#pragma once

#include "missing.h"

/* ---- Grounds for another name (gate_names.c). Each gives HIDE_NONE if there is none. ---- */

/* For a working pattern without its library's directory or version; or its clone or hash. */
HideGround ground_for_unpinned_library(const Frame *frame, bool drops_version);
HideGround ground_for_unpinned_function(const Result *result, unsigned index, const char *pattern);

/* For a missing name: how the runtime shows it, what the binaries have near it, or history's. */
HideGround ground_for_shown_name(const Missing *missing, const char *shown);
HideGround ground_for_near(const Missing *missing, const Near *near);
HideGround ground_for_committed_name(const Missing *missing);

/* Other parameters make another function, unless they are the frame's as another ABI has them. */
bool names_other_overload(const Frame *frame, const char *function);

/* ---- Grounds for another stack (gate_calls.c). Each gives its doubt, or none. ---- */

/* For the path that the call graph has for the frame, and for the rule without the frame. */
Reason doubt_of_path(const Result *result, unsigned index);
Reason doubt_of_dropping(const Result *result, unsigned index);

/* For a logged stack: may it come from another call than the rule's, which has been or still is? */
bool miss_may_be_other_call(const Result *result, const NearMiss *miss);

/* Do neither the binaries nor the sources have its function? */
bool frame_is_gone(const Result *result, unsigned index);

/* ---- Grounds for a logged report (gate_reports.c, gate_replay.c) ---- */

/* `has_rival`: the rule is as near to another report. */
HideGround ground_for_miss(const Result *result, const NearMiss *miss, bool has_rival);

/* Why narrow rules cannot stand for all that a broad one hides in the logs; or none. */
Reason doubt_of_narrowing(const Result *result);

/* Do the binaries show that the rule's own stack cannot happen in this build? */
bool rule_is_dead(const Result *result);

/* Would the report begin in a function that the rule knows nothing of? */
bool miss_adds_site(const NearMiss *miss);

bool miss_is_graver_leak(const NearMiss *miss);

/* ---- The decision (gate.c) ---- */

/* `claim`, if a finding about what that frame lacks in this build can rest on it; else none. */
DropGround ground_to_drop(const Result *result, unsigned index, DropGround claim);

/* It owns `findings` and `text`. */
typedef struct {
    const Result *old;   /* NULL if the new rules are for `cause`, and take no rule's place */
    const Cause *cause;  /* else NULL */
    GPtrArray *findings; /* Finding *: those whose edits it is made of; there may be none */
    Finding *finding;    /* the first of those, or NULL */
    DropGround drop;
    unsigned hides;         /* a bit for the HideGround of each of its edits */
    const GPtrArray *rules; /* Result *: the new rules, audited; NULL if it has none so far */
    GString *text;          /* of those */
} Proposal;

typedef struct {
    Change change;          /* CHANGE_NONE if it is refused, or is there already */
    Finding *finding;       /* behind the change */
    Reason refusal;         /* of the new rules, or none. It borrows from the proposal */
    const Result *at_fault; /* the new rule that failed its own audit; may be NULL */
    const Facts *standing;  /* the rule of the file that already does the job; may be NULL */
} Admission;

/* The refusal of a repair without a ground. */
extern const char REASON_MAY_BE_ANOTHER_FAULT[];

/* Pure. Failing the proposal, it may admit the old rule's removal. */
Admission gate_admit(const Proposal *proposal);

/* Has the user accepted a finding that a change would do away with? (accepted.c) */
bool rule_is_protected(const Result *result);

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

static inline bool finding_is_waived(const Finding *finding)
{
    return finding->acceptance == FINDING_WAIVED;
}

/* ---- The audit of a new rule (gate_audit.c, gate_replay.c): an objection, or none. ---- */

Reason new_rule_is_dead(const Proposal *proposal, const Result *rule);
Reason new_rule_is_gone(const Proposal *proposal, const Result *rule);
Reason new_rule_is_rival(const Proposal *proposal, const Result *rule);
Reason new_rule_is_broad(const Proposal *proposal, const Result *rule);
Reason new_rule_lacks_site(const Proposal *proposal, const Result *rule);
Reason new_rule_has_namesake(const Proposal *proposal, const Result *rule);
Reason new_rule_fits_two(const Proposal *proposal, const Result *rule);

/* Replayed on the logs, they hide a fault that they are not for, or miss one that they are for. */
Reason new_rules_stray(const Proposal *proposal);

/* ---- From findings to a proposal (proposal.c) ---- */

/* The most pressing change. Sets the result's `untried` if the witnesses must see it first. */
Proposal propose_change(Result *result);
void proposal_clear(Proposal *proposal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proposal, proposal_clear)

/* The text of its new rules, once they are admitted. The caller frees. */
GString *proposal_take_text(Proposal *proposal, Change change);
