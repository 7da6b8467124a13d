#include "ellipsis.h"

#include "audit/allocators.h"
#include "audit/names.h"

static bool is_allocator(const char *name, const ProjectCode *project)
{
    return hands_block_on(name, project, WRAPPERS_LIKELY);
}

/* How many calls above the frame at `position` the function stands; 0 if it does not. */
static unsigned hops_on_stack(const LoggedReport *report, unsigned position, const char *name)
{
    unsigned hops = 0;
    while (name && position-- > 0) {
        const LogFrame *frame = report->frames[position];
        hops += !frame->is_inlined;
        if (!frame->is_inlined && frame->symbol && symbols_share_base(frame->symbol, name))
            return hops;
    }
    return 0;
}

/* What the standard library's containers allocate, they do for their user. */
static bool allocates_for_caller(const char *name, const ProjectCode *project)
{
    return is_allocator(name, project) || g_str_has_prefix(name, "_ZNS") ||
           g_str_has_prefix(name, "_ZSt");
}

static bool calls_next_frame(const GArray *reached, const LoggedReport *report, unsigned position,
                             const ProjectCode *project)
{
    /* The allocator at the top may have another name than the one that was called. */
    bool is_top = report_host(report, 1) == report_host(report, position);
    for (unsigned i = 0; i < reached->len && g_array_index(reached, Reached, i).hops == 1; i++) {
        const char *name = g_array_index(reached, Reached, i).name;
        if (hops_on_stack(report, position, name) == 1 ||
            (is_top && name && is_allocator(name, project)))
            return true;
    }
    return false;
}

static Paths paths_among(const GArray *reached, const LoggedReport *report, unsigned position,
                         const ProjectCode *project)
{
    bool has_jump = !calls_next_frame(reached, report, position, project);
    const char *jumper = NULL;
    g_autofree bool *is_passed = g_new0(bool, position + 1); /* by hops up the stack */
    Paths paths = PATHS_ONE;
    FOR_EACH (const Reached, next, reached) {
        unsigned hops = hops_on_stack(report, position, next->name);
        const char *first = next->first;
        bool starts_alike = first && hops_on_stack(report, position, first) == 1;
        /* A sibling may reach the same allocator in as many calls. */
        bool is_the_way = hops > 0 && hops == next->hops && starts_alike && !is_passed[hops];
        is_passed[hops] |= is_the_way;
        if (hops ? is_the_way
                 : next->name && !next->is_foreign && !is_allocator(next->name, project))
            continue;
        paths = PATHS_OWN;
        if (starts_alike || (first && allocates_for_caller(first, project)))
            continue;
        if (!first || !has_jump || (jumper && strcmp(jumper, first) != 0))
            return PATHS_MANY;
        jumper = first;
    }
    return has_jump && paths == PATHS_OWN ? PATHS_THROUGH_JUMP : paths;
}

Paths paths_to_allocators(const Logs *logs, CallWalker *walker, const LoggedReport *report,
                          unsigned position)
{
    const LogFrame *frame = report->frames[position];
    uint64_t address = frame_detail(logs, frame)->address;
    /* Most functions have many paths by their own calls, and the whole walk decodes hundreds. */
    static const unsigned limits[] = {1, 2, G_MAXUINT};
    Paths paths = address ? PATHS_ONE : PATHS_MANY;
    for (size_t i = 0; i < G_N_ELEMENTS(limits) && paths != PATHS_MANY; i++)
        paths = paths_among(call_walker_reach(walker, frame->object, address, limits[i]), report,
                            position, &logs->context.project);
    return paths;
}
