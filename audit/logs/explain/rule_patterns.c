/* The rule for each report: one for its site, or the one that a library's lasting state shares. */
#include "rule_patterns.h"

/* ---- How wide a rule for a site may be ---- */

/* A function's frames differ in their lines, and are callers or not together. */
static void mark_callers(Logs *logs)
{
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = report->site + 1; n < report->depth; n++)
            if (report->frames[n]->function != report->frames[report->site]->function)
                g_hash_table_add(callers, (void *)report->frames[n]->function);
    }
    for (unsigned i = 0; i < logs->frames->len; i++)
        logs->details[i].is_caller =
            g_hash_table_contains(callers, logs_frame_at(logs, i)->function);
}

static void find_namesakes_of_sites(Logs *logs)
{
    g_autoptr(GPtrArray) named_sites = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        const unsigned named[] = {report->site, first_own_position(report, 0, report->depth)};
        for (size_t n = 0; n < (report_is_leak(report) ? 1 : G_N_ELEMENTS(named)); n++) {
            const LogFrame *frame = named[n] < report->depth ? report->frames[named[n]] : NULL;
            if (frame && log_frame_name(frame) && g_hash_table_add(seen, (void *)frame) &&
                (frame_detail(logs, frame)->is_local || frame->origin == ORIGIN_OWN))
                g_ptr_array_add(named_sites, (void *)frame);
        }
    }
    find_namesakes(logs, named_sites);
}

void find_rule_patterns(Logs *logs)
{
    mark_callers(logs);
    find_namesakes_of_sites(logs);
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GHashTable) paths =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GHashTable) state_depths = g_hash_table_new(NULL, NULL);
    PatternFinder finder = {logs, walker, paths, state_depths};
    measure_own_state(&finder);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        report->rule_type = report->type;
        g_autofree char *pattern =
            !*report->type ? NULL
            : tool_dialect(report->tool)->has_blocks
                ? state_pattern(&finder, report) ?: valgrind_pattern(&finder, report)
                : sanitizer_pattern(logs, report, &report->rule_type);
        report->pattern = logs_string(logs, pattern);
    }
}
