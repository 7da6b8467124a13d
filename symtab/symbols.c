/* Picks symbols out of all of an object's tables at once. */
#include "reader_private.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH_ENTRIES = 2048,
    BLOCK_BYTES = 32, /* of a table of names: about the length of one */
    PAGE_BLOCKS = 32,
    MOST_SINGLE_NAMES = 256, /* that are read one by one; for more, the table is loaded */
};

/* The name of an entry that is wanted; else NULL. */
typedef const char *(*EntryNamer)(Reader *reader, const Table *table, const GElf_Sym *entry,
                                  const void *data);

static bool lies_in_code(const Table *table, const GElf_Sym *entry, const Reader *reader)
{
    const Section *section =
        entry->st_shndx < SHN_LORESERVE ? elf_file_section_at(table->file, entry->st_shndx) : NULL;
    if (section)
        return section->header.sh_flags & SHF_EXECINSTR;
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

static void note_damage(Reader *reader, const Table *table)
{
    reader_note_damage(reader, table->file, GAP_SYMBOLS, "damaged symbol table");
}

static Symbol symbol_of(const Reader *reader, const Table *table, const GElf_Sym *entry,
                        const char *name)
{
    Symbol symbol = {
        .name = name,
        .address = address_of(reader, entry),
        .size = entry->st_size,
        .kind = kind_of(entry),
        .tables = table->origin,
        .is_local = GELF_ST_BIND(entry->st_info) == STB_LOCAL,
        .is_resolver = GELF_ST_TYPE(entry->st_info) == STT_GNU_IFUNC,
    };
    /* A function descriptor, as on ppc64, stands for code although it lies in data. */
    symbol.in_code = symbol.kind == SYMBOL_FUNCTION ||
                     (symbol.kind != SYMBOL_IMPORT && lies_in_code(table, entry, reader));
    return symbol;
}

/* It counts the table's functions on the way. */
static inline __attribute__((always_inline)) void
collect(Reader *reader, Table *table, EntryNamer name_of, const void *data, GArray *symbols)
{
    GElf_Sym batch[BATCH_ENTRIES];
    unsigned functions = 0;
    bool is_whole = true;
    /* The first entry is empty. */
    for (size_t first = 1; is_whole && first < table->count; first += BATCH_ENTRIES) {
        size_t length = MIN(table->count - first, BATCH_ENTRIES);
        is_whole = table_read(table, first, length, batch);
        for (const GElf_Sym *entry = batch; is_whole && entry < batch + length; entry++) {
            is_whole = entry->st_name < table->names.size;
            functions += is_function(entry) && entry->st_size > 0;
            const char *name = is_whole ? name_of(reader, table, entry, data) : NULL;
            if (name && *name && GELF_ST_TYPE(entry->st_info) != STT_SECTION) {
                Symbol symbol = symbol_of(reader, table, entry, name);
                g_array_append_val(symbols, symbol);
            }
        }
    }
    table->functions = functions;
    table->is_counted = true;
    if (!is_whole)
        note_damage(reader, table);
}

static int compare_addresses(const void *a, const void *b)
{
    uint64_t left = ((const Symbol *)a)->address, right = ((const Symbol *)b)->address;
    return COMPARE(left, right);
}

static int compare_symbols(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Symbol *left = a, *right = b;
    return compare_addresses(a, b)
               ?: strcmp(left->name, right->name)
               ?: (int)left->kind - (int)right->kind
               ?: COMPARE(left->size, right->size);
}

/* One pass for each byte in which the addresses differ. It keeps the order of equal ones. */
static void sort_by_address(Symbol *all, unsigned count)
{
    uint64_t differing = 0;
    for (unsigned i = 1; i < count; i++)
        differing |= all[i].address ^ all[0].address;
    g_autofree Symbol *spare = g_new(Symbol, count);
    Symbol *from = all, *to = spare;
    for (unsigned shift = 0; differing; shift += 8, differing >>= 8) {
        if ((uint8_t)differing == 0)
            continue;
        unsigned starts[UINT8_MAX + 2] = {0};
        for (unsigned i = 0; i < count; i++)
            starts[(uint8_t)(from[i].address >> shift) + 1]++;
        for (unsigned byte = 1; byte <= UINT8_MAX; byte++)
            starts[byte] += starts[byte - 1];
        for (unsigned i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i].address >> shift)]++] = from[i];
        Symbol *emptied = from;
        from = to;
        to = emptied;
    }
    if (from != all)
        memcpy(all, from, count * sizeof *all);
}

