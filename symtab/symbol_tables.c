/* Finds and loads an object's symbol tables, wherever they are kept. */
#include "debug_file.h"
#include "reader_private.h"

static bool check_names(const Table *table, char last, GError **error)
{
    return (table->names.size > 0 && last == '\0') ||
           elf_file_fail(table->file, error, "damaged symbol names");
}

static bool load_names(Table *table, GError **error)
{
    return (table->names.data ||
            elf_file_section_bytes(table->file, table->names_section, &table->names, error)) &&
           check_names(table, table->names.data[MAX(table->names.size, 1) - 1], error);
}

bool table_load_names(Reader *reader, Table *table)
{
    g_autoptr(GError) error = NULL;
    Table loaded = *table;
    if (!load_names(&loaded, &error))
        return reader_note_gap(reader, GAP_SYMBOLS, &error);
    *table = loaded;
    return true;
}

/* A large table is left in the file, to be scanned there. */
static bool open_names(Table *table, const GElf_Shdr *header, GError **error)
{
    if (header->sh_size <= WINDOW_BYTES || (header->sh_flags & SHF_COMPRESSED) ||
        section_name_is_gnu_compressed(elf_file_section_name(table->file, header)))
        return load_names(table, error);
    char last = 1;
    table->names.size = header->sh_size;
    elf_file_read(table->file, header->sh_offset + header->sh_size - 1, 1, &last);
    return elf_file_check_inflation(table->file, table->names_section, error) &&
           check_names(table, last, error);
}

static bool add_section(GArray *tables, const ElfFile *file, GElf_Word type, SymbolTable origin,
                        GError **error)
{
    Elf_Scn *section = file ? elf_file_section_of_type(file, type) : NULL;
    if (!section)
        return true;
    GElf_Shdr header, names_header;
    Elf_Scn *names = gelf_getshdr(section, &header) ? elf_getscn(file->elf, header.sh_link) : NULL;
    if (!names || !gelf_getshdr(names, &names_header) || names_header.sh_type != SHT_STRTAB)
        return elf_file_fail(file, error, "a symbol table has no names");
    Table table = {.origin = origin, .file = file, .section = section, .names_section = names};
    if (!open_names(&table, &names_header, error))
        return false;
    g_array_append_val(tables, table);
    return true;
}

static bool read_word(const ElfFile *file, uint64_t address, uint32_t *word)
{
    const Elf_Data *data = elf_file_data_at(file, address, sizeof *word, ELF_T_WORD);
    if (data)
        *word = *(const uint32_t *)data->d_buf;
    return data != NULL;
}

/* Only the loader's hash table tells how long .dynsym is: it ends with the last chain. */
static uint64_t count_by_gnu_hash(const ElfFile *file, uint64_t address)
{
    const Elf_Data *head = elf_file_data_at(file, address, 4 * sizeof(uint32_t), ELF_T_WORD);
    if (!head)
        return 0;
    const uint32_t *fields = head->d_buf;
    uint64_t bucket_bytes = fields[0] * sizeof(uint32_t);
    uint64_t first = fields[1], last = 0;
    address += head->d_size + fields[2] * gelf_fsize(file->elf, ELF_T_ADDR, 1, EV_CURRENT);
    const Elf_Data *buckets = elf_file_data_at(file, address, bucket_bytes, ELF_T_WORD);
    if (!buckets)
        return 0;
    for (uint32_t i = 0; i < fields[0]; i++)
        last = MAX(last, ((const uint32_t *)buckets->d_buf)[i]);
    if (last < first)
        return first;

    enum {
        LONGEST_CHAIN = 4096
    };
    uint64_t chains = address + bucket_bytes;
    uint32_t hash = 0;
    for (uint64_t n = last; n < last + LONGEST_CHAIN; n++)
        if (read_word(file, chains + (n - first) * sizeof hash, &hash) && (hash & 1))
            return n + 1;
    return 0;
}

static uint32_t gnu_hash(const char *name)
{
    uint32_t hash = 5381;
    while (*name)
        hash = hash * 33 + (uint8_t)*name++;
    return hash;
}

/* `words` are the `count` of a DT_GNU_HASH table. Damage is no "no". */
static bool gnu_hash_may_hold(const uint32_t *words, size_t count, bool is_64_bit, uint32_t hash)
{
    enum {
        BUCKET_COUNT,
        FIRST_SYMBOL,
        FILTER_LENGTH,
        FILTER = 4
    };
    if (count < FILTER || words[BUCKET_COUNT] == 0)
        return true;
    uint64_t buckets = FILTER + ((uint64_t)words[FILTER_LENGTH] << is_64_bit);
    uint64_t chains = buckets + words[BUCKET_COUNT];
    if (chains > count)
        return true;
    uint32_t symbol = words[buckets + hash % words[BUCKET_COUNT]];
    if (symbol == 0)
        return false;
    /* The lowest bit ends a chain. */
    uint64_t at = chains + (uint32_t)(symbol - words[FIRST_SYMBOL]);
    for (; at < count && (words[at] | 1) != (hash | 1); at++)
        if (words[at] & 1)
            return false;
    return true;
}

