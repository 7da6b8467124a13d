/* Finds and loads an object's symbol tables, wherever they are kept. */
#include "debug_file.h"
#include "reader_private.h"

static bool fail_for_names(const Table *table, GError **error)
{
    return elf_file_fail(table->file, error, "damaged symbol names");
}

static bool load_names(Table *table, GError **error)
{
    Bytes names;
    if (!elf_file_section_bytes(table->file, &table->names_section, &names, error))
        return false;
    if (names.size == 0 || !bytes_end_in_nul(names))
        return fail_for_names(table, error);
    table->names = names;
    return true;
}

bool table_load_names(Reader *reader, Table *table)
{
    g_autoptr(GError) error = NULL;
    return load_names(table, &error) || reader_note_gap(reader, GAP_SYMBOLS, &error);
}

/* A large table is left in the file, to be scanned there. */
static bool open_names(Table *table, GError **error)
{
    const Section *names = &table->names_section;
    if (names->size <= WINDOW_BYTES || names->is_compressed)
        return load_names(table, error);
    char last = 1;
    table->names.size = names->size;
    elf_file_read_in(table->file, names, names->size - 1, 1, &last);
    return elf_file_check_inflation(table->file, names, error) &&
           (last == '\0' || fail_for_names(table, error));
}

static size_t entry_bytes(const ElfFile *file)
{
    return gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
}

/* `names` may be NULL. */
static Table open_table(Reader *reader, const ElfFile *file, SymbolTable origin,
                        const Section *entries, const Section *names)
{
    g_autoptr(GError) error = NULL;
    Table table = {origin, file, *entries, names ? *names : (Section){""}};
    if (table.names_section.header.sh_type != SHT_STRTAB)
        elf_file_fail(file, &error, "a symbol table has no names");
    else if (open_names(&table, &error))
        table.count = elf_file_section_size(file, entries, &error) / entry_bytes(file);
    if (!error)
        return table;
    reader_note_gap(reader, GAP_SYMBOLS, &error);
    return (Table){0};
}

/* `file` may be NULL. */
static Table table_of_type(Reader *reader, const ElfFile *file, GElf_Word type, SymbolTable origin)
{
    const Section *entries = file ? elf_file_section_of_type(file, type) : NULL;
    return entries ? open_table(reader, file, origin, entries,
                                elf_file_section_at(file, entries->header.sh_link))
                   : (Table){0};
}

bool table_read(const Table *table, size_t first, size_t count, GElf_Sym *entries)
{
    const ElfFile *file = table->file;
    size_t width = entry_bytes(file);
    if (!elf_file_read_in(file, &table->entries, first * width, count * width, entries) ||
        !elf_file_convert(file, entries, count * width, ELF_T_SYM))
        return false;
    /* Backwards, so that each narrow entry is read before a wide one takes its place. */
    for (size_t i = count; width == sizeof(Elf32_Sym) && i-- > 0;) {
        Elf32_Sym narrow;
        memcpy(&narrow, (const char *)entries + i * width, width);
        entries[i] = (GElf_Sym){.st_name = narrow.st_name,
                                .st_info = narrow.st_info,
                                .st_shndx = narrow.st_shndx,
                                .st_value = narrow.st_value,
                                .st_size = narrow.st_size};
    }
    return true;
}

/* ---- The loader's hash table ---- */

/* A DT_GNU_HASH table. Its places are counted in words. */
typedef struct {
    Bytes bytes;
    bool is_big_endian;
    uint64_t length, buckets, chains; /* all that is there, and where those begin */
    uint32_t bucket_count, first_symbol;
} GnuHash;

static uint32_t word_at(const GnuHash *hash, uint64_t place)
{
    return read_word(hash->bytes.data + place * sizeof(uint32_t), hash->is_big_endian);
}

/* False if it is damaged, or `section` is NULL. */
static bool gnu_hash_open(const Reader *reader, const Section *section, GnuHash *hash)
{
    enum {
        BUCKET_COUNT,
        FIRST_SYMBOL,
        FILTER_LENGTH,
        FILTER = 4
    };
    elf_file_section_bytes(reader->main, section, &hash->bytes, NULL);
    hash->is_big_endian = reader->object->is_big_endian;
    hash->length = hash->bytes.size / sizeof(uint32_t);
    if (hash->length < FILTER)
        return false;
    hash->bucket_count = word_at(hash, BUCKET_COUNT);
    hash->first_symbol = word_at(hash, FIRST_SYMBOL);
    hash->buckets = FILTER + ((uint64_t)word_at(hash, FILTER_LENGTH) << reader->object->is_64_bit);
    hash->chains = hash->buckets + hash->bucket_count;
    return hash->bucket_count > 0 && hash->chains <= hash->length;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    return hash;
}

