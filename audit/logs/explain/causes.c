/* Groups the reports by cause: by what went wrong, where, and whose fault that is. */
#include "complete.h"

#include <string.h>

static const LogFrame *site_of(const LoggedReport *report)
{
    bool has_site = report->site < report->depth && strcmp(report->type, "odr_violation") != 0;
    return has_site ? report->frames[report->site] : report->global;
}

/* What tells it from the reports of other causes. The caller frees. */
static char *cause_key(const LoggedReport *report, const char *keeper)
{
    if (keeper)
        return g_strdup(keeper);
    const LogFrame *site = site_of(report) ?: &(LogFrame){0};
    /* A site without a name goes by the rule for it, which names a frame further down. */
    const char *name = log_frame_name(site) && strcmp(log_frame_name(site), UNKNOWN_INLINED) != 0
                           ? log_frame_name(site)
                           : site->lost_name ?: report->pattern;
    return g_strdup_printf("%u %u %u %u %s %s %s %s", report->tool, report->valgrind_tool,
                           report->fault, report->doubt, *report->type ? report->type : report->title,
                           report->extra ?: "", log_frame_library(site) ?: site->source ?: "",
                           name ?: "");
}

static const Cause *find_cause(Logs *logs, GHashTable *causes, const LoggedReport *report)
{
    const char *keeper = report_keeper(report);
    g_autofree char *key = cause_key(report, keeper);
    Cause *cause = g_hash_table_lookup(causes, key);
    if (cause)
        return cause;
    cause = g_new(Cause, 1);
    *cause = (Cause){site_of(report), .origin = report->fault, .keeper = keeper,
                     .index = logs->causes->len};
    unsigned start = report->site < report->depth ? report->site : 0;
    unsigned own = first_own_position(report, start, report->depth);
    cause->own_frame = own < report->depth           ? report->frames[own]
                       : cause->origin == ORIGIN_OWN ? cause->site
                                                     : NULL;
    cause->own_path = cause->own_frame ? frame_detail(logs, cause->own_frame)->project_path : NULL;
    cause->calls_back = cause->site && frame_detail(logs, cause->site)->calls_back;
    g_ptr_array_add(logs->causes, cause);
    g_hash_table_insert(causes, g_steal_pointer(&key), cause);
    return cause;
}

/*
 * ---- Indirect leaks ----
 *
 * No log says which lost block points to which. One is taken to hang from the root whose stack it
 * meets soonest: in one call of a function, then in a function, and last in its library.
 */

typedef enum {
    MEETING_CALL,
    MEETING_FUNCTION,
    MEETING_LIBRARY,
    MEETING_COUNT
} StackMeeting;

/* NULL if that frame tells nothing. The caller frees. */
static char *meeting_key(const LoggedReport *report, unsigned position, StackMeeting meeting)
{
    const LogFrame *frame = report->frames[position];
    const LogFrame *caller = position + 1 < report->depth ? report->frames[position + 1] : NULL;
    if (frame->origin == ORIGIN_RUNTIME || frame->origin == ORIGIN_SYSTEM)
        return NULL;
    if (meeting == MEETING_LIBRARY)
        return log_frame_library(frame) && frame->origin != ORIGIN_OWN
                   ? g_strdup_printf("%u in %s", report->tool, log_frame_library(frame))
                   : NULL;
    /* All that a thread does meets at its bottom, so that counts only for a root that lies there.
     */
    if (!log_frame_name(frame) || (frame_is_bottom(frame) && position != report->site))
        return NULL;
    return g_strdup_printf("%u %p %p", report->tool, (const void *)log_frame_name(frame),
                           meeting == MEETING_CALL ? (const void *)caller : NULL);
}

/* The project's faults win, since a rule for the others must not take in their blocks. */
static void note_root(GHashTable *roots, const LoggedReport *report)
{
    for (unsigned i = 1; i < report->depth; i++) {
        for (StackMeeting meeting = 0; meeting < MEETING_COUNT; meeting++) {
            g_autofree char *key = meeting_key(report, i, meeting);
            const LoggedReport *known = key ? g_hash_table_lookup(roots, key) : NULL;
            if (key && (!known || (known->fault != ORIGIN_OWN && report->fault == ORIGIN_OWN)))
                g_hash_table_insert(roots, g_steal_pointer(&key), (void *)report);
        }
    }
}

/* NULL if the log has none, as for a cycle. */
static const Cause *cause_of_root(const Logs *logs, GHashTable *roots, const LoggedReport *report)
{
    for (StackMeeting meeting = 0; meeting < MEETING_COUNT; meeting++) {
        for (unsigned i = 1; i < report->depth; i++) {
            g_autofree char *key = frame_detail(logs, report->frames[i])->is_wrapper
                                       ? NULL
                                       : meeting_key(report, i, meeting);
            const LoggedReport *root = key ? g_hash_table_lookup(roots, key) : NULL;
            if (root && (root->fault == ORIGIN_OWN || report->fault != ORIGIN_OWN))
                return root->cause;
        }
    }
    return NULL;
}

void find_causes(Logs *logs)
{
    g_autoptr(GHashTable) causes = STRING_TABLE(NULL);
    g_autoptr(GHashTable) roots = STRING_TABLE(NULL);
    g_autoptr(GPtrArray) indirect = g_ptr_array_new();
    for (unsigned i = 0; i < logs->reports->len; i++) {
        LoggedReport *report = logs_report(logs, i);
        if (report->leak_kind == LEAK_INDIRECT)
            g_ptr_array_add(indirect, report);
        else
            report->cause = find_cause(logs, causes, report);
    }
    for (unsigned i = 0; indirect->len > 0 && i < logs->reports->len; i++)
        if (logs_report(logs, i)->leak_kind == LEAK_DEFINITE)
            note_root(roots, logs_report(logs, i));
    FOR_EACH (LoggedReport, report, indirect)
        report->cause = cause_of_root(logs, roots, report) ?: find_cause(logs, causes, report);
}
