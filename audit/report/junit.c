/* --format junit: a suite for each file and a case for each rule, which fails as the run would. */
#include "view.h"

typedef struct {
    const char *path;
    char *name; /* with its line, since GitLab drops cases whose names repeat */
    const Finding *const *findings;
    unsigned count;
    bool is_unknown;
} Case;

/* The index of the first finding that fails; the count if none does. */
static unsigned first_failing(const Case *test, const ReportStyle *style)
{
    unsigned i = 0;
    while (i < test->count && !finding_fails(test->findings[i], style->fail_on))
        i++;
    return i;
}

static void put_attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=\"", name);
    put_markup(out, value);
    fputc('"', out);
}

static void put_findings(FILE *out, const Case *test)
{
    for (unsigned i = 0; i < test->count; i++) {
        const Finding *finding = test->findings[i];
        if (finding->acceptance != FINDING_NEW)
            continue;
        g_autofree char *full = finding_in_full(finding);
        fprintf(out, "%s [%s]: ", level_id(finding->level), finding->check->id);
        put_markup(out, full);
        fputc('\n', out);
    }
}

static void put_case(FILE *out, const Case *test, const ReportStyle *style)
{
    fputs("  <testcase", out);
    put_attribute(out, "classname", test->path);
    put_attribute(out, "name", test->name);
    put_attribute(out, "file", test->path);
    unsigned first = first_failing(test, style);
    if (first < test->count) {
        fputs("><failure", out);
        put_attribute(out, "type", test->findings[first]->check->id);
        g_autofree char *message = finding_message(test->findings[first]);
        put_attribute(out, "message", message);
        fputc('>', out);
    } else {
        fprintf(out, ">%s<system-out>", test->is_unknown ? "<skipped message=\"unknown\"/>" : "");
    }
    put_findings(out, test);
    fprintf(out, "</%s></testcase>\n", first < test->count ? "failure" : "system-out");
}

static void put_suite(FILE *out, const char *name, const GArray *cases, const ReportStyle *style)
{
    unsigned failures = 0, skipped = 0;
    FOR_EACH (const Case, test, cases) {
        bool fails = first_failing(test, style) < test->count;
        failures += fails;
        skipped += test->is_unknown && !fails;
    }
    fputs(" <testsuite", out);
    put_attribute(out, "name", name);
    fprintf(out, " tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n", cases->len,
            failures, skipped);
    FOR_EACH (const Case, test, cases)
        put_case(out, test, style);
    fputs(" </testsuite>\n", out);
}

static void case_clear(void *test)
{
    g_free(((Case *)test)->name);
}

static void write_junit(const Report *report, const ReportStyle *style, FILE *out)
{
    g_autoptr(GArray) cases = ARRAY_OF(Case, case_clear);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"suppaudit\">\n", out);
    for (unsigned i = 0, next = 0; i < report->files->len; i++) {
        const RuleFile *file = report->files->pdata[i];
        for (unsigned n = 0; n < file->rules->len; n++) {
            const Result *result = report->results->pdata[next++];
            Case test = {
                file->path,
                g_strdup_printf("%s (line %u)", result->rule->name, result->rule->span.line),
                (const Finding *const *)result->findings->pdata, result->findings->len,
                result->verdict == VERDICT_UNKNOWN};
            g_array_append_val(cases, test);
        }
        /* Jenkins takes a result without any case for a failure. */
        if (cases->len == 0)
            g_array_append_val(cases, ((Case){file->path, g_strdup("the file holds no rule")}));
        put_suite(out, file->path, cases, style);
        g_array_set_size(cases, 0);
    }
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *const *finding = (const Finding *const *)report->findings->pdata + i;
        Case test = {
            finding_path(*finding),
            g_strdup_printf("%s %u (line %u)", (*finding)->check->id, i + 1, (*finding)->span.line),
            finding, 1};
        g_array_append_val(cases, test);
    }
    if (cases->len > 0)
        put_suite(out, "scripts, waivers and baseline", cases, style);
    fputs("</testsuites>\n", out);
}

const Format format_junit = {"junit", write_junit};