/* The lowest bit of a chain's word ends it. Damage is no "no". */
static bool gnu_hash_may_hold(const GnuHash *hash, uint32_t code)
{
    uint32_t symbol = word_at(hash, hash->buckets + code % hash->bucket_count);
    if (symbol == 0)
        return false;
    for (uint64_t at = hash->chains + (uint32_t)(symbol - hash->first_symbol);
         at < hash->length && (word_at(hash, at) | 1) != (code | 1); at++)
        if (word_at(hash, at) & 1)
            return false;
    return true;
}

bool reader_may_export(Reader *reader, const GPtrArray *names)
{
    GnuHash hash;
    if (!gnu_hash_open(reader, elf_file_section_of_type(reader->main, SHT_GNU_HASH), &hash))
        return true;
    FOR_EACH (const char, name, names)
        if (gnu_hash_may_hold(&hash, gnu_hash(name)))
            return true;
    return false;
}

/* ---- Files without section headers ---- */

static Section dynamic_part(const ElfFile *file, int64_t tag)
{
    return elf_file_rest_of_segment(file, elf_file_dynamic_value(file, tag));
}

/* Only a hash table tells: the GNU one ends with its last chain. 0 if it is damaged. */
static uint64_t count_dynamic_symbols(const Reader *reader)
{
    uint64_t old_hash = elf_file_dynamic_value(reader->main, DT_HASH);
    const void *head = elf_file_bytes_at(reader->main, old_hash, 2 * sizeof(uint32_t));
    if (old_hash && head)
        return read_word((const char *)head + sizeof(uint32_t), reader->object->is_big_endian);

    Section section = dynamic_part(reader->main, DT_GNU_HASH);
    GnuHash hash;
    if (!gnu_hash_open(reader, &section, &hash))
        return 0;
    uint64_t last = 0;
    for (uint64_t at = hash.buckets; at < hash.chains; at++)
        last = MAX(last, word_at(&hash, at));
    if (last < hash.first_symbol)
        return hash.first_symbol;
    for (uint64_t at = hash.chains + last - hash.first_symbol; at < hash.length; at++, last++)
        if (word_at(&hash, at) & 1)
            return last + 1;
    return 0;
}

Table reader_dynamic_table(Reader *reader)
{
    const ElfFile *file = reader->main;
    if (elf_file_section_of_type(file, SHT_DYNSYM) || !elf_file_dynamic_value(file, DT_SYMTAB))
        return table_of_type(reader, file, SHT_DYNSYM, TABLE_DYNSYM);
    Section entries = dynamic_part(file, DT_SYMTAB), names = dynamic_part(file, DT_STRTAB);
    uint64_t size = count_dynamic_symbols(reader) * entry_bytes(file);
    uint64_t names_size = elf_file_dynamic_value(file, DT_STRSZ);
    if (size == 0 || size > entries.size || names_size > names.size) {
        reader_note_damage(reader, file, GAP_SYMBOLS, "damaged dynamic symbols");
        return (Table){0};
    }
    entries.size = size;
    names.size = names_size;
    names.header.sh_type = SHT_STRTAB;
    return open_table(reader, file, TABLE_DYNSYM, &entries, &names);
}

/* ---- All tables ---- */

static void add_table(Reader *reader, Table table)
{
    if (table.file)
        g_array_append_val(reader->tables, table);
}

GArray *reader_tables(Reader *reader)
{
    const ElfFile *file = reader->main;
    if (reader->tables)
        return reader->tables;
    reader->tables = ARRAY_OF(Table, NULL);

    /* The fullest table comes first. */
    add_table(reader, table_of_type(reader, reader->debug, SHT_SYMTAB, TABLE_DEBUG_FILE));
    if (elf_file_section(file, ".symtab") && !elf_file_section_of_type(file, SHT_SYMTAB))
        reader_note_damage(reader, file, GAP_SYMBOLS, "damaged .symtab");
    add_table(reader, table_of_type(reader, file, SHT_SYMTAB, TABLE_SYMTAB));
    add_table(reader, reader_dynamic_table(reader));
    g_autoptr(GError) error = NULL;
    if (!debug_file_open_mini(file, &reader->mini, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    add_table(reader, table_of_type(reader, reader->mini, SHT_SYMTAB, TABLE_MINI_DEBUG));
    if (reader->tables->len == 0 && (reader->object->gaps & GAP_SYMBOLS))
        object_note_gap(reader->object, GAP_OWN_SYMBOLS, reader->object->trouble);
    return reader->tables;
}
