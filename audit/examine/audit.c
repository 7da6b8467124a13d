/* Gathers the facts of all rules, judges them, and tries the repairs that the judge asks about. */
#include "batch.h"

#include "audit/checks.h"
#include "symtab/parallel.h"

enum {
    MOST_TRIALS = 6, /* of one rule, each of the repair that the last brought to light */
};

static unsigned inputs_of(const Witnesses *witnesses)
{
    const EvidenceRequest *request = evidence_request(witnesses->evidence);
    return (witnesses->scope->objects->len > 0 ? INPUT_BINARIES : 0) |
           (request->since ? INPUT_SINCE : 0) | (request->with ? INPUT_WITH : 0) |
           (witnesses->logs ? INPUT_LOGS : 0) | (witnesses->sources ? INPUT_SOURCES : 0);
}

static Report *gather(const GPtrArray *files, const Witnesses *witnesses, bool is_trial)
{
    Report *report = g_new(Report, 1);
    *report = (Report){
        .witnesses = *witnesses,
        .scope = witnesses->scope,
        .inputs = inputs_of(witnesses),
        .files = g_ptr_array_new(),
        .scripts = g_ptr_array_new(),
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free),
        .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
        .batches = g_ptr_array_new_with_free_func((GDestroyNotify)batch_free),
    };
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    FOR_EACH (RuleFile, file, files) {
        g_ptr_array_add(report->files, file);
        g_ptr_array_extend(rules, file->rules, NULL, NULL);
    }
    Batch *batch = batch_gather(rules, witnesses, is_trial);
    g_ptr_array_add(report->batches, batch);
    report->witnesses.settings.earlier = batch->resolver;
    report->facts = batch->facts;
    return report;
}

static void judge_if_due(unsigned index, void *data)
{
    Report *report = data;
    if (!report->results->pdata[index])
        report->results->pdata[index] = judge_rule(report->facts->pdata[index], &report->policy);
}

/* Judges each rule that has no result. The judge is pure, so any thread may. */
static void judge_rules(Report *report)
{
    g_ptr_array_set_size(report->results, (int)report->facts->len);
    parallel_for_small(report->facts->len, report->scope->request.jobs, judge_if_due, report);
}

Report *audit_gather(const GPtrArray *files, const Witnesses *witnesses)
{
    return gather(files, witnesses, false);
}

Report *audit_new_rules(const Report *audit, const RuleFile *file)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, (void *)file);
    Witnesses witnesses = audit->witnesses;
    witnesses.are_rules_from_logs = true;
    Report *report = gather(files, &witnesses, true);
    report->policy = audit->policy;
    judge_rules(report);
    return report;
}

/* Gives a Trial to each rule, the user's or a repaired one, whose result asks for one. */
static void open_trials(const Result *result, const Rule *origin, GPtrArray *trials)
{
    FOR_EACH (const Result, tried, result->tried)
        open_trials(tried, origin, trials);
    if (!result->untried)
        return;
    const RuleFile *file = result->rule->file;
    Trial *trial = ((Facts *)result->facts)->trial = g_new0(Trial, 1);
    trial->file =
        rule_file_parse(file->path, result->untried->str, result->untried->len, file->reading);
    trial->facts = g_ptr_array_new();
    trial->origin = origin;
    g_ptr_array_add(trials, trial);
}

static void hold_trials(Report *report, const GPtrArray *trials)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    FOR_EACH (const Trial, trial, trials)
        g_ptr_array_extend(rules, trial->file->rules, NULL, NULL);
    Batch *batch = batch_gather(rules, &report->witnesses, true);
    g_ptr_array_add(report->batches, batch);
    const Batch *audited = report->batches->pdata[0];
    unsigned next = 0;
    FOR_EACH (Trial, trial, trials) {
        const RuleIndex *index = g_hash_table_lookup(audited->indexes, trial->origin->file);
        g_ptr_array_add(batch->files, (void *)trial->file);
        while (trial->facts->len < trial->file->rules->len) {
            Facts *facts = batch->facts->pdata[next++];
            facts->stands_as = rule_index_find_standing(index, facts, trial->origin);
            g_ptr_array_add(trial->facts, facts);
        }
    }
}

/* False if no result asks for a trial. */
static bool try_repairs(Report *report)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (unsigned i = 0; i < report->results->len; i++) {
        unsigned before = trials->len;
        const Result *result = report->results->pdata[i];
        open_trials(result, result->rule, trials);
        if (trials->len > before)
            result_free(g_steal_pointer(&report->results->pdata[i]));
    }
    if (trials->len == 0)
        return false;
    hold_trials(report, trials);
    judge_rules(report);
    return true;
}

/* This reads the code of every object, and so is done for --why alone. */
static void find_sites_of_focus(Report *report)
{
    const Batch *batch = report->batches->pdata[0];
    FOR_EACH (const Result, result, report->results) {
        const Finding *broad = result_finding(result, &check_too_broad);
        if (result->rule == report->witnesses.settings.focus && broad && broad->lookup &&
            rule_is_leak(result->rule))
            report->sites = find_allocation_sites(
                batch->resolver,
                &result->facts->resolution->frames[broad->frame - rule_frame(result->rule, 0)]);
    }
}

void audit_judge(Report *report, const Policy *policy)
{
    report->policy = *policy;
    judge_rules(report);
    for (unsigned round = 0; round < MOST_TRIALS && try_repairs(report);)
        round++;
    find_sites_of_focus(report);
    if (report->witnesses.logs)
        examine_causes(report, ((const Batch *)report->batches->pdata[0])->replay);
}

static void list_some(GArray *list, const Result *result, const GPtrArray *findings,
                      bool with_accepted)
{
    FOR_EACH (Finding, finding, findings)
        if (with_accepted || finding->acceptance == FINDING_NEW)
            g_array_append_val(list, ((Listed){result, finding}));
}

GArray *list_findings(const Report *report, bool with_accepted)
{
    GArray *list = ARRAY_OF(Listed, NULL);
    FOR_EACH (const Result, result, report->results)
        list_some(list, result, result->findings, with_accepted);
    list_some(list, NULL, report->findings, with_accepted);
    return list;
}

void report_free(Report *report)
{
    g_clear_pointer(&report->sites, g_array_unref);
    g_clear_pointer(&report->causes, g_array_unref);
    g_clear_pointer(&report->covered, g_array_unref);
    g_clear_pointer(&report->proposals, g_ptr_array_unref);
    g_ptr_array_unref(report->findings);
    g_ptr_array_unref(report->results);
    g_ptr_array_unref(report->batches);
    g_ptr_array_unref(report->files);
    g_ptr_array_unref(report->scripts);
    g_free(report);
}
