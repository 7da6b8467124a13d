/* The JSON reports of other runs, for --since and --with. */
#include "audit/evidence.h"

#include "audit/json_file.h"
#include "audit/text_file.h"

#include <string.h>

/* Each table leads from an identity() to a StoredRule. */
struct Evidence {
    EvidenceRequest request;
    GHashTable *earlier;
    GHashTable
        *others; /* only the best entry of each rule, so that memory does not grow with them */
};

static bool read_verdict(const json_t *entry, Verdict *verdict)
{
    for (*verdict = VERDICT_LIVE; *verdict <= VERDICT_INVALID; ++*verdict)
        if (g_strcmp0(json_get_text(entry, "verdict"), verdict_id(*verdict)) == 0)
            return true;
    return false;
}

static StoredFinding read_finding(const json_t *finding, const json_t *rule)
{
    StoredFinding stored = {g_strdup(json_get_text(finding, "check") ?: ""),
                            g_strdup(json_get_text(finding, "message")),
                            g_strdup(json_get_text(finding, "suggestion")), LEVEL_WARNING};
    for (Level level = LEVEL_NOTE; level <= LEVEL_ERROR; level++)
        if (g_strcmp0(json_get_text(finding, "level"), level_id(level)) == 0)
            stored.level = level;
    stored.line = (int64_t)((uint64_t)json_integer_value(json_object_get(finding, "line")) -
                            (uint64_t)json_integer_value(json_object_get(rule, "line")));
    return stored;
}

static void stored_finding_clear(void *data)
{
    StoredFinding *finding = data;
    g_free((char *)finding->check);
    g_free((char *)finding->message);
    g_free((char *)finding->suggestion);
}

bool stored_has_finding(const StoredRule *rule, const char *check)
{
    FOR_EACH (const StoredFinding, finding, rule->findings)
        if (strcmp(finding->check, check) == 0)
            return true;
    return false;
}

static StoredNeed read_need(const StoredRule *rule, const json_t *entry)
{
    if (rule->verdict == VERDICT_LIVE || stored_has_finding(rule, "live-elsewhere"))
        return STORED_LIVE;
    if (json_integer_value(json_object_get(entry, "uses")) > 0 ||
        json_integer_value(json_object_get(entry, "reports")) > 0)
        return STORED_USED;
    /* A baseline only puts a decision off. */
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (g_strcmp0(json_get_text(json_array_get(findings, i), "acceptance"), "baseline") == 0)
            return STORED_UNNEEDED;
    return g_strcmp0(json_get_text(entry, "action"), action_id(ACTION_KEEP)) == 0 ? STORED_KEPT
                                                                                  : STORED_UNNEEDED;
}

static StoredRule *read_rule(const char *path, const json_t *entry, Verdict verdict)
{
    StoredRule *rule = g_new(StoredRule, 1);
    *rule = (StoredRule){.report = path,
                         .verdict = verdict,
                         .findings = ARRAY_OF(StoredFinding, stored_finding_clear),
                         .matches = g_ptr_array_new_with_free_func(g_free),
                         .match_count = json_integer_value(json_object_get(entry, "match_count")),
                         .report_count = 1,
                         .repaired = g_strdup(json_get_text(entry, "repaired")),
                         .repaired_in = path};
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        StoredFinding finding = read_finding(json_array_get(findings, i), entry);
        g_array_append_val(rule->findings, finding);
    }
    const json_t *matches = json_object_get(entry, "matches");
    for (size_t i = 0; i < json_array_size(matches); i++)
        g_ptr_array_add(rule->matches,
                        g_strdup(json_string_value(json_array_get(matches, i)) ?: ""));
    rule->need = read_need(rule, entry);
    return rule;
}

static void stored_rule_free(void *data)
{
    StoredRule *rule = data;
    g_array_unref(rule->findings);
    g_ptr_array_unref(rule->matches);
    g_free(rule->repaired);
    g_free(rule);
}

/* The part of an id that repeats of one rule share. */
static char *identity(const char *id)
{
    return g_strndup(id, strcspn(id, "-"));
}

static const StoredRule *find_rule(GHashTable *rules, const char *id)
{
    g_autofree char *key = identity(id);
    return g_hash_table_lookup(rules, key);
}

static bool read_report(const char *path, GHashTable *rules, GError **error)
{
    json_auto_t *root = json_file_load(path, "JSON report", REPORT_SCHEMA, "rules", error);
    const json_t *entries = json_object_get(root, "rules");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *id = json_get_text(entry, "id");
        Verdict verdict;
        if (!id || !read_verdict(entry, &verdict))
            return file_error(error, path,
                              "damaged: rule %zu has no \"id\", or no known \"verdict\"", i + 1);
        const StoredRule *known = find_rule(rules, id);
        if (!known || verdict < known->verdict)
            g_hash_table_insert(rules, identity(id), read_rule(path, entry, verdict));
    }
    return root != NULL;
}

static bool is_better(const StoredRule *rule, const StoredRule *than)
{
    return rule->need != than->need ? rule->need > than->need
                                    : than->need != STORED_LIVE && rule->verdict < than->verdict;
}

/* Moves the entry into the table `merged` if it is the better one, and says so. */
static gboolean take_if_better(void *key, void *entry, void *merged)
{
    StoredRule *rule = entry, *known = g_hash_table_lookup(merged, key);
    bool is_taken = !known || is_better(rule, known);
    if (known) {
        StoredRule *best = is_taken ? rule : known, *lesser = is_taken ? known : rule;
        best->report_count = known->report_count + 1;
        if (!best->repaired) {
            best->repaired = g_steal_pointer(&lesser->repaired);
            best->repaired_in = lesser->repaired_in;
        }
    }
    if (is_taken)
        g_hash_table_insert(merged, key, rule);
    return is_taken;
}

Evidence *evidence_load(const EvidenceRequest *request, GError **error)
{
    g_autoptr(Evidence) evidence = g_new(Evidence, 1);
    *evidence =
        (Evidence){*request, STRING_TABLE(stored_rule_free), STRING_TABLE(stored_rule_free)};
    if (request->since && !read_report(request->since, evidence->earlier, error))
        return NULL;
    for (char **path = request->with; path && *path; path++) {
        g_autoptr(GHashTable) rules = STRING_TABLE(stored_rule_free);
        if (!read_report(*path, rules, error))
            return NULL;
        g_hash_table_foreach_steal(rules, take_if_better, evidence->others);
    }
    return g_steal_pointer(&evidence);
}

void evidence_free(Evidence *evidence)
{
    g_hash_table_unref(evidence->earlier);
    g_hash_table_unref(evidence->others);
    g_free(evidence);
}

const EvidenceRequest *evidence_request(const Evidence *evidence)
{
    return &evidence->request;
}

const StoredRule *evidence_earlier(const Evidence *evidence, const char *id)
{
    return find_rule(evidence->earlier, id);
}

const StoredRule *evidence_elsewhere(const Evidence *evidence, const char *id, bool *is_in_all)
{
    const StoredRule *best = find_rule(evidence->others, id);
    char **paths = evidence->request.with;
    *is_in_all = (best ? best->report_count : 0) == (paths ? g_strv_length(paths) : 0);
    return best;
}
