/* The functions and inlined calls that DWARF describes. */
#include "dwarf_private.h"
#include "object.h"

#include <dwarf.h>

enum {
    DEEPEST_DIE = 1000 /* real ones reach 38 */
};

typedef enum {
    PLACE_NONE,
    PLACE_OVER_CODE, /* where the linker left it when it dropped it, and that reaches real code */
    PLACE_IN_CODE,
} RangePlace;

static bool overlaps_code(const ElfFile *file, Bounds range)
{
    FOR_EACH (const Section, section, file->sections)
        if (section->is_code && bounds_meet(range, section->bounds))
            return true;
    return false;
}

/* A function that the linker dropped keeps its entry, at address 0 or with no range. */
static RangePlace place_of(const Reader *reader, Dwarf_Die *die)
{
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return PLACE_NONE;
    RangePlace place = PLACE_NONE;
    DieRanges ranges = {die};
    while (ranges_next(&ranges)) {
        Bounds range = ranges.bounds;
        if (!range_is_dropped(range) && elf_file_is_code(reader->main, range.start))
            return PLACE_IN_CODE;
        if (overlaps_code(reader->main, range))
            place = PLACE_OVER_CODE;
    }
    return ranges.next < 0 ? PLACE_IN_CODE : place; /* those that cannot be read may well be code */
}

typedef struct {
    const Unit *unit;
    DieVisitor visit;
    void *data;
    bool is_c;
} DieWalk;

/* Most entries are parts of types. A local class holds its functions, but C has no such. */
static bool may_hold_code(const DieWalk *walk, int tag)
{
    if (tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
        return !walk->is_c;
    return tag != DW_TAG_enumeration_type && tag != DW_TAG_array_type &&
           tag != DW_TAG_subroutine_type && tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site;
}

static bool walk_children(const DieWalk *walk, Dwarf_Die *parent, bool is_dropped, unsigned depth)
{
    Dwarf_Die die;
    int result = depth > DEEPEST_DIE ? -1 : dwarf_child(parent, &die);
    for (; result == 0; result = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool drops_children = is_dropped;
        if (tag == DW_TAG_invalid)
            return false;
        if (tag == DW_TAG_subprogram) {
            drops_children = place_of(walk->unit->reader, &die) != PLACE_IN_CODE;
            if (!drops_children)
                walk->visit(walk->unit, &die, depth, false, walk->data);
        } else if (tag == DW_TAG_inlined_subroutine) {
            /* Those in a dropped function lie at small addresses, which may be code too. */
            RangePlace place = place_of(walk->unit->reader, &die);
            if (place != PLACE_NONE)
                walk->visit(walk->unit, &die, depth, is_dropped || place == PLACE_OVER_CODE,
                            walk->data);
        }
        if (may_hold_code(walk, tag) && dwarf_haschildren(&die) > 0 &&
            !walk_children(walk, &die, drops_children, depth + 1))
            return false;
    }
    return result > 0;
}

void unit_each_code_die(Unit *unit, DieVisitor visit, void *data)
{
    int language = dwarf_srclang(&unit->entries);
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    if (!walk_children(&(DieWalk){unit, visit, data, is_c}, &unit->entries, false, 0))
        reader_note_dwarf_error(unit->reader);
}

/* ---- Functions ---- */

typedef struct {
    const Sieve *sieve;
    const Sieve *name_offsets;
    FunctionVisitor visit;
    void *data;
} FunctionWalk;

typedef struct {
    const Sieve *sieve;
    GHashTable *origins; /* the entries that inlined calls have referred to */
    GArray *functions;   /* DwarfFunction */
} UnitFunctions;

DwarfFunction unit_function(const Unit *unit, Dwarf_Die *die)
{
    return (DwarfFunction){
        .name = unit_string(unit, die, DW_AT_name),
        .linkage_name = unit_string(unit, die, DW_AT_linkage_name)
                            ?: unit_string(unit, die, DW_AT_MIPS_linkage_name),
        .is_inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine,
    };
}

static bool has_broken_origin(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return (dwarf_attr(die, DW_AT_abstract_origin, &attribute) ||
            dwarf_attr(die, DW_AT_specification, &attribute)) &&
           (!dwarf_formref_die(&attribute, &origin) || dwarf_tag(&origin) == DW_TAG_invalid);
}

/* One function is inlined in many places, and finding its names is most of the work. */
static bool is_inlined_again(Dwarf_Die *die, GHashTable *origins)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) &&
           !g_hash_table_add(origins, origin.addr);
}

static void collect_function(const Unit *unit, Dwarf_Die *die, unsigned depth G_GNUC_UNUSED,
                             bool is_dropped, void *data)
{
    const UnitFunctions *found = data;
    if (!is_dropped && dwarf_tag(die) == DW_TAG_inlined_subroutine &&
        is_inlined_again(die, found->origins))
        return;
    DwarfFunction function = unit_function(unit, die);
    function.is_dropped = is_dropped;
    if (sieve_passes_name(found->sieve, function.name) ||
        sieve_passes_name(found->sieve, function.linkage_name))
        g_array_append_val(found->functions, function);
    else if (!function.name && !function.linkage_name && has_broken_origin(die))
        reader_note_dwarf_error(unit->reader);
}

static void gather_functions(Unit *unit, const void *data, GArray *functions)
{
    const FunctionWalk *walk = data;
    if (!unit_may_mention(unit, walk->name_offsets))
        return;
    g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
    unit_each_code_die(unit, collect_function, &(UnitFunctions){walk->sieve, origins, functions});
}

static void deliver_functions(GArray *functions, void *data)
{
    const FunctionWalk *walk = data;
    FOR_EACH (const DwarfFunction, function, functions)
        walk->visit(function, walk->data);
}

void reader_each_function(Reader *reader, const NameSearch *search, FunctionVisitor visit,
                          void *data)
{
    g_autoptr(Sieve) offsets = NULL;
    if (search && !reader_find_names(reader, search, &offsets))
        return;
    FunctionWalk walk = {search ? search->sieve : NULL, offsets, visit, data};
    reader_each_unit(
        reader, &(UnitWalk){gather_functions, sizeof(DwarfFunction), deliver_functions, &walk});
}

/* ---- The code that units describe ---- */

static void gather_ranges(Unit *unit, const void *data G_GNUC_UNUSED, GArray *found)
{
    if (unit->lacks_entries && dwarf_tag(&unit->skeleton) == DW_TAG_skeleton_unit)
        return;
    for (DieRanges ranges = {&unit->skeleton}; ranges_next(&ranges);)
        if (!range_is_dropped(ranges.bounds))
            g_array_append_val(found, ranges.bounds);
}

static void deliver_ranges(GArray *ranges, void *all)
{
    g_array_append_vals(all, ranges->data, ranges->len);
}

/* Several rounds ask this, and the answer is small. */
bool reader_dwarf_describes(Reader *reader, uint64_t address)
{
    Module *module = (Module *)reader->object;
    if (!module->described) {
        module->described = ARRAY_OF(Bounds, NULL);
        reader_each_unit(
            reader, &(UnitWalk){gather_ranges, sizeof(Bounds), deliver_ranges, module->described});
        bounds_merge(module->described);
    }
    return bounds_overlap(module->described, (Bounds){address, address + 1});
}
