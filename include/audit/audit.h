/* Puts rules to the witnesses, and their facts to the judge. Reports only read what comes of it. */
#pragma once

#include "audit/causes.h"

/* All borrowed, and must outlive the report. They may serve several audits. */
typedef struct {
    Scope *scope;
    ResolveSettings settings;
    const Evidence *evidence;
    Sources *sources;      /* NULL with --no-source */
    History *history;      /* likewise */
    Logs *logs;            /* NULL without --log */
    bool are_rules_edited; /* since the logged runs, which so cannot have had the new ones */
    /* Rules are tried for only so many causes, if the advice for no more is read; 0 for all. */
    unsigned advised_causes;
    bool are_rules_from_logs; /* so their stacks can happen, and the code need not be read */
} Witnesses;

typedef struct {
    Witnesses witnesses;
    Policy policy;
    const Scope *scope;
    unsigned inputs;     /* Input bits */
    GPtrArray *files;    /* const RuleFile *, borrowed from the caller of the audit */
    GPtrArray *scripts;  /* char *, borrowed: the paths of those whose wiring was read */
    GPtrArray *facts;    /* Facts *, by file and line */
    GPtrArray *results;  /* Result *, likewise; empty until they are judged */
    GPtrArray *findings; /* Finding *: those that belong to no rule */
    GArray *sites;       /* SiteGroup: what a too-broad rule in focus covers; may be NULL */
    /* With logs; else NULL. */
    GArray *causes;       /* CauseResult, the most pressing first */
    GArray *covered;      /* CauseShare: of the reports that rules match */
    GPtrArray *proposals; /* Report *: the audits of the rules that could be written */
    GPtrArray *batches;   /* own what the facts point to */
} Report;

/* Gathers the facts of `files` (RuleFile *), which must outlive the report. */
Report *audit_gather(const GPtrArray *files, const Witnesses *witnesses);

/* Judges each rule, and has the witnesses try each repair that the judge asks about. */
void audit_judge(Report *report, const Policy *policy);

/*
 * Puts rules that are in no file yet to the witnesses of `audit`. The results are for
 * gate_new_rule(), in the order of the rules. `file` must outlive the report.
 */
Report *audit_new_rules(const Report *audit, const RuleFile *file);

typedef struct {
    const Result *result; /* NULL for a finding that belongs to no rule */
    const Finding *finding;
} Listed;

/* Listed: those of each rule in turn, then those of none. The caller frees. */
GArray *list_findings(const Report *report, bool with_accepted);

void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)
