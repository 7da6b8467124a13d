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
    g_clear_pointer(&code->relocations, g_array_unref);
    g_clear_pointer(&code->unwind_rows, g_array_unref);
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
    lists_add(code->parts, whole, GSIZE_TO_POINTER(symbol->address));
}

const GArray *code_symbols(Code *code)
{
    if (code->symbols)
        return code->symbols;
    code->symbols = reader_symbols(code->reader, NULL);
    code->reach = ARRAY_OF(uint64_t, NULL);
    code->parts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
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

GArray *code_parts_of(Code *code, Bounds function)
{
    GArray *starts = ARRAY_OF(uint64_t, NULL);
    g_autoptr(GArray) symbols = code_symbols_in(code, function);
    FOR_EACH (const Symbol, symbol, symbols)
        FOR_EACH (void, start, (const GPtrArray *)g_hash_table_lookup(code->parts, symbol->name))
            g_array_append_val(starts, (uint64_t){GPOINTER_TO_SIZE(start)});
    return starts;
}

bool code_find_bounds(Code *code, uint64_t address, Bounds *bounds)
{
    g_autoptr(GArray) symbols = code_symbols_at(code, address);
    *bounds = (Bounds){address, address};
    FOR_EACH (const Symbol, symbol, symbols) {
        bounds->start = MIN(bounds->start, symbol->address);
        bounds->end = MAX(bounds->end, symbol->address + symbol->size);
    }
    return symbols->len > 0 || code_find_unwind_bounds(code, address, bounds);
}

/* ---- Relocations ---- */

typedef struct {
    uint64_t address, addend;
    unsigned type, symbol;
} Relocation;

/* The Relocations of one of the loader's tables, without the first `skipped`. The caller frees. */
static GArray *read_relocations(Code *code, int64_t table_tag, int64_t size_tag, uint64_t skipped)
{
    GArray *relocations = ARRAY_OF(Relocation, NULL);
    uint64_t size = elf_file_dynamic_value(code_file(code), size_tag);
    uint64_t skip = MIN(skipped * sizeof(Elf64_Rela), size);
    const uint8_t *bytes = reader_bytes(
        code->reader, elf_file_dynamic_value(code_file(code), table_tag) + skip, size - skip);
    for (uint64_t at = 0; bytes && at + sizeof(Elf64_Rela) <= size - skip;
         at += sizeof(Elf64_Rela)) {
        uint64_t info = read_le64(bytes + at + offsetof(Elf64_Rela, r_info));
        Relocation relocation = {read_le64(bytes + at),
                                 read_le64(bytes + at + offsetof(Elf64_Rela, r_addend)),
                                 (unsigned)ELF64_R_TYPE(info), (unsigned)ELF64_R_SYM(info)};
        g_array_append_val(relocations, relocation);
    }
    return relocations;
}

/* Those of data that may name a symbol. The relative ones come first, and are nearly all. */
static GArray *read_symbol_relocations(Code *code)
{
    return read_relocations(code, DT_RELA, DT_RELASZ,
                            elf_file_dynamic_value(code_file(code), DT_RELACOUNT));
}

/* .dynsym, all in memory. It has no entries if that fails. */
static Table load_imports(Code *code)
{
    Table table = reader_dynamic_table(code->reader);
    bool is_whole = table.file && table_load_names(code->reader, &table) &&
                    elf_file_section_bytes(table.file, &table.entries, &(Bytes){0}, NULL);
    return is_whole ? table : (Table){0};
}

/* Its `import` is NULL if the relocation names no symbol. */
static Slot slot_of_symbol(Code *code, const Table *imports, const Relocation *relocation)
{
    GElf_Sym symbol;
    if (relocation->symbol == 0 || relocation->symbol >= imports->count ||
        !table_read(imports, relocation->symbol, 1, &symbol) ||
        symbol.st_name >= imports->names.size)
        return (Slot){0};
    return (Slot){g_string_chunk_insert(code->names, imports->names.data + symbol.st_name),
                  .holds_function = GELF_ST_TYPE(symbol.st_info) != STT_OBJECT};
}

static void add_slots(Code *code, const Table *imports, const GArray *relocations)
{
    bool is_x86 = code_is_x86_64(code);
    FOR_EACH (const Relocation, each, relocations) {
        Slot slot = {0};
        if (each->type == (is_x86 ? R_X86_64_IRELATIVE : R_AARCH64_IRELATIVE))
            slot = (Slot){.resolver = each->addend, .holds_function = true};
        else if (each->type == (is_x86 ? R_X86_64_JUMP_SLOT : R_AARCH64_JUMP_SLOT) ||
                 each->type == (is_x86 ? R_X86_64_GLOB_DAT : R_AARCH64_GLOB_DAT))
            slot = slot_of_symbol(code, imports, each);
        if (slot.import || slot.resolver)
            g_hash_table_insert(code->slots, GSIZE_TO_POINTER(each->address),
                                g_memdup2(&slot, sizeof slot));
    }
}

GHashTable *code_slots(Code *code)
{
    if (code->slots)
        return code->slots;
    code->slots = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Table imports = load_imports(code);
    g_autoptr(GArray) of_data = read_symbol_relocations(code);
    g_autoptr(GArray) of_stubs = read_relocations(code, DT_JMPREL, DT_PLTRELSZ, 0);
    add_slots(code, &imports, of_data);
    add_slots(code, &imports, of_stubs);
    return code->slots;
}

GHashTable *code_symbols_pointed_to(Code *code)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    Table imports = object_is_decodable(code->reader->object) ? load_imports(code) : (Table){0};
    g_autoptr(GArray) relocations = read_symbol_relocations(code);
    FOR_EACH (const Relocation, relocation, relocations) {
        Slot slot = slot_of_symbol(code, &imports, relocation);
        if (slot.import)
            g_hash_table_add(names, (char *)slot.import);
    }
    return names;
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
    code->relocations = code->relocations ?: read_relocations(code, DT_RELA, DT_RELASZ, 0);
    FOR_EACH (const Relocation, relocation, code->relocations)
        if (relocation->address == address)
            return relocation->symbol ? 0 : relocation->addend;
    const uint8_t *bytes = reader_bytes(code->reader, address, sizeof(uint64_t));
    return bytes ? read_le64(bytes) : 0;
}
