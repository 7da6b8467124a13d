/* Where an object's functions begin and end, and what its GOT slots stand for. */
#include "code_private.h"

#include <dwarf.h>

enum {
    UNWIND_HEADER_BYTES = 12,
    UNWIND_ROW_BYTES = 8,
};

bool object_is_decodable(const Object *object)
{
    return (object->machine == EM_X86_64 || object->machine == EM_AARCH64) && object->is_64_bit &&
           !object->is_big_endian;
}

Code *code_open(Reader *reader)
{
    Code *code = g_new0(Code, 1);
    code->reader = reader;
    code->symbols = reader_symbols(reader, NULL);
    code->reach = g_array_new(false, false, sizeof(uint64_t));
    Symbol *all = &g_array_index(code->symbols, Symbol, 0);
    uint64_t reach = 0;
    for (unsigned i = 0; i < code->symbols->len; i++) {
        if (!all[i].in_code || all[i].size == 0 || all[i].kind == SYMBOL_LABEL)
            continue;
        reach = MAX(reach, all[i].address + all[i].size);
        all[code->reach->len] = all[i];
        g_array_append_val(code->reach, reach);
    }
    g_array_set_size(code->symbols, code->reach->len);
    return code;
}

void code_close(Code *code)
{
    if (code->instruction)
        cs_free(code->instruction, 1);
    if (code->decoder)
        cs_close(&code->decoder);
    g_clear_pointer(&code->slots, g_hash_table_unref);
    g_array_unref(code->symbols);
    g_array_unref(code->reach);
    g_free(code);
}

GArray *code_symbols_in(const Code *code, Bounds bounds)
{
    GArray *found = g_array_new(false, false, sizeof(Symbol));
    unsigned after = symbols_first_at(code->symbols, bounds.end), first = after;
    while (first > 0 && g_array_index(code->reach, uint64_t, first - 1) > bounds.start)
        first--;
    for (unsigned i = first; i < after; i++) {
        const Symbol *symbol = &g_array_index(code->symbols, Symbol, i);
        if (symbol->address + symbol->size > bounds.start)
            g_array_append_val(found, *symbol);
    }
    return found;
}

/* libdw tells the rows of an entry but not its bounds. Every linker writes this one encoding. */
static void load_unwind_table(Code *code)
{
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const GArray *segments = code->reader->main->segments;
    code->tried_unwind = true;
    for (unsigned i = 0; i < segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(segments, GElf_Phdr, i);
        const uint8_t *header =
            segment->p_type == PT_GNU_EH_FRAME && segment->p_filesz >= UNWIND_HEADER_BYTES
                ? reader_bytes(code->reader, segment->p_vaddr, segment->p_filesz)
                : NULL;
        if (!header || memcmp(header, usual, sizeof usual) != 0)
            continue;
        code->unwind_base = segment->p_vaddr;
        code->unwind_table = header + UNWIND_HEADER_BYTES;
        code->unwind_count =
            MIN((uint32_t)read_le32(header + UNWIND_HEADER_BYTES - sizeof(uint32_t)),
                (segment->p_filesz - UNWIND_HEADER_BYTES) / UNWIND_ROW_BYTES);
    }
}

static bool find_unwind_bounds(Code *code, uint64_t address, Bounds *bounds)
{
    enum {
        START_AT = 8,
        LENGTH_AT = 12,
        ENTRY_BYTES = 16
    };
    if (!code->tried_unwind)
        load_unwind_table(code);
    uint64_t low = 0, high = code->unwind_count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (code->unwind_base + read_le32(code->unwind_table + middle * UNWIND_ROW_BYTES) <=
            address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return false;
    const uint8_t *row = code->unwind_table + (low - 1) * UNWIND_ROW_BYTES;
    uint64_t start = code->unwind_base + read_le32(row);
    uint64_t place = code->unwind_base + read_le32(row + sizeof(int32_t));
    const uint8_t *entry = reader_bytes(code->reader, place, ENTRY_BYTES);
    if (!entry || place + START_AT + read_le32(entry + START_AT) != start)
        return false;
    *bounds = (Bounds){start, start + (uint32_t)read_le32(entry + LENGTH_AT)};
    return address < bounds->end;
}

bool code_has_unwind_entry(Code *code, uint64_t address)
{
    Bounds bounds;
    return find_unwind_bounds(code, address, &bounds);
}

bool code_find_bounds(Code *code, uint64_t address, Bounds *bounds)
{
    g_autoptr(GArray) symbols = code_symbols_in(code, (Bounds){address, address + 1});
    *bounds = (Bounds){address, address};
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        bounds->start = MIN(bounds->start, symbol->address);
        bounds->end = MAX(bounds->end, symbol->address + symbol->size);
    }
    return symbols->len > 0 || find_unwind_bounds(code, address, bounds);
}

static void add_slots(Code *code, const Table *imports, uint64_t address, uint64_t size)
{
    Elf_Data *data = elf_file_data_at(code->reader->main, address, size, ELF_T_RELA);
    bool is_x86 = code->reader->object->machine == EM_X86_64;
    size_t count = 0;
    Elf_Data *entries = table_entries(code->reader, imports, &count);
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        Branch branch = {0};
        GElf_Sym symbol;
        if (type == (is_x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE))
            branch = (Branch){.target = (uint64_t)relocation.r_addend, .is_to_resolver = true};
        else if ((type == (is_x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
                  type == (is_x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT)) &&
                 gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
                 symbol.st_name < imports->names.size)
            branch.import = imports->names.data + symbol.st_name;
        else
            continue;
        g_hash_table_insert(code->slots, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&branch, sizeof branch));
    }
}

GHashTable *code_slots(Code *code)
{
    if (code->slots)
        return code->slots;
    code->slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) dynamic = elf_file_dynamic(code->reader->main);
    g_autoptr(GArray) tables = reader_dynamic_table(code->reader);
    if (!dynamic || tables->len == 0)
        return code->slots;
    const Table *imports = &g_array_index(tables, Table, 0);
    /* The relative relocations come first, and are nearly all. */
    uint64_t size = dynamic_value(dynamic, DT_RELASZ);
    uint64_t skip = MIN(dynamic_value(dynamic, DT_RELACOUNT) * sizeof(Elf64_Rela), size);
    add_slots(code, imports, dynamic_value(dynamic, DT_RELA) + skip, size - skip);
    add_slots(code, imports, dynamic_value(dynamic, DT_JMPREL),
              dynamic_value(dynamic, DT_PLTRELSZ));
    return code->slots;
}

bool code_read_slot(Code *code, uint64_t address, Branch *branch)
{
    const Branch *bound = g_hash_table_lookup(code_slots(code), GSIZE_TO_POINTER(address));
    if (bound)
        *branch = (Branch){branch->site, bound->target, bound->import, branch->is_call,
                           bound->is_to_resolver};
    return bound != NULL;
}

uint64_t code_read_pointer(Code *code, uint64_t address)
{
    g_autoptr(GArray) dynamic = elf_file_dynamic(code->reader->main);
    Elf_Data *data = dynamic ? elf_file_data_at(code->reader->main, dynamic_value(dynamic, DT_RELA),
                                                dynamic_value(dynamic, DT_RELASZ), ELF_T_RELA)
                             : NULL;
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++)
        if (relocation.r_offset == address)
            return GELF_R_SYM(relocation.r_info) ? 0 : (uint64_t)relocation.r_addend;
    data = elf_file_data_at(code->reader->main, address, sizeof(uint64_t), ELF_T_XWORD);
    return data ? *(const uint64_t *)data->d_buf : 0;
}
