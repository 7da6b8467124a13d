/* What the files that make up a Reader share. */
#pragma once

#include "elf_file.h"
#include "symtab/reader.h"

#include <elfutils/libdw.h>

typedef struct {
    SymbolTable origin;
    const ElfFile *file;
    Elf_Scn *section;  /* NULL if there are no section headers */
    Elf_Data *entries; /* only in that case; a section's are read when table_entries() asks */
    Bytes names;       /* ends in a NUL */
} Table;

struct Reader {
    const Scope *scope;
    Object *object;
    ElfFile *main;
    ElfFile *debug, *mini, *common; /* each may be NULL */
    GArray *tables;                 /* Table; NULL until first used */
    Dwarf *dwarf, *common_dwarf;    /* NULL until first used */
    bool tried_common, tried_dwarf;
    bool stores_names_in_place, tried_abbreviations;
};

/* Records `*error` as a gap of the object, and clears it. Returns false. */
bool reader_note_gap(Reader *reader, unsigned gaps, GError **error);

/* The symbol tables that could be read. */
const GArray *reader_tables(Reader *reader);

/* Sets `*count` too. NULL, with a gap, if they cannot be read. */
Elf_Data *table_entries(Reader *reader, const Table *table, size_t *count);

/* Of those, .dynsym alone, without loading the others. The caller frees. */
GArray *reader_dynamic_table(Reader *reader);

/* The file that holds the DWARF, with `reader->common` opened; NULL if there is none to be had. */
const ElfFile *reader_dwarf_file(Reader *reader);

/* Records libdw's last error as a gap. Returns false. */
bool reader_note_dwarf_error(Reader *reader);

/* `skeleton` has the line table and the ranges; `entries` has the functions. */
typedef void (*UnitVisitor)(Reader *reader, Dwarf_Die *skeleton, Dwarf_Die *entries, void *data);

/* Visits each unit that has code. */
void reader_each_unit(Reader *reader, UnitVisitor visit, void *data);

typedef void (*DieVisitor)(Reader *reader, Dwarf_Die *die, unsigned depth, void *data);

/* Visits the functions and inlined calls below `unit` that have code, outer ones first. */
void reader_each_code_die(Reader *reader, Dwarf_Die *unit, DieVisitor visit, void *data);

/* A string attribute, its own or its origin's; NULL if it has none or it cannot be read. */
const char *reader_die_string(Reader *reader, Dwarf_Die *die, unsigned name);
