/* What the files that read DWARF share. */
#pragma once

#include "reader_private.h"

#include <elfutils/libdw.h>

/* The file that holds the DWARF, with `reader->common` opened; NULL if there is none to be had. */
const ElfFile *reader_dwarf_file(Reader *reader);

/* Records libdw's last error as a gap. Returns false. Safe from any thread. */
bool reader_note_dwarf_error(Reader *reader);

/* ---- Handles ---- */

/* The largest first, since they are loaded side by side. */
enum {
    DEBUG_INFO,
    DEBUG_STRINGS,
    DEBUG_LINES,
    DEBUG_LINE_STRINGS,
    DEBUG_STRING_OFFSETS,
    DWARF_SECTIONS = 10 /* with those that only libdw reads */
};

/* One file's sections, in memory. Any number of handles may share them. */
typedef struct {
    const ElfFile *file;                     /* NULL if there is none */
    const Section *sections[DWARF_SECTIONS]; /* NULL for one that it lacks */
    Bytes contents[DWARF_SECTIONS];
} DwarfImage;

typedef struct {
    DwarfImage own, common;
} DwarfImages;

/* False, perhaps with a gap, if there is nothing to read. Line tables come only if asked for. */
bool reader_load_dwarf(Reader *reader, bool with_lines, DwarfImages *images);

/* libdw on those sections. It serves one thread, and frees what it has decoded only at its end. */
typedef struct {
    Dwarf *own, *common; /* `common` may be NULL */
} DwarfHandle;

/* NULL if libdw refuses. */
DwarfHandle *dwarf_handle_open(const DwarfImages *images);
void dwarf_handle_close(DwarfHandle *handle);

/* ---- Units ---- */

typedef struct {
    Reader *reader; /* only for its gaps and for what never changes: other threads have it too */
    const DwarfImages *images;
    Dwarf_Die skeleton; /* has the line table and the ranges */
    Dwarf_Die entries;  /* has the functions */
    bool lacks_entries; /* its split DWARF is missing, and `entries` is the skeleton */
} Unit;

typedef struct {
    /* On any thread, for many units at once. It appends what it finds, in items of this size. */
    void (*gather)(Unit *unit, const void *data, GArray *found);
    unsigned item_bytes;
    /* Is shown each unit's items in turn and in order, while the unit's handle is open. */
    void (*deliver)(GArray *found, void *data);
    void *data;
    GDestroyNotify clear_item; /* may be NULL */
    bool needs_lines;
} UnitWalk;

/* Walks each unit that has code. The idle workers of the round take part. */
void reader_each_unit(Reader *reader, const UnitWalk *walk);

/* A string attribute, its own or its origin's; NULL if it has none or it cannot be read. */
const char *unit_string(const Unit *unit, Dwarf_Die *die, unsigned name);

/* `path` (may be NULL) after the unit's directory, if it is relative. The caller frees. */
char *unit_whole_path(const Unit *unit, const char *path);

/* A loop over an entry's ranges of addresses. Start it with the entry alone. */
typedef struct {
    Dwarf_Die *die;
    Bounds bounds;
    Dwarf_Addr base;
    ptrdiff_t next; /* below 0 once they could not be read */
} DieRanges;

static inline bool ranges_next(DieRanges *ranges)
{
    ranges->next = dwarf_ranges(ranges->die, ranges->next, &ranges->base, &ranges->bounds.start,
                                &ranges->bounds.end);
    return ranges->next > 0;
}

/* A linker leaves what it drops at address 0 or 1, or with an empty or backward range. */
static inline bool range_is_dropped(Bounds range)
{
    return range.start <= 1 || range.start >= range.end;
}

/* The names of a function or an inlined call. */
DwarfFunction unit_function(const Unit *unit, Dwarf_Die *die);

/* The SignatureBit bits of a function or an inlined call. */
unsigned die_signature(Dwarf_Die *die);

/* False only if the unit gives its ranges, and they all miss this set of Bounds. */
bool unit_may_overlap(Unit *unit, const GArray *bounds);

/* A set of Bounds, of one byte at each of these uint64_t. The caller frees. */
GArray *bounds_of_addresses(const GArray *addresses);

/* `is_dropped` is as in InlinedRange. */
typedef void (*DieVisitor)(const Unit *unit, Dwarf_Die *die, unsigned depth, bool is_dropped,
                           void *data);

/* Visits the unit's functions and inlined calls that have code, outer ones first. */
void unit_each_code_die(Unit *unit, DieVisitor visit, void *data);

/* ---- Which units may hold a name ---- */

/* False only if no function in the unit has one of these names. NULL stands for any name. */
bool unit_may_mention(Unit *unit, const Sieve *name_offsets);

/*
 * Cheap tests that spare a walk. False only if no function has a name that is wanted, or no path
 * passes `sieve`. The first also sets `*name_offsets` for unit_may_mention(), which the caller
 * frees.
 */
bool reader_find_names(Reader *reader, const NameSearch *search, Sieve **name_offsets);
bool reader_may_name_source(Reader *reader, const Sieve *sieve);
