/* --format gitlab: GitLab's Code Quality report. */
#include "formats.h"

#include "audit/text_file.h"

static json_t *issue_json(const Annotation *annotation, void *data G_GNUC_UNUSED)
{
    static const char *const severities[] = {
        [LEVEL_NOTE] = "info", [LEVEL_WARNING] = "minor", [LEVEL_ERROR] = "major"};
    const Finding *finding = annotation->finding;
    g_autofree char *path = g_path_is_absolute(annotation->path)
                                ? path_relative_to(".", annotation->path)
                                : g_strdup(annotation->path);
    g_autofree char *message = g_strndup(annotation->text, strcspn(annotation->text, "\n"));
    return json_pack("{s:s, s:s, s:s, s:s, s:{s:s}, s:{s:o, s:{s:i}}}", "description", message,
                     "check_name", finding->check->id, "fingerprint", annotation->fingerprint,
                     "severity", severities[finding->level], "content", "body", annotation->text,
                     "location", "path", json_text(path), "lines", "begin",
                     (int)MAX(finding->span.line, 1));
}

void write_gitlab(const Report *report, const ReportStyle *style G_GNUC_UNUSED, FILE *out)
{
    annotations_put(json_list_open(out, "["), report, issue_json, NULL);
    fputs("]\n", out);
}
