/*
 * A baseline is JSON with one accepted finding on each line. An entry names no line, message or
 * absolute path, so it outlasts moved lines, upgraded libraries and a moved checkout.
 */
#include "triage_private.h"

#include "../report/json_stream.h"
#include "audit/json_file.h"
#include "audit/text_file.h"

#include <string.h>

enum {
    BASELINE_SCHEMA = 1
};

struct Baseline {
    char *path, *dir;
    json_t *root;
};

static const char *const key_fields[] = {"file", "rule", "check", "subject"};

void baseline_free(Baseline *baseline)
{
    json_decref(baseline->root);
    g_free(baseline->path);
    g_free(baseline->dir);
    g_free(baseline);
}

static const json_t *entries_of(const Baseline *baseline)
{
    return json_object_get(baseline->root, "accepted");
}

Baseline *baseline_load(const char *path, GError **error)
{
    json_t *root = json_file_load(path, "baseline", BASELINE_SCHEMA, "accepted", error);
    if (!root)
        return NULL;
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){g_strdup(path), g_path_get_dirname(path), root};
    for (size_t i = 0; i < json_array_size(entries_of(baseline)); i++)
        for (size_t n = 0; n < G_N_ELEMENTS(key_fields); n++)
            if (!json_get_text(json_array_get(entries_of(baseline), i), key_fields[n])) {
                file_error(error, path, "damaged: entry %zu has no \"%s\"", i + 1, key_fields[n]);
                return NULL;
            }
    return g_steal_pointer(&baseline);
}

/* The caller frees. */
static char *entry_key(const json_t *entry)
{
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(key_fields); i++)
        g_string_append_c(g_string_append(key, json_get_text(entry, key_fields[i])), '\n');
    return g_string_free(key, false);
}

static json_t *entry_for(const char *dir, Listed listed)
{
    g_autofree char *file = path_relative_to(dir, finding_path(listed.finding));
    g_autofree char *subject = finding_subject(listed.finding);
    const Result *result = listed.result;
    return json_pack("{s:o, s:o, s:s, s:o, s:s}", "file", json_text(file), "name",
                     json_text(result ? result->rule->name : ""), "check",
                     listed.finding->check->id, "subject", json_text(subject), "rule",
                     result ? result->id : "");
}

/* What compares two runs is news each time, and an idle waiver is to be deleted. */
static bool may_be_accepted(const Finding *finding)
{
    return finding->acceptance != FINDING_WAIVED && !(finding->check->needs & INPUT_SINCE) &&
           (finding->check != &check_unused_waiver || finding->file);
}

/* The audited files and scripts, as entries name them; and the rules, by file and id. */
static GHashTable *index_audited(const char *dir, const Report *report)
{
    GHashTable *audited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < report->scripts->len; i++)
        g_hash_table_insert(audited, path_relative_to(dir, report->scripts->pdata[i]), NULL);
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        char *path = path_relative_to(dir, file->path);
        for (unsigned n = 0; n < file->rules->len; n++, next++) {
            Result *result = report->results->pdata[next];
            g_hash_table_insert(audited, g_strconcat(path, "\n", result->id, NULL), result);
        }
        g_hash_table_insert(audited, path, NULL);
    }
    return audited;
}

/* Could this audit have found what the entry accepts? */
static bool is_within_audit(const Baseline *baseline, const Report *report, GHashTable *audited,
                            const json_t *entry)
{
    const char *file = json_get_text(entry, "file");
    if (!g_hash_table_contains(audited, file)) {
        /* The rules that are compiled into a program go by PROGRAM(FUNCTION). */
        g_autofree char *name =
            g_strndup(file, g_str_has_suffix(file, ")") ? strcspn(file, "(") : strlen(file));
        g_autofree char *path = g_build_filename(baseline->dir, name, NULL);
        return !g_file_test(path, G_FILE_TEST_EXISTS);
    }
    g_autofree char *key = g_strconcat(file, "\n", json_get_text(entry, "rule"), NULL);
    const Result *result = g_hash_table_lookup(audited, key);
    const Check *check = check_find(json_get_text(entry, "check"));
    return !check || !result || check_was_possible(report, check, result);
}

