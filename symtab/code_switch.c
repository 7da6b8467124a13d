/* Where a switch may jump. A case can lie outside its function, in the part that is seldom run. */
#include "code_private.h"

static void add_jump(GArray *branches, uint64_t site, uint64_t target)
{
    g_array_append_val(branches, ((Branch){site, target}));
}

static bool is_constant(const Code *code, uint64_t address)
{
    const GElf_Phdr *segment = elf_file_segment_at(code_file(code), address);
    return segment && !(segment->p_flags & PF_W);
}

void add_checked_cases(Code *code, Bounds function, const Step *step, uint64_t site,
                       GArray *branches)
{
    size_t width = step->is_absolute ? sizeof(uint64_t) : sizeof(int32_t);
    const uint8_t *table = is_constant(code, step->table)
                               ? reader_bytes(code->reader, step->table, step->entries * width)
                               : NULL;
    for (unsigned i = 0; table && i < step->entries; i++) {
        uint64_t target = step->is_absolute ? read_le64(table + i * width)
                                            : step->table + read_le32(table + i * width);
        /* Clang sends the cases that cannot happen to the function's end. */
        if (!bounds_hold(function, target) && target != function.end)
            add_jump(branches, site, target);
    }
    if (!table)
        add_jump(branches, site, 0);
}

/* No case lies in the middle of another function, unless that may be a part of this one. */
static bool may_be_case(Code *code, uint64_t target)
{
    g_autoptr(GArray) symbols = code_symbols_at(code, target);
    bool may = symbols->len == 0 && elf_file_is_code(code_file(code), target);
    FOR_EACH (const Symbol, symbol, symbols)
        may |= symbol->address == target || part_suffix(symbol->name);
    return may;
}

/* Reads on for as long as it looks like a table. Returns whether a case lies in the function. */
static bool add_open_table(Code *code, Bounds function, Bounds table, uint64_t site,
                           GArray *branches)
{
    uint64_t size =
        MIN(elf_file_rest_of_segment(code_file(code), table.start).size, table.end - table.start);
    uint64_t entries = MIN(size / sizeof(int32_t), MOST_CASES);
    const uint8_t *bytes = reader_bytes(code->reader, table.start, entries * sizeof(int32_t));
    bool has_own_case = false;
    for (uint64_t i = 0; bytes && i < entries; i++) {
        int32_t offset = read_le32(bytes + i * sizeof offset);
        uint64_t target = table.start + offset;
        if (bounds_hold(function, target) || target == function.end)
            has_own_case = true;
        /* Where code and constants share a segment, small numbers point into it too. */
        else if ((target < table.start || target >= table.start + entries * sizeof offset) &&
                 may_be_case(code, target))
            add_jump(branches, site, target);
        else
            break;
    }
    return has_own_case;
}

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return COMPARE(a, b);
}

void add_unchecked_cases(Code *code, Bounds function, GArray *mentions, uint64_t site,
                         GArray *branches)
{
    g_array_sort(mentions, compare_addresses);
    const uint64_t *starts = (const uint64_t *)mentions->data;
    bool is_understood = false;
    for (unsigned i = 0; i < mentions->len; i++) {
        Bounds table = {starts[i], i + 1 < mentions->len ? starts[i + 1] : UINT64_MAX};
        unsigned before = branches->len;
        if (table.start % sizeof(int32_t) == 0 && is_constant(code, table.start) &&
            add_open_table(code, function, table, site, branches))
            is_understood = true;
        else
            g_array_set_size(branches, before);
    }
    if (!is_understood)
        add_jump(branches, site, 0);
}
