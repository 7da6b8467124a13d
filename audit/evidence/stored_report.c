#include "stored_report.h"

#include "audit/json_file.h"
#include "audit/text_file.h"

#include <string.h>

struct StoredReport {

    GHashTable *rules; /* an identity to a StoredRule */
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

static bool is_better(const StoredRule *rule, const StoredRule *than)
{
    return rule->need != than->need ? rule->need > than->need
                                    : than->need != STORED_LIVE && rule->verdict < than->verdict;
}

static StoredRule *read_rule(const char *path, const json_t *entry, Verdict verdict)
{
    StoredRule *rule = g_new(StoredRule, 1);
    *rule = (StoredRule){path,
                         verdict,
                         g_array_new(false, false, sizeof(StoredFinding)),
                         g_ptr_array_new_with_free_func(g_free),
                         json_integer_value(json_object_get(entry, "match_count")),
                         .report_count = 1};
    g_array_set_clear_func(rule->findings, stored_finding_clear);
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
    rule->repaired = g_strdup(json_get_text(entry, "repaired"));
    rule->repaired_in = path;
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

StoredReport *stored_report_new(void)
{
    StoredReport *stored = g_new(StoredReport, 1);
    stored->rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, stored_rule_free);
    return stored;
}

void stored_report_free(StoredReport *stored)
{
    g_hash_table_unref(stored->rules);

    g_free(stored);
}

StoredReport *stored_report_load(const char *path, GError **error)
{
    json_auto_t *root = json_file_load(path, "JSON report", REPORT_SCHEMA, "rules", error);
    if (!root)
        return NULL;
    StoredReport *stored = stored_report_new();
    const json_t *rules = json_object_get(root, "rules");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        const json_t *entry = json_array_get(rules, i);
        const char *id = json_get_text(entry, "id");
        Verdict verdict;
        if (!id || !read_verdict(entry, &verdict)) {
            file_error(error, path, "damaged: rule %zu has no \"id\", or no known \"verdict\"",
                       i + 1);
            stored_report_free(stored);
            return NULL;
        }
        const StoredRule *known = stored_rule(stored, id);
        if (!known || verdict < known->verdict)
            g_hash_table_insert(stored->rules, identity(id), read_rule(path, entry, verdict));
    }
    return stored;
}

void stored_report_merge(StoredReport *merged, StoredReport *other)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, other->rules);
    for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
        StoredRule *rule = value, *known = g_hash_table_lookup(merged->rules, key);
        if (known)
            rule->report_count = known->report_count += rule->report_count;
        StoredRule *best = !known || is_better(rule, known) ? rule : known;
        StoredRule *lesser = best == rule ? known : rule;
        if (lesser && !best->repaired) {
            best->repaired = g_steal_pointer(&lesser->repaired);
            best->repaired_in = lesser->repaired_in;
        }
        if (best == rule) {
            g_hash_table_iter_steal(&each);
            g_hash_table_insert(merged->rules, key, rule);
        }
    }
    stored_report_free(other);
}

const StoredRule *stored_rule(const StoredReport *stored, const char *id)
{
    g_autofree char *key = identity(id);
    return g_hash_table_lookup(stored->rules, key);
}

bool stored_has_finding(const StoredRule *rule, const char *check)
{
    for (unsigned i = 0; i < rule->findings->len; i++)
        if (strcmp(g_array_index(rule->findings, StoredFinding, i).check, check) == 0)
            return true;
    return false;
}
