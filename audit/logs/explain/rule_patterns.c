/* The rule for each report: one for its site, or the one that a library's lasting state shares. */
#include "rule_patterns.h"

#include "frame_pattern.h"

enum {
    MOST_STATE_FRAMES = 4, /* in libraries; a rule with more lasts no better than one for a site */
};

/* ---- Blocks that a library still points to at exit ---- */

static bool is_in_runtime_or_libc(const LogFrame *frame)
{
    const char *library = log_frame_library(frame);
    return frame->origin == ORIGIN_RUNTIME ||
           (library && is_system_library(&(Object){.name = (char *)library}));
}

/* The position of the first frame in the library that asked for the block; the depth if none did.
 */
static unsigned keeper_position(const LoggedReport *report)
{
    unsigned position = 1;
    while (position < report->depth && is_in_runtime_or_libc(report_host(report, position)))
        position++;
    return MIN(position, report->depth);
}

static bool append_library(GString *lines, const LoggedReport *report, unsigned position)
{
    g_autofree char *library =
        position < report->depth && report->frames[position]->origin != ORIGIN_OWN
            ? library_pattern(report_host(report, position), PATTERN_GLOB)
            : NULL;
    if (library)
        g_string_append_printf(lines, "obj:%s\n", library);
    return library != NULL;
}

/*
 * char *: the patterns that name only the objects at the top of its stack, the shortest first. No
 * "..." stands next to a library, since the project's callbacks would fit there.
 */
static GPtrArray *state_patterns(const LoggedReport *report)
{
    GPtrArray *patterns = g_ptr_array_new_with_free_func(g_free);
    unsigned keeper = keeper_position(report);
    g_autoptr(GString) lines = g_string_new(keeper > 1 ? "fun:*\n...\n" : "fun:*\n");
    if (report->leak_kind != LEAK_REACHABLE ||
        (keeper > 1 && !append_library(lines, report, keeper - 1)))
        return patterns;
    for (unsigned i = 0; i < MOST_STATE_FRAMES && append_library(lines, report, keeper + i); i++)
        g_ptr_array_add(patterns, g_strdup(lines->str));
    return patterns;
}

/* The set of those that would take in a block of the project's. The caller frees. */
static GHashTable *patterns_of_own_state(const Logs *logs)
{
    GHashTable *taken = STRING_TABLE(NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        g_autoptr(GPtrArray) patterns = report->fault == ORIGIN_OWN ? state_patterns(report) : NULL;
        for (unsigned n = 0; patterns && n < patterns->len; n++)
            g_hash_table_add(taken, g_strdup(patterns->pdata[n]));
    }
    return taken;
}

static char *state_pattern(const LoggedReport *report, GHashTable *taken)
{
    g_autoptr(GPtrArray) patterns = report->fault == ORIGIN_LIBRARY ? state_patterns(report) : NULL;
    for (unsigned i = 0; patterns && i < patterns->len; i++)
        if (!g_hash_table_contains(taken, patterns->pdata[i]))
            return g_strdup(patterns->pdata[i]);
    return NULL;
}

const char *report_keeper(const LoggedReport *report)
{
    g_autoptr(GPtrArray) patterns = report->fault == ORIGIN_LIBRARY ? state_patterns(report) : NULL;
    return patterns && patterns->len > 0
               ? log_frame_library(report_host(report, keeper_position(report)))
               : NULL;
}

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
    g_autoptr(GHashTable) taken = patterns_of_own_state(logs);
    g_autoptr(CallWalker) walker = call_walker_new(logs->context.scope);
    g_autoptr(GHashTable) paths =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    PatternFinder finder = {logs, walker, paths};
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        report->rule_type = report->type;
        g_autofree char *pattern =
            !*report->type ? NULL
            : tool_dialect(report->tool)->has_blocks
                ? state_pattern(report, taken) ?: valgrind_pattern(&finder, report)
                : sanitizer_pattern(logs, report, &report->rule_type);
        report->pattern = logs_string(logs, pattern);
    }
}
