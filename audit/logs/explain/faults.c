/*
 * Whose fault a report is. It is the project's if its site is in the project's code, if a library
 * handed the lost block to that code, or if that code gave a library the memory that it trips over.
 * It is a library's only where the evidence rules those out.
 */
#include "explain.h"

#include "audit/allocators.h"
#include "audit/names.h"

static void name_entry(LoggedReport *report, unsigned own)
{
    const LogFrame *entry = report->frames[own - 1];
    report->entry = entry->detail->called_as ?: log_frame_name(entry) ?: log_frame_library(entry);
}

static Origin doubted(LoggedReport *report, unsigned own, FaultDoubt doubt)
{
    name_entry(report, own);
    report->doubt = doubt;
    return doubt == DOUBT_NO_PROGRAM ? ORIGIN_LIBRARY : ORIGIN_UNKNOWN;
}

/* ---- Leaks ---- */

/* Can it be what the project gets out of the library's function that it calls? */
static unsigned ways_out_of(const LogFrame *entry)
{
    const FrameDetail *detail = entry->detail;
    /* Only its caller's view tells a struct of the caller's from a handle of the library's. */
    if (detail->declared)
        return detail->declared & (GIVES_BLOCK | TAKES_STRUCT);
    return frame_gives_block(entry) ? RETURNS_POINTER : 0;
}

bool frame_may_give_block(const LogFrame *frame)
{
    const FrameDetail *detail = frame->detail;
    if (ways_out_of(frame) || (frame_signature(frame) & TAKES_OWN_OBJECT))
        return true;
    return !detail->declared && (!detail->is_call_read || detail->is_passed_pointer) &&
           (!detail->signature || (detail->signature & TAKES_STRUCT));
}

/* Does the site work for a library that its own needs, as a parser's handler does? */
static bool is_in_callback(const LoggedReport *report, unsigned end)
{
    const Object *library = report->frames[report->site]->object;
    for (unsigned i = report->site; library && i < end; i++)
        if (g_ptr_array_find(library->needs, report->frames[i]->object, NULL))
            return true;
    return false;
}

/* Who has the lost block, by the frames from the site to `end`. */
static Origin holder_after(const LoggedReport *report, unsigned end, unsigned ways)
{
    unsigned undescribed = 0;
    for (unsigned i = report->site; i < end; i++) {
        const LogFrame *frame = report->frames[i];
        const FrameDetail *detail = frame->detail;
        if (frame_gives_block(frame) ||
            (detail->signature & ways & (TAKES_STRUCT | TAKES_OWN_OBJECT)))
            continue;
        /* The C library runs a constructor, or what is to run once, and keeps nothing. */
        bool is_called_back = frame->origin == ORIGIN_SYSTEM && !frame->is_inlined &&
                              !name_is_mangled(frame->symbol ?: "");
        if (detail->signature || detail->is_dispatcher || is_called_back)
            return ORIGIN_LIBRARY;
        undescribed += frame->origin != ORIGIN_SYSTEM;
    }
    if (undescribed <= MOST_UNDESCRIBED_HANDS)
        return ORIGIN_OWN;
    return is_in_callback(report, end) ? ORIGIN_LIBRARY : ORIGIN_UNKNOWN;
}

static Origin handed_to(LoggedReport *report, unsigned own)
{
    name_entry(report, own);
    report->site = MIN(site_from(report, own, report->depth), report->depth - 1);
    return ORIGIN_OWN;
}

static Origin fault_of_lost_block(LoggedReport *report, unsigned own)
{
    /* The unwinder may have stopped short of the code that was handed the block. */
    if (own == report->depth)
        return (report->gaps & GAP_UNWINDER) &&
                       holder_after(report, report->depth, 0) != ORIGIN_LIBRARY
                   ? ORIGIN_UNKNOWN
                   : ORIGIN_LIBRARY;
    const LogFrame *entry = report->frames[own - 1];
    const FrameDetail *detail = entry->detail;
    /* Such an entry has jumped to code of its own, which calls a constructor. */
    bool is_nameless_maker = own == report->site + 1 && own > 2 && !log_frame_name(entry) &&
                             !detail->declared && report->frames[own - 2]->detail->is_utility;
    unsigned ways = is_nameless_maker ? RETURNS_POINTER : ways_out_of(entry);
    Origin holder = ways || frame_may_give_block(entry)
                        ? holder_after(report, own - 1, ways ?: TAKES_STRUCT | TAKES_OWN_OBJECT)
                        : ORIGIN_LIBRARY;
    if (holder == ORIGIN_LIBRARY)
        return holder;
    if (holder == ORIGIN_OWN && ways)
        return handed_to(report, own);
    return doubted(report, own,
                   ways || report->frames[own]->object ? DOUBT_BLOCK : DOUBT_NO_PROGRAM);
}