bool reader_may_export(Reader *reader, const GPtrArray *names)
{
    const Object *object = reader->object;
    Elf_Scn *section = elf_file_section_of_type(reader->main, SHT_GNU_HASH);
    Bytes table;
    if (!section || object->is_big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN) ||
        !elf_file_section_bytes(reader->main, section, &table, NULL))
        return true;
    FOR_EACH (const char, name, names)
        if (gnu_hash_may_hold((const void *)table.data, table.size / sizeof(uint32_t),
                              object->is_64_bit, gnu_hash(name)))
            return true;
    return false;
}

/* For a file without section headers. */
static bool add_dynamic_segment(GArray *tables, const ElfFile *file, GError **error)
{
    g_autoptr(GArray) dynamic = elf_file_dynamic(file);
    if (!dynamic || !dynamic_value(dynamic, DT_SYMTAB))
        return true;
    uint32_t chains = 0;
    uint64_t hash = dynamic_value(dynamic, DT_HASH);
    uint64_t count = hash && read_word(file, hash + sizeof chains, &chains)
                         ? chains
                         : count_by_gnu_hash(file, dynamic_value(dynamic, DT_GNU_HASH));
    Table table = {.origin = TABLE_DYNSYM, .file = file};
    table.entries =
        elf_file_data_at(file, dynamic_value(dynamic, DT_SYMTAB),
                         gelf_fsize(file->elf, ELF_T_SYM, count, EV_CURRENT), ELF_T_SYM);
    table.names.size = dynamic_value(dynamic, DT_STRSZ);
    table.names.data =
        (const char *)elf_file_bytes_at(file, dynamic_value(dynamic, DT_STRTAB), table.names.size);
    if (!table.entries || !table.names.data)
        return elf_file_fail(file, error, "damaged dynamic symbols");
    if (!load_names(&table, error))
        return false;
    g_array_append_val(tables, table);
    return true;
}

static void add_dynamic(Reader *reader, GArray *tables)
{
    g_autoptr(GError) error = NULL;
    if (elf_file_section_of_type(reader->main, SHT_DYNSYM)
            ? !add_section(tables, reader->main, SHT_DYNSYM, TABLE_DYNSYM, &error)
            : !add_dynamic_segment(tables, reader->main, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
}

GArray *reader_find_dynamic_table(Reader *reader)
{
    GArray *tables = ARRAY_OF(Table, NULL);
    add_dynamic(reader, tables);
    return tables;
}

GArray *reader_dynamic_table(Reader *reader)
{
    GArray *tables = reader_find_dynamic_table(reader);
    bool is_whole = tables->len == 0 || table_load_names(reader, &g_array_index(tables, Table, 0));
    return is_whole ? tables : g_array_set_size(tables, 0);
}

static bool add_full(Reader *reader, GError **error)
{
    const ElfFile *file = reader->main;
    if (elf_file_section(file, ".symtab") && !elf_file_section_of_type(file, SHT_SYMTAB))
        return elf_file_fail(file, error, "damaged .symtab");
    return add_section(reader->tables, file, SHT_SYMTAB, TABLE_SYMTAB, error);
}

GArray *reader_tables(Reader *reader)
{
    if (reader->tables)
        return reader->tables;
    reader->tables = ARRAY_OF(Table, NULL);

    /* The fullest table comes first. */
    g_autoptr(GError) error = NULL;
    if (!add_section(reader->tables, reader->debug, SHT_SYMTAB, TABLE_DEBUG_FILE, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    if (!add_full(reader, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    add_dynamic(reader, reader->tables);
    if (!debug_file_open_mini(reader->main, &reader->mini, &error) ||
        !add_section(reader->tables, reader->mini, SHT_SYMTAB, TABLE_MINI_DEBUG, &error))
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    if (reader->tables->len == 0 && (reader->object->gaps & GAP_SYMBOLS))
        object_note_gap(reader->object, GAP_OWN_SYMBOLS, reader->object->trouble);
    return reader->tables;
}

Elf_Data *table_entries(Reader *reader, const Table *table, size_t *count)
{
    g_autoptr(GError) error = NULL;
    Elf_Data *entries = table->entries ?: elf_file_data(table->file, table->section, &error);
    if (!entries)
        reader_note_gap(reader, GAP_SYMBOLS, &error);
    *count = entries ? entries->d_size / gelf_fsize(table->file->elf, ELF_T_SYM, 1, EV_CURRENT) : 0;
    return entries;
}
