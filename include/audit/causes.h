/* What to do about each cause of the logged reports. */
#pragma once

#include "audit/judge.h"

typedef enum {
    REMEDY_MEND,      /* the fault is the project's */
    REMEDY_NEAR_RULE, /* a rule was meant for it */
    REMEDY_LOAD_RULE, /* a rule matches it, and the run did not have that rule */
    REMEDY_OPTION,    /* of the run */
    REMEDY_ADD_RULE,
    REMEDY_REVIEW, /* whose it is cannot be told, or no safe rule exists */
} Remedy;

/* What the witnesses and the audit of the rules say of one cause. It borrows all. */
typedef struct {
    const CauseShare *share; /* its reports that no rule matches; or else all of them */
    const Result *covering;  /* a rule that matches them; NULL if none does */
    const Result *near_rule; /* with `near_miss`, its finding about them; both may be NULL */
    const Finding *near_miss;
    GPtrArray *proposed; /* Result *: the rules that could be written for it, as audited */
} CauseFacts;

typedef struct {
    const CauseShare *share;
    bool is_covered;
    Remedy remedy;
    Finding *finding; /* with the one thing to do. The report's, unless the cause is covered */
    GPtrArray *rules; /* Rule *: the new ones that the gate admits, less those that others spare */
    uint64_t unruled; /* reports that no new rule would hide */
    Reason obstacle;  /* why they have none; or no reason */
} CauseResult;

/* CauseResult, one for each CauseFacts of `all`. The caller frees. */
GArray *judge_causes(const GArray *all);

/* Is it one that a broad rule is narrowed to? */
static inline bool cause_is_third_party(const Cause *cause)
{
    return cause->origin != ORIGIN_OWN && cause->origin != ORIGIN_UNKNOWN;
}

/* That of the first of its reports whose rule has one. */
static inline RuleRisk share_risk(const CauseShare *share)
{
    FOR_EACH (const LoggedReport, report, share->reports)
        if (report->pattern && report->risk)
            return report->risk;
    return RISK_NONE;
}

/* An added rule hides what was in view, and so needs more than a narrowed one. */
static inline bool share_is_others_for_sure(const CauseShare *share)
{
    return cause_is_third_party(share->first->cause) && !share->first->doubt && !share_risk(share);
}

/* Why a report has no pattern for a rule, and what would help. */
Reason obstacle_to_rule(const LoggedReport *report);
