/* Picks symbols out of all of an object's tables at once. */
#include "reader_private.h"

#include <stdlib.h>
#include <string.h>

typedef bool (*EntryFilter)(const GElf_Sym *entry, const void *data);

static bool lies_in_code(const Table *table, const GElf_Sym *entry, const Reader *reader)
{
    GElf_Shdr header;
    Elf_Scn *section =
        entry->st_shndx < SHN_LORESERVE ? elf_getscn(table->file->elf, entry->st_shndx) : NULL;
    if (section && gelf_getshdr(section, &header))
        return header.sh_flags & SHF_EXECINSTR;
    return entry->st_shndx != SHN_ABS && elf_file_is_code(reader->main, entry->st_value);
}

static bool is_function(const GElf_Sym *entry)
{
    unsigned type = GELF_ST_TYPE(entry->st_info);
    return entry->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC);
}

static SymbolKind kind_of(const GElf_Sym *entry)
{
    if (entry->st_shndx == SHN_UNDEF)
        return SYMBOL_IMPORT;
    switch (GELF_ST_TYPE(entry->st_info)) {
    case STT_FILE:
        return SYMBOL_FILE;
    case STT_NOTYPE:
        return SYMBOL_LABEL;
    default:
        return is_function(entry) ? SYMBOL_FUNCTION : SYMBOL_DATA;
    }
}

/* Bit 0 of an Arm function's address only says that it is Thumb code. */
static uint64_t address_of(const Reader *reader, const GElf_Sym *entry)
{
    bool may_be_thumb = reader->object->machine == EM_ARM && is_function(entry);
    return may_be_thumb ? entry->st_value & ~UINT64_C(1) : entry->st_value;
}

/* libelf has converted the table, so a 64-bit entry needs no call. */
static inline bool read_entry(const Table *table, Elf_Data *entries, size_t index, GElf_Sym *entry)
{
    if (entries->d_type != ELF_T_SYM || table->file->header.e_ident[EI_CLASS] != ELFCLASS64)
        return gelf_getsym(entries, (int)index, entry);
    memcpy(entry, (const char *)entries->d_buf + index * sizeof *entry, sizeof *entry);
    return true;
}

static inline __attribute__((always_inline)) void
collect(Reader *reader, const Table *table, EntryFilter wanted, const void *data, GArray *symbols)
{
    size_t count = 0;
    Elf_Data *entries = table_entries(reader, table, &count);
    for (size_t i = 1; i < count; i++) {
        GElf_Sym entry;
        if (!read_entry(table, entries, i, &entry) || entry.st_name >= table->names.size) {
            g_autoptr(GError) error = NULL;
            elf_file_fail(table->file, &error, "damaged symbol table");
            reader_note_gap(reader, GAP_SYMBOLS, &error);
            return;
        }
        entry.st_value = address_of(reader, &entry);
        if ((wanted && !wanted(&entry, data)) || !table->names.data[entry.st_name] ||
            GELF_ST_TYPE(entry.st_info) == STT_SECTION)
            continue;
        Symbol symbol = {
            .name = table->names.data + entry.st_name,
            .address = entry.st_value,
            .size = entry.st_size,
            .kind = kind_of(&entry),
            .tables = table->origin,
            .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
            .is_resolver = GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC,
        };
        /* A function descriptor, as on ppc64, stands for code although it lies in data. */
        symbol.in_code = symbol.kind == SYMBOL_FUNCTION ||
                         (symbol.kind != SYMBOL_IMPORT && lies_in_code(table, &entry, reader));
        g_array_append_val(symbols, symbol);
    }
}

static int compare_addresses(const void *a, const void *b)
{
    uint64_t left = ((const Symbol *)a)->address, right = ((const Symbol *)b)->address;
    return (left > right) - (left < right);
}

static int compare_symbols(const void *a, const void *b)
{
    const Symbol *left = a, *right = b;
    return compare_addresses(a, b)
               ?: strcmp(left->name, right->name)
               ?: (int)left->kind - (int)right->kind
               ?: (left->size > right->size) - (left->size < right->size);
}

