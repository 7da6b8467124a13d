/* The steps of triage. Each reports what it holds that covers nothing. */
#pragma once

#include "audit/checks.h"
#include "audit/triage.h"

void apply_waivers(Report *report);
void apply_baseline(Report *report, const Baseline *baseline);

/* Had the audit what the check needs to find something in this rule? `result` may be NULL. */
bool check_was_possible(const Report *report, const Check *check, const Result *result);