/* Both sorts are stable, so of equal symbols the one from the fullest table is kept. */
static GArray *merge_tables(GArray *symbols)
{
    Symbol *all = (Symbol *)symbols->data;
    sort_by_address(all, symbols->len);
    for (unsigned first = 0, end = 0; first < symbols->len; first = end) {
        while (end < symbols->len && all[end].address == all[first].address)
            end++;
        if (end - first > 1)
            g_qsort_with_data(all + first, (int)(end - first), sizeof *all, compare_symbols, NULL);
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < symbols->len; i++) {
        if (kept > 0 && compare_symbols(&all[kept - 1], &all[i], NULL) == 0)
            all[kept - 1].tables |= all[i].tables;
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(symbols, kept);
}

/* A copy that lasts as long as the reader. */
static const char *keep_name(Reader *reader, const char *name)
{
    reader->names = reader->names ?: g_string_chunk_new(WINDOW_BYTES / 8);
    return g_string_chunk_insert(reader->names, name);
}

static const char *any_name(Reader *reader G_GNUC_UNUSED, const Table *table, const GElf_Sym *entry,
                            const void *data G_GNUC_UNUSED)
{
    return table->names.data + entry->st_name;
}

/* A FoundString, by its offsets in the whole table. */
typedef struct {
    size_t start, last_token;
    const char *text;
} SiftedString;

/* Which of the SiftedStrings lie in one page of the table. */
typedef struct {
    uint32_t blocks; /* a bit for each in which a name that passes may begin */
    unsigned first;  /* the first string that reaches into the page */
} SiftedPage;

/* The names in a table that pass a sieve, found without holding all of a large table. */
typedef struct {
    Reader *reader;
    const Table *table;
    const Sieve *sieve;
    GArray *strings; /* SiftedString, in order */
    SiftedPage *pages;
} Sifting;

static bool sift_window(Bytes window, uint64_t offset, void *data)
{
    const Sifting *sifting = data;
    if (!bytes_end_in_nul(window))
        return false; /* it is being rewritten, which closing the reader will show */
    g_autoptr(GArray) found = sieve_find_strings(sifting->sieve, window.data, window.size);
    FOR_EACH (const FoundString, each, found) {
        SiftedString string = {offset + each->start, offset + each->last_token,
                               window.data + each->start};
        if (!sifting->table->names.data)
            string.text = keep_name(sifting->reader, string.text);
        for (size_t i = string.start / BLOCK_BYTES; i <= string.last_token / BLOCK_BYTES; i++) {
            SiftedPage *page = &sifting->pages[i / PAGE_BLOCKS];
            page->first = page->blocks ? page->first : sifting->strings->len;
            page->blocks |= 1U << i % PAGE_BLOCKS;
        }
        g_array_append_val(sifting->strings, string);
    }
    return true;
}

static const char *sifted_name(Reader *reader G_GNUC_UNUSED, const Table *table G_GNUC_UNUSED,
                               const GElf_Sym *entry, const void *data)
{
    const Sifting *sifting = data;
    size_t offset = entry->st_name, block = offset / BLOCK_BYTES;
    SiftedPage page = sifting->pages[block / PAGE_BLOCKS];
    if (!(page.blocks >> block % PAGE_BLOCKS & 1))
        return NULL;
    for (unsigned i = page.first; i < sifting->strings->len; i++) {
        const SiftedString *string = &g_array_index(sifting->strings, SiftedString, i);
        if (string->last_token >= offset)
            return string->start <= offset ? string->text + (offset - string->start) : NULL;
    }
    return NULL;
}

static void sift_table(Reader *reader, Table *table, const Sieve *sieve, GArray *symbols)
{
    if (!sieve || sieve_passes_all(sieve)) {
        if (table_load_names(reader, table))
            collect(reader, table, any_name, NULL, symbols);
        return;
    }
    g_autoptr(GArray) strings = ARRAY_OF(SiftedString, NULL);
    g_autofree SiftedPage *pages =
        g_new0(SiftedPage, table->names.size / BLOCK_BYTES / PAGE_BLOCKS + 1);
    g_autoptr(GError) error = NULL;
    Sifting sifting = {reader, table, sieve, strings, pages};
    if (!elf_file_each_window(table->file, &table->names_section, sift_window, &sifting, &error) &&
        error)
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    if (strings->len > 0)
        collect(reader, table, sifted_name, &sifting, symbols);
}

GArray *reader_symbols(Reader *reader, const Sieve *sieve)
{
    GArray *symbols = ARRAY_OF(Symbol, NULL);
    FOR_EACH (Table, table, reader_tables(reader))
        sift_table(reader, table, sieve, symbols);
    return merge_tables(symbols);
}

GArray *reader_exports(Reader *reader, const Sieve *sieve)
{
    GArray *symbols = ARRAY_OF(Symbol, NULL);
    Table table = reader_dynamic_table(reader);
    if (table.file)
        sift_table(reader, &table, sieve, symbols);
    return merge_tables(symbols);
}

static const char *name_of_alias(Reader *reader, const Table *table, const GElf_Sym *entry,
                                 const void *data)
{
    const GArray *symbols = data;
    if (entry->st_shndx == SHN_UNDEF ||
        !bsearch(&(Symbol){.address = address_of(reader, entry)}, symbols->data, symbols->len,
                 sizeof(Symbol), compare_addresses))
        return NULL;
    if (table->names.data)
        return table->names.data + entry->st_name;
    g_autofree char *name =
        elf_file_string_at(table->file, table->names_section.offset + entry->st_name);
    if (!name)
        note_damage(reader, table);
    return name ? keep_name(reader, name) : NULL;
}

GArray *reader_aliases(Reader *reader, const GArray *symbols)
{
    GArray *aliases = ARRAY_OF(Symbol, NULL);
    FOR_EACH (Table, table, symbols->len > 0 ? reader_tables(reader) : NULL)
        if (symbols->len <= MOST_SINGLE_NAMES || table_load_names(reader, table))
            collect(reader, table, name_of_alias, symbols, aliases);
    return merge_tables(aliases);
}

unsigned symbols_first_at(const GArray *symbols, uint64_t address)
{
    return BISECT(i, symbols->len, g_array_index(symbols, Symbol, i).address < address);
}

static const char *no_name(Reader *reader G_GNUC_UNUSED, const Table *table G_GNUC_UNUSED,
                           const GElf_Sym *entry G_GNUC_UNUSED, const void *data G_GNUC_UNUSED)
{
    return NULL;
}

unsigned reader_count_functions(Reader *reader)
{
    unsigned count = 0;
    const GArray *tables = reader_tables(reader);
    FOR_EACH (Table, table, tables) {
        /* MiniDebugInfo holds just what .dynsym lacks; any other table repeats the first. */
        bool is_first = table == &g_array_index(tables, Table, 0);
        if (!is_first && (table->origin != TABLE_MINI_DEBUG || reader->object->has_symtab))
            continue;
        if (!table->is_counted)
            collect(reader, table, no_name, NULL, NULL);
        count += table->functions;
    }
    return count;
}