static GArray *merge_tables(GArray *symbols)
{
    g_array_sort(symbols, compare_symbols);
    Symbol *all = (Symbol *)symbols->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < symbols->len; i++) {
        if (kept > 0 && compare_symbols(&all[kept - 1], &all[i]) == 0)
            all[kept - 1].tables |= all[i].tables;
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(symbols, kept);
}

/* A bit for each offset in a string table at which a name that holds a token may begin. */
typedef struct {
    Bytes names;
    uint8_t *bits; /* NULL until the first is set */
} Marks;

static bool is_marked(const Marks *marks, size_t offset)
{
    return marks->bits[offset / 8] & (1U << (offset % 8));
}

/* The linker lets a name begin inside another that ends alike, so mark all the way back. */
static bool mark_name(size_t offset, void *data)
{
    Marks *marks = data;
    if (!marks->bits)
        marks->bits = g_malloc0(marks->names.size / 8 + 1);
    while (marks->names.data[offset] && !is_marked(marks, offset)) {
        marks->bits[offset / 8] |= (uint8_t)(1U << (offset % 8));
        if (offset-- == 0)
            break;
    }
    return true;
}

static bool has_marked_name(const GElf_Sym *entry, const void *marks)
{
    return is_marked(marks, entry->st_name);
}

static GArray *sift_tables(Reader *reader, const GArray *tables, const Sieve *sieve)
{
    GArray *symbols = g_array_new(false, false, sizeof(Symbol));
    for (unsigned i = 0; i < tables->len; i++) {
        const Table *table = &g_array_index(tables, Table, i);
        if (!sieve || sieve_passes_all(sieve)) {
            collect(reader, table, NULL, NULL, symbols);
            continue;
        }
        Marks marks = {.names = table->names};
        sieve_scan(sieve, table->names.data, table->names.size, mark_name, &marks);
        if (marks.bits)
            collect(reader, table, has_marked_name, &marks, symbols);
        g_free(marks.bits);
    }
    return merge_tables(symbols);
}

GArray *reader_symbols(Reader *reader, const Sieve *sieve)
{
    return sift_tables(reader, reader_tables(reader), sieve);
}

GArray *reader_exports(Reader *reader, const Sieve *sieve)
{
    g_autoptr(GArray) tables = reader_dynamic_table(reader);
    return sift_tables(reader, tables, sieve);
}

static bool shares_an_address(const GElf_Sym *entry, const void *data)
{
    const GArray *symbols = data;
    return entry->st_shndx != SHN_UNDEF &&
           bsearch(&(Symbol){.address = entry->st_value}, symbols->data, symbols->len,
                   sizeof(Symbol), compare_addresses);
}

GArray *reader_aliases(Reader *reader, const GArray *symbols)
{
    GArray *aliases = g_array_new(false, false, sizeof(Symbol));
    const GArray *tables = reader_tables(reader);
    for (unsigned i = 0; i < tables->len && symbols->len > 0; i++)
        collect(reader, &g_array_index(tables, Table, i), shares_an_address, symbols, aliases);
    return merge_tables(aliases);
}

unsigned symbols_first_at(const GArray *symbols, uint64_t address)
{
    unsigned low = 0, high = symbols->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(symbols, Symbol, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

FunctionCount reader_count_functions(Reader *reader)
{
    FunctionCount count = {0};
    const GArray *tables = reader_tables(reader);
    for (unsigned n = 0; n < tables->len; n++) {
        const Table *table = &g_array_index(tables, Table, n);
        /* MiniDebugInfo holds just what .dynsym lacks; any other table repeats the first. */
        if (n > 0 && (table->origin != TABLE_MINI_DEBUG || reader->object->has_symtab))
            continue;
        GElf_Sym entry;
        size_t length = 0;
        Elf_Data *entries = table_entries(reader, table, &length);
        for (size_t i = 1; i < length && read_entry(table, entries, i, &entry); i++) {
            /* The start-up stubs that every object gets have no size. */
            count.all += is_function(&entry) && entry.st_size > 0;
            count.local += is_function(&entry) && GELF_ST_BIND(entry.st_info) == STB_LOCAL;
        }
    }
    return count;
}
