#include "batch.h"

#include "audit/checks.h"

enum {
    ID_DIGITS = 16,
    MOST_TRIALS = 6, /* of one rule, each of the repair that the last brought to light */
};

/* Rules that mean the same are told apart by their order. */
static char *rule_id(const Rule *rule, GHashTable *seen)
{
    g_autofree char *meaning = rule_meaning(rule);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, meaning, -1);
    digest[ID_DIGITS] = '\0';
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, digest)) + 1;
    char *id = count > 1 ? g_strdup_printf("%s-%u", digest, count) : g_strdup(digest);
    g_hash_table_insert(seen, digest, GUINT_TO_POINTER(count));
    return id;
}

/* What is known of the user's rules alone, and not of repairs: their file and their history. */
static void add_file_facts(Facts *const *all, unsigned count, const Evidence *evidence)
{
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    for (unsigned i = 0; i < count; i++) {
        Facts *facts = all[i];
        facts->id = rule_id(facts->rule, seen);
        facts->earlier = evidence_earlier(evidence, facts->id);
        facts->elsewhere = evidence_elsewhere(evidence, facts->id, &facts->is_in_all_others);
    }
    find_overlaps(all, count);
}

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
    for (unsigned i = 0, first = 0; i < files->len && !is_trial; i++) {
        unsigned count = ((const RuleFile *)files->pdata[i])->rules->len;
        if (count > 0)
            add_file_facts((Facts *const *)batch->facts->pdata + first, count, witnesses->evidence);
        first += count;
    }
    return report;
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
    for (unsigned i = 0; i < report->facts->len; i++)
        g_ptr_array_add(report->results, judge_rule(report->facts->pdata[i], &report->policy));
    return report;
}

/* Gives a Trial to each rule, the user's or a repaired one, whose result asks for one. */
static void open_trials(const Result *result, const Rule *origin, GPtrArray *trials)
{
    for (unsigned i = 0; result->tried && i < result->tried->len; i++)
        open_trials(result->tried->pdata[i], origin, trials);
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

/* Both the facts and the trials are in the order of their files. */
static void compare_with_files(const Report *report, const GPtrArray *trials)
{
    Trial *const *all = (Trial *const *)trials->pdata;
    for (unsigned i = 0, first = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        unsigned start = next;
        while (next < trials->len && all[next]->origin->file == file)
            next++;
        if (next > start)
            find_standing_rules((Facts *const *)report->facts->pdata + first, file->rules->len,
                                all + start, next - start);
        first += file->rules->len;
    }
}

static void hold_trials(Report *report, const GPtrArray *trials)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    FOR_EACH (const Trial, trial, trials)
        g_ptr_array_extend(rules, trial->file->rules, NULL, NULL);
    Batch *batch = batch_gather(rules, &report->witnesses, true);

    g_ptr_array_add(report->batches, batch);
    for (unsigned i = 0, next = 0; i < trials->len; i++) {
        Trial *trial = trials->pdata[i];
        g_ptr_array_add(batch->files, (void *)trial->file);
        for (unsigned n = 0; n < trial->file->rules->len; n++)
            g_ptr_array_add(trial->facts, batch->facts->pdata[next++]);
    }
    compare_with_files(report, trials);
}

/* False if no result asks for a trial. */
static bool try_repairs(Report *report)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new(); /* Result ** */
    for (unsigned i = 0; i < report->results->len; i++) {
        unsigned before = trials->len;
        const Result *result = report->results->pdata[i];
        open_trials(result, result->rule, trials);
        if (trials->len > before)
            g_ptr_array_add(waiting, &report->results->pdata[i]);
    }
    if (trials->len > 0)
        hold_trials(report, trials);
    for (unsigned i = 0; i < waiting->len; i++) {
        void **place = waiting->pdata[i];
        g_autoptr(Result) before = *place;
        *place = judge_rule(before->facts, &report->policy);
    }
    return trials->len > 0;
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
    for (unsigned i = 0; i < report->facts->len; i++)
        g_ptr_array_add(report->results, judge_rule(report->facts->pdata[i], &report->policy));
    for (unsigned round = 0; round < MOST_TRIALS && try_repairs(report);)
        round++;
    find_sites_of_focus(report);
    if (report->witnesses.logs)
        examine_causes(report, ((const Batch *)report->batches->pdata[0])->replay);
}

static void list_some(GArray *list, const Result *result, const GPtrArray *findings,
                      bool with_accepted)
{
    FOR_EACH (Finding, finding, findings) {
        Listed listed = {result, finding};
        if (with_accepted || listed.finding->acceptance == FINDING_NEW)
            g_array_append_val(list, listed);
    }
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
