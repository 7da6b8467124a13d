/* Which findings a user's waivers, baseline and levels accept. */
#include "common.h"

#include <string.h>

/* How strongly a check says that a name is no more; 0 for a check about something else. */
static unsigned weight_of(const Check *check)
{
    const Check *const ladder[] = {&check_in_source, &check_hidden, &check_likely_gone,
                                   &check_gone};
    for (unsigned i = 0; i < G_N_ELEMENTS(ladder); i++)
        if (ladder[i] == (check == &check_absent ? &check_hidden : check))
            return i + 1;
    return 0;
}

/* What was accepted stays so while the witnesses change, unless the binaries come to say worse. */
bool waiver_accepts(const Check *check, const Finding *finding)
{
    unsigned weight = weight_of(
        finding->exceeds_binaries ? &check_hidden : finding->check->formerly ?: finding->check);
    return check == finding->check || (weight > 0 && weight_of(check) >= weight);
}

bool baseline_entry_accepts(const BaselineEntry *entry, const Finding *finding)
{
    /* What compares two runs is news each time. */
    if (!waiver_accepts(entry->check, finding) || (finding->check->needs & INPUT_SINCE))
        return false;
    /* Which of a rule's frames a doubt is about depends on the witnesses. */
    if ((finding->exceeds_binaries && !finding->postdates_baseline) ||
        (weight_of(finding->check) && finding->check->verdict == VERDICT_DORMANT))
        return true;
    g_autofree char *raw = finding_subject(finding);
    g_autofree char *subject = raw ? valid_text(raw) : NULL;
    return g_strcmp0(entry->subject, subject) == 0;
}

static Acceptance acceptance_of(const Result *result, CheckSet waived, const Finding *finding)
{
    waived |= result->policy->off;
    for (unsigned i = 0; waived >> i; i++)
        if ((waived >> i & 1) && waiver_accepts(all_checks[i], finding))
            return FINDING_WAIVED;
    const GArray *entries = result->facts->baseline;
    FOR_EACH (const BaselineEntry, entry, entries)
        if (baseline_entry_accepts(entry, finding))
            return FINDING_IN_BASELINE;
    return FINDING_NEW;
}

static void mark_each(const Result *result, CheckSet waived, const GPtrArray *findings)
{
    FOR_EACH (Finding, finding, findings)
        finding->acceptance = acceptance_of(result, waived, finding);
}

void mark_accepted(Result *result, CheckSet waived)
{
    mark_each(result, waived, result->findings);
    mark_each(result, waived, result->overruled);
    Finding *regressed = result_finding(result, &check_regressed);
    if (regressed && regressed->acceptance == FINDING_NEW)
        regressed->acceptance = finding_behind_verdict(result)->acceptance;
}
