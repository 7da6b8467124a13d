/* Runs the stages in order, and turns what they come to into an exit status. */
#include "audit/audit.h"
#include "cli/inputs.h"

#include <errno.h>
#include <signal.h>

typedef enum {
    STATUS_CLEAN,
    STATUS_FINDINGS,
    STATUS_TROUBLE
} Status;

static Scope *open_scope(const Options *options, GError **error)
{
    ScopeRequest request = {.libs = options->libs,
                            .bins = options->bins,
                            .debug_dirs = options->debug_dirs,
                            .sysroot = options->sysroot,
                            .debuginfod = options->debuginfod,
                            .jobs = options->jobs};
    return scope_open(&request, error);
}

static Report *examine(const Options *options, const GPtrArray *files, Scope *scope)
{
    g_autoptr(ProgressLine) progress = progress_line_new(stderr);
    ResolveSettings settings = {.complete = options->complete,
                                .exhaustive = options->why_path != NULL,
                                .plain = g_strcmp0(g_getenv("SUPPAUDIT_PLAIN"), "1") == 0,
                                .progress = options->style.quiet ? NULL : progress_line_update,
                                .progress_data = progress};
    return audit_run(files, scope, &settings);
}

static bool any_fails(const GPtrArray *findings, const ReportStyle *style)
{
    for (unsigned i = 0; i < findings->len && !style->never_fails; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->acceptance == FINDING_NEW && finding->level >= style->fail_on)
            return true;
    }
    return false;
}

static Status judge(const Report *report, const ReportStyle *style)
{
    bool fails = any_fails(report->findings, style);
    for (unsigned i = 0; i < report->results->len && !fails; i++)
        fails = any_fails(((const Result *)report->results->pdata[i])->findings, style);
    return fails ? STATUS_FINDINGS : STATUS_CLEAN;
}

static bool write_why(const Options *options, const Report *report, GError **error)
{
    for (unsigned i = 0; i < report->results->len; i++) {
        const Result *result = report->results->pdata[i];
        const Rule *rule = result->rule;
        unsigned last = rule->span.line;
        for (size_t at = rule->span.start; at + 1 < rule->span.end; at++)
            last += rule->file->text[at] == '\n';
        if (rule->span.line <= options->why_line && options->why_line <= last) {
            report_write_why(report, result, &options->style, stdout);
            return true;
        }
    }
    return usage_error(error, "%s:%u: no rule is on this line", options->why_path,
                       options->why_line);
}

/* With no report, only checks that the outputs could be written. */
static bool write_outputs(const Options *options, const Report *report, GError **error)
{
    for (char **argument = options->outputs; argument && *argument; argument++) {
        ReportOutput output;
        if (!report_output_parse(*argument, &output, error) ||
            (report && !report_output_write(report, &output, &options->style, error)))
            return false;
    }
    return true;
}

static Status audit(const Options *options, GError **error)
{
    if (!write_outputs(options, NULL, error))
        return STATUS_TROUBLE;
    g_autoptr(GPtrArray) files = inputs_load(options, error);
    g_autoptr(Scope) scope = files ? open_scope(options, error) : NULL;
    if (!scope)
        return STATUS_TROUBLE;
    g_autoptr(Report) report = examine(options, files, scope);
    if (options->why_path)
        return write_why(options, report, error) ? STATUS_CLEAN : STATUS_TROUBLE;
    if (!write_outputs(options, report, error) ||
        !report_write(report, options->format, &options->style, stdout, "standard output", error))
        return STATUS_TROUBLE;
    return judge(report, &options->style);
}

static Status run(const Options *options, GError **error)
{
    if (options->help)
        options_write_help(stdout);
    else if (options->version)
        puts("suppaudit " VERSION);
    else if (options->explain)
        report_write_check(options->explain, &options->style, stdout);
    else
        return audit(options, error);
    return STATUS_CLEAN;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    /* A closed pipe or a quota is then an error like any other, with a message. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_read(argv, &error);
    Status status = options ? run(options, &error) : STATUS_TROUBLE;
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        usage_error(&error, "standard output: %s", g_strerror(errno));
    if (!error)
        return (int)status;
    say("%s", error->message);
    if (!options)
        say("try 'suppaudit --help'");
    return STATUS_TROUBLE;
}
