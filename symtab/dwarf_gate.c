/*
 * Decides from DWARF's strings alone whether walking it can find anything, and in which units.
 * Wherever the strings do not tell the whole story, the answer is "it may".
 */
#include "dwarf_private.h"
#include "object.h"

#include <dwarf.h>
#include <string.h>

enum {
    /* gcc keeps a string in its entry when that takes no more room than an offset would. */
    LONGEST_NAME_IN_PLACE = 3,
    LONGEST_NAME_IN_PLACE_64 = 7,
    MOST_OFFSETS = 4096, /* with more, nearly every unit has bytes that look like one */
};

/* ---- What the abbreviations show ---- */

/*
 * To parse them all would take a tenth of an audit. So they are searched for a few bytes, which may
 * be found too often but never too seldom.
 */

static uint64_t read_leb128(Bytes table, size_t *at)
{
    uint64_t value = 0;
    for (unsigned shift = 0; *at < table.size; shift += 7) {
        uint8_t byte = (uint8_t)table.data[(*at)++];
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* Moves `*at` to the next such byte, from there on. */
static bool find_byte(Bytes table, int byte, size_t *at)
{
    const char *found = *at < table.size ? memchr(table.data + *at, byte, table.size - *at) : NULL;
    *at = found ? (size_t)(found - table.data) : table.size;
    return found != NULL;
}

/* Each abbreviation ends in two zeroes, which stand nowhere else. */
static bool begins_abbreviation(Bytes table, size_t at)
{
    return at == 0 || (!table.data[at - 1] && (at == 1 || !table.data[at - 2]));
}

/* A tag follows the abbreviation's number. */
static bool is_tag(Bytes table, size_t at)
{
    if (at == 0 || (int8_t)table.data[--at] <= 0)
        return false;
    while (at > 0 && (uint8_t)table.data[at - 1] >= 0x80)
        at--;
    return begins_abbreviation(table, at);
}

/*
 * A unit that keeps even its producer in place does so with every string, and split DWARF keeps
 * them in another file. `at` is its first attribute.
 */
static bool unit_hides_names(Bytes table, size_t at)
{
    bool pools = false;
    for (uint64_t name = 1, form = 1; name || form;) {
        name = read_leb128(table, &at);
        form = read_leb128(table, &at);
        if (form == DW_FORM_implicit_const)
            read_leb128(table, &at);
        if (name == DW_AT_dwo_name || name == DW_AT_GNU_dwo_name || form == DW_FORM_indirect)
            return true;
        pools |= name == DW_AT_producer && form != DW_FORM_string;
    }
    return !pools;
}

/* May long names lie outside the string sections? */
static bool abbreviations_hide_names(Bytes table)
{
    for (size_t at = 0; find_byte(table, DW_TAG_skeleton_unit, &at); at++)
        if (is_tag(table, at))
            return true;
    for (size_t at = 0; find_byte(table, DW_TAG_compile_unit, &at); at++)
        if (is_tag(table, at) && unit_hides_names(table, at + 2))
            return true;
    return table.size == 0;
}

/* May a function have its name from an entry in another unit? */
static bool abbreviations_cross_units(Bytes table)
{
    static const int links[] = {DW_AT_abstract_origin, DW_AT_specification};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        for (size_t at = 0; find_byte(table, links[i], &at); at++) {
            uint64_t form = read_leb128(table, &(size_t){at + 1});
            bool is_far = form == DW_FORM_ref_addr || form == DW_FORM_GNU_ref_alt ||
                          form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8 ||
                          form == DW_FORM_ref_sig8 || form == DW_FORM_indirect;
            if (is_far && !begins_abbreviation(table, at))
                return true;
        }
    }
    return false;
}

/* ---- Sections ---- */

typedef struct {
    WindowVisitor visit;
    void *data;
    bool is_ended;
} WindowSearch;

static bool search_window(Bytes window, uint64_t offset, void *data)
{
    WindowSearch *search = data;
    search->is_ended = !search->visit(window, offset, search->data);
    return !search->is_ended;
}

/* Did the visitor end it? A section that cannot be read is a gap, and holds nothing to look for. */
static bool search_section(Reader *reader, const ElfFile *file, const char *name,
                           WindowVisitor visit, const void *data)
{
    g_autoptr(GError) error = NULL;
    WindowSearch search = {visit, (void *)data, false};
    if (file &&
        !elf_file_each_window(file, elf_file_section(file, name), search_window, &search, &error))
        reader_note_gap(reader, GAP_DWARF, &error);
    return search.is_ended;
}

static bool lacks_tokens(Bytes window, uint64_t offset G_GNUC_UNUSED, void *sieve)
{
    return !sieve_passes(sieve, window.data, window.size);
}

static bool lacks_text(Bytes window, uint64_t offset G_GNUC_UNUSED, void *text)
{
    return !memmem(window.data, window.size, text, strlen(text));
}

static Bytes section_bytes(Reader *reader, const ElfFile *file, const char *name)
{
    g_autoptr(GError) error = NULL;
    Bytes bytes;
    if (!elf_file_bytes(file, name, &bytes, &error))
        reader_note_gap(reader, GAP_DWARF, &error);
    return bytes;
}

static bool find_trait(Reader *reader, DwarfTrait trait)
{
    if (trait == DWARF_IS_64_BIT)
        return search_section(reader, reader->dwarf, ".debug_str", lacks_text, "-gdwarf64");
    Bytes table = section_bytes(reader, reader->dwarf, ".debug_abbrev");
    return trait == DWARF_HIDES_NAMES ? abbreviations_hide_names(table)
                                      : abbreviations_cross_units(table);
}

static bool has_trait(Reader *reader, DwarfTrait trait)
{
    Module *module = (Module *)reader->object;
    if (!(module->known_traits & trait) && find_trait(reader, trait))
        module->traits |= trait;
    module->known_traits |= trait;
    return module->traits & trait;
}

/* May a string that passes be kept among the entries, or in a .dwo file? */
static bool entries_may_pass(Reader *reader, const Sieve *sieve, size_t shortest)
{
    const ElfFile *file = reader->dwarf;
    bool hides = has_trait(reader, DWARF_HIDES_NAMES);
    if (!hides && shortest > LONGEST_NAME_IN_PLACE &&
        (shortest > LONGEST_NAME_IN_PLACE_64 || !has_trait(reader, DWARF_IS_64_BIT)))
        return false;
    /* A skeleton needs .debug_addr, so without one every name is in this file or its dwz file. */
    return (hides && elf_file_section(file, ".debug_addr")) ||
           !elf_file_section(file, ".debug_abbrev") ||
           search_section(reader, file, ".debug_info", lacks_tokens, sieve) ||
           search_section(reader, reader->common, ".debug_info", lacks_tokens, sieve);
}

/* ---- Names of functions ---- */

typedef struct {
    const NameSearch *search;
    GArray *offsets; /* uint32_t; NULL if any one name is to end the search */
} DebugStringSearch;

/* The linker lets a string begin inside another that ends alike. */
static bool collect_offsets(Bytes window, uint64_t offset, void *data)
{
    const DebugStringSearch *strings = data;
    const NameSearch *search = strings->search;
    if (!bytes_end_in_nul(window))
        return false;
    g_autoptr(GArray) found = sieve_find_strings(search->sieve, window.data, window.size);
    FOR_EACH (const FoundString, string, found) {
        if (search->filter && !search->filter(window.data + string->start, search->data))
            continue;
        for (size_t at = string->start; at <= string->last_token; at++) {
            if (search->is_wanted && !search->is_wanted(window.data + at, search->data))
                continue;
            if (!strings->offsets || strings->offsets->len == MOST_OFFSETS ||
                offset + at > UINT32_MAX)
                return false;
            g_array_append_val(strings->offsets, (uint32_t){(uint32_t)(offset + at)});
        }
    }
    return true;
}

/* True if a string that is wanted may lie elsewhere than at the `offsets`, which may be NULL. */
static bool strings_may_pass(Reader *reader, const NameSearch *search, GArray *offsets)
{
    const ElfFile *file = reader->dwarf;
    return sieve_passes_all(search->sieve) || !elf_file_section(file, ".debug_str") ||
           search_section(reader, file, ".debug_str", collect_offsets,
                          &(DebugStringSearch){search, offsets}) ||
           search_section(reader, reader->common, ".debug_str", collect_offsets,
                          &(DebugStringSearch){search, NULL}) ||
           entries_may_pass(reader, search->sieve,
                            MAX(search->shortest, sieve_shortest(search->sieve)));
}

bool reader_find_names(Reader *reader, const NameSearch *search, NameOffsets **names)
{
    g_autoptr(GArray) offsets = ARRAY_OF(uint32_t, NULL);
    *names = NULL;
    if (sieve_is_empty(search->sieve) || !reader_dwarf_file(reader))
        return false;
    if (strings_may_pass(reader, search, offsets))
        return true;
    if (offsets->len > 0 && !has_trait(reader, DWARF_HIDES_NAMES))
        *names = name_offsets_new(offsets, reader->object->is_big_endian);
    /* Where a function may have its name from another unit, one mention opens them all. */
    if (*names && has_trait(reader, DWARF_CROSSES_UNITS)) {
        g_autoptr(NameOffsets) mentioned = g_steal_pointer(names);
        return name_offsets_occur(mentioned, section_bytes(reader, reader->dwarf, ".debug_info")) ||
               name_offsets_occur(mentioned,
                                  section_bytes(reader, reader->dwarf, ".debug_str_offsets")) ||
               elf_file_section(reader->dwarf, ".debug_types");
    }
    return offsets->len > 0;
}

/* ---- Paths of sources ---- */

/* Before DWARF 5 the paths stand in the header of each line program. */
static bool line_headers_pass(Reader *reader, const Sieve *sieve)
{
    enum {
        LENGTH_BYTES = 4,
        VERSION_BYTES = 2,
        SIZES_BYTES = 2,
        SHORTEST_HEADER = 12
    };
    const ElfFile *file = reader->dwarf;
    const Section *lines = elf_file_section(file, ".debug_line");
    bool is_big = reader->object->is_big_endian;
    g_autoptr(GByteArray) header = g_byte_array_new();
    uint64_t at = 0, size = lines ? elf_file_section_size(file, lines, NULL) : 0;
    for (char start[SHORTEST_HEADER]; at < size;) {
        if (!elf_file_read_in(file, lines, at, sizeof start, start))
            return true;
        uint64_t unit = (uint64_t)read_word(start, is_big) + LENGTH_BYTES;
        if (unit > size - at || unit < SHORTEST_HEADER)
            return true; /* 64-bit DWARF, or damage */
        char version = start[LENGTH_BYTES + is_big];
        size_t field = LENGTH_BYTES + VERSION_BYTES + (version >= 5 ? SIZES_BYTES : 0);
        uint64_t length = field + LENGTH_BYTES + read_word(start + field, is_big);
        g_byte_array_set_size(header, (unsigned)MIN(length, unit));
        if (!elf_file_read_in(file, lines, at, header->len, header->data) ||
            sieve_passes(sieve, (const char *)header->data, header->len))
            return true;
        at += unit;
    }
    return lines && size == 0; /* it cannot be inflated, as a walk will record */
}

/* Of the paths, only a compilation directory is kept in .debug_str. */
static bool may_be_directory(const char *text, void *data G_GNUC_UNUSED)
{
    return strchr(text, '/') != NULL;
}

bool reader_may_name_source(Reader *reader, const Sieve *sieve)
{
    return !sieve_is_empty(sieve) && reader_dwarf_file(reader) &&
           (search_section(reader, reader->dwarf, ".debug_line_str", lacks_tokens, sieve) ||
            line_headers_pass(reader, sieve) ||
            strings_may_pass(reader, &(NameSearch){sieve, may_be_directory}, NULL));
}
