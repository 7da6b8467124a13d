/* A fact from the call graph that gives a written rule its form. Only the gate admits a rule. */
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

/* `reached` is a walk from the frame at `position`. */
static AllocatorPaths paths_among(const GArray *reached, const LoggedReport *report,
                                  unsigned position, const ProjectCode *project)
{
    /* Then one function that it calls has left the stack by a jump: `jumper`. */
    bool has_jump = !calls_next_frame(reached, report, position, project);
    const char *jumper = NULL;
    bool has_other_way = false;
    g_autofree bool *is_passed = g_new0(bool, position + 1); /* by hops up the stack */
    FOR_EACH (const Reached, next, reached) {
        unsigned hops = hops_on_stack(report, position, next->name);
        bool may_allocate =
            hops > 0 || !next->name || next->is_foreign || is_allocator(next->name, project);
        bool starts_alike = hops_on_stack(report, position, next->first) == 1;
        /* The report's own way counts once: a sibling may reach the allocator in as many calls. */
        if (starts_alike && hops == next->hops && !is_passed[hops]) {
            is_passed[hops] = true;
            continue;
        }
        has_other_way |= may_allocate;
        if (!may_allocate || starts_alike ||
            (next->first && allocates_for_caller(next->first, project)))
            continue;
        if (!next->first || !has_jump || (jumper && strcmp(jumper, next->first) != 0))
            return PATHS_MANY;
        jumper = next->first;
    }
    return has_jump && has_other_way ? PATHS_THROUGH_JUMP : PATHS_OWN;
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
    AllocatorPaths paths = PATHS_OWN;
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
