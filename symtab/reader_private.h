/* What the files that make up a Reader share. */
#pragma once

#include "elf_file.h"
#include "symtab/reader.h"

typedef struct {
    SymbolTable origin;
    const ElfFile *file; /* NULL if there is no such table */
    Section entries, names_section;
    size_t count;       /* of entries */
    unsigned functions; /* as reader_count_functions() counts them, once `is_counted` */
    bool is_counted;
    Bytes names; /* ends in a NUL; `data` is NULL for a large table until table_load_names() */
} Table;

struct Reader {
    const Scope *scope;
    Object *object;
    ElfFile *main;
    ElfFile *debug, *mini, *common; /* each may be NULL */
    GArray *tables;                 /* Table; NULL until first used */
    const ElfFile *dwarf;           /* `main` or `debug`; NULL until first used */
    GPtrArray *handles; /* DwarfHandle *: those that own names which were handed out; may be NULL */
    GStringChunk *names; /* copies out of tables that are not loaded; may be NULL */
};

/* Records `*error` as a gap of the object, and clears it. Returns false. */
bool reader_note_gap(Reader *reader, unsigned gaps, GError **error);

/* Likewise for damage to one of its files. */
bool reader_note_damage(Reader *reader, const ElfFile *file, unsigned gaps, const char *cause);

/* `bytes` last for the visit. False ends the visits. */
typedef bool (*StretchVisitor)(const uint8_t *bytes, Bounds bounds, void *data);

/*
 * Shows a section that is loaded piece by piece, without keeping it. Each piece runs `overlap`
 * bytes into the next, which begins a multiple of a page later. False if not all of it was shown.
 */
bool reader_each_stretch(Reader *reader, const Section *section, size_t overlap,
                         StretchVisitor visit, void *data);

/* The symbol tables that could be read. */
GArray *reader_tables(Reader *reader);

/* False, with a gap, if they cannot be read. */
bool table_load_names(Reader *reader, Table *table);

/* Copies `count` entries from the one at `first` on. False if they cannot be read. */
bool table_read(const Table *table, size_t first, size_t count, GElf_Sym *entries);

/* .dynsym alone, without opening the others. */
Table reader_dynamic_table(Reader *reader);
