#include "formats.h"

#include "audit/text_file.h"

static char *path_in_checkout(const char *path)
{
    g_autofree char *top = checkout_top(path), *real = realpath(path, NULL);
    return top && real ? path_relative_to(top, real) : path_for_reports(path);
}

/* Users store these, so they must never change. `seen` counts equal findings, to tell them apart.
 */
static char *fingerprint_of(Listed listed, const char *path, GHashTable *seen)
{
    const Check *check = listed.finding->check->formerly ?: listed.finding->check;
    g_autofree char *subject = finding_subject(listed.finding) ?: finding_message(listed.finding);
    char *key = g_strjoin("\n", path, listed.result ? listed.result->facts->id : "", check->id,
                          subject, NULL);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));
    g_autofree char *counted = g_strdup_printf("%s\n%u", key, count);
    g_hash_table_insert(seen, key, GUINT_TO_POINTER(count + 1));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, counted, -1);
}

void annotations_put(JsonList json, const Report *report,
                     json_t *(*to_json)(const Annotation *annotation, void *data), void *data)
{
    g_autoptr(GArray) list = list_findings(report, false);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    g_autoptr(GHashTable) paths = STRING_TABLE(g_free);
    FOR_EACH (const Listed, listed, list) {
        const char *given = finding_path(listed->finding);
        char *path = g_hash_table_lookup(paths, given);
        if (!path)
            g_hash_table_insert(paths, g_strdup(given), path = path_in_checkout(given));
        g_autofree char *fingerprint = fingerprint_of(*listed, path, seen),
                        *text = diagnostic_in_full(*listed);
        Annotation annotation = {listed->finding, path, fingerprint, text};
        json_list_put(&json, to_json(&annotation, data));
    }
}
