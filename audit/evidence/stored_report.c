#include "stored_report.h"

#include "audit/checks.h"
#include "audit/report.h"
#include "audit/text_file.h"
#include "audit/words.h"

#include <string.h>

static bool read_verdict(const json_t *entry, Verdict *verdict)
{
    for (*verdict = VERDICT_LIVE; *verdict <= VERDICT_INVALID; ++*verdict)
        if (g_strcmp0(json_get_text(entry, "verdict"), verdict_id(*verdict)) == 0)
            return true;
    return false;
}

Verdict stored_verdict(const json_t *entry)
{
    Verdict verdict;
    read_verdict(entry, &verdict);
    return verdict;
}

/* The part of an id that repeats of one rule share. */
static char *identity(const char *id)
{
    return g_strndup(id, strcspn(id, "-"));
}

void stored_report_free(StoredReport *stored)
{
    g_hash_table_unref(stored->rules);
    json_decref(stored->root);
    g_free(stored->path);
    g_free(stored);
}

StoredReport *stored_report_load(const char *path, GError **error)
{
    json_t *root = json_file_load(path, "JSON report", REPORT_SCHEMA, "rules", error);
    if (!root)
        return NULL;
    StoredReport *stored = g_new(StoredReport, 1);
    *stored = (StoredReport){g_strdup(path), root,
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    const json_t *rules = json_object_get(root, "rules");
    for (size_t i = 0; i < json_array_size(rules); i++) {
        json_t *entry = json_array_get(rules, i);
        Verdict verdict;
        if (!json_get_text(entry, "id") || !read_verdict(entry, &verdict)) {
            file_error(error, path, "damaged: rule %zu has no \"id\", or no known \"verdict\"",
                       i + 1);
            stored_report_free(stored);
            return NULL;
        }
        char *key = identity(json_get_text(entry, "id"));
        json_t *known = g_hash_table_lookup(stored->rules, key);
        g_hash_table_insert(stored->rules, key,
                            known && stored_verdict(known) <= verdict ? known : entry);
    }
    return stored;
}

const json_t *stored_rule(const StoredReport *stored, const Result *result)
{
    g_autofree char *key = identity(result->id);
    return g_hash_table_lookup(stored->rules, key);
}

bool stored_has_finding(const json_t *entry, const Check *check)
{
    const json_t *findings = json_object_get(entry, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (g_strcmp0(json_get_text(json_array_get(findings, i), "check"), check->id) == 0)
            return true;
    return false;
}

void note_stored_matches(Finding *finding, const char *lead, const json_t *entry)
{
    enum {
        LISTED = 3
    };
    const json_t *matches = json_object_get(entry, "matches");
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (size_t i = 0; i < MIN(json_array_size(matches), LISTED); i++)
        g_ptr_array_add(texts, (char *)(json_string_value(json_array_get(matches, i)) ?: ""));
    g_autofree char *list = words_listed(texts, LISTED, texts->len);
    if (texts->len > 0)
        finding_note(finding, "%s %s", lead, list);
}

Finding *overrule(Result *result, const Check *check, const char *message)
{
    Finding *replacement = NULL;
    result->is_vouched_for = true;
    for (unsigned i = 0; i < result->findings->len;) {
        Finding *finding = result->findings->pdata[i];
        if (finding == replacement || finding->verdict < VERDICT_DORMANT ||
            finding->check == &check_syntax) {
            i++;
            continue;
        }
        replacement =
            replacement ?: result_add_finding(result, check, finding->span, "%s", message);
        finding_note(replacement, "here, %s", finding->message);
        finding_free(g_ptr_array_remove_index(result->findings, i));
    }
    result_settle(result);
    return replacement;
}