/* Did the project ask for the very block? Any other function may return a singleton. */
static bool is_asked_for(const LoggedReport *report, unsigned own)
{
    const LogFrame *entry = report->frames[own - 1];
    const FrameDetail *detail = entry->detail;
    for (unsigned i = 1; i + 1 < own; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->origin == ORIGIN_LIBRARY && !frame->detail->is_wrapper &&
            (log_frame_name(frame) || !detail->is_wrapper))
            return false;
    }
    return (detail->is_wrapper || detail->is_utility) && ways_out_of(entry);
}

static Origin fault_of_leak(LoggedReport *report, unsigned own)
{
    /* What is possibly lost further inside a library is more often that library's lasting state. */
    bool has_caller = own < report->depth;
    if (report_is_lost(report) ||
        (report->leak_kind == LEAK_POSSIBLE && has_caller && own == report->site + 1))
        return fault_of_lost_block(report, own);
    return has_caller && is_asked_for(report, own) ? handed_to(report, own) : ORIGIN_LIBRARY;
}

/* ---- Errors ---- */

unsigned first_without_input(const LoggedReport *report, unsigned start, unsigned end)
{
    unsigned input = report_is_race(report) ? TAKES_POINTER : TAKES_ANYTHING;
    for (; start < end; start++) {
        const LogFrame *frame = report->frames[start];
        unsigned signature = frame_signature(frame);
        if (signature ? !(signature & input) : frame->detail->is_dispatcher)
            break;
    }
    return start;
}

/* By another stack of the report: the other access of a race, or what happened to the block. */
static bool shows_projects_memory(const LoggedReport *report, unsigned own, FrameRange stack)
{
    unsigned site = site_from(report, stack.start, stack.end);
    unsigned other = first_own_position(report, site, stack.end);
    if (other == stack.end)
        return false;
    /* TSan leaves out the frames between such a library's allocator and the project's code. */
    if (other == site)
        return !report_is_from_uninstrumented(report) || site == stack.start ||
               report->frames[site - 1]->origin != ORIGIN_LIBRARY;
    /* Another call of the project's has freed it, as one of g_object_unref does. */
    return report->block_event == BLOCK_FREED && own < report->depth &&
           report->frames[other] != report->frames[own];
}

static bool is_projects_memory(const LoggedReport *report, unsigned own)
{
    FrameRange access = {report->depth, report->frame_count};
    FrameRange block = {access.end, access.end + report->block_depth};
    if (report_is_race(report) && ((report->global && report->global->origin == ORIGIN_OWN) ||
                                   shows_projects_memory(report, own, access)))
        return true;
    return shows_projects_memory(report, own, block);
}

/* Did the library make the value, or make the block within the very call that trips over it? */
static bool is_librarys_memory(const LoggedReport *report, unsigned own)
{
    unsigned end = report->frame_count + report->block_depth;
    unsigned other = first_own_position(report, report->frame_count, end);
    if (report->block_depth == 0)
        return report->global && report->global->origin == ORIGIN_LIBRARY;
    return report->block_event == BLOCK_LEFT_UNSET ||
           (other < end && report->frames[other] == report->frames[own] &&
            report->frames[other - 1]->function == report->frames[own - 1]->function);
}

static Origin fault_of_error(LoggedReport *report, unsigned own)
{
    if (is_projects_memory(report, own))
        return ORIGIN_OWN;
    /* A compiler's check is of the library's own code, and TSan is blind in one without any. */
    if (own == report->depth || tool_dialect(report->tool)->reports_checks ||
        report_is_from_uninstrumented(report) || is_librarys_memory(report, own) ||
        first_without_input(report, report->site, own) < own)
        return report->frames[report->site]->origin;
    if (report_lacks_origin(report))
        return doubted(report, own, DOUBT_VALUE);
    return doubted(report, own, report->frames[own]->object ? DOUBT_ARGUMENT : DOUBT_NO_PROGRAM);
}

