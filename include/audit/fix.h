/* Carries out what the judge has decided: plans, shows and applies the changes to rule files. */
#pragma once

#include "audit/audit.h"

#include <stdio.h>

/* All that a run does with `files` (RuleFile *): facts, judge and triage. */
typedef Report *(*Auditor)(const GPtrArray *files, void *data);

/* The rule files as their repairs would leave them. Nothing is written until fix_apply(). */
typedef struct Fix Fix;

typedef struct {
    bool unsafe;
    char *const *only; /* --fix-only; may be NULL */
    Auditor audit;
    void *data;
    char *const *paths; /* that the user named; NULL for the current folder */
    bool add_rules;     /* for the logged causes that are other people's */
} FixRequest;

/*
 * `report` came from the request's auditor, and must outlive the fix. The repaired texts are
 * audited and repaired again until nothing changes. Fails if `only` names no rule or check, or if
 * new rules have no file to go to.
 */
Fix *fix_plan(const Report *report, const FixRequest *request, GError **error);
void fix_free(Fix *fix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fix, fix_free)

/* The audit of the repaired files: what --fix reports, and takes its exit status from. */
const Report *fix_report(const Fix *fix);

/* --diff: a patch, which is empty if there is nothing to do. */
void fix_write_diff(const Fix *fix, bool color, FILE *out);

/* --fix. If one file has changed since it was read or cannot be written, none is touched. */
bool fix_apply(const Fix *fix, GError **error);

/* For standard error: a line for each file that changes, and what --unsafe-fixes would add. */
void fix_write_summary(const Fix *fix, bool applied, FILE *out);
