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
    const GArray *stretches; /* Bounds, as a set; NULL for all */
    const Sieve *names;      /* NULL for all */
    const Sieve *offsets;    /* of those names */
    InliningVisitor visit;
    void *data;
} InliningWalk;

typedef struct {
    const InliningWalk *walk;
    GArray *ranges; /* InlinedRange */
} UnitInlining;

static bool has_dropped_code(Unit *unit)
{
    for (DieRanges ranges = {&unit->skeleton}; ranges_next(&ranges);)
        if (range_is_dropped(ranges.bounds))
            return true;
    return false;
}

static bool unit_may_matter(const InliningWalk *walk, Unit *unit)
{
    if (!walk->stretches)
        return unit_may_mention(unit, walk->offsets);
    return unit_may_overlap(unit, walk->stretches) ||
           (bounds_overlap(walk->stretches, (Bounds){0, LARGEST_DROPPED_FUNCTION}) &&
            has_dropped_code(unit));
}

static void collect_ranges(const Unit *unit, Dwarf_Die *die, unsigned depth, bool is_dropped,
                           void *data)
{
    const UnitInlining *found = data;
    const InliningWalk *walk = found->walk;
    const char *name = NULL;
    DieRanges ranges = {die};
    while (dwarf_tag(die) == DW_TAG_inlined_subroutine && ranges_next(&ranges)) {
        Bounds range = ranges.bounds;
        if (range.start >= range.end ||
            (walk->stretches && !bounds_overlap(walk->stretches, range)))
            continue;
        name = name ?: unit_string(unit, die, DW_AT_name) ?: "";
        if (!sieve_passes_name(walk->names, name))
            return;
        g_array_append_val(found->ranges, ((InlinedRange){range, depth, name, is_dropped}));
    }
    if (ranges.next < 0)
        reader_note_dwarf_error(unit->reader);
}

static void gather_inlining(Unit *unit, const void *walk, GArray *ranges)
{
    if (unit_may_matter(walk, unit))
        unit_each_code_die(unit, collect_ranges, &(UnitInlining){walk, ranges});
}

static void deliver_inlining(GArray *ranges, void *data)
{
    const InliningWalk *walk = data;
    walk->visit(ranges, walk->data);
}

static void walk_inlining(Reader *reader, InliningWalk walk)
{
    reader_each_unit(reader,
                     &(UnitWalk){gather_inlining, sizeof(InlinedRange), deliver_inlining, &walk});
}

void reader_each_inlining_in(Reader *reader, const GArray *stretches, InliningVisitor visit,
                             void *data)
{
    walk_inlining(reader, (InliningWalk){stretches, .visit = visit, data});
}

void reader_each_inlining_of(Reader *reader, const NameSearch *search, InliningVisitor visit,
                             void *data)
{
    g_autoptr(Sieve) offsets = NULL;
    if (reader_find_names(reader, search, &offsets))
        walk_inlining(reader, (InliningWalk){NULL, search->sieve, offsets, visit, data});
}
