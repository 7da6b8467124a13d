/* New rules are replayed on the logs: they must match what they are for, and no other fault. */
#include "gate.h"
#include "logs.h"

static const char REASON_HIDES_OTHER[] = "it would also hide {report}";
static const char REASON_MISSES[] = "it would not match {report}";

/* LoggedReport *: all that the new rules match, in their order. The caller frees the array. */
static GPtrArray *newly_matched(const Proposal *proposal)
{
    GPtrArray *reports = g_ptr_array_new();
    FOR_EACH (const Result, result, proposal->rules) {
        const LogFacts *logs = &result->facts->logs;
        if (logs->has_log)
            g_ptr_array_extend(reports, logs->matched, NULL, NULL);
    }
    return reports;
}

/* LoggedReport *: those that the change is for. The caller frees the array. */
static GPtrArray *meant_reports(const Proposal *proposal)
{
    GPtrArray *reports = g_ptr_array_new();
    const Result *old = proposal->old;
    if (proposal->drop == DROP_NARROWED) {
        const GPtrArray *matched = old->facts->logs.matched;
        FOR_EACH (LoggedReport, report, matched)
            if (report->cause->origin != ORIGIN_OWN)
                g_ptr_array_add(reports, report);
        return reports;
    }
    /* What revives a rule must lead it to one of its near misses, if it has any. */
    for (unsigned i = 0; i < old->findings->len && !finding_improves(proposal->finding); i++) {
        const Finding *each = finding_at(old, i);
        if (each->meant && (each == proposal->finding || !proposal->finding->meant))
            g_ptr_array_extend(reports, (GPtrArray *)each->meant, NULL, NULL);
    }
    return reports;
}

static GHashTable *set_of(const GPtrArray *reports)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    FOR_EACH (LoggedReport, report, reports)
        g_hash_table_add(set, report);
    return set;
}

/* Narrower rules must match each report that they are for, and a repair one. */
static const LoggedReport *find_missed(const Proposal *proposal, const GPtrArray *meant,
                                       const GPtrArray *matched)
{
    g_autoptr(GHashTable) found = set_of(matched);
    for (unsigned i = 0; i < meant->len; i++) {
        bool is_found = g_hash_table_contains(found, meant->pdata[i]);
        if (proposal->drop == DROP_NARROWED ? !is_found : is_found)
            return is_found ? NULL : meant->pdata[i];
    }
    return proposal->drop == DROP_NARROWED || meant->len == 0 ? NULL : meant->pdata[0];
}

/* A rule for a logged cause may take in other faults of other people's, and none of the project's.
 */
static const LoggedReport *find_own(const Proposal *proposal, const GPtrArray *matched)
{
    FOR_EACH (const LoggedReport, report, matched)
        if (report->cause->origin == ORIGIN_OWN && report->cause != proposal->cause)
            return report;
    return NULL;
}

/* A repair may take in only the fault that its rule was written for. */
static const LoggedReport *find_other(const Proposal *proposal, const GPtrArray *meant,
                                      const GPtrArray *matched)
{
    g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
    FOR_EACH (const LoggedReport, report, meant)
        g_hash_table_add(causes, (void *)report->cause);
    /* A dead rule has no report to go by. A single fault behind the new name will have been its. */
    bool is_unknown = meant->len == 0 && !finding_improves(proposal->finding);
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
    const LoggedReport *missed = find_missed(proposal, meant, matched);
    return REASON(stray    ? REASON_HIDES_OTHER
                  : missed ? REASON_MISSES
                           : REASON_NONE,
                  .report = stray ?: missed);
}
