/* Where each report begins: the first frame that is no allocator, runtime or system library. */
#include "explain.h"

#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

enum {
    MOST_WRAPPER_LAYERS = 4, /* that are learnt from the logs, one on top of another */
};

static bool has_bits(unsigned signature, unsigned bits)
{
    return (signature & bits) == bits;
}

static bool cannot_give_block(const FrameDetail *detail)
{
    return detail->signature && !(detail->signature & GIVES_BLOCK);
}

static void classify_frame(const LogFrame *frame, const ProjectCode *project)
{
    FrameDetail *detail = frame->detail;
    const char *shown = log_frame_name(frame);
    if (!shown)
        return;
    shown = frame->lost_name ?: shown;
    g_auto(ParsedName) name = name_parse(shown);
    Role role = ROLE_ENTRY;
    detail->is_dispatcher = known_function_role(shown, project, &role) && role == ROLE_DISPATCHER;
    detail->is_wrapper = hands_block_on(shown, project, WRAPPERS_LIKELY) ||
                         has_bits(detail->signature, RETURNS_RAW_MEMORY | TAKES_SIZE) ||
                         (!cannot_give_block(detail) && name_holds_allocator(name.word));
    detail->is_utility = (!cannot_give_block(detail) && name_suggests_utility(name.word)) ||
                         (frame->origin == ORIGIN_LIBRARY && name_suggests_container(name.word));
}

bool frame_gives_block(const LogFrame *frame)
{
    const FrameDetail *detail = frame->detail;
    return detail->is_wrapper || detail->is_utility || (detail->signature & GIVES_BLOCK);
}

/* Is its caller the one to lose the block? */
static bool hands_on(const LoggedReport *report, const LogFrame *frame)
{
    const FrameDetail *detail = frame->detail;
    /* What is still reachable may be a singleton, which all its callers are handed. */
    return detail->is_wrapper || detail->is_utility ||
           ((detail->signature & RETURNS_POINTER) && report_is_lost(report));
}

/* A host calls all its plug-ins from one place, which so tells nothing of any. */
static bool is_plug_in_of(const LogFrame *frame, const LogFrame *caller)
{
    const Object *object = frame->object, *host = caller->object;
    return object && host && object != host && !object->is_program && frame->origin == ORIGIN_OWN &&
           !g_ptr_array_find(host->needs, object, NULL);
}

static bool is_passed_over(const LoggedReport *report, unsigned position, unsigned end)
{
    const LogFrame *frame = report->frames[position];
    if (frame->origin == ORIGIN_RUNTIME || frame->origin == ORIGIN_SYSTEM)
        return true;
    /* In Rust, the function of that name only starts the runtime. */
    if (position > 0 && frame->detail->is_bottom &&
        g_str_has_prefix(report->frames[position - 1]->function ?: "", "std::rt::lang_start"))
        return true;
    if (frame->is_unmapped)
        return position > 0 && !(report->gaps & GAP_UNLOADED);
    /* Past all that rules see lies the stack of the block that a bad access was to. */
    if (!report_is_leak(report) && position < report->frame_count)
        return false;
    if (position == 0 || (frame->detail->is_wrapper && !frame->detail->is_bottom))
        return true;
    /* A library's unnamed functions go with the named one that they work for. */
    while (!log_frame_name(frame) && position + 1 < end && frame->module &&
           report->frames[position + 1]->module == frame->module)
        frame = report->frames[++position];
    const LogFrame *caller = position + 1 < end ? report->frames[position + 1] : NULL;
    return hands_on(report, frame) && caller && !caller->is_unmapped &&
           caller->origin == frame->origin && !caller->detail->is_bottom &&
           !caller->detail->is_dispatcher && !is_plug_in_of(frame, caller);
}

unsigned site_from(const LoggedReport *report, unsigned start, unsigned end)
{
    while (start < end && is_passed_over(report, start, end))
        start++;
    return start;
}

/* Where a stack never leaves the system's code, two of its functions must tell it from others. */
static unsigned system_site_of(const LoggedReport *report)
{
    unsigned site = report->depth;
    for (unsigned i = report_is_leak(report); i < report->depth; i++) {
        const LogFrame *frame = report->frames[i];
        if (frame->origin != ORIGIN_SYSTEM || !frame->function || frame->is_inlined ||
            frame->detail->is_bottom || (site < report->depth && frame->detail->is_wrapper))
            continue;
        if (site < report->depth && !report->frames[site]->detail->is_wrapper)
            return i;
        site = i;
    }
    /* A stack that is cut short in an allocator has nothing to tell it by. */
    bool is_wrapper = site < report->depth && report->frames[site]->detail->is_wrapper;
    return is_wrapper ? report->depth : site;
}

static void set_sites(Logs *logs)
{
    FOR_EACH (LoggedReport, report, logs->reports) {
        report->site = site_from(report, 0, report->depth);
        if (report->site == report->depth)
            report->site = system_site_of(report);
    }
}

