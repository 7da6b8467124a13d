/*
 * An entry gives a name by its offset in .debug_str. A unit whose bytes nowhere look like one of
 * the wanted offsets cannot hold such a name, and searching them is ten times as fast as a walk.
 */
#include "dwarf_private.h"

#include <dwarf.h>

enum {
    FILTER_BITS = 14,
    OFFSET_BYTES = sizeof(uint32_t), /* a 64-bit offset holds these too */
};

struct NameOffsets {
    GHashTable *words; /* the offsets, as this machine reads their bytes */
    /* Has the first three bytes of each and the last three, so every second place is enough. */
    bool filter[1 << FILTER_BITS];
    bool is_big_endian;
};

/* Of a word's first three bytes: the shift in the factor drops the fourth. */
static inline uint32_t filter_place(uint32_t word)
{
    return (GUINT32_FROM_LE(word) * (UINT32_C(0x9e3779) << 8)) >> (32 - FILTER_BITS);
}

NameOffsets *name_offsets_new(const GArray *offsets, bool is_big_endian)
{
    NameOffsets *names = g_new0(NameOffsets, 1);
    names->words = g_hash_table_new(NULL, NULL);
    names->is_big_endian = is_big_endian;
    FOR_EACH (const uint32_t, each, offsets) {
        uint32_t offset = *each;
        uint32_t word = is_big_endian ? GUINT32_TO_BE(offset) : GUINT32_TO_LE(offset);
        g_hash_table_add(names->words, GUINT_TO_POINTER(word));
        names->filter[filter_place(word)] = true;
        names->filter[filter_place(GUINT32_TO_LE(GUINT32_FROM_LE(word) >> 8))] = true;
    }
    return names;
}

void name_offsets_free(NameOffsets *names)
{
    g_hash_table_unref(names->words);
    g_free(names);
}

static inline uint32_t word_at(const char *at)
{
    uint32_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

static bool is_wanted_at(const NameOffsets *names, const char *at)
{
    return names->filter[filter_place(word_at(at))] &&
           g_hash_table_contains(names->words, GUINT_TO_POINTER(word_at(at)));
}

bool name_offsets_occur(const NameOffsets *names, Bytes bytes)
{
    enum {
        BATCH = 16
    };
    for (size_t at = 0; at + OFFSET_BYTES <= bytes.size;) {
        /* Most batches hold nothing, and are passed with one branch. */
        for (; at + BATCH + OFFSET_BYTES <= bytes.size; at += BATCH) {
            bool any = false;
#pragma GCC unroll 8
            for (size_t i = 1; i < BATCH; i += 2)
                any |= names->filter[filter_place(word_at(bytes.data + at + i))];
            if (any)
                break;
        }
        for (size_t i = 0; i < BATCH && at + OFFSET_BYTES <= bytes.size; i++, at++)
            if (is_wanted_at(names, bytes.data + at))
                return true;
    }
    return false;
}

/* Its part of .debug_str_offsets, through which clang's DWARF 5 goes. All of it, if in doubt. */
static Bytes own_string_offsets(Unit *unit, bool is_big_endian)
{
    enum {
        HEADER_BYTES = 8 /* a length that counts from after itself, a version, and padding */
    };
    Bytes all = unit->images->string_offsets;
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
    size_t length = read_word(all.data + base - HEADER_BYTES, is_big_endian) - OFFSET_BYTES;
    return length <= all.size - base ? (Bytes){all.data + base, length} : all;
}

bool unit_may_mention(Unit *unit, const NameOffsets *names)
{
    Dwarf_Off start = dwarf_dieoffset(&unit->skeleton) - dwarf_cuoffset(&unit->skeleton), end = 0;
    Bytes info = unit->images->info;
    if (!names ||
        dwarf_next_unit(dwarf_cu_getdwarf(unit->skeleton.cu), start, &end, NULL, NULL, NULL, NULL,
                        NULL, NULL, NULL) != 0 ||
        end > info.size || start > end)
        return true;
    return name_offsets_occur(names, (Bytes){info.data + start, end - start}) ||
           name_offsets_occur(names, own_string_offsets(unit, names->is_big_endian));
}
