/* The heart of the program: rules and objects in, verdicts out. */
#pragma once

#include "audit/findings.h"

/*
 * Resolves and checks `files` (RuleFile *). They and the scope must outlive the report. It may be
 * called again on the same scope, as it is to audit repairs.
 */
Report *audit_run(const GPtrArray *files, Scope *scope, const ResolveSettings *settings);