/* The check whose entry also accepts this one's finding, since that is no worse; may be NULL. */
static const Check *covering_check(const Check *check)
{
    static const Check *const pairs[][2] = {{&check_likely_gone, &check_gone},
                                            {&check_hidden, &check_absent},
                                            {&check_absent, &check_hidden}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][0] == check)
            return pairs[i][1];
    return NULL;
}

void apply_baseline(Report *report, const Baseline *baseline)
{
    const json_t *entries = entries_of(baseline);
    g_autoptr(GHashTable) is_used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(entries); i++)
        g_hash_table_insert(is_used, entry_key(json_array_get(entries, i)), NULL);
    g_autoptr(GArray) list = list_findings(report, true);
    for (unsigned i = 0; i < list->len; i++) {
        Finding *finding = (Finding *)g_array_index(list, Listed, i).finding;
        g_autoptr(json_t) entry = entry_for(baseline->dir, g_array_index(list, Listed, i));
        g_autofree char *key = entry_key(entry);
        if (!g_hash_table_contains(is_used, key) && covering_check(finding->check)) {
            json_object_set_new(entry, "check", json_string(covering_check(finding->check)->id));
            g_free(key);
            key = entry_key(entry);
        }
        if (may_be_accepted(finding) && g_hash_table_contains(is_used, key)) {
            finding->acceptance = FINDING_IN_BASELINE;
            g_hash_table_insert(is_used, g_steal_pointer(&key), finding);
        }
    }

    g_autoptr(GHashTable) audited = index_audited(baseline->dir, report);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_autofree char *key = entry_key(entry);
        if (g_hash_table_lookup(is_used, key) || !is_within_audit(baseline, report, audited, entry))
            continue;
        const char *name = json_get_text(entry, "name");
        Finding *finding = report_add_finding(
            report, &check_unused_waiver, baseline->path, (unsigned)i + 2,
            "the baseline's entry for %s on '%s' in %s covers nothing",
            json_get_text(entry, "check"), name && *name ? name : json_get_text(entry, "subject"),
            json_get_text(entry, "file"));
        finding_help(finding, "write the baseline again with --write-baseline");
    }
}

static void add_line(GHashTable *lines, const json_t *entry)
{
    char *line = json_dumps(entry, JSON_ENSURE_ASCII);
    g_hash_table_add(lines, line);
}

static bool keep_others(const char *path, const Report *report, GHashTable *lines, GError **error)
{
    size_t length = 0;
    g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? text_file_read(path, LARGEST_RECORD, &length, NULL)
                                : NULL;
    if (length == 0)
        return true;
    g_autoptr(Baseline) old = baseline_load(path, error);
    if (!old) {
        g_prefix_error(error, "will not replace ");
        return false;
    }
    g_autoptr(GHashTable) audited = index_audited(old->dir, report);
    for (size_t i = 0; i < json_array_size(entries_of(old)); i++)
        if (!is_within_audit(old, report, audited, json_array_get(entries_of(old), i)))
            add_line(lines, json_array_get(entries_of(old), i));
    return true;
}

static void put_lines(FILE *out, void *data)
{
    unsigned count = 0;
    g_autofree char **lines = (char **)g_hash_table_get_keys_as_array(data, &count);
    qsort(lines, count, sizeof *lines, compare_strings);
    fprintf(out, "{\"schema\": %d, \"accepted\": [", BASELINE_SCHEMA);
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s\n%s", i > 0 ? "," : "", lines[i]);
    fputs("\n]}\n", out);
}

bool baseline_write(const char *path, Report *report, GError **error)
{
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    if (!keep_others(path, report, lines, error))
        return false;
    g_autofree char *dir = g_path_get_dirname(path);
    g_autoptr(GArray) list = list_findings(report, true);
    for (unsigned i = 0; i < list->len; i++) {
        Finding *finding = (Finding *)g_array_index(list, Listed, i).finding;
        g_autoptr(json_t) entry =
            may_be_accepted(finding) ? entry_for(dir, g_array_index(list, Listed, i)) : NULL;
        if (entry)
            add_line(lines, entry);
        finding->acceptance = finding->acceptance ?: FINDING_IN_BASELINE;
    }
    return file_replace(path, put_lines, lines, error);
}
