/* The steps of triage. Each reports what it holds that covers nothing. */
#pragma once

#include "audit/checks.h"
#include "audit/triage.h"

/* The waivers in the rule files, for report_idle_waivers(). The caller frees. */
GArray *gather_waivers(Report *report);
void report_idle_waivers(Report *report, const GArray *waivers);

void report_idle_replies(Report *report);

void gather_baseline(Report *report, const Baseline *baseline);

/* Accepts the findings that belong to no rule, and so have not been before the judge. */
void accept_outside_rules(Report *report, const Baseline *baseline);
void report_idle_entries(Report *report, const Baseline *baseline);

/* Had the audit what the check needs to find something in this rule? `result` may be NULL. */
bool check_was_possible(const Report *report, const Check *check, const Result *result);
