/* Groups the reports by cause: by what went wrong, where, and whose fault that is. */
#include "explain.h"

#include <string.h>

static const LogFrame *site_of(const LoggedReport *report)
{
    bool has_site = report->site < report->depth && strcmp(report->type, "odr_violation") != 0;
    return has_site ? report->frames[report->site] : report->global;
}

/* NULL if its site has none. */
static const char *site_name(const LoggedReport *report)
{
    const LogFrame *site = site_of(report);
    if (!site)
        return NULL;
    const char *name = log_frame_name(site);
    return g_strcmp0(name, UNKNOWN_INLINED) == 0 ? site->lost_name : name;
}

/* What tells it from the reports of other causes. The caller frees. */
static char *cause_key(const LoggedReport *report, const char *keeper)
{
    if (keeper)
        return g_strdup(keeper);
    const LogFrame *site = site_of(report) ?: &(LogFrame){0};
    return g_strdup_printf("%u %u %u %u %s %s %s %s", report->tool, report->valgrind_tool,
                           report->fault, report->doubt, *report->type ? report->type : report->title,
                           report->extra ?: "", log_frame_library(site) ?: site->source ?: "",
                           site_name(report) ?: report->pattern ?: "");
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
    if (own < report->depth)
        cause->own_frame = report->frames[own];
    else if (cause->origin == ORIGIN_OWN)
        cause->own_frame = cause->site;
    cause->own_path = cause->own_frame ? cause->own_frame->detail->project_path : NULL;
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

typedef struct {
    Tool tool;
    StackMeeting meeting;
    const char *name; /* of the function or the library; NULL if the frame tells nothing */
    const LogFrame *caller;
} MeetingPlace;

static unsigned place_hash(const void *data)
{
    const MeetingPlace *place = data;
    return g_str_hash(place->name) + g_direct_hash(place->caller);
}

static gboolean place_equal(const void *left, const void *right)
{
    const MeetingPlace *a = left, *b = right;
    return a->tool == b->tool && a->meeting == b->meeting && a->caller == b->caller &&
           strcmp(a->name, b->name) == 0;
}

static MeetingPlace meeting_place(const LoggedReport *report, unsigned position,
                                  StackMeeting meeting)
{
    const LogFrame *frame = report->frames[position];
    MeetingPlace place = {report->tool, meeting};
    if (frame->origin == ORIGIN_RUNTIME || frame->origin == ORIGIN_SYSTEM)
        return place;
    if (meeting == MEETING_LIBRARY)
        place.name = frame->origin != ORIGIN_OWN ? log_frame_library(frame) : NULL;
    /* All that a thread does meets at its bottom, which so counts only as a root's site. */
    else if (!frame->detail->is_bottom || position == report->site)
        place.name = log_frame_name(frame);
    if (meeting == MEETING_CALL && position + 1 < report->depth)
        place.caller = report->frames[position + 1];
    return place;
}

/* The project's faults win, since a rule for the others must not take in their blocks. */
static void note_root(GHashTable *roots, const LoggedReport *report)
{
    for (unsigned i = 1; i < report->depth; i++) {
        for (StackMeeting meeting = 0; meeting < MEETING_COUNT; meeting++) {
            MeetingPlace place = meeting_place(report, i, meeting);
            if (!place.name)
                continue;
            const LoggedReport *known = g_hash_table_lookup(roots, &place);
            if (!known || (known->fault != ORIGIN_OWN && report->fault == ORIGIN_OWN))
                g_hash_table_insert(roots, g_memdup2(&place, sizeof place), (void *)report);
        }
    }
}

/* NULL if the log has none, as for a cycle. */
static const Cause *cause_of_root(GHashTable *roots, const LoggedReport *report)
{
    for (StackMeeting meeting = 0; meeting < MEETING_COUNT; meeting++) {
        for (unsigned i = 1; i < report->depth; i++) {
            MeetingPlace place = meeting_place(report, i, meeting);
            bool tells = place.name && !report->frames[i]->detail->is_wrapper;
            const LoggedReport *root = tells ? g_hash_table_lookup(roots, &place) : NULL;
            if (root && (root->fault == ORIGIN_OWN || report->fault != ORIGIN_OWN))
                return root->cause;
        }
    }
    return NULL;
}

void find_causes(Logs *logs)
{
    g_autoptr(GHashTable) causes = STRING_TABLE(NULL);
    g_autoptr(GHashTable) roots = g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
    /* A site without a name goes by the rule for it, which names a frame further down. */
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();
    FOR_EACH (LoggedReport, report, logs->reports)
        if (!site_name(report) && !report_keeper(report))
            g_ptr_array_add(unnamed, report);
    logs_find_patterns(logs, unnamed);

    g_autoptr(GPtrArray) indirect = g_ptr_array_new();
    FOR_EACH (LoggedReport, report, logs->reports) {
        if (report->leak_kind == LEAK_INDIRECT)
            g_ptr_array_add(indirect, report);
        else
            report->cause = find_cause(logs, causes, report);
    }
    FOR_EACH (const LoggedReport, report, logs->reports)
        if (report->leak_kind == LEAK_DEFINITE && indirect->len > 0)
            note_root(roots, report);
    FOR_EACH (LoggedReport, report, indirect)
        report->cause = cause_of_root(roots, report) ?: find_cause(logs, causes, report);
}
