/* What a function takes and returns, by its definition or by a caller's declaration of it. */
#include "dwarf_private.h"

#include <dwarf.h>

static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    /* libdw wipes its result when the reference is damaged. */
    Dwarf_Die found;
    if (!dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), &found))
        return false;
    *target = found;
    return true;
}

/* The tag of an entry's type, without typedefs and qualifiers; 0 for void. */
static int type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    return follow(die, DW_AT_type, type) && dwarf_peel_type(type, type) == 0 ? dwarf_tag(type) : 0;
}

static bool points_to_constant(Dwarf_Die *pointer)
{
    Dwarf_Die target;
    return follow(pointer, DW_AT_type, &target) && dwarf_tag(&target) == DW_TAG_const_type;
}

static bool has_callback_member(Dwarf_Die *type)
{
    Dwarf_Die member, target;
    for (int more = dwarf_child(type, &member); more == 0; more = dwarf_siblingof(&member, &member))
        if (dwarf_tag(&member) == DW_TAG_member &&
            type_of(&member, &target) == DW_TAG_pointer_type &&
            type_of(&target, &target) == DW_TAG_subroutine_type)
            return true;
    return false;
}

/* `follows_count`: the parameter before it is a number, or points to one, as argc does. */
static unsigned pointer_parameter(Dwarf_Die *pointer, bool follows_count)
{
    Dwarf_Die target, inner;
    int tag = type_of(pointer, &target);
    if (tag == DW_TAG_subroutine_type)
        return TAKES_CALLBACK;
    if (points_to_constant(pointer))
        return 0;
    if (tag == DW_TAG_structure_type)
        return dwarf_hasattr(&target, DW_AT_declaration) ? 0 : TAKES_STRUCT;
    if (tag != DW_TAG_pointer_type)
        return 0;
    int inner_tag = type_of(&target, &inner);
    if (inner_tag == DW_TAG_pointer_type)
        inner_tag = type_of(&inner, &inner);
    bool is_argv = follows_count && inner_tag == DW_TAG_base_type && dwarf_bytesize(&inner) == 1;
    return is_argv ? 0 : TAKES_OUT_POINTER;
}

static unsigned parameters_of(Dwarf_Die *function)
{
    unsigned signature = 0;
    bool follows_count = false;
    Dwarf_Die parameter, type, target;
    for (int more = dwarf_child(function, &parameter); more == 0;
         more = dwarf_siblingof(&parameter, &parameter)) {
        if (dwarf_tag(&parameter) == DW_TAG_unspecified_parameters)
            signature |= TAKES_ANYTHING | TAKES_POINTER;
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter)
            continue;
        int tag = type_of(&parameter, &type);
        bool is_number = tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type;
        bool is_pointer = tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type;
        signature |= TAKES_ANYTHING | (is_number ? 0 : TAKES_POINTER);
        if (is_number && dwarf_bytesize(&type) >= (int)sizeof(size_t))
            signature |= TAKES_SIZE;
        if (is_pointer && type_of(&type, &target) && has_callback_member(&target))
            signature |= TAKES_CALLBACK_TABLE;
        if (is_pointer && !dwarf_hasattr_integrate(&parameter, DW_AT_artificial))
            signature |= pointer_parameter(&type, follows_count);
        else if (is_pointer && !points_to_constant(&type))
            signature |= TAKES_OWN_OBJECT;
        follows_count = is_number || (is_pointer && type_of(&type, &target) == DW_TAG_base_type);
    }
    return signature;
}

/* With -g1, every function seems to take and return nothing. */
static bool unit_has_types(Dwarf_Die *die)
{
    Dwarf_Die entry;
    if (!dwarf_diecu(die, &entry, NULL, NULL))
        return false;
    for (int more = dwarf_child(&entry, &entry); more == 0; more = dwarf_siblingof(&entry, &entry))
        if (dwarf_tag(&entry) == DW_TAG_base_type || dwarf_tag(&entry) == DW_TAG_pointer_type ||
            dwarf_tag(&entry) == DW_TAG_imported_unit)
            return true;
    return false;
}

unsigned die_signature(Dwarf_Die *die)
{
    Dwarf_Die function = *die, type, target;
    /* An inlined call leads to a copy of the function, and with LTO that to the original. */
    if (follow(die, DW_AT_abstract_origin, &function))
        follow(&function, DW_AT_abstract_origin, &function);
    unsigned signature = parameters_of(&function);
    int result = type_of(&function, &type);
    if (result == DW_TAG_structure_type || result == DW_TAG_class_type)
        signature |= RETURNS_OBJECT;
    if (result == DW_TAG_pointer_type)
        signature |= RETURNS_POINTER | (type_of(&type, &target) ? 0 : RETURNS_RAW_MEMORY);
    return signature || unit_has_types(&function) ? signature | SIGNATURE_KNOWN : 0;
}

typedef struct {
    GArray *addresses;      /* Bounds */
    GHashTable *wanted;     /* names */
    GHashTable *signatures; /* of those that were found */
} DeclarationWalk;

typedef struct {
    char *name;
    unsigned signature;
} DeclaredFunction;

static void gather_declarations(Unit *unit, const void *data, GArray *found)
{
    const DeclarationWalk *walk = data;
    Dwarf_Die die;
    if (!unit_may_overlap(unit, walk->addresses))
        return;
    for (int more = dwarf_child(&unit->entries, &die); more == 0;
         more = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) != DW_TAG_subprogram)
            continue;
        DwarfFunction function = unit_function(unit, &die);
        char *name = g_hash_table_lookup(walk->wanted, function.linkage_name ?: function.name ?: "");
        if (name)
            g_array_append_val(found, ((DeclaredFunction){name, die_signature(&die)}));
    }
}

static void deliver_declarations(GArray *found, void *data)
{
    const DeclarationWalk *walk = data;
    FOR_EACH (const DeclaredFunction, each, found)
        g_hash_table_insert(walk->signatures, each->name, GUINT_TO_POINTER(each->signature));
}

GHashTable *reader_declared_signatures(Reader *reader, const GArray *addresses, GHashTable *names)
{
    g_autoptr(GArray) bytes = bounds_of_addresses(addresses);
    DeclarationWalk walk = {bytes, names, g_hash_table_new(g_str_hash, g_str_equal)};
    reader_each_unit(reader, &(UnitWalk){gather_declarations, sizeof(DeclaredFunction),
                                         deliver_declarations, &walk});
    return walk.signatures;
}
