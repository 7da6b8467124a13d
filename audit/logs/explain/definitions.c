/* What DWARF says of the functions on the stacks: their source files and their signatures. */
#include "explain.h"

#include <string.h>

enum {
    MOST_PAGES = 64 /* of a function, in which an address is sought by its offset into the page */
};

/* Frames of one report, from `start` to the real frame that the others are inlined into. */
typedef struct {
    LoggedReport *report;
    unsigned start, host;
    uint16_t page_offset;
    bool is_check; /* UBSan's rules see the byte after its address, where an inlined call may end */
    /*
     * Among the addresses that DWARF is asked about: its function's, and then for each page of that
     * the one that it may have there, and after a check's the byte that follows.
     */
    unsigned first, end;
} FrameRun;

static const LogFrame *host_of(const FrameRun *run)
{
    return run->report->frames[run->host];
}

/* A log tells only where in its page an address lies. */
static void append_addresses(GArray *addresses, FrameRun *run)
{
    const FrameDetail *host = host_of(run)->detail;
    uint64_t offset = (run->page_offset - host->address) & PAGE_MASK;
    run->first = addresses->len;
    g_array_append_val(addresses, host->address);
    for (unsigned page = 0; run->start < run->host && offset < host->size && page < MOST_PAGES;
         page++, offset += PAGE_MASK + 1) {
        const uint64_t pair[] = {host->address + offset, host->address + offset + 1};
        g_array_append_vals(addresses, pair, 1 + run->is_check);
    }
    run->end = addresses->len;
}

static bool are_inlined_calls_of(const GArray *functions, const FrameRun *run)
{
    if (functions->len != run->host - run->start + 1)
        return false;
    for (unsigned i = run->start; i < run->host; i++) {
        const char *shown = run->report->frames[i]->function ?: "";
        const char *name = g_array_index(functions, DwarfFunction, i - run->start).name;
        if (strcmp(shown, UNKNOWN_INLINED) != 0 && !(name && strstr(shown, name)))
            return false;
    }
    return true;
}

/* How many of the calls that are inlined at an address, from the innermost, end before the next. */
static unsigned count_ended_calls(const GArray *here, const GArray *next)
{
    unsigned ended = here->len;
    for (unsigned left = next->len; ended > 0 && left > 0; ended--, left--)
        if (g_strcmp0(g_array_index(here, DwarfFunction, ended - 1).name,
                      g_array_index(next, DwarfFunction, left - 1).name) != 0)
            break;
    return ended < here->len ? ended : 0;
}

static void describe_frame(Logs *logs, const LogFrame *frame, const DwarfFunction *function)
{
    frame->detail->signature = function->signature;
    frame->detail->defined_in = function->source;
    if (g_strcmp0(frame->function, UNKNOWN_INLINED) == 0 && !frame->lost_name)
        ((LogFrame *)frame)->lost_name = logs_string(logs, function->name);
}

/* `found` has the functions at each address. */
static void describe_run(Logs *logs, const FrameRun *run, const GPtrArray *found)
{
    const GArray *at_start = found->pdata[run->first];
    if (at_start->len > 0)
        describe_frame(logs, host_of(run),
                       &g_array_index(at_start, DwarfFunction, at_start->len - 1));
    for (unsigned at = run->first + 1; at < run->end; at += 1 + run->is_check) {
        const GArray *functions = found->pdata[at];
        if (!are_inlined_calls_of(functions, run))
            continue;
        for (unsigned i = run->start; i < run->host; i++)
            describe_frame(logs, run->report->frames[i],
                           &g_array_index(functions, DwarfFunction, i - run->start));
        if (run->is_check)
            run->report->tested = count_ended_calls(functions, found->pdata[at + 1]);
        return;
    }
}

static void describe_runs_in(Logs *logs, Object *object, const GArray *runs)
{
    g_autoptr(Reader) reader = reader_open(logs->context.scope, object);
    if (!reader)
        return;
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    FOR_EACH (FrameRun, run, runs)
        append_addresses(addresses, run);
    g_autoptr(GPtrArray) found = reader_functions_at(reader, addresses, true);
    FOR_EACH (const FrameRun, run, runs)
        describe_run(logs, run, found);
}

/* Adds the report's runs that have news to the arrays of their objects. `is_seen` is by frame. */
static void add_runs(GArray **by_object, bool *is_seen, LoggedReport *report)
{
    FrameRun run = {report, .is_check = tool_dialect(report->tool)->reports_checks &&
                                        report->depth > 0 && report->frames[0]->is_inlined};
    /* Equal frames are kept once, with the address at which they were first seen. */
    const LogFrame *fresh = NULL;
    for (unsigned i = 0; i < report->frame_count + report->block_depth; i++) {
        const LogFrame *frame = report->frames[i];
        fresh = is_seen[frame->index] ? fresh : frame;
        is_seen[frame->index] = true;
        if (frame->is_inlined)
            continue;
        if ((fresh || run.is_check) && frame_is_readable(frame) && frame->object->has_dwarf) {
            GArray **runs = &by_object[frame->object->index];
            *runs = *runs ?: ARRAY_OF(FrameRun, NULL);
            run.host = i;
            run.page_offset = (fresh ?: frame)->page_offset;
            g_array_append_val(*runs, run);
        }
        run = (FrameRun){report, i + 1};
        fresh = NULL;
    }
}

void find_definitions(Logs *logs)
{
    const GPtrArray *objects = logs->context.scope->objects;
    g_autofree GArray **by_object = g_new0(GArray *, objects->len);
    g_autofree bool *is_seen = g_new0(bool, logs->frames->len);
    FOR_EACH (LoggedReport, report, logs->reports)
        add_runs(by_object, is_seen, report);
    FOR_EACH (Object, object, objects) {
        g_autoptr(GArray) runs = by_object[object->index];
        if (runs)
            describe_runs_in(logs, object, runs);
    }
}
