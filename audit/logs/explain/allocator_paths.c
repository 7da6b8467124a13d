/* A fact from the call graph, which gives a written rule its form. The gate still has to admit it.
 */
#include "rule_patterns.h"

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

static AllocatorPaths paths_among(const GArray *reached, const LoggedReport *report,
                                  unsigned position, const ProjectCode *project)
{
    bool has_jump = !calls_next_frame(reached, report, position, project);
    const char *jumper = NULL;
    g_autofree bool *is_passed = g_new0(bool, position + 1); /* by hops up the stack */
    AllocatorPaths paths = PATHS_ONE;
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

static AllocatorPaths walk_to_allocators(PatternFinder *finder, const LoggedReport *report,
                                         unsigned position)
{
    const LogFrame *frame = report->frames[position];
    Role role = ROLE_BOTTOM;
    if (known_function_role(frame->symbol ?: "", &(ProjectCode){0}, &role))
        return PATHS_MANY;
    /* Most functions have many paths by their own calls, and the whole walk decodes hundreds. */
    static const unsigned limits[] = {1, 2, G_MAXUINT};
    AllocatorPaths paths = PATHS_ONE;
    for (size_t i = 0; i < G_N_ELEMENTS(limits) && paths != PATHS_MANY; i++)
        paths = paths_among(
            call_walker_reach(finder->walker, frame->object, frame->detail->address, limits[i]),
            report, position, &finder->logs->context.project);
    return paths;
}

AllocatorPaths paths_to_allocators(PatternFinder *finder, const LoggedReport *report,
                                   unsigned position)
{
    const LogFrame *frame = report->frames[position];
    /* What stands below another report's site leads there too. */
    if (!frame->detail->address || frame->detail->is_caller)
        return PATHS_MANY;
    char *key = g_strdup_printf("%u %u", frame->index, report->frames[position - 1]->index);
    void *paths = NULL;
    if (!g_hash_table_lookup_extended(finder->paths, key, NULL, &paths))
        paths = GUINT_TO_POINTER(walk_to_allocators(finder, report, position));
    g_hash_table_insert(finder->paths, key, paths);
    return GPOINTER_TO_UINT(paths);
}
