/* The checks, and what they find. A finding holds reasons; report/ puts them into words. */
#pragma once

#include "audit/grounds.h"
#include "audit/reasons.h"
#include "audit/verdict.h"

typedef struct Result Result;

/* What an audit may be given, besides rules. */
typedef enum {
    INPUT_BINARIES = 1 << 0,
    INPUT_SINCE = 1 << 1,
    INPUT_WITH = 1 << 2,
    INPUT_LOGS = 1 << 3,
    INPUT_SOURCES = 1 << 4,
} Input;

/* A row of the catalogue, which feeds --explain, SARIF and the manual. Texts are plain ASCII. */
typedef struct Check {
    const char *id;
    Level level;              /* the usual one */
    Verdict verdict;          /* what a finding implies */
    bool is_about_whole_rule; /* its findings point at rule_head() */
    unsigned needs;           /* Input bits, without which it may miss something */
    const char *summary;      /* one sentence */
    const char *example;      /* rule text, perhaps of several lines */
    const char *why;          /* it matters */
    const char *mend;         /* how to */

    /* Users have stored its findings under this one's id, which still selects them; or NULL. */
    const struct Check *formerly;

    /* Adds findings from the facts alone: it sees no other check's. May be NULL. */
    void (*judge)(Result *result);
    /* Then weighs another witness against the findings so far. May be NULL. */
    void (*overrule)(Result *result);
} Check;

/* NULL-terminated. */
extern const Check *const all_checks[];

/* NULL if there is none. */
const Check *check_find(const char *id);

/* A set of checks has a bit for each. */
typedef uint64_t CheckSet;
CheckSet check_bit(const Check *check);

typedef enum {
    FINDING_NEW,
    FINDING_WAIVED,
    FINDING_IN_BASELINE
} Acceptance;

/* Owns its strings, which may hold any bytes of the user's. */
struct Finding {
    const Check *check;
    Level level;
    Verdict verdict;
    Acceptance acceptance;

    const RuleFile *file; /* that `span` points into; NULL for a finding elsewhere */
    Span span;            /* for a finding elsewhere only the line counts, and may be 0 */
    const Frame *frame;   /* that it is about; may be NULL */
    const Lookup *lookup; /* of that frame; may be NULL */
    char *path;           /* of a finding elsewhere, such as in a script; else NULL */
    char *subject;        /* by which a baseline names a finding elsewhere; may be NULL */

    Reason reason; /* what is wrong */
    Reason cause;  /* findings of one check and file that share it are shown together; or none */
    GArray *notes; /* Reason: the evidence; may be NULL */
    Reason help;   /* what to do, or what would settle the doubt; or none */

    Reason step;  /* what would settle it, where that is more exact than the help; or none */
    Reason aside; /* what sets it apart from others of its cause; or none */

    /* What it proposes. Only the gate lets any of that be done. */
    DropGround drop;
    HideGround hide;
    char *suggestion; /* the line or lines as they should read; may be NULL */
    GArray *edits;    /* Edit; may be NULL. After the gate, only those that it has admitted */
    Reason summary;   /* the change in a few words, where `reason` does not say it well; or none */
    Reason refusal;   /* the gate's; or none */
    const NearMiss *miss; /* whose reports the edits are to match; may be NULL */
    bool is_mendable;     /* a repair may exist that is not offered, so the rule is not removed */

    bool is_settled;           /* it leaves a person nothing to do about this rule */
    bool exceeds_binaries;     /* by themselves they would only leave the name in doubt */
    bool postdates_baseline;   /* so does the commit that it is about */
    bool is_stale_in_binaries; /* the name would be gone or likely gone, were there no sources */
};

/* With the check's level and verdict. */
Finding *finding_new(const Check *check, Span span, Reason reason);
void finding_free(Finding *finding);

/* One that lies in no rule file. Copies `path`. */
Finding *finding_new_elsewhere(const Check *check, const char *path, unsigned line, Reason reason);

/* Tells it from its rule's other findings of that check, on any line. The caller frees. */
char *finding_subject(const Finding *finding);

const char *finding_path(const Finding *finding);

/* A note of REASON_NONE is left out. */
void finding_note(Finding *finding, Reason note);
void finding_help(Finding *finding, Reason help);
void finding_cause(Finding *finding, Reason cause);
