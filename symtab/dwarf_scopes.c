/* The function at an address, and the calls that are inlined there. */
#include "dwarf_private.h"

#include "symtab/parallel.h"

#include <dwarf.h>
#include <stdatomic.h>

typedef struct {
    GArray *addresses;        /* Bounds of one byte each, sorted */
    GHashTable *frames;       /* an address, to its DwarfFunctions */
    atomic_bool *is_answered; /* for each of `addresses`: by a unit that was delivered */
    bool with_sources;
} ScopeWalk;

typedef struct {
    uint64_t address;
    DwarfFunction function;
} Cover;

typedef struct {
    const GArray *addresses;
    GArray *covers; /* Cover, outer ones first */
    bool with_sources;
} UnitCovers;

/* An older dwarf_decl_file() refuses the file 0 that clang's DWARF 5 uses. */
static const char *declaring_file(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die root;
    Dwarf_Files *files = NULL;
    size_t count = 0;
    bool is_found =
        dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) == 0 &&
        dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) &&
        dwarf_getsrcfiles(&root, &files, &count) == 0 && index < count;
    return is_found ? dwarf_filesrc(files, index, NULL, NULL) : NULL;
}

static const char *source_of(const Unit *unit, Dwarf_Die *die)
{
    g_autofree char *path = unit_whole_path(unit, declaring_file(die));
    return intern_string(path);
}

static void collect_covers(const Unit *unit, Dwarf_Die *die, unsigned depth G_GNUC_UNUSED,
                           bool is_dropped, void *data)
{
    const UnitCovers *found = data;
    for (DieRanges ranges = {die}; !is_dropped && ranges_next(&ranges);) {
        Bounds range = ranges.bounds;
        for (unsigned i = bounds_first_after(found->addresses, range.start);
             i < found->addresses->len; i++) {
            Bounds run = g_array_index(found->addresses, Bounds, i);
            if (run.start >= range.end)
                break;
            Cover cover = {run.start, unit_function(unit, die)};
            cover.function.signature = die_signature(die);
            cover.function.source = found->with_sources ? source_of(unit, die) : NULL;
            g_array_append_val(found->covers, cover);
        }
    }
}

static void gather_covers(Unit *unit, const void *data, GArray *covers)
{
    const ScopeWalk *walk = data;
    if (!unit_may_overlap(unit, walk->addresses))
        return;
    /* Hundreds of units may describe one instance of a template, and only the first counts. */
    g_autoptr(GArray) addresses = ARRAY_OF(Bounds, NULL);
    for (unsigned i = 0; i < walk->addresses->len; i++)
        if (!walk->is_answered[i])
            g_array_append_val(addresses, g_array_index(walk->addresses, Bounds, i));
    if (addresses->len > 0 && unit_may_overlap(unit, addresses))
        unit_each_code_die(unit, collect_covers,
                           &(UnitCovers){addresses, covers, walk->with_sources});
}

/* Where the linker has folded functions into one, the first of them stands for all. */
static void deliver_covers(GArray *covers, void *data)
{
    const ScopeWalk *walk = data;
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    FOR_EACH (const Cover, cover, covers) {
        GArray *functions = g_hash_table_lookup(walk->frames, GSIZE_TO_POINTER(cover->address));
        if (functions->len == 0)
            g_hash_table_add(open, functions);
        else if (!cover->function.is_inlined)
            g_hash_table_remove(open, functions);
        if (g_hash_table_contains(open, functions))
            g_array_prepend_val(functions, cover->function);
        walk->is_answered[bounds_first_after(walk->addresses, cover->address)] = true;
    }
}

GPtrArray *reader_functions_at(Reader *reader, const GArray *addresses, bool with_sources)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) bytes = bounds_of_addresses(addresses);
    g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
    FOR_EACH (const uint64_t, each, addresses) {
        uint64_t address = *each;
        GArray *functions = g_hash_table_lookup(frames, GSIZE_TO_POINTER(address));
        functions = functions ? g_array_ref(functions) : ARRAY_OF(DwarfFunction, NULL);
        g_hash_table_insert(frames, GSIZE_TO_POINTER(address), functions);
        g_ptr_array_add(all, functions);
    }
    g_autofree atomic_bool *is_answered = g_new0(atomic_bool, bytes->len);
    ScopeWalk walk = {bytes, frames, is_answered, with_sources};
    if (bytes->len > 0)
        reader_each_unit(reader, &(UnitWalk){gather_covers, sizeof(Cover), deliver_covers, &walk,
                                             .needs_lines = with_sources});
    return all;
}
