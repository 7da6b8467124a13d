/* New rules are replayed on the logs: they must match what they are for, and no other fault. */
#include "gate.h"

static const char REASON_HIDES_OTHER[] = "it would also hide {report}";
static const char REASON_MISSES[] = "it would not match {report}";
static const char REASON_ORIGIN_UNKNOWN[] =
    "give the program with --bin, to tell whose code is at fault at {report}";
static const char REASON_STACK_UNTOLD[] = "the stack does not show whose fault {report} is";
static const char REASON_CAUSE_HAS_NO_RULE[] = "no narrow rule can be written for {report}: {name}";

/* LoggedReport *: all that the new rules match, in their order. The caller frees the array. */
static GPtrArray *newly_matched(const Proposal *proposal)
{
    GPtrArray *reports = g_ptr_array_new();
    FOR_EACH (const Result, result, proposal->rules)
        FOR_EACH (LoggedReport, report, result->facts->logs.matched)
            g_ptr_array_add(reports, report);
    return reports;
}

/* LoggedReport *: those that the change is for. The caller frees the array. */
static GPtrArray *meant_reports(const Proposal *proposal)
{
    GPtrArray *reports = g_ptr_array_new();
    const Result *old = proposal->old;
    if (proposal->drop == DROP_NARROWED) {
        FOR_EACH (LoggedReport, report, old->facts->logs.matched)
            if (report->cause->origin != ORIGIN_OWN)
                g_ptr_array_add(reports, report);
        return reports;
    }
    if (proposal->finding->miss) {
        g_ptr_array_extend(reports, proposal->finding->miss->reports, NULL, NULL);
    } else if (!finding_improves(proposal->finding) && result_finding(old, &check_near_miss)) {
        /* What revives a rule must lead it to one of its near misses, shown or not. */
        FOR_EACH (const NearMiss, miss, old->facts->logs.near_misses)
            g_ptr_array_extend(reports, miss->reports, NULL, NULL);
    }
    return reports;
}

/* Narrower rules must match each report that they are for, and a repair one. */
static const LoggedReport *find_missed(const Proposal *proposal, const GPtrArray *meant,
                                       const GPtrArray *matched)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    FOR_EACH (LoggedReport, report, matched)
        g_hash_table_add(found, report);
    const LoggedReport *missed = NULL;
    FOR_EACH (const LoggedReport, report, meant) {
        if (!g_hash_table_contains(found, report))
            missed = missed ?: report;
        else if (proposal->drop != DROP_NARROWED)
            return NULL;
    }
    return missed;
}

/*
 * A rule for a logged cause may take in other people's faults, and none of the project's. One that
 * is added without review may take in none that is in doubt either.
 */
static const LoggedReport *find_own(const Proposal *proposal, const GPtrArray *matched)
{
    bool is_for_others = proposal->cause && cause_is_third_party(proposal->cause);
    FOR_EACH (const LoggedReport, report, matched)
        if (report->cause != proposal->cause &&
            (report->cause->origin == ORIGIN_OWN ||
             (is_for_others && report->doubt && report->cause->origin == ORIGIN_UNKNOWN)))
            return report;
    return NULL;
}

/* A repair may take in only the fault that its rule was written for. */
static const LoggedReport *find_other(const Proposal *proposal, const GPtrArray *meant,
                                      const GPtrArray *matched)
{
    g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
    /* A repair that no report has led to may take in a single fault, which will have been its. */
    bool is_unknown = !proposal->finding->miss && !finding_improves(proposal->finding);
    FOR_EACH (const LoggedReport, report, is_unknown ? NULL : meant)
        g_hash_table_add(causes, (void *)report->cause);
    bool takes_foreign = proposal_has(proposal, HIDE_MOVED_LIBRARY);
    FOR_EACH (const LoggedReport, report, matched) {
        if (proposal->old->facts->logs.is_covered[report->index] ||
            g_hash_table_contains(causes, report->cause) ||
            (takes_foreign && cause_is_third_party(report->cause)))
            continue;
        if (!is_unknown || g_hash_table_size(causes) > 0)
            return report;
        g_hash_table_add(causes, (void *)report->cause);
    }
    return NULL;
}

Reason new_rules_stray(const Proposal *proposal)
{
    bool is_compared = proposal->old && proposal->old->facts->logs.has_log;
    g_autoptr(GPtrArray) matched = newly_matched(proposal);
    g_autoptr(GPtrArray) meant = is_compared ? meant_reports(proposal) : g_ptr_array_new();
    const LoggedReport *stray = !proposal->old || proposal_has(proposal, HIDE_ASKED)
                                    ? find_own(proposal, matched)
                                    : find_other(proposal, meant, matched);
    if (stray)
        return REASON(REASON_HIDES_OTHER, .report = stray);
    const LoggedReport *missed = find_missed(proposal, meant, matched);
    return REASON(missed ? REASON_MISSES : REASON_NONE, .report = missed);
}

Reason doubt_of_narrowing(const Result *result)
{
    Reason doubt = {REASON_NONE};
    FOR_EACH (const CauseShare, share, result->facts->logs.causes) {
        const LoggedReport *report = share->first;
        if (report->cause->origin != ORIGIN_OWN && !report->pattern)
            doubt = REASON(REASON_CAUSE_HAS_NO_RULE, obstacle_to_rule(report).sentence,
                           .report = report);
        else if (report->cause->origin == ORIGIN_UNKNOWN && !doubt.sentence)
            doubt =
                REASON(report->doubt || report->gaps ? REASON_STACK_UNTOLD : REASON_ORIGIN_UNKNOWN,
                       .report = report);
    }
    return doubt;
}
