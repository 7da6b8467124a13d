/* --format junit: a suite for each file and a case for each rule, which fails as the run would. */
#include "formats.h"

typedef struct {
    const char *path;
    char *name;             /* with its line, since GitLab drops cases whose names repeat */
    const Finding *failure; /* the first finding that fails; may be NULL */
    GString *findings;      /* those that are not accepted, in full */
    bool is_unknown;
} TestCase;

static void case_clear(void *data)
{
    TestCase *test = data;
    g_free(test->name);
    g_string_free(test->findings, true);
}

/* Takes `name`. */
static TestCase *add_case(GArray *cases, const char *path, char *name)
{
    g_array_append_val(cases, ((TestCase){path, name, .findings = g_string_new(NULL)}));
    return &g_array_index(cases, TestCase, cases->len - 1);
}

static void add_finding(TestCase *test, Listed listed, FailOn fail_on)
{
    const Finding *finding = listed.finding;
    if (finding->acceptance != FINDING_NEW)
        return;
    if (!test->failure && finding_fails(finding, fail_on))
        test->failure = finding;
    g_autofree char *full = diagnostic_in_full(listed);
    g_string_append_printf(test->findings, "%s [%s]: %s\n", level_id(finding->level),
                           finding->check->id, full);
}

static void put_case(FILE *out, const TestCase *test)
{
    put_markup(out, "  <testcase classname=\"%s\" name=\"%s\" file=\"%s\">", test->path, test->name,
               test->path);
    if (test->failure) {
        g_autofree char *message = finding_message(test->failure);
        put_markup(out, "<failure type=\"%s\" message=\"%s\">%s</failure></testcase>\n",
                   test->failure->check->id, message, test->findings->str);
    } else {
        fputs(test->is_unknown ? "<skipped message=\"unknown\"/>" : "", out);
        put_markup(out, "<system-out>%s</system-out></testcase>\n", test->findings->str);
    }
}

/* Leaves `cases` empty. */
static void put_suite(FILE *out, const char *name, GArray *cases)
{
    unsigned failures = 0, skipped = 0;
    FOR_EACH (const TestCase, test, cases) {
        failures += test->failure != NULL;
        skipped += test->is_unknown && !test->failure;
    }
    put_markup(
        out, " <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
        name, cases->len, failures, skipped);
    FOR_EACH (const TestCase, test, cases)
        put_case(out, test);
    fputs(" </testsuite>\n", out);
    g_array_set_size(cases, 0);
}

void write_junit(const Report *report, const ReportStyle *style, FILE *out)
{
    g_autoptr(GArray) cases = ARRAY_OF(TestCase, case_clear);
    g_autoptr(GHashTable) by_file = results_by_file(report);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"suppaudit\">\n", out);
    FOR_EACH (const RuleFile, file, report->files) {
        const GPtrArray *results = g_hash_table_lookup(by_file, file);
        FOR_EACH (const Result, result, results) {
            const Rule *rule = result->rule;
            TestCase *test = add_case(cases, file->path,
                                      g_strdup_printf("%s (line %u)", rule->name, rule->span.line));
            test->is_unknown = result->verdict == VERDICT_UNKNOWN;
            FOR_EACH (const Finding, finding, result->findings)
                add_finding(test, (Listed){result, finding}, style->fail_on);
        }
        /* Jenkins takes a result without any case for a failure. */
        if (cases->len == 0)
            add_case(cases, file->path, g_strdup("the file holds no rule"));
        put_suite(out, file->path, cases);
    }
    FOR_EACH (const Finding, finding, report->findings) {
        char *name = g_strdup_printf("%s %u (line %u)", finding->check->id, cases->len + 1,
                                     finding->span.line);
        add_finding(add_case(cases, finding_path(finding), name), (Listed){NULL, finding},
                    style->fail_on);
    }
    if (cases->len > 0)
        put_suite(out, "scripts, waivers and baseline", cases);
    fputs("</testsuites>\n", out);
}
