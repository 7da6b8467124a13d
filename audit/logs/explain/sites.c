/* Where each report begins: the first frame that is no allocator, runtime or system library. */
#include "complete.h"

#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

enum {
    /* With more callers than this, each with its own size, a function is more like a cache. */
    MOST_WRAPPER_CALLERS = 8,
};

static void judge_by_name(const LogFrame *frame, const ProjectCode *project, FrameDetail *detail)
{
    const char *shown = log_frame_name(frame);
    if (!shown)
        return;
    g_auto(ParsedName) name = name_parse(shown);
    detail->is_wrapper = hands_block_on(shown, project, WRAPPERS_LIKELY);
    detail->is_utility = (!detail->returns_other && name_suggests_utility(name.word)) ||
                         (frame->origin == ORIGIN_LIBRARY && name_suggests_container(name.word));
}

/* Does it hand a block to its caller, who is then the one to lose it? */
static bool hands_on(const Logs *logs, const LoggedReport *report, const LogFrame *frame)
{
    const FrameDetail *detail = frame_detail(logs, frame);
    /* What is still reachable may be a singleton, which all its callers are handed. */
    return detail->is_wrapper || detail->is_utility ||
           (detail->returns_pointer && (report->leak_kind & (LEAK_DEFINITE | LEAK_INDIRECT)));
}

static bool is_passed_over(const Logs *logs, const LoggedReport *report, unsigned position)
{
    const LogFrame *frame = report->frames[position];
    if (frame->origin == ORIGIN_RUNTIME || frame->origin == ORIGIN_SYSTEM)
        return true;
    if (frame->is_unmapped)
        return position > 0 && !(report->gaps & GAP_UNLOADED);
    if (!report_is_leak(report))
        return false;
    if (position == 0 || frame_detail(logs, frame)->is_wrapper)
        return true;
    /* A library's unnamed functions go with the named one that they work for. */
    while (!log_frame_name(frame) && position + 1 < report->depth && frame->module &&
           report->frames[position + 1]->module == frame->module)
        frame = report->frames[++position];
    const LogFrame *caller = position + 1 < report->depth ? report->frames[position + 1] : NULL;
    return hands_on(logs, report, frame) && caller && !caller->is_unmapped &&
           caller->origin == frame->origin && !frame_is_bottom(caller);
}

/*
 * A block that a library returns, and that is then lost, is lost by the program. Gives the position
 * of the program's frame in that case, and else `site`.
 */
static unsigned receiver_of(const Logs *logs, const LoggedReport *report, unsigned site)
{
    unsigned position = site;
    while (position < report->depth && report->frames[position]->origin != ORIGIN_OWN &&
           !frame_detail(logs, report->frames[position])->returns_other)
        position++;
    bool is_received =
        (report->leak_kind & (LEAK_DEFINITE | LEAK_INDIRECT)) && position > site &&
        position < report->depth && report->frames[position]->origin == ORIGIN_OWN &&
        (hands_on(logs, report, report->frames[position - 1]) ||
         (position == site + 1 && site > 1 && !log_frame_name(report->frames[site]) &&
          frame_detail(logs, report->frames[site - 1])->is_utility));
    while (is_received && position + 1 < report->depth && is_passed_over(logs, report, position))
        position++;
    return is_received ? position : site;
}

/* Where a stack never leaves the system's code, two of its functions must tell it from others. */
static unsigned system_site_of(const Logs *logs, const LoggedReport *report)
{
    unsigned site = report->depth;
    for (unsigned i = report_is_leak(report); i < report->depth; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->origin == ORIGIN_RUNTIME || !frame->function || frame_is_bottom(frame) ||
            (site < report->depth && frame_detail(logs, frame)->is_wrapper))
            continue;
        if (site < report->depth && !frame_detail(logs, report->frames[site])->is_wrapper)
            return i;
        site = i;
    }
    return site;
}

static unsigned site_of(const Logs *logs, const LoggedReport *report)
{
    for (unsigned i = 0; i < report->depth; i++)
        if (!is_passed_over(logs, report, i))
            return receiver_of(logs, report, i);
    return system_site_of(logs, report);
}

/* ---- Wrappers that their names do not give away ---- */

/* The sizes of the blocks that one place allocates. */
typedef struct {
    const char *callers[MOST_WRAPPER_CALLERS];
    uint64_t sizes[MOST_WRAPPER_CALLERS];
    unsigned count;
    bool differs, is_ruled_out;
} Sizes;

static void note_size(Sizes *sizes, const LogFrame *site, const LogFrame *caller, uint64_t size)
{
    unsigned known = 0;
    while (known < sizes->count && sizes->callers[known] != caller->function)
        known++;
    if (known == MOST_WRAPPER_CALLERS || !caller->function || caller->object != site->object ||
        caller->origin != site->origin || frame_is_bottom(caller)) {
        sizes->is_ruled_out = true;
    } else if (known == sizes->count) {
        sizes->callers[known] = caller->function;
        sizes->sizes[sizes->count++] = size;
        sizes->differs |= size != sizes->sizes[0];
    }
}

/* One call whose size is up to the function's caller allocates for that caller. */
static bool learn_wrappers(Logs *logs, const unsigned *sites)
{
    g_autoptr(GHashTable) by_site = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        if (!report->blocks || sites[i] + 1 >= report->depth || !report->frames[sites[i]]->function)
            continue;
        const LogFrame *site = report->frames[sites[i]];
        if (!g_hash_table_contains(by_site, site))
            g_hash_table_insert(by_site, (void *)site, g_new0(Sizes, 1));
        note_size(g_hash_table_lookup(by_site, site), site, report->frames[sites[i] + 1],
                  report->bytes / report->blocks);
    }
    bool has_learnt = false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_site);
    for (void *site, *value; g_hash_table_iter_next(&each, &site, &value);) {
        const Sizes *sizes = value;
        if (sizes->differs && !sizes->is_ruled_out)
            has_learnt = frame_detail(logs, site)->is_wrapper = true;
    }
    return has_learnt;
}

/* A function's frames differ in their lines, and are callers or not together. */
static void mark_callers(Logs *logs, const unsigned *sites)
{
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < logs->reports->len; i++) {
        const LoggedReport *report = logs_report(logs, i);
        for (unsigned n = sites[i] + 1; n < report->depth; n++)
            if (report->frames[n]->function != report->frames[sites[i]]->function)
                frame_detail(logs, report->frames[n])->is_caller = true;
    }
    for (unsigned i = 0; i < logs->frames->len; i++)
        if (logs->details[i].is_caller)
            g_hash_table_add(callers, (void *)logs_frame_at(logs, i)->function);
    for (unsigned i = 0; i < logs->frames->len; i++)
        logs->details[i].is_caller =
            g_hash_table_contains(callers, logs_frame_at(logs, i)->function);
}

unsigned *find_sites(Logs *logs)
{
    for (unsigned i = 0; i < logs->frames->len; i++)
        judge_by_name(logs_frame_at(logs, i), &logs->context.project, &logs->details[i]);
    unsigned *sites = g_new(unsigned, logs->reports->len);
    for (unsigned i = 0; i < logs->reports->len; i++)
        sites[i] = site_of(logs, logs_report(logs, i));
    if (learn_wrappers(logs, sites))
        for (unsigned i = 0; i < logs->reports->len; i++)
            sites[i] = site_of(logs, logs_report(logs, i));
    mark_callers(logs, sites);
    return sites;
}
