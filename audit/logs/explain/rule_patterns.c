/* The rule for each report: one for its site, or the one that a library's lasting state shares. */
#include "rule_patterns.h"

static void find_pattern(PatternFinder *finder, LoggedReport *report)
{
    report->rule_type = report->type;
    if (!*report->type)
        return;
    g_autofree char *pattern =
        tool_dialect(report->tool)->has_blocks
            ? state_pattern(finder, report) ?: valgrind_pattern(finder, report)
            : sanitizer_pattern(finder, report);
    report->pattern = logs_string(finder->logs, pattern);
}

void logs_find_patterns(Logs *logs, const GPtrArray *reports)
{
    if (reports->len == 0)
        return;
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GHashTable) paths = STRING_TABLE(NULL);
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) state_depths = g_hash_table_new(NULL, NULL);
    PatternFinder finder = {logs, walker, paths, passed, state_depths};
    measure_state(&finder, reports);
    FOR_EACH (LoggedReport, report, reports)
        if (!report->rule_type)
            find_pattern(&finder, report);
}