/* ---- Wrappers that neither their names nor their signatures give away ---- */

/* The blocks that come through one place. */
typedef struct {
    const LoggedReport *first;
    unsigned below; /* the position there of the next function, or of the next but wrappers */
    uint64_t size;
    bool sizes_differ, callers_differ;
    bool is_called_from_outside;
} BlockTraffic;

/* Other wrappers, which are yet to be learnt, may stand before the callers that differ. */
static bool has_other_callers(const BlockTraffic *traffic, const LoggedReport *report,
                              unsigned below)
{
    const LoggedReport *first = traffic->first;
    for (unsigned i = 0;
         i < MOST_WRAPPER_LAYERS && below + i < report->depth && traffic->below + i < first->depth;
         i++) {
        const LogFrame *one = first->frames[traffic->below + i], *other = report->frames[below + i];
        if (one->origin != first->frames[traffic->below]->origin || other->origin != one->origin)
            return false;
        if (one->function != other->function)
            return true;
    }
    return false;
}

static void note_block(GHashTable *places, const LoggedReport *report, unsigned position,
                       unsigned below)
{
    const LogFrame *frame = report->frames[position], *caller = report->frames[below];
    uint64_t size = report->bytes / report->blocks;
    BlockTraffic *traffic = g_hash_table_lookup(places, frame);
    if (!traffic) {
        traffic = g_memdup2(&(BlockTraffic){report, below, size}, sizeof *traffic);
        g_hash_table_insert(places, (void *)frame, traffic);
    }
    traffic->sizes_differ |= size != traffic->size;
    traffic->callers_differ |= has_other_callers(traffic, report, below);
    traffic->is_called_from_outside |= !caller->function || caller->object != frame->object ||
                                       caller->origin != frame->origin || caller->detail->is_bottom;
}

static bool is_allocator(const LogFrame *frame)
{
    return frame->origin == ORIGIN_RUNTIME || frame->origin == ORIGIN_SYSTEM ||
           frame->detail->is_wrapper;
}

/* BlockTraffic, by frame: of each site, or else of each wrapper above a site. */
static GHashTable *measure_traffic(const Logs *logs, bool of_sites)
{
    GHashTable *places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH (const LoggedReport, report, logs->reports) {
        unsigned site = report->site;
        if (!report->blocks || site + of_sites >= report->depth)
            continue;
        if (of_sites && site > 0 && report->frames[site]->function &&
            is_allocator(report->frames[site - 1]))
            note_block(places, report, site, site + 1);
        for (unsigned n = 1; !of_sites && n < site; n++)
            if (report->frames[n]->detail->is_wrapper)
                note_block(places, report, n, site);
    }
    return places;
}

/* One call whose size is up to the function's callers allocates for those callers. */
static bool learn_wrappers(Logs *logs)
{
    g_autoptr(GHashTable) places = measure_traffic(logs, true);
    bool has_learnt = false;
    FOR_EACH_ENTRY (const LogFrame, site, const BlockTraffic, traffic, places) {
        FrameDetail *detail = site->detail;
        if (traffic->sizes_differ && traffic->callers_differ && !traffic->is_called_from_outside &&
            (!detail->signature ||
             (detail->signature & (RETURNS_RAW_MEMORY | TAKES_OUT_POINTER))) &&
            !detail->is_wrapper)
            has_learnt = detail->is_wrapper = true;
    }
    return has_learnt;
}

/* Only a wrapper that the logs show serving several places is named as an allocator. */
static void list_allocators(Logs *logs)
{
    g_autoptr(GHashTable) places = measure_traffic(logs, false);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    ProjectCode *project = &logs->context.project;
    for (char **given = project->allocators; given && *given; given++)
        g_strv_builder_add(names, *given);
    FOR_EACH (const LogFrame, frame, logs->frames) {
        const BlockTraffic *traffic = g_hash_table_lookup(places, frame);
        const char *name = frame->symbol ?: frame->function;
        if (traffic && traffic->sizes_differ && traffic->callers_differ && name &&
            strcmp(name, UNKNOWN_INLINED) != 0 && g_hash_table_add(logs->wrappers, (void *)name) &&
            frame->origin == ORIGIN_OWN)
            g_strv_builder_add(names, name);
    }
    logs->allocators = g_strv_builder_end(names);
    project->allocators = *logs->allocators ? logs->allocators : NULL;
}

void find_sites(Logs *logs)
{
    FOR_EACH (const LogFrame, frame, logs->frames)
        classify_frame(frame, &logs->context.project);
    set_sites(logs);
    for (unsigned layer = 0; layer < MOST_WRAPPER_LAYERS && learn_wrappers(logs); layer++)
        set_sites(logs);
    list_allocators(logs);
}

ProjectCode logs_project_code(const Logs *logs)
{
    return logs->context.project;
}
