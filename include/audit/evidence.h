/*
 * What is known from outside this audit: an earlier report, the reports of other platforms, and
 * the logs of real runs. It is read before the scan, so that bad input costs no time.
 */
#pragma once

#include "audit/findings.h"

/* Borrowed. Any pointer may be NULL; the lists are NULL-terminated. */
typedef struct {
    const char *since; /* --since */
    char **with;       /* --with */
    char **logs;       /* --log: files or directories */
} EvidenceRequest;

typedef struct Evidence Evidence;

/*
 * Fails if a file cannot be read, is damaged or is of a newer schema. Copies what it keeps.
 * Appends to `warnings` (char *) for a log that tells nothing.
 */
Evidence *evidence_load(const EvidenceRequest *request, GPtrArray *warnings, GError **error);
void evidence_free(Evidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Evidence, evidence_free)

/*
 * Revises the findings and verdicts. Call it once on each report that audit_run() gives, before
 * levels are configured, findings accepted or repairs planned. An empty request changes nothing.
 */
void evidence_apply(const Evidence *evidence, Report *report);
