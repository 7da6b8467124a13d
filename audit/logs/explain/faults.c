/*
 * Whose fault a report is. It is the project's if its site is in the project's code, if a library
 * handed the lost block to that code, or if that code gave a library the memory that it trips over.
 */
#include "complete.h"

enum {
    /* Of the functions that a block is taken to be returned through, if nothing describes them. */
    MOST_UNDESCRIBED_HANDS = 4,
};

/* Can it be what the project gets out of the library's function that it calls? */
static unsigned ways_out_of(const Logs *logs, const LogFrame *entry)
{
    const FrameDetail *detail = frame_detail(logs, entry);
    /* Only its caller's view tells a struct of the caller's from a handle of the library's. */
    if (detail->declared)
        return detail->declared & (GIVES_BLOCK | TAKES_STRUCT);
    return frame_gives_block(logs, entry) ? RETURNS_POINTER : 0;
}

/* Who has the lost block, by the frames from the site to `end`. */
static Origin holder_after(const Logs *logs, const LoggedReport *report, unsigned end,
                           unsigned ways)
{
    unsigned undescribed = 0;
    for (unsigned i = report->site; i < end; i++) {
        const LogFrame *frame = report->frames[i];
        const FrameDetail *detail = frame_detail(logs, frame);
        if (frame_gives_block(logs, frame) || (detail->signature & ways & TAKES_STRUCT))
            continue;
        if (detail->signature || detail->is_dispatcher)
            return ORIGIN_LIBRARY;
        undescribed += frame->origin != ORIGIN_SYSTEM;
    }
    return undescribed <= MOST_UNDESCRIBED_HANDS ? ORIGIN_OWN : ORIGIN_UNKNOWN;
}

static Origin fault_of_lost_block(const Logs *logs, LoggedReport *report, unsigned own)
{
    /* The unwinder may have stopped short of the code that was handed the block. */
    if (own == report->depth)
        return (report->gaps & GAP_UNWINDER) &&
                       holder_after(logs, report, report->depth, 0) != ORIGIN_LIBRARY
                   ? ORIGIN_UNKNOWN
                   : ORIGIN_LIBRARY;
    const LogFrame *entry = report->frames[own - 1];
    /* Such an entry has jumped to code of its own, which calls a constructor. */
    bool is_nameless_maker = own == report->site + 1 && own > 2 && !log_frame_name(entry) &&
                             !frame_detail(logs, entry)->declared &&
                             frame_detail(logs, report->frames[own - 2])->is_utility;
    unsigned ways = is_nameless_maker ? RETURNS_POINTER : ways_out_of(logs, entry);
    Origin holder = ways ? holder_after(logs, report, own - 1, ways) : ORIGIN_LIBRARY;
    if (holder != ORIGIN_LIBRARY)
        report->giver = frame_detail(logs, entry)->called_as ?: log_frame_name(entry);
    if (holder == ORIGIN_OWN)
        report->site = MIN(site_from(logs, report, own, report->depth), report->depth - 1);
    return holder;
}

/* The other stack is the other access of a race, or where the block was made or freed. */
static bool is_projects_memory(const Logs *logs, const LoggedReport *report, unsigned own)
{
    if (report->global && report->global->origin == ORIGIN_OWN && report_is_race(report))
        return true;
    unsigned start = report_is_race(report) ? report->depth : report->frame_count;
    unsigned end = report->frame_count + report->block_depth;
    unsigned site = site_from(logs, report, start, end),
             other = first_own_position(report, site, end);
    /* Another call of the project's has freed it, as one of g_object_unref does. */
    return other < end && (other == site || (report->is_freed_block && own < report->depth &&
                                             report->frames[other] != report->frames[own]));
}

static Origin fault_of(const Logs *logs, LoggedReport *report)
{
    if (report->site == report->depth)
        return report->global ? report->global->origin : ORIGIN_UNKNOWN;
    Origin origin = report->frames[report->site]->origin;
    unsigned own = first_own_position(report, report->site, report->depth);
    /* A library of the project's that has no DWARF hands blocks on as any other does. */
    if (origin == ORIGIN_OWN && report_is_lost(report) &&
        !frame_detail(logs, report->frames[report->site])->signature &&
        receiver_position(report) > report->site && receiver_position(report) < report->depth)
        fault_of_lost_block(logs, report, receiver_position(report));
    if (origin == ORIGIN_OWN || origin == ORIGIN_UNKNOWN)
        return origin;
    /* What is possibly lost further inside a library is more often that library's lasting state. */
    bool is_given_outright =
        report->leak_kind == LEAK_POSSIBLE && own == report->site + 1 && own < report->depth;
    if (origin == ORIGIN_LIBRARY && (report_is_lost(report) || is_given_outright))
        return fault_of_lost_block(logs, report, own);
    return !report_is_leak(report) && is_projects_memory(logs, report, own) ? ORIGIN_OWN : origin;
}

void find_faults(Logs *logs)
{
    for (unsigned i = 0; i < logs->reports->len; i++)
        logs_report(logs, i)->fault = fault_of(logs, logs_report(logs, i));
}
