/* Where an object's functions begin and end, and what its GOT slots stand for. */
#include "code_private.h"

#include <stdio.h>
#include <string.h>

bool object_is_decodable(const Object *object)
{
    return (object->machine == EM_X86_64 || object->machine == EM_AARCH64) && object->is_64_bit &&
           !object->is_big_endian;
}

Code *code_open(Reader *reader)
{
    Code *code = g_new0(Code, 1);
    code->reader = reader;
    code->names = g_string_chunk_new(BUFSIZ);
    return code;
}

void code_resume(Code *code, Reader *reader)
{
    code->reader = reader;
}

void code_close(Code *code)
{
    if (code->instruction)
        cs_free(code->instruction, 1);
    if (code->decoder)
        cs_close(&code->decoder);
    g_clear_pointer(&code->references, references_free);
    g_clear_pointer(&code->slots, g_hash_table_unref);
    g_clear_pointer(&code->parts, g_hash_table_unref);
    g_clear_pointer(&code->symbols, g_array_unref);
    g_clear_pointer(&code->reach, g_array_unref);
    g_free(code->unwind_table);
    g_string_chunk_free(code->names);
    g_free(code);
}

const char *part_suffix(const char *name)
{
    for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
        if (g_str_has_prefix(dot, ".cold") || g_str_has_prefix(dot, ".__part.") ||
            strcmp(dot, ".eh") == 0)
            return dot;
    return NULL;
}

static void note_part(Code *code, const Symbol *symbol)
{
    const char *suffix = part_suffix(symbol->name);
    /* A numbered cold part of clang's is a function of its own, and is called. */
    if (!suffix || g_str_has_prefix(suffix, ".cold."))
        return;
    char *whole = g_string_chunk_insert_len(code->names, symbol->name, suffix - symbol->name);
    GArray *starts = g_hash_table_lookup(code->parts, whole);
    if (!starts)
        g_hash_table_insert(code->parts, whole, starts = g_array_new(0, 0, sizeof(uint64_t)));
    g_array_append_val(starts, symbol->address);
}

const GArray *code_symbols(Code *code)
{
    if (code->symbols)
        return code->symbols;
    code->symbols = reader_symbols(code->reader, NULL);
    code->reach = ARRAY_OF(uint64_t, NULL);
    code->parts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    Symbol *all = (Symbol *)code->symbols->data;
    uint64_t reach = 0;
    for (unsigned i = 0; i < code->symbols->len; i++) {
        if (!all[i].in_code || all[i].size == 0 || all[i].kind == SYMBOL_LABEL)
            continue;
        reach = MAX(reach, all[i].address + all[i].size);
        all[i].name = g_string_chunk_insert(code->names, all[i].name);
        note_part(code, &all[i]);
        all[code->reach->len] = all[i];
        g_array_append_val(code->reach, reach);
    }
    return g_array_set_size(code->symbols, code->reach->len);
}

GArray *code_symbols_in(Code *code, Bounds bounds)
{
    GArray *found = ARRAY_OF(Symbol, NULL);
    unsigned after = symbols_first_at(code_symbols(code), bounds.end), first = after;
    while (first > 0 && g_array_index(code->reach, uint64_t, first - 1) > bounds.start)
        first--;
    for (unsigned i = first; i < after; i++) {
        const Symbol *symbol = &g_array_index(code->symbols, Symbol, i);
        if (symbol->address + symbol->size > bounds.start)
            g_array_append_val(found, *symbol);
    }
    return found;
}

GArray *code_sections(const Code *code)
{
    const ElfFile *file = code->reader->main;
    GArray *sections = ARRAY_OF(Section, NULL);
    for (Elf_Scn *each = NULL; (each = elf_nextscn(file->elf, each));) {
        GElf_Shdr header;
        if (!gelf_getshdr(each, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOBITS || header.sh_size == 0 ||
            header.sh_addr + header.sh_size < header.sh_addr)
            continue;
        Section section = {elf_file_section_name(file, &header),
                           {header.sh_addr, header.sh_addr + header.sh_size},
                           header.sh_flags & SHF_EXECINSTR};
        g_array_append_val(sections, section);
    }
    return sections;
}

bool code_find_bounds(Code *code, uint64_t address, Bounds *bounds)
{
    g_autoptr(GArray) symbols = code_symbols_in(code, (Bounds){address, address + 1});
    *bounds = (Bounds){address, address};
    FOR_EACH (const Symbol, symbol, symbols) {
        bounds->start = MIN(bounds->start, symbol->address);
        bounds->end = MAX(bounds->end, symbol->address + symbol->size);
    }
    return symbols->len > 0 || code_find_unwind_bounds(code, address, bounds);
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
        Slot slot = {.holds_function = true};
        GElf_Sym symbol;
        if (type == (is_x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE)) {
            slot.resolver = (uint64_t)relocation.r_addend;
        } else if ((type == (is_x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
                    type == (is_x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT)) &&
                   gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
                   symbol.st_name < imports->names.size) {
            slot.import = g_string_chunk_insert(code->names, imports->names.data + symbol.st_name);
            slot.holds_function = GELF_ST_TYPE(symbol.st_info) != STT_OBJECT;
            slot.is_for_address = type == (is_x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT);
        } else {
            continue;
        }
        g_hash_table_insert(code->slots, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&slot, sizeof slot));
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

void code_each_import_by_address(Code *code, StringVisitor visit, void *data)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, code_slots(code));
    for (void *slot = NULL; g_hash_table_iter_next(&each, NULL, &slot);)
        if (((const Slot *)slot)->is_for_address)
            visit(((const Slot *)slot)->import, data);
}

bool code_read_slot(Code *code, uint64_t address, Branch *branch)
{
    const Slot *slot = g_hash_table_lookup(code_slots(code), GSIZE_TO_POINTER(address));
    if (slot)
        *branch = (Branch){branch->site, slot->resolver, slot->import, branch->is_call,
                           slot->resolver != 0};
    return slot != NULL;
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
