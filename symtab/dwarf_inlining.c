/* The stretches of code that belong to inlined calls. */
#include "dwarf_private.h"

#include <dwarf.h>

/*
 * Calls inlined into a dropped function lie between address 0 and that function's size, whatever
 * the ranges of their unit say.
 */
enum {
    LARGEST_DROPPED_FUNCTION = 1 << 20
};

typedef struct {
    GArray *stretches; /* Bounds, merged; NULL for all */
    const Sieve *names;
    const NameOffsets *offsets; /* of those names */
    InliningVisitor visit;
    void *data;
} InliningWalk;

typedef struct {
    const InliningWalk *walk;
    GArray *ranges; /* InlinedRange */
    GArray *named;  /* Bounds: of the calls whose names are wanted */
} UnitInlining;

static bool is_in_stretches(const InliningWalk *walk, Bounds range)
{
    return !walk->stretches || bounds_overlap(walk->stretches, range);
}

/* A linker leaves what it drops at address 0 or 1, or with an empty or backward range. */
static bool has_dropped_code(Unit *unit)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&unit->skeleton, next, &base, &start, &end)) > 0;)
        if (start <= 1 || start >= end)
            return true;
    return false;
}

static bool unit_may_matter(const InliningWalk *walk, Unit *unit)
{
    return !walk->stretches ||
           (walk->stretches->len > 0 && unit_may_overlap(unit, walk->stretches)) ||
           (is_in_stretches(walk, (Bounds){0, LARGEST_DROPPED_FUNCTION}) &&
            has_dropped_code(unit)) ||
           (walk->names && unit_may_mention(unit, walk->offsets));
}

static void collect_ranges(const Unit *unit, Dwarf_Die *die, unsigned depth, bool is_dropped,
                           void *data)
{
    const UnitInlining *found = data;
    const Sieve *names = found->walk->names;
    if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
        return;
    const char *name = names ? unit_string(unit, die, DW_AT_name) ?: "" : NULL;
    bool is_named = names && sieve_passes_name(names, name);
    Dwarf_Addr base = 0;
    Bounds range;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0) {
        if (range.start >= range.end || (!names && !is_in_stretches(found->walk, range)))
            continue;
        name = name ?: unit_string(unit, die, DW_AT_name) ?: "";
        g_array_append_val(found->ranges,
                           ((InlinedRange){range.start, range.end, depth, name, is_dropped}));
        if (is_named)
            g_array_append_val(found->named, range);
    }
    if (next < 0)
        reader_note_dwarf_error(unit->reader);
}

static void *gather_inlining(Unit *unit, const void *data)
{
    const InliningWalk *walk = data;
    if (!unit_may_matter(walk, unit))
        return NULL;
    g_autoptr(GArray) ranges = ARRAY_OF(InlinedRange, NULL);
    g_autoptr(GArray) named = ARRAY_OF(Bounds, NULL);
    unit_each_code_die(unit, collect_ranges, &(UnitInlining){walk, ranges, named});
    bounds_merge(named);
    GArray *wanted = NULL;
    FOR_EACH (const InlinedRange, range, ranges) {
        Bounds bounds = {range->start, range->end};
        if (is_in_stretches(walk, bounds) || bounds_overlap(named, bounds)) {
            wanted = wanted ?: ARRAY_OF(InlinedRange, NULL);
            g_array_append_val(wanted, *range);
        }
    }
    return wanted;
}

static void deliver_inlining(void *found, void *data)
{
    const InliningWalk *walk = data;
    g_autoptr(GArray) ranges = found;
    walk->visit(ranges, walk->data);
}

void reader_each_inlining(Reader *reader, const WantedInlining *wanted, InliningVisitor visit,
                          void *data)
{
    g_autoptr(GArray) stretches = wanted ? ARRAY_OF(Bounds, NULL) : NULL;
    g_autoptr(NameOffsets) offsets = NULL;
    const Sieve *names = wanted ? wanted->names : NULL;
    if (names && !reader_find_names(reader, &(NameSearch){names}, &offsets))
        names = NULL;
    if (wanted && wanted->stretches) {
        g_array_append_vals(stretches, wanted->stretches->data, wanted->stretches->len);
        bounds_merge(stretches);
    }
    InliningWalk walk = {stretches, names, offsets, visit, data};
    if (!stretches || stretches->len > 0 || names)
        reader_each_unit(reader, &(UnitWalk){false, gather_inlining, deliver_inlining, &walk});
}
