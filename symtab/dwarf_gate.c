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

/* Did the visitor end it? A section that cannot be read is a gap, and holds nothing to look for. */
static bool search_section(Reader *reader, const ElfFile *file, const char *name,
                           WindowVisitor visit, const void *data)
{
    g_autoptr(GError) error = NULL;
    if (!file ||
        elf_file_each_window(file, elf_file_section(file, name), visit, (void *)data, &error))
        return false;
    if (!error)
        return true;
    return reader_note_gap(reader, GAP_DWARF, &error);
}

static bool lacks_tokens(Bytes window, uint64_t offset G_GNUC_UNUSED, void *sieve)
{
    return !sieve_passes(sieve, window.data, window.size);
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
    /* gcc gives each unit a few bytes of this section, and a 64-bit one begins with this mark. */
    static const char mark[] = "\xff\xff\xff\xff";
    if (trait == DWARF_IS_64_BIT) {
        Bytes ranges = section_bytes(reader, reader->dwarf, ".debug_aranges");
        return memmem(ranges.data, ranges.size, mark, strlen(mark));
    }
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
    GArray *offsets; /* uint32_t, as the file has them; NULL if any one name is to end the search */
    bool is_big_endian;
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
            uint32_t word = (uint32_t)(offset + at);
            word = strings->is_big_endian ? GUINT32_TO_BE(word) : GUINT32_TO_LE(word);
            g_array_append_val(strings->offsets, word);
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
                          &(DebugStringSearch){search, offsets, reader->object->is_big_endian}) ||
           search_section(reader, reader->common, ".debug_str", collect_offsets,
                          &(DebugStringSearch){search, NULL}) ||
           entries_may_pass(reader, search->sieve,
                            MAX(search->shortest, sieve_shortest(search->sieve)));
}

static bool passes(const Sieve *sieve, Bytes bytes)
{
    return sieve_passes(sieve, bytes.data, bytes.size);
}

/*
 * An entry gives a name by its offset in .debug_str, and a 64-bit offset holds the same four bytes.
 * To search for those is many times as fast as a walk.
 */
bool reader_find_names(Reader *reader, const NameSearch *search, Sieve **name_offsets)
{
    g_autoptr(GArray) offsets = ARRAY_OF(uint32_t, NULL);
    *name_offsets = NULL;
    if (sieve_is_empty(search->sieve) || !reader_dwarf_file(reader))
        return false;
    if (strings_may_pass(reader, search, offsets))
        return true;
    if (offsets->len == 0 || has_trait(reader, DWARF_HIDES_NAMES))
        return offsets->len > 0;
    g_autoptr(Sieve) sieve = sieve_of_words(offsets);
    /* Where a function may have its name from another unit, one mention opens them all. */
    if (has_trait(reader, DWARF_CROSSES_UNITS))
        return passes(sieve, section_bytes(reader, reader->dwarf, ".debug_info")) ||
               passes(sieve, section_bytes(reader, reader->dwarf, ".debug_str_offsets")) ||
               elf_file_section(reader->dwarf, ".debug_types");
    *name_offsets = g_steal_pointer(&sieve);
    return true;
}

/* Its part of .debug_str_offsets, through which clang's DWARF 5 goes. All of it, if in doubt. */
static Bytes own_string_offsets(Unit *unit)
{
    enum {
        OFFSET_BYTES = sizeof(uint32_t),
        HEADER_BYTES = 8 /* a length that counts from after itself, a version, and padding */
    };
    Bytes all = unit->images->own.contents[DEBUG_STRING_OFFSETS];
    Dwarf_Attribute attribute;
    Dwarf_Word base = 0;
    uint8_t offset_size = 0;
    if (!dwarf_attr(&unit->skeleton, DW_AT_str_offsets_base, &attribute) ||
        dwarf_cu_info(attribute.cu, NULL, NULL, NULL, NULL, NULL, NULL, &offset_size) != 0 ||
        offset_size != OFFSET_BYTES || attribute.form != DW_FORM_sec_offset)
        return all;
    attribute.form = DW_FORM_data4;
    if (dwarf_formudata(&attribute, &base) != 0 || base < HEADER_BYTES || base > all.size)
        return all;
    size_t length = read_word(all.data + base - HEADER_BYTES, unit->reader->object->is_big_endian) -
                    OFFSET_BYTES;
    return length <= all.size - base ? (Bytes){all.data + base, length} : all;
}

bool unit_may_mention(Unit *unit, const Sieve *name_offsets)
{
    Dwarf_Off start = dwarf_dieoffset(&unit->skeleton) - dwarf_cuoffset(&unit->skeleton), end = 0;
    Bytes info = unit->images->own.contents[DEBUG_INFO];
    if (!name_offsets ||
        dwarf_next_unit(dwarf_cu_getdwarf(unit->skeleton.cu), start, &end, NULL, NULL, NULL, NULL,
                        NULL, NULL, NULL) != 0 ||
        end > info.size || start > end)
        return true;
    return passes(name_offsets, (Bytes){info.data + start, end - start}) ||
           passes(name_offsets, own_string_offsets(unit));
}

/* ---- Paths of sources ---- */

/* Before DWARF 5 the paths stand in the header of each line program. */
static bool line_headers_pass(Reader *reader, const Sieve *sieve)
{
    enum {
        LENGTH_BYTES = 4,
        VERSION_BYTES = 2,
        SIZES_BYTES = 2,
        SHORTEST_HEADER = 12,
        USUAL_HEADER = 512, /* so much is read at once */
    };
    const ElfFile *file = reader->dwarf;
    const Section *lines = elf_file_section(file, ".debug_line");
    bool is_big = reader->object->is_big_endian;
    g_autoptr(GByteArray) header = g_byte_array_new();
    uint64_t at = 0, size = lines ? elf_file_section_size(file, lines, NULL) : 0;
    while (at < size) {
        g_byte_array_set_size(header, (unsigned)CLAMP(size - at, SHORTEST_HEADER, USUAL_HEADER));
        const char *start = (const char *)header->data;
        if (!elf_file_read_in(file, lines, at, header->len, header->data))
            return true;
        uint64_t unit = (uint64_t)read_word(start, is_big) + LENGTH_BYTES;
        if (unit > size - at || unit < SHORTEST_HEADER)
            return true; /* 64-bit DWARF, or damage */
        char version = start[LENGTH_BYTES + is_big];
        size_t field = LENGTH_BYTES + VERSION_BYTES + (version >= 5 ? SIZES_BYTES : 0);
        uint64_t length = MIN(field + LENGTH_BYTES + read_word(start + field, is_big), unit);
        bool is_read = length <= header->len;
        g_byte_array_set_size(header, (unsigned)length);
        if ((!is_read && !elf_file_read_in(file, lines, at, header->len, header->data)) ||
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