static Origin fault_of(LoggedReport *report)
{
    if (report->site == report->depth)
        return report->global ? report->global->origin : ORIGIN_UNKNOWN;
    Origin origin = report->frames[report->site]->origin;
    unsigned own = first_own_position(report, report->site, report->depth);
    /* A library of the project's that has no DWARF hands blocks on as any other does. */
    unsigned receiver = receiver_position(report);
    if (origin == ORIGIN_OWN && report_is_lost(report) &&
        !report->frames[report->site]->detail->signature && receiver > report->site &&
        receiver < report->depth && ways_out_of(report->frames[receiver - 1]))
        fault_of_lost_block(report, receiver);
    if (origin == ORIGIN_OWN || origin == ORIGIN_UNKNOWN)
        return origin;
    if (!report_is_leak(report))
        return fault_of_error(report, own);
    return origin == ORIGIN_LIBRARY ? fault_of_leak(report, own) : origin;
}

/* ---- Handles that the project keeps until the end, and that are so still reachable ---- */

bool function_is_maker(const Logs *logs, const char *symbol)
{
    unsigned declared = GPOINTER_TO_UINT(g_hash_table_lookup(logs->imports, symbol));
    /* What takes nothing gives a singleton. */
    if ((declared & GIVES_BLOCK) && (declared & TAKES_ANYTHING))
        return true;
    g_auto(ParsedName) name = name_parse(symbol);
    return hands_block_on(symbol, &logs->context.project, WRAPPERS_LIKELY) ||
           name_holds_allocator(name.word) || name_suggests_utility(name.word);
}

/* Does its code show that the frame has no way to give its caller the block? */
static bool keeps_block_back(CallWalker *walker, const LoggedReport *report, unsigned position)
{
    CallAtSite call = call_on_stack(walker, report, position);
    return call.count > 0 && !(call.result & (RESULT_STORED | RESULT_RETURNED)) &&
           (call.passes_no_pointer || (call.result & RESULT_KEPT));
}

/* Is it part of something that the project had a library make, and holds on to? */
static bool may_be_kept_handle(const Logs *logs, CallWalker *walker, const LoggedReport *report,
                               unsigned own)
{
    const LogFrame *entry = report->frames[own - 1];
    unsigned ways = ways_out_of(entry);
    bool is_kept =
        ways & RETURNS_POINTER ? entry->detail->is_result_kept : ways & TAKES_OUT_POINTER;
    if (!is_kept || !function_is_maker(logs, entry->detail->called_as ?: "") ||
        holder_after(report, own - 1, ways) != ORIGIN_OWN)
        return false;
    for (unsigned i = MAX(report->site, 1); i < own; i++)
        if (keeps_block_back(walker, report, i))
            return false;
    return true;
}

/* The position of the project's call that a library's reachable block is from; else the depth. */
static unsigned call_for_state(const LoggedReport *report)
{
    return report->leak_kind == LEAK_REACHABLE && report->fault == ORIGIN_LIBRARY
               ? first_own_position(report, report->site, report->depth)
               : report->depth;
}

/* The same call may set up much state too. So only its nearest blocks stand for the handle. */
static void doubt_kept_handles(const Logs *logs, CallWalker *walker)
{
    g_autoptr(GHashTable) nearest = g_hash_table_new(NULL, NULL); /* positions, by calling frame */
    FOR_EACH (const LoggedReport, report, logs->reports) {
        unsigned own = call_for_state(report);
        if (own == report->depth)
            continue;
        unsigned least = GPOINTER_TO_UINT(g_hash_table_lookup(nearest, report->frames[own]));
        if ((!least || own < least) && may_be_kept_handle(logs, walker, report, own))
            g_hash_table_insert(nearest, (void *)report->frames[own], GUINT_TO_POINTER(own));
    }
    FOR_EACH (LoggedReport, report, logs->reports) {
        unsigned own = call_for_state(report);
        if (own < report->depth &&
            own == GPOINTER_TO_UINT(g_hash_table_lookup(nearest, report->frames[own])))
            report->fault = doubted(report, own, DOUBT_BLOCK);
    }
}

void find_faults(Logs *logs, CallWalker *walker)
{
    FOR_EACH (LoggedReport, report, logs->reports)
        report->fault = fault_of(report);
    doubt_kept_handles(logs, walker);
}
