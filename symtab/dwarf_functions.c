/* The functions and inlined calls that DWARF describes. */
#include "reader_private.h"

#include <dwarf.h>

enum {
    DEEPEST_DIE = 1000
}; /* real ones reach 38 */

/* A function that the linker dropped keeps its entry, at address 0 or with no range. */
static bool has_code(Reader *reader, Dwarf_Die *die)
{
    if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
        return false;
    Dwarf_Addr base = 0, start = 0, end = 0;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
        if (start > 1 && start < end && elf_file_is_code(reader->main, start))
            return true;
    return next < 0; /* ranges that cannot be read may well be code */
}

typedef struct {
    Reader *reader;
    DieVisitor visit;
    void *data;
} DieWalk;

static bool walk_children(const DieWalk *walk, Dwarf_Die *parent, bool is_dropped, unsigned depth)
{
    Dwarf_Die die;
    int result = depth > DEEPEST_DIE ? -1 : dwarf_child(parent, &die);
    for (; result == 0; result = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool drops_children = is_dropped;
        if (tag == DW_TAG_invalid)
            return false;
        if (tag == DW_TAG_subprogram)
            drops_children = !has_code(walk->reader, &die);
        /* Calls inlined into a dropped function lie at small addresses, which may be code too. */
        if ((tag == DW_TAG_subprogram && !drops_children) ||
            (tag == DW_TAG_inlined_subroutine && !is_dropped && has_code(walk->reader, &die)))
            walk->visit(walk->reader, &die, depth, walk->data);
        if (tag != DW_TAG_enumeration_type && dwarf_haschildren(&die) > 0 &&
            !walk_children(walk, &die, drops_children, depth + 1))
            return false;
    }
    return result > 0;
}

void reader_each_code_die(Reader *reader, Dwarf_Die *unit, DieVisitor visit, void *data)
{
    if (!walk_children(&(DieWalk){reader, visit, data}, unit, false, 0))
        reader_note_dwarf_error(reader);
}

typedef struct {
    FunctionVisitor visit;
    void *data;
} FunctionWalk;

static bool has_broken_origin(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return (dwarf_attr(die, DW_AT_abstract_origin, &attribute) ||
            dwarf_attr(die, DW_AT_specification, &attribute)) &&
           (!dwarf_formref_die(&attribute, &origin) || dwarf_tag(&origin) == DW_TAG_invalid);
}

static void visit_function(Reader *reader, Dwarf_Die *die, unsigned depth G_GNUC_UNUSED, void *data)
{
    const FunctionWalk *walk = data;
    DwarfFunction function = {
        .name = reader_die_string(reader, die, DW_AT_name),
        .linkage_name = reader_die_string(reader, die, DW_AT_linkage_name)
                            ?: reader_die_string(reader, die, DW_AT_MIPS_linkage_name),
        .is_inlined = dwarf_tag(die) == DW_TAG_inlined_subroutine,
    };
    if (function.name || function.linkage_name)
        walk->visit(&function, walk->data);
    else if (has_broken_origin(die))
        reader_note_dwarf_error(reader);
}

static void visit_unit(Reader *reader, Dwarf_Die *skeleton G_GNUC_UNUSED, Dwarf_Die *entries,
                       void *data)
{
    reader_each_code_die(reader, entries, visit_function, data);
}

void reader_each_function(Reader *reader, FunctionVisitor visit, void *data)
{
    reader_each_unit(reader, visit_unit, &(FunctionWalk){visit, data});
}

typedef struct {
    InliningVisitor visit;
    void *data;
} InliningWalk;

static void collect_ranges(Reader *reader, Dwarf_Die *die, unsigned depth, void *ranges)
{
    if (dwarf_tag(die) != DW_TAG_inlined_subroutine)
        return;
    InlinedRange range = {.depth = depth, .name = reader_die_string(reader, die, DW_AT_name) ?: ""};
    Dwarf_Addr base = 0;
    ptrdiff_t next = 0;
    while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0)
        if (range.start < range.end)
            g_array_append_val(ranges, range);
    if (next < 0)
        reader_note_dwarf_error(reader);
}

static void visit_inlining(Reader *reader, Dwarf_Die *skeleton G_GNUC_UNUSED, Dwarf_Die *entries,
                           void *data)
{
    const InliningWalk *walk = data;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(InlinedRange));
    reader_each_code_die(reader, entries, collect_ranges, ranges);
    if (ranges->len > 0)
        walk->visit(ranges, walk->data);
}

void reader_each_inlining(Reader *reader, InliningVisitor visit, void *data)
{
    reader_each_unit(reader, visit_inlining, &(InliningWalk){visit, data});
}

typedef struct {
    const GArray *symbols; /* by address */
    bool *is_described;
} Coverage;

static void mark_described(Reader *reader G_GNUC_UNUSED, Dwarf_Die *skeleton, Dwarf_Die *entries,
                           void *data)
{
    const Coverage *coverage = data;
    const GArray *symbols = coverage->symbols;
    Dwarf_Addr base = 0, start = 0, end = 0;
    if (entries == skeleton && dwarf_tag(skeleton) == DW_TAG_skeleton_unit)
        return;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(skeleton, next, &base, &start, &end)) > 0;)
        for (unsigned i = symbols_first_at(symbols, start);
             start > 1 && i < symbols->len && g_array_index(symbols, Symbol, i).address < end; i++)
            coverage->is_described[i] = true;
}

bool *reader_find_described(Reader *reader, const GArray *symbols)
{
    bool *is_described = g_new0(bool, symbols->len + 1);
    reader_each_unit(reader, mark_described, &(Coverage){symbols, is_described});
    return is_described;
}
