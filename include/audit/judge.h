/* The one place that decides. It reads no file and builds no sentence. */
#pragma once

#include "audit/facts.h"
#include "audit/questions.h"
#include "audit/wiring.h"

typedef struct {
    bool complete;         /* --complete */
    CheckSet off;          /* checks whose findings are all accepted */
    const GArray *replies; /* Reply; may be NULL */
} Policy;

/* How --fix carries out the action. */
typedef enum {
    CHANGE_NONE,
    CHANGE_LAYOUT,  /* to how the file is read */
    CHANGE_MERGE,   /* it goes, since another rule of the file says the same */
    CHANGE_REPLACE, /* by the repaired text */
    CHANGE_ADD,     /* the repaired text, beside it */
    CHANGE_REMOVE,
} Change;

/* What the judge says of one rule. It borrows the facts and the policy, and owns the rest. */
struct Result {
    const Rule *rule;
    const Facts *facts;
    const Policy *policy;

    Verdict verdict;
    GPtrArray *findings; /* Finding * */
    Action action;
    Change change;
    const Finding *decisive; /* behind the action; NULL for keep, or if only binaries are wanted */
    const Rule *kept_beside; /* does its job in this build, while it stays for others; or NULL */
    const Reply *reply;      /* the user's word that has settled it; may be NULL */
    Question question;       /* that would settle a review; may be none */
    GString *repaired;       /* the text of CHANGE_REPLACE and CHANGE_ADD; else NULL */

    /* A repaired text that it wants a trial of; it is final when neither it nor `tried` has one. */
    GString *untried;

    bool is_resolved;      /* against binaries, here or in the reports that were merged */
    bool is_needed;        /* a witness shows that some build uses the rule as it stands */
    GPtrArray *overruled;  /* Finding *: what this build alone would have said; may be NULL */
    GPtrArray *tried;      /* Result *: of the rules of the trial; may be NULL */
    GPtrArray *successors; /* Result *, borrowed: those as their own repairs leave them; or NULL */
};

/* Pure: the same facts and policy give the same result. */
Result *judge_rule(const Facts *facts, const Policy *policy);
void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/*
 * The gate, for a rule that takes no other's place: why it may not be written for this logged
 * cause, or no reason if it may. The reason borrows from `rule`, and needs no finding to be worded.
 */
Reason gate_new_rule(const Result *rule, const Cause *cause);

/* Appends a Finding for each fault of a script, which must outlive them. */
void judge_wiring(const Wiring *wiring, GPtrArray *findings);

/* The first finding of this check; NULL if there is none. */
Finding *result_finding(const Result *result, const Check *check);

/* The gravest of those that give the rule its verdict; NULL if it has its verdict without one. */
const Finding *finding_behind_verdict(const Result *result);

/* Does it only say that a rule which is kept beside another cannot match here? */
bool finding_is_excused(const Result *result, const Finding *finding);

/* Is it one of those whose edits make CHANGE_LAYOUT? */
bool finding_mends_layout(const Finding *finding);

/* Does a waiver for `check` accept the finding? */
bool waiver_accepts(const Check *check, const Finding *finding);
bool baseline_entry_accepts(const BaselineEntry *entry, const Finding *finding);

/* Does `wide` match every report that `narrow` does? May say no where that is hard to show. */
bool rule_covers(const Rule *wide, const Rule *narrow);
