/*
 * A baseline is JSON with one accepted finding on each line. An entry names no line, message or
 * absolute path, so it outlasts moved lines, upgraded libraries and a moved checkout. It
 * names its file from the folder that the baseline really is in. In memory a file goes by its key,
 * which is the same by whatever links its folder is reached.
 */
#include "triage_private.h"

#include "audit/checkout.h"
#include "audit/json_file.h"
#include "audit/output_file.h"
#include "audit/text_file.h"
#include "audit/words.h"

#include <string.h>

static const char REASON_ENTRY_IDLE[] = "the baseline's entry for {name} in {other} covers nothing";
static const char REASON_WRITE_BASELINE[] = "write the baseline again with --write-baseline";

enum {
    BASELINE_SCHEMA = 1
};

struct Baseline {
    char *path;
    json_t *root;
    GHashTable *keys;    /* a file as entries name it, to its file_key() */
    GHashTable *gone;    /* the keys of files that are no more, in any checkout or build */
    GHashTable *by_rule; /* rule_key() to a GArray of BaselineEntry, for the checks that we know */
};

static const char *const key_fields[] = {"file", "rule", "check", "subject"};

void baseline_free(Baseline *baseline)
{
    g_hash_table_unref(baseline->by_rule);
    json_decref(baseline->root);
    g_free(baseline->path);
    g_hash_table_unref(baseline->gone);
    g_hash_table_unref(baseline->keys);
    g_free(baseline);
}

static const json_t *entries_of(const Baseline *baseline)
{
    return json_object_get(baseline->root, "accepted");
}

/* The caller frees. */
static char *file_key(const char *path)
{
    g_autofree char *real = path_in_real_folder(path);
    return valid_text(real);
}

/* The rules that are compiled into a program go by PROGRAM(FUNCTION). */
static bool file_exists(const char *path)
{
    const char *hook = g_str_has_suffix(path, ")") ? strrchr(path, '(') : NULL;
    g_autofree char *program = hook ? g_strndup(path, (size_t)(hook - path)) : NULL;
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (program && g_file_test(program, G_FILE_TEST_EXISTS));
}

/* The caller frees. */
static char *real_folder_of(const char *baseline)
{
    g_autofree char *target = file_target(baseline);
    return g_path_get_dirname(target);
}

/* Stored baselines that were written through a link may name files from the link's folder. */
static char *key_of_named(const char *baseline, const char *file)
{
    g_autofree char *real_dir = real_folder_of(baseline), *dir = g_path_get_dirname(baseline);
    g_autofree char *path = g_build_filename(real_dir, file, NULL);
    g_autofree char *joined = g_build_filename(dir, file, NULL);
    g_autofree char *from_link = g_canonicalize_filename(joined, NULL);
    return file_key(!file_exists(path) && file_exists(from_link) ? from_link : path);
}

/* As the user spelt it, if that leads there: a link's target may differ between machines. */
static char *name_in_entries(const char *baseline, const char *path)
{
    g_autofree char *real_dir = real_folder_of(baseline), *real = path_in_real_folder(path);
    g_autofree char *dir = g_path_get_dirname(baseline), *spelt = path_relative_to(dir, path);
    g_autofree char *joined = g_build_filename(real_dir, spelt, NULL);
    g_autofree char *reached = path_in_real_folder(joined);
    return strcmp(reached, real) == 0 ? g_steal_pointer(&spelt) : path_relative_to(real_dir, real);
}

static const char *key_of_entry(const Baseline *baseline, const json_t *entry)
{
    const char *file = json_get_text(entry, "file");
    if (!g_hash_table_contains(baseline->keys, file)) {
        char *key = key_of_named(baseline->path, file);
        g_hash_table_insert(baseline->keys, (char *)file, key);
        if (!file_exists(key) && !checkout_may_have_elsewhere(key))
            g_hash_table_add(baseline->gone, key);
    }
    return g_hash_table_lookup(baseline->keys, file);
}

