/* The table of formats, and getting a report safely to a file. */
#include "formats.h"

#include "audit/output_file.h"

const Format all_formats[] = {
    {"text", write_text},
    {"json", write_json},
    {"sarif", write_sarif},
    {"junit", write_junit},
    {"gitlab", write_gitlab},
    {"html", write_html},
    {NULL},
};

typedef struct {
    const Report *report;
    const Format *format;
    ReportStyle style;
} ReportToSave;

static void write_report(FILE *out, void *data)
{
    const ReportToSave *saved = data;
    saved->format->write(saved->report, &saved->style, out);
}

bool report_save(const Report *report, const Format *format, ReportStyle style, const char *path,
                 GError **error)
{
    style.color = false;
    return file_replace(path, write_report, &(ReportToSave){report, format, style}, error);
}
