/* A finding as plain text, and its fingerprint. */
#include "logged.h"

#include "audit/text_file.h"

const char *acceptance_id(Acceptance acceptance)
{
    static const char *const ids[] = {"new", "waived", "baseline"};
    return ids[acceptance];
}

static void append_line(GString *text, const char *lead, const char *line)
{
    g_autofree char *safe = printable(line);
    g_string_append(g_string_append(text, lead), safe);
}

char *finding_in_full(const Finding *finding)
{
    g_autofree char *message = finding_message(finding),
                    *help = reason_text(finding, &finding->help);
    g_autoptr(GPtrArray) notes = finding_notes(finding);
    GString *text = g_string_new(NULL);
    append_line(text, "", message);
    g_autofree char *table = finding_table(finding);
    if (table)
        g_string_append_printf(text, "\n%s", table);
    for (unsigned i = 0; i < notes->len; i++)
        append_line(text, "\nnote: ", notes->pdata[i]);
    if (help)
        append_line(text, "\nhelp: ", help);
    g_autofree char *suggestion = printable_lines(finding->suggestion ?: "");
    if (*suggestion)
        g_string_append_printf(text, "\nsuggestion: %s", suggestion);
    return g_string_free(text, false);
}

char *path_in_checkout(const char *path)
{
    g_autofree char *top = checkout_top(path), *real = realpath(path, NULL);
    return top && real ? path_relative_to(top, real) : path_for_reports(path);
}

char *listed_fingerprint(Listed listed, const char *path, GHashTable *seen)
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
