/* Reads the input as a rule file of whichever dialect, audits it, repairs it and reports it. */
#include "fuzz.h"

#include "audit/audit.h"
#include "audit/fix.h"
#include "audit/report.h"

static Report *examine(const GPtrArray *files, void *witnesses)
{
    Report *report = audit_gather(files, witnesses);
    audit_judge(report, &(Policy){0});
    return report;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char library[] = "/libledger.so";
    char *libs[] = {library, NULL};
    g_autoptr(Scope) scope = scope_open(
        &(ScopeRequest){.libs = size % 4 ? NULL : libs, .sysroot = ".", .jobs = 1}, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)rule_file_free);
    const char *name = size % 3 ? "input" : "input.in";
    g_ptr_array_add(files, rule_file_parse(name, (const char *)data, size, (RuleReading){0}));
    g_autoptr(Evidence) evidence = evidence_load(&(EvidenceRequest){0}, NULL);
    Witnesses witnesses = {scope, .evidence = evidence};
    g_autoptr(Report) report = examine(files, &witnesses);
    g_autoptr(Fix) fix = fix_plan(report, &(FixRequest){true, NULL, examine, &witnesses}, NULL);

    g_autofree char *written = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&written, &length);
    for (const Format *format = all_formats; format->id; format++)
        format->write(report, &(ReportStyle){0}, out);
    fix_write_diff(fix, true, out);
    g_assert_cmpint(fclose(out), ==, 0);
    g_assert_true(g_utf8_validate_len(written, length, NULL));
    return 0;
}
