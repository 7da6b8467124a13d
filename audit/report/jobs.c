#include "jobs.h"

enum {
    MOST_TEXT_COLUMNS = 8, /* jobs; more would not leave a terminal room for the rule */
    MOST_PAGE_COLUMNS = 64,
    MOST_LOGS_NAMED = 3, /* for a rule, where there are too many for columns */
    MOST_IDLE_ROWS = 20, /* rules that no log used, without --verbose */
};

static const char legend[] = "'-' is unused, and '?' a log that does not list its uses";

static const LoggedJob *job_at(const GPtrArray *jobs, unsigned index)
{
    return jobs->pdata[index];
}

static unsigned count_users(const LogFacts *logs)
{
    return logs->used_in ? logs->used_in->len : 0;
}

GPtrArray *rule_used_in(const Facts *facts)
{
    GPtrArray *paths = g_ptr_array_new();
    for (unsigned i = 0; i < count_users(&facts->logs); i++)
        g_ptr_array_add(paths, (void *)g_array_index(facts->logs.used_in, JobUses, i).job->path);
    return paths;
}

/* Result *: the rules that were used, then up to `most_idle` of the others that a log tells of. */
static GPtrArray *list_rows(const Report *report, unsigned most_idle, unsigned *left_out)
{
    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    FOR_EACH (Result, result, report->results)
        if (result->facts->logs.uses > 0 || result->facts->logs.telling_logs > 0)
            g_ptr_array_add(result->facts->logs.uses > 0 ? rows : idle, result);
    *left_out = idle->len - MIN(idle->len, most_idle);
    g_ptr_array_set_size(idle, (int)(idle->len - *left_out));
    g_ptr_array_extend(rows, idle, NULL, NULL);
    return rows;
}

/* The caller frees this and the next two. */
static char *cell_text(const Result *result, const LoggedJob *job)
{
    const LogFacts *logs = &result->facts->logs;
    for (unsigned i = 0; i < count_users(logs); i++)
        if (g_array_index(logs->used_in, JobUses, i).job == job)
            return g_strdup_printf("%" G_GUINT64_FORMAT,
                                   g_array_index(logs->used_in, JobUses, i).count);
    return g_strdup(job_can_tell(job, result->rule) ? "-" : "?");
}

static char *rule_text(const Result *result)
{
    return g_strdup_printf("%s:%u: %s", result->rule->file->path, result->rule->span.line,
                           result->rule->name);
}

/* "used in 2 of 3 logs that could tell", and if asked for, in which. */
static char *users_text(const Result *result, bool names_logs)
{
    unsigned users = count_users(&result->facts->logs), telling = result->facts->logs.telling_logs;
    g_autoptr(GPtrArray) paths = rule_used_in(result->facts);
    g_autofree char *named =
        names_logs && users > 0 ? words_listed(paths, MOST_LOGS_NAMED, users) : NULL;
    return g_strdup_printf("used in %u of %u log%s that could tell%s%s", users, telling,
                           plural(telling), named ? ": " : "", named ?: "");
}

static void put_text_head(const Terminal *terminal, const GPtrArray *jobs, unsigned columns)
{
    terminal_put_labelled(terminal, INK_BOLD, "uses in the logs:", columns ? legend : "");
    for (unsigned i = 0; i < columns; i++) {
        g_autofree char *line = g_strdup_printf("    [%u] %s", i + 1, job_at(jobs, i)->path);
        terminal_put_labelled(terminal, INK_PLAIN, "", line);
    }
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (unsigned i = 0; i < columns; i++)
        g_string_append_printf(numbers, "    [%u]", i + 1);
    if (columns > 0)
        terminal_put_labelled(terminal, INK_PLAIN, "", numbers->str);
}

static void put_text_row(const Terminal *terminal, const Result *result, const GPtrArray *jobs,
                         unsigned columns)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned i = 0; i < columns; i++) {
        g_autofree char *cell = cell_text(result, job_at(jobs, i));
        g_string_append_printf(line, " %6s", cell);
    }
    if (columns == 0)
        g_string_printf(line, "%7" G_GUINT64_FORMAT, result->facts->logs.uses);
    g_autofree char *rule = rule_text(result), *users = users_text(result, columns == 0);
    g_string_append_printf(line, "  %s", rule);
    if (jobs->len > 1)
        g_string_append_printf(line, " (%s)", users);
    terminal_put_labelled(terminal, INK_PLAIN, "", line->str);
}

void jobs_put_text(const Terminal *terminal, const Report *report, bool is_verbose)
{
    if (!report->witnesses.logs || report->witnesses.are_rules_edited)
        return;
    const GPtrArray *jobs = logs_jobs(report->witnesses.logs);
    unsigned left_out = 0, most_idle = jobs->len < 2 ? 0 : is_verbose ? G_MAXUINT : MOST_IDLE_ROWS;
    unsigned columns = jobs->len > 1 && jobs->len <= MOST_TEXT_COLUMNS ? jobs->len : 0;
    g_autoptr(GPtrArray) rows = list_rows(report, most_idle, &left_out);
    if (rows->len == 0)
        return;
    put_text_head(terminal, jobs, columns);
    for (unsigned i = 0; i < rows->len; i++)
        put_text_row(terminal, rows->pdata[i], jobs, columns);
    if (most_idle > 0 && left_out > 0)
        fprintf(terminal->out, "  and %u more that no log used; --verbose lists them\n", left_out);
    fputc('\n', terminal->out);
}

static void put_cell(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    put_markup(out, text);
    fprintf(out, "</%s>", tag);
}

void jobs_put_html(FILE *out, const Report *report)
{
    const GPtrArray *jobs = report->witnesses.logs ? logs_jobs(report->witnesses.logs) : NULL;
    unsigned left_out = 0;
    g_autoptr(GPtrArray) rows = list_rows(report, G_MAXUINT, &left_out);
    if (!jobs || jobs->len < 2 || rows->len == 0)
        return;
    unsigned columns = jobs->len <= MOST_PAGE_COLUMNS ? jobs->len : 0;
    fprintf(out, "<h2>Rules by jobs</h2>\n<p class=\"dim\">Uses in %u logs%s%s</p>\n", jobs->len,
            columns ? ": " : "", columns ? legend : "");
    fputs("<div style=\"overflow-x:auto\"><table id=\"jobs\">\n<tr><th>Rule</th><th>Logs</th>",
          out);
    for (unsigned i = 0; i < columns; i++)
        put_cell(out, "th", job_at(jobs, i)->path);
    fputs("</tr>\n", out);
    for (unsigned i = 0; i < rows->len; i++) {
        g_autofree char *rule = rule_text(rows->pdata[i]);
        g_autofree char *users = users_text(rows->pdata[i], columns == 0);
        fputs("<tr>", out);
        put_cell(out, "td", rule);
        put_cell(out, "td", users);
        for (unsigned n = 0; n < columns; n++) {
            g_autofree char *cell = cell_text(rows->pdata[i], job_at(jobs, n));
            put_cell(out, "td", cell);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}
