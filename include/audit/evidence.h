/*
 * What is known from outside this audit: an earlier report, and the reports of other platforms.
 * They are read before the scan, so that bad input costs no time.
 */
#pragma once

#include "audit/rules.h"
#include "audit/verdict.h"

#include <stdint.h>

/* Any string but `check` may be NULL. */
typedef struct {
    const char *check, *message, *suggestion;
    Level level;
    int64_t line; /* counted from the rule's first */
} StoredFinding;

/* What another run, or one that it was told of, says for keeping a rule. From the least. */
typedef enum {
    STORED_UNNEEDED,
    STORED_KEPT,
    STORED_USED, /* by its logs */
    STORED_LIVE,
} StoredNeed;

/* A rule's entry in the JSON report of another run. It belongs to the Evidence. */
typedef struct {
    const char *report; /* the path of that */
    Verdict verdict;
    GArray *findings;   /* StoredFinding */
    GPtrArray *matches; /* char *: a few */
    int64_t match_count;
    StoredNeed need;
    unsigned report_count;   /* how many of the merged reports have the rule */
    char *repaired;          /* the rule as the patch of one of them has it; may be NULL */
    const char *repaired_in; /* the path of that one */
} StoredRule;

bool stored_has_finding(const StoredRule *rule, const char *check);

/* Borrowed. Any pointer may be NULL; the list is NULL-terminated. */
typedef struct {
    const char *since; /* --since */
    char **with;       /* --with */
} EvidenceRequest;

typedef struct Evidence Evidence;

/*
 * Fails if a file cannot be read, is damaged or is of a newer schema. The request's contents must
 * outlive it.
 */
Evidence *evidence_load(const EvidenceRequest *request, GError **error);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

const EvidenceRequest *evidence_request(const Evidence *evidence);

/* The --since report's entry for the rule with this id, in whichever file; NULL if it has none. */
const StoredRule *evidence_earlier(const Evidence *evidence, const char *id);

/* Likewise, the best in the --with reports. */
const StoredRule *evidence_elsewhere(const Evidence *evidence, const char *id, bool *is_in_all);
