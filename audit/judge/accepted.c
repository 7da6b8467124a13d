/* Which findings a user's waivers, baseline and levels accept. */
#include "gate.h"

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

Acceptance acceptance_of(const Result *result, CheckSet waived, const Finding *finding)
{
    waived |= result->policy->off;
    for (unsigned i = 0; waived >> i; i++)
        if ((waived >> i & 1) && waiver_accepts(all_checks[i], finding))
            return FINDING_WAIVED;
    FOR_EACH (const BaselineEntry, entry, result->facts->baseline)
        if (baseline_entry_accepts(entry, finding))
            return FINDING_IN_BASELINE;
    return FINDING_NEW;
}

/*
 * Someone has decided to live with a finding that a change would do away with; or that it would
 * bring back as news, since a baseline knows a rule by what it says.
 */
static bool protects_rule(const Finding *finding)
{
    return finding->acceptance != FINDING_NEW &&
           (finding->verdict != VERDICT_LIVE ||
            (finding->acceptance == FINDING_IN_BASELINE && finding->suggestion));
}

/* A baseline only puts a decision off, and --retired is that decision. */
bool rule_is_protected(const Result *result)
{
    const Finding *retired = result_finding(result, &check_retired);
    if (retired && retired->acceptance == FINDING_NEW &&
        !first_finding(result->findings, finding_is_waived))
        return false;
    return first_finding(result->findings, protects_rule) ||
           first_finding(result->overruled, protects_rule);
}
