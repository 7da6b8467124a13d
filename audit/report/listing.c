/* A report's findings as one list, and a finding as plain text. */
#include "view.h"

#include "audit/text_file.h"

static void list_some(GArray *list, const Result *result, const GPtrArray *findings,
                      bool with_accepted)
{
    for (unsigned i = 0; i < findings->len; i++) {
        Listed listed = {result, findings->pdata[i]};
        if (with_accepted || listed.finding->acceptance == FINDING_NEW)
            g_array_append_val(list, listed);
    }
}

GArray *list_findings(const Report *report, bool with_accepted)
{
    GArray *list = g_array_new(false, false, sizeof(Listed));
    for (unsigned i = 0; i < report->results->len; i++) {
        const Result *result = report->results->pdata[i];
        list_some(list, result, result->findings, with_accepted);
    }
    list_some(list, NULL, report->findings, with_accepted);
    return list;
}

const char *acceptance_id(Acceptance acceptance)
{
    static const char *const ids[] = {"new", "waived", "baseline"};
    return ids[acceptance];
}

char *finding_in_full(const Finding *finding)
{
    g_autoptr(GString) text = g_string_new(finding->message);
    for (unsigned i = 0; finding->notes && i < finding->notes->len; i++)
        g_string_append_printf(text, "\nnote: %s", (char *)finding->notes->pdata[i]);
    if (finding->help)
        g_string_append_printf(text, "\nhelp: %s", finding->help);
    if (finding->suggestion && *finding->suggestion)
        g_string_append_printf(text, "\nsuggestion: %s", finding->suggestion);
    return printable_lines(text->str);
}

char *listed_fingerprint(Listed listed, GHashTable *seen)
{
    g_autofree char *path = path_for_reports(finding_path(listed.finding));
    g_autofree char *subject = finding_subject(listed.finding);
    char *key = g_strjoin("\n", path, listed.result ? listed.result->id : "",
                          listed.finding->check->id, subject, NULL);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key));
    g_autofree char *counted = g_strdup_printf("%s\n%u", key, count);
    g_hash_table_insert(seen, key, GUINT_TO_POINTER(count + 1));
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, counted, -1);
}
