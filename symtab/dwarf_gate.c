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

typedef struct {
    const uint8_t *at, *end;
} ByteCursor;

static inline uint64_t read_leb128(ByteCursor *cursor)
{
    if (G_LIKELY(cursor->at < cursor->end && *cursor->at < 0x80))
        return *cursor->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* Skips the attributes whose name and form take a byte each and say nothing of any trait. */
static inline void skip_plain_attributes(ByteCursor *cursor)
{
    static const bool telling_names[256] = {
        [0] = true,
        [DW_AT_producer] = true,
        [DW_AT_abstract_origin] = true,
        [DW_AT_specification] = true,
        [DW_AT_dwo_name] = true,
        [0x80 ... 0xff] = true,
    };
    const uint8_t *at = cursor->at;
    while (cursor->end - at > 2 && !telling_names[at[0]] && at[1] != DW_FORM_indirect) {
        size_t last = at[1] == DW_FORM_implicit_const ? 2 : 1;
        if (at[last] >= 0x80)
            break;
        at += last + 1;
    }
    cursor->at = at;
}

/*
 * A unit that keeps even its producer in place does so with every string, and split DWARF keeps
 * them in another file.
 */
static unsigned traits_of_abbreviations(Bytes table)
{
    unsigned traits = table.size == 0 ? DWARF_HIDES_NAMES : 0;
    ByteCursor cursor = {(const uint8_t *)table.data, (const uint8_t *)table.data + table.size};
    while (cursor.at < cursor.end) {
        if (read_leb128(&cursor) == 0)
            continue; /* the end of one unit's table */
        bool is_unit = read_leb128(&cursor) == DW_TAG_compile_unit;
        bool pools = false, hides = false, crosses = false;
        read_leb128(&cursor); /* whether it has children */
        for (uint64_t name = 0, form = 1; name | form;) {
            skip_plain_attributes(&cursor);
            name = read_leb128(&cursor);
            form = read_leb128(&cursor);
            if (form == DW_FORM_implicit_const)
                read_leb128(&cursor);
            hides |=
                name == DW_AT_dwo_name || name == DW_AT_GNU_dwo_name || form == DW_FORM_indirect;
            pools |= name == DW_AT_producer && form != DW_FORM_string;
            crosses |= (name == DW_AT_abstract_origin || name == DW_AT_specification) &&
                       (form < DW_FORM_ref1 || form > DW_FORM_ref_udata);
        }
        traits |= (hides || (is_unit && !pools) ? DWARF_HIDES_NAMES : 0) |
                  (crosses ? DWARF_CROSSES_UNITS : 0);
    }
    return traits;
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

static bool has_trait(Reader *reader, DwarfTrait trait)
{
    Module *module = (Module *)reader->object;
    if (!(module->known_traits & trait) && trait == DWARF_IS_64_BIT) {
        module->known_traits |= trait;
        if (search_section(reader, reader->dwarf, ".debug_str", lacks_text, "-gdwarf64"))
            module->traits |= trait;
    } else if (!(module->known_traits & trait)) {
        module->known_traits |= DWARF_HIDES_NAMES | DWARF_CROSSES_UNITS;
        module->traits |=
            traits_of_abbreviations(section_bytes(reader, reader->dwarf, ".debug_abbrev"));
    }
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

bool reader_may_name_function(Reader *reader, const NameSearch *search)
{
    return !sieve_is_empty(search->sieve) && reader_dwarf_file(reader) &&
           strings_may_pass(reader, search, NULL);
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
    bool is_big = reader->object->is_big_endian;
    Bytes rest = section_bytes(reader, reader->dwarf, ".debug_line");
    while (rest.size >= SHORTEST_HEADER) {
        size_t unit = (size_t)read_word(rest.data, is_big) + LENGTH_BYTES;
        if (unit > rest.size || unit < SHORTEST_HEADER)
            break; /* 64-bit DWARF, or damage */
        char version = rest.data[LENGTH_BYTES + is_big];
        size_t at = LENGTH_BYTES + VERSION_BYTES + (version >= 5 ? SIZES_BYTES : 0);
        size_t header = at + LENGTH_BYTES + read_word(rest.data + at, is_big);
        if (sieve_passes(sieve, rest.data, MIN(header, unit)))
            return true;
        rest = (Bytes){rest.data + unit, rest.size - unit};
    }
    return rest.size > 0;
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
