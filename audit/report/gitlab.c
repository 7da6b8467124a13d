/* --format gitlab: GitLab's Code Quality report. */
#include "json_stream.h"

#include "audit/text_file.h"

static json_t *issue_json(Listed listed, GHashTable *seen)
{
    static const char *const severities[] = {
        [LEVEL_NOTE] = "info", [LEVEL_WARNING] = "minor", [LEVEL_ERROR] = "major"};
    const Finding *finding = listed.finding;
    g_autofree char *known_as = path_in_checkout(finding_path(finding));
    g_autofree char *fingerprint = listed_fingerprint(listed, known_as, seen),
                    *path = g_path_is_absolute(known_as) ? path_relative_to(".", known_as)
                                                         : g_strdup(known_as);
    g_autofree char *said = finding_message(finding), *message = printable(said),
                    *full = finding_in_full(finding);
    return json_pack("{s:o, s:s, s:s, s:s, s:{s:o}, s:{s:o, s:{s:i}}}", "description",
                     json_text(message), "check_name", finding->check->id, "fingerprint",
                     fingerprint, "severity", severities[finding->level], "content", "body",
                     json_text(full), "location", "path", json_text(path), "lines", "begin",
                     (int)MAX(finding->span.line, 1));
}

static void write_gitlab(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    g_autoptr(GArray) list = list_findings(report, false);
    g_autoptr(GHashTable) seen = STRING_TABLE(NULL);
    fputc('[', out);
    for (unsigned i = 0; i < list->len; i++)
        json_put_element(out, i, issue_json(g_array_index(list, Listed, i), seen));
    fputs("]\n", out);
}

const Format format_gitlab = {"gitlab", write_gitlab};
