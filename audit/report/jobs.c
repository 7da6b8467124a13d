#include "formats.h"

enum {
    MOST_TEXT_COLUMNS = 8, /* jobs; more would not leave a terminal room for the rule */
    MOST_PAGE_COLUMNS = 64,
    MOST_LOGS_NAMED = 3, /* for a rule, where there are too many for columns */
    MOST_IDLE_ROWS = 20, /* rules that no log used, without --verbose */
};

static const char legend[] = "'-' is unused, and '?' a log that does not list its uses";

/* Result *: the rules that were used, then up to `most_idle` of the others that a log tells of. */
static GPtrArray *list_rows(const Report *report, unsigned most_idle, unsigned *idle)
{
    GPtrArray *rows = g_ptr_array_new();
    FOR_EACH (Result, result, report->results)
        if (result->facts->logs.uses > 0)
            g_ptr_array_add(rows, result);
    FOR_EACH (Result, result, report->results)
        if (!result->facts->logs.uses && result->facts->logs.telling_logs && (*idle)++ < most_idle)
            g_ptr_array_add(rows, result);
    return rows;
}

static char *cell_text(const Result *result, const LoggedJob *job)
{
    FOR_EACH (const JobUses, uses, result->facts->logs.used_in)
        if (uses->job == job)
            return g_strdup_printf("%" G_GUINT64_FORMAT, uses->count);
    return g_strdup(job_can_tell(job, result->rule) ? "-" : "?");
}

/* "used in 2 of 3 logs that could tell"; and in which, if no columns show that. */
static char *users_text(const Result *result, const GPtrArray *columns)
{
    unsigned telling = result->facts->logs.telling_logs;
    g_autoptr(GPtrArray) paths = rule_used_in(result->facts);
    g_autofree char *named = words_listed(paths, MOST_LOGS_NAMED, paths->len);
    bool names_logs = !columns && paths->len > 0;
    return g_strdup_printf("used in %u of %u log%s that could tell%s%s", paths->len, telling,
                           plural(telling), names_logs ? ": " : "", names_logs ? named : "");
}

static void put_text_head(const Terminal *terminal, const GPtrArray *columns)
{
    terminal_put_labelled(terminal, INK_BOLD, "uses in the logs:", columns ? legend : "");
    if (!columns)
        return;
    unsigned number = 0;
    FOR_EACH (const LoggedJob, job, columns) {
        fprintf(terminal->out, "     [%u]", ++number);
        terminal_put_labelled(terminal, INK_PLAIN, "", job->path);
    }
    fputc(' ', terminal->out);
    for (number = 1; number <= columns->len; number++)
        fprintf(terminal->out, "    [%u]", number);
    fputc('\n', terminal->out);
}

void jobs_put_text(const Terminal *terminal, const Report *report)
{
    if (!report->witnesses.logs || report->witnesses.are_rules_edited)
        return;
    const GPtrArray *jobs = logs_jobs(report->witnesses.logs);
    bool are_several = jobs->len > 1;
    const GPtrArray *columns = are_several && jobs->len <= MOST_TEXT_COLUMNS ? jobs : NULL;
    unsigned idle = 0, most_idle = terminal->verbose ? G_MAXUINT : MOST_IDLE_ROWS;
    g_autoptr(GPtrArray) rows = list_rows(report, are_several ? most_idle : 0, &idle);
    if (rows->len == 0)
        return;
    put_text_head(terminal, columns);
    FOR_EACH (const Result, result, rows) {
        const Rule *rule = result->rule;
        fputc(' ', terminal->out);
        FOR_EACH (const LoggedJob, job, columns) {
            g_autofree char *cell = cell_text(result, job);
            fprintf(terminal->out, " %6s", cell);
        }
        if (!columns)
            fprintf(terminal->out, "%7" G_GUINT64_FORMAT, result->facts->logs.uses);
        terminal_put(terminal, INK_PLAIN, "  %s:%u: %s", rule->file->path, rule->span.line,
                     rule->name);
        g_autofree char *users = users_text(result, columns);
        if (are_several)
            terminal_put(terminal, INK_PLAIN, " (%s)", users);
        fputc('\n', terminal->out);
    }
    if (are_several && idle > most_idle)
        fprintf(terminal->out, "  and %u more that no log used; --verbose lists them\n",
                idle - most_idle);
    fputc('\n', terminal->out);
}

void jobs_put_html(FILE *out, const Report *report)
{
    const GPtrArray *jobs = report->witnesses.logs ? logs_jobs(report->witnesses.logs) : NULL;
    unsigned idle = 0;
    g_autoptr(GPtrArray) rows = list_rows(report, G_MAXUINT, &idle);
    if (!jobs || jobs->len < 2 || rows->len == 0)
        return;
    const GPtrArray *columns = jobs->len <= MOST_PAGE_COLUMNS ? jobs : NULL;
    fprintf(out, "<h2>Rules by jobs</h2>\n<p class=\"dim\">Uses in %u logs%s%s</p>\n", jobs->len,
            columns ? ": " : "", columns ? legend : "");
    fputs("<div style=\"overflow-x:auto\"><table id=\"jobs\">\n<tr><th>Rule</th><th>Logs</th>",
          out);
    FOR_EACH (const LoggedJob, job, columns)
        put_markup(out, "<th>%s</th>", job->path);
    fputs("</tr>\n", out);
    FOR_EACH (const Result, result, rows) {
        const Rule *rule = result->rule;
        g_autofree char *users = users_text(result, columns);
        put_markup(out, "<tr><td>%s:%u: %s</td><td>%s</td>", rule->file->path, rule->span.line,
                   rule->name, users);
        FOR_EACH (const LoggedJob, job, columns) {
            g_autofree char *cell = cell_text(result, job);
            put_markup(out, "<td>%s</td>", cell);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}
