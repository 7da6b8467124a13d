/* Which findings fail the run. */
#include "audit/triage.h"

bool finding_fails(const Finding *finding, FailOn fail_on)
{
    return !fail_on.never && finding->acceptance == FINDING_NEW && finding->level >= fail_on.level;
}

static bool any_fails(const GPtrArray *findings, FailOn fail_on)
{
    FOR_EACH (Finding, finding, findings)
        if (finding_fails(finding, fail_on))
            return true;
    return false;
}

bool report_fails(const Report *report, FailOn fail_on)
{
    bool fails = any_fails(report->findings, fail_on);
    for (unsigned i = 0; i < report->results->len && !fails; i++)
        fails = any_fails(((const Result *)report->results->pdata[i])->findings, fail_on);
    return fails;
}
