/* Gathers what is known of each logged cause, and has the rules that could be written audited. */
#include "batch.h"

/* The first rule that matches each report, and that nearly does. */
typedef struct {
    GHashTable *covering;   /* LoggedReport * to Result * */
    GHashTable *near;       /* to Listed * */
    GPtrArray *all_covered; /* LoggedReport * */
} RulesOfReports;

static void note_rule(RulesOfReports *rules, const Result *result)
{
    FOR_EACH (LoggedReport, report, result->facts->logs.matched) {
        if (g_hash_table_contains(rules->covering, report))
            continue;
        g_hash_table_insert(rules->covering, report, (void *)result);
        g_ptr_array_add(rules->all_covered, report);
    }
    FOR_EACH (const Finding, finding, result->findings) {
        const NearMiss *miss = finding->miss;
        FOR_EACH (LoggedReport, report, miss && !miss->is_faint ? miss->reports : NULL)
            if (finding->edits || !g_hash_table_contains(rules->near, report))
                g_hash_table_insert(rules->near, report,
                                    g_memdup2(&(Listed){result, finding}, sizeof(Listed)));
    }
}

static CauseFacts uncovered_facts(const CauseShare *share, const RulesOfReports *rules)
{
    const Listed *near = g_hash_table_lookup(rules->near, share->first) ?: &(Listed){0};
    return (CauseFacts){share, NULL, near->result, near->finding, g_ptr_array_new()};
}

static void cause_facts_clear(void *facts)
{
    g_clear_pointer(&((CauseFacts *)facts)->proposed, g_ptr_array_unref);
}

/* The project's own come first, and then those that no rule covers. */
static int compare_urgency(const void *left, const void *right)
{
    const CauseFacts *a = left, *b = right;
    return COMPARE(b->share->first->cause->origin == ORIGIN_OWN,
                   a->share->first->cause->origin == ORIGIN_OWN)
               ?: COMPARE(a->covering != NULL, b->covering != NULL);
}

static GArray *gather_causes(Report *report, const GArray *uncovered)
{
    g_autoptr(GHashTable) covering = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) near = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) all_covered = g_ptr_array_new();
    RulesOfReports rules = {covering, near, all_covered};
    FOR_EACH (const Result, result, report->results)
        note_rule(&rules, result);
    report->covered = share_by_cause(all_covered);

    GArray *all = ARRAY_OF(CauseFacts, cause_facts_clear);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    FOR_EACH (const CauseShare, share, uncovered) {
        g_hash_table_add(listed, (void *)share->first->cause);
        CauseFacts facts = uncovered_facts(share, &rules);
        g_array_append_val(all, facts);
    }
    FOR_EACH (const CauseShare, share, report->witnesses.are_rules_edited ? NULL : report->covered)
        if (!g_hash_table_contains(listed, share->first->cause))
            g_array_append_val(all,
                               ((CauseFacts){share, g_hash_table_lookup(covering, share->first)}));
    g_array_sort(all, compare_urgency);
    return all;
}

static unsigned count_advised(const Report *report, const GArray *all)
{
    return MIN(all->len, report->witnesses.advised_causes ?: all->len);
}

static void find_patterns(const Report *report, const GArray *all)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new();
    for (unsigned i = 0; i < count_advised(report, all); i++)
        g_ptr_array_extend(reports, g_array_index(all, CauseFacts, i).share->reports, NULL, NULL);
    logs_find_patterns(report->witnesses.logs, reports);
}

/* All the rules for one tool are audited together, as one file. */
static void propose_rules(Report *report, GArray *all, Tool tool)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree size_t *ends = g_new0(size_t, all->len);
    for (unsigned i = 0; i < count_advised(report, all); i++) {
        const CauseFacts *facts = &g_array_index(all, CauseFacts, i);
        CauseShare share = *facts->share;
        share.leak_kinds = leak_kinds_in_any_run(share.leak_kinds);
        bool is_wanted = facts->proposed && share.first->tool == tool;
        g_autofree char *name = is_wanted ? cause_name(&share) : NULL;
        g_autofree char *rules = is_wanted ? cause_rule(&share, name) : NULL;
        ends[i] = g_string_append(text, rules ?: "")->len;
    }
    if (text->len == 0)
        return;
    RuleFile *file = rule_file_parse("", text->str, text->len, (RuleReading){tool});
    Report *audited = audit_new_rules(report, file);
    g_ptr_array_add(((Batch *)audited->batches->pdata[0])->files, file);
    g_ptr_array_add(report->proposals, audited);
    unsigned cause = 0;
    FOR_EACH (Result, result, audited->results) {
        while (ends[cause] <= result->rule->span.start)
            cause++;
        g_ptr_array_add(g_array_index(all, CauseFacts, cause).proposed, result);
    }
}

void examine_causes(Report *report, const LogReplay *replay)
{
    g_autoptr(GArray) all = gather_causes(report, log_replay_uncovered(replay));
    report->proposals = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    find_patterns(report, all);
    for (unsigned tool = TOOL_NONE + 1; tool < TOOL_COUNT; tool++)
        propose_rules(report, all, (Tool)tool);
    report->causes = judge_causes(all);
    FOR_EACH (const CauseResult, cause, report->causes)
        if (!cause->is_covered)
            g_ptr_array_add(report->findings, cause->finding);
}
