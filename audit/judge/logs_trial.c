/* A repair is replayed on the logs: it must match what it was meant for, and nothing else. */
#include "logs.h"

#include <string.h>

static const char REASON_REPAIR_HIDES_OTHER[] =
    "the repair is not offered, as it would also hide {report}";
static const char REASON_REPAIR_MISSES[] =
    "the repair is not offered, as it would not match {report}";

static void add_all(GHashTable *set, const GPtrArray *reports)
{
    for (unsigned i = 0; i < reports->len; i++)
        g_hash_table_add(set, reports->pdata[i]);
}

/* LoggedReport *: those that the near misses of this finding, or else of its rule, are about. */
static GPtrArray *near_reports(const Result *result, const Finding *finding)
{
    GPtrArray *reports = g_ptr_array_new();
    for (unsigned i = 0; i < result->findings->len; i++) {
        const Finding *each = finding_at(result, i);
        if (each->check == &check_near_miss &&
            (each == finding || finding->check != &check_near_miss))
            g_ptr_array_extend(reports, each->reason.miss->reports, NULL, NULL);
    }
    return reports;
}

/* A report that the repair had to match, and does not; NULL if there is none. */
static const LoggedReport *find_missed(const Result *result, const Finding *finding,
                                       const GPtrArray *near, GHashTable *tried)
{
    const GPtrArray *matched = result->facts->logs.matched;
    bool is_narrowing = finding->placement == PLACE_INSTEAD;
    bool may_let_go = finding->help.sentence == REASON_ADD_TWIN ||
                      (finding->check == &check_too_broad && !is_narrowing);
    for (unsigned i = 0; i < matched->len && !may_let_go; i++) {
        const LoggedReport *report = matched->pdata[i];
        if (!g_hash_table_contains(tried, report) &&
            (!is_narrowing || cause_is_third_party(report->cause)))
            return report;
    }
    /* What revives a rule must lead it to a report that it was meant for, if one is known. */
    if (finding->check != &check_near_miss && finding->verdict == VERDICT_LIVE)
        return NULL;
    for (unsigned i = 0; i < near->len; i++)
        if (g_hash_table_contains(tried, near->pdata[i]))
            return NULL;
    return near->len > 0 ? near->pdata[0] : NULL;
}

/* The causes (Cause *) whose reports the repair may match, though no rule does now. */
static GHashTable *allowed_causes(const Result *result, const Finding *finding,
                                  const GPtrArray *near)
{
    GHashTable *causes = g_hash_table_new(NULL, NULL);
    const GArray *shares = result->facts->logs.causes;
    for (unsigned i = 0; i < near->len; i++)
        g_hash_table_add(causes, (void *)((const LoggedReport *)near->pdata[i])->cause);
    for (unsigned i = 0; i < shares->len && finding->placement == PLACE_INSTEAD; i++)
        g_hash_table_add(causes, (void *)g_array_index(shares, CauseShare, i).first->cause);
    return causes;
}

/* A report that the repair matches, and was not meant to; NULL if there is none. */
static const LoggedReport *find_stray(const Result *result, const Finding *finding,
                                      const GPtrArray *near)
{
    const Facts *facts = result->facts;
    /* Without its slip the rule says just what its author meant, however much that is. */
    if (finding->check == &check_syntax || finding->check == &check_dead_pattern)
        return NULL;
    g_autoptr(GHashTable) allowed = allowed_causes(result, finding, near);
    g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
    add_all(matched, facts->logs.matched);
    /* A dead rule has no report to go by. A single fault behind the new name will have been its. */
    bool takes_one_fault = near->len == 0 && finding->verdict != VERDICT_LIVE;
    bool names_library = finding->frame && strstr(finding->frame->pattern, ".so");
    for (unsigned i = 0; i < facts->trial->facts->len; i++) {
        const GPtrArray *reports = ((const Facts *)facts->trial->facts->pdata[i])->logs.matched;
        for (unsigned n = 0; n < reports->len; n++) {
            const LoggedReport *report = reports->pdata[n];
            if (finding->placement == PLACE_INSTEAD && report->cause->origin == ORIGIN_OWN)
                return report;
            if (g_hash_table_contains(matched, report) || facts->logs.is_covered[report->index] ||
                g_hash_table_contains(allowed, report->cause) ||
                (names_library && takes_one_fault && cause_is_third_party(report->cause)))
                continue;
            if (!takes_one_fault || g_hash_table_size(allowed) > 0)
                return report;
            g_hash_table_add(allowed, (void *)report->cause);
        }
    }
    return NULL;
}

bool trial_fits_logs(const Result *result, Finding *finding)
{
    const Facts *facts = result->facts;
    if (!facts->logs.has_log)
        return true;
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < facts->trial->facts->len; i++)
        add_all(tried, ((const Facts *)facts->trial->facts->pdata[i])->logs.matched);
    g_autoptr(GPtrArray) near = near_reports(result, finding);
    const LoggedReport *stray = find_stray(result, finding, near);
    const LoggedReport *missed = stray ? NULL : find_missed(result, finding, near, tried);
    if (stray || missed)
        finding_note(finding, REASON(stray ? REASON_REPAIR_HIDES_OTHER : REASON_REPAIR_MISSES,
                                     .report = stray ?: missed));
    return !stray && !missed;
}