/* `id` is "" for what belongs to no rule. The caller frees. */
static char *rule_key(const char *file, const char *id)
{
    return g_strconcat(file, "\n", id, NULL);
}

static BaselineEntry entry_of(const json_t *entry)
{
    return (BaselineEntry){check_find(json_get_text(entry, "check")),
                           json_get_text(entry, "subject")};
}

static void index_entry(Baseline *baseline, const json_t *json)
{
    GHashTable *by_rule = baseline->by_rule;
    BaselineEntry entry = entry_of(json);
    g_autofree char *key = rule_key(key_of_entry(baseline, json), json_get_text(json, "rule"));
    GArray *entries = g_hash_table_lookup(by_rule, key);
    if (!entries) {
        entries = ARRAY_OF(BaselineEntry, NULL);
        g_hash_table_insert(by_rule, g_steal_pointer(&key), entries);
    }
    if (entry.check)
        g_array_append_val(entries, entry);
}

Baseline *baseline_load(const char *path, GError **error)
{
    json_t *root = json_file_load(path, "baseline", BASELINE_SCHEMA, "accepted", error);
    if (!root)
        return NULL;
    g_autoptr(Baseline) baseline = g_new(Baseline, 1);
    *baseline = (Baseline){g_strdup(path), root,
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           g_hash_table_new(g_str_hash, g_str_equal), STRING_TABLE(g_array_unref)};
    for (size_t i = 0; i < json_array_size(entries_of(baseline)); i++) {
        const json_t *entry = json_array_get(entries_of(baseline), i);
        for (size_t n = 0; n < G_N_ELEMENTS(key_fields); n++)
            if (!json_get_text(entry, key_fields[n])) {
                file_error(error, path, "damaged: entry %zu has no \"%s\"", i + 1, key_fields[n]);
                return NULL;
            }
        index_entry(baseline, entry);
    }
    return g_steal_pointer(&baseline);
}

/* `names` holds name_in_entries() for the paths that were met before. */
static json_t *entry_for(const char *baseline, GHashTable *names, Listed listed)
{
    const char *path = finding_path(listed.finding);
    if (!g_hash_table_contains(names, path))
        g_hash_table_insert(names, (char *)path, name_in_entries(baseline, path));
    const char *file = g_hash_table_lookup(names, path);
    g_autofree char *subject = finding_subject(listed.finding);
    const Result *result = listed.result;
    return json_pack("{s:o, s:o, s:s, s:o, s:s}", "file", json_text(file), "name",
                     json_text(result ? result->rule->name : ""), "check",
                     listed.finding->check->id, "subject", json_text(subject), "rule",
                     result ? result->facts->id : "");
}

/* What compares two runs is news each time, and an idle waiver is to be deleted. */
static bool may_be_accepted(const Finding *finding)
{
    return finding->acceptance != FINDING_WAIVED && !(finding->check->needs & INPUT_SINCE) &&
           (finding->check != &check_unused_waiver || finding->file);
}

/* The audited files and scripts, by their keys; and the rules, by file and id. */
static GHashTable *index_audited(const Report *report)
{
    GHashTable *audited = STRING_TABLE(NULL);
    FOR_EACH (const char, script, report->scripts)
        g_hash_table_insert(audited, file_key(script), NULL);
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        char *path = file_key(file->path);
        for (unsigned n = 0; n < file->rules->len; n++, next++) {
            Result *result = report->results->pdata[next];
            g_hash_table_insert(audited, rule_key(path, result->facts->id), result);
        }
        g_hash_table_insert(audited, path, NULL);
    }
    return audited;
}

/* Could this audit have found what the entry accepts? */
static bool is_within_audit(const Baseline *baseline, const Report *report, GHashTable *audited,
                            const json_t *entry)
{
    const char *file = key_of_entry(baseline, entry);
    if (!g_hash_table_contains(audited, file))
        return g_hash_table_contains(baseline->gone, file);
    g_autofree char *key = rule_key(file, json_get_text(entry, "rule"));
    const Result *result = g_hash_table_lookup(audited, key);
    const Check *check = check_find(json_get_text(entry, "check"));
    return !check || !result || check_was_possible(report, check, result);
}

static const GArray *entries_for(const Baseline *baseline, const char *path, const Facts *facts)
{
    g_autofree char *key = rule_key(path, facts->id);
    return g_hash_table_lookup(baseline->by_rule, key);
}

void gather_baseline(Report *report, const Baseline *baseline)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const RuleFile, file, report->files)
        if (file->is_embedded)
            g_ptr_array_add(programs, file_key(file->path));
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        g_autofree char *path = file_key(file->path);
        for (unsigned n = 0; n < file->rules->len; n++) {
            Facts *facts = report->facts->pdata[next++];
            facts->baseline = entries_for(baseline, path, facts);
            /* What was accepted of a rule in a program holds for its line in the sources. */
            for (unsigned p = 0; file->literals && !facts->baseline && p < programs->len; p++)
                facts->baseline = entries_for(baseline, programs->pdata[p], facts);
        }
    }
}

/* An entry that accepts it is added to `used`, which may be NULL, by its subject's address. */
static bool find_entries(const Baseline *baseline, Listed listed, GHashTable *used)
{
    const GArray *entries = listed.result ? listed.result->facts->baseline : NULL;
    if (!listed.result) {
        g_autofree char *path = file_key(finding_path(listed.finding));
        g_autofree char *key = rule_key(path, "");
        entries = g_hash_table_lookup(baseline->by_rule, key);
    }
    bool is_found = false;
    FOR_EACH (const BaselineEntry, entry, entries) {
        if (!baseline_entry_accepts(entry, listed.finding))
            continue;
        is_found = true;
        if (used)
            g_hash_table_add(used, (void *)entry->subject);
    }
    return is_found;
}

void accept_outside_rules(Report *report, const Baseline *baseline)
{
    FOR_EACH (Finding, finding, report->findings)
        if (find_entries(baseline, (Listed){NULL, finding}, NULL))
            finding->acceptance = FINDING_IN_BASELINE;
}

void report_idle_entries(Report *report, const Baseline *baseline)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) list = list_findings(report, true);
    FOR_EACH (const Listed, listed, list)
        if (!listed->result || !(listed->result->facts->waived & check_bit(listed->finding->check)))
            find_entries(baseline, *listed, used);
    const json_t *entries = entries_of(baseline);
    g_autoptr(GHashTable) audited = index_audited(report);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = json_get_text(entry, "name"), *subject = json_get_text(entry, "subject");
        if (g_hash_table_contains(used, subject) ||
            !is_within_audit(baseline, report, audited, entry))
            continue;
        g_autofree char *what = g_strdup_printf("%s on '%s'", json_get_text(entry, "check"),
                                                name && *name ? name : subject);
        Finding *finding =
            finding_new_elsewhere(&check_unused_waiver, baseline->path, (unsigned)i + 2,
                                  REASON(REASON_ENTRY_IDLE, what, json_get_text(entry, "file")));
        finding_help(finding, REASON(REASON_WRITE_BASELINE));
        g_ptr_array_add(report->findings, finding);
    }
}

static void add_line(GHashTable *lines, const json_t *entry)
{
    g_hash_table_add(lines, json_dumps(entry, JSON_ENSURE_ASCII));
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
    g_autoptr(GHashTable) audited = index_audited(report);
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
    g_autoptr(FileLock) lock = file_lock(path, error);
    if (!lock || !keep_others(path, report, lines, error))
        return false;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GArray) list = list_findings(report, true);
    FOR_EACH (const Listed, listed, list) {
        Finding *finding = (Finding *)listed->finding;
        g_autoptr(json_t) entry = may_be_accepted(finding) ? entry_for(path, names, *listed) : NULL;
        if (entry)
            add_line(lines, entry);
        finding->acceptance = finding->acceptance ?: FINDING_IN_BASELINE;
    }
    return file_replace(path, put_lines, lines, error);
}
