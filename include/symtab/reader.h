/*
 * One object, opened with its debug files for the length of a round. A reader belongs to one
 * thread. The strings that it hands out live until it is closed, unless said otherwise.
 *
 * No call here fails: what cannot be read is recorded as a gap of the object (see scope.h), and
 * the caller gets the rest.
 */
#pragma once

#include "symtab/bounds.h"
#include "symtab/scope.h"
#include "symtab/sieve.h"

typedef struct Reader Reader;

/* NULL if nothing of the object can be read. */
Reader *reader_open(const Scope *scope, Object *object);
void reader_close(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_close)

/* ---- Symbol tables ---- */

typedef enum {
    SYMBOL_FUNCTION,
    SYMBOL_DATA,
    SYMBOL_LABEL, /* has no type */
    SYMBOL_FILE,  /* the name of a source file */
    SYMBOL_IMPORT,
} SymbolKind;

typedef enum {
    TABLE_DYNSYM = 1 << 0,
    TABLE_SYMTAB = 1 << 1,
    TABLE_DEBUG_FILE = 1 << 2,
    TABLE_MINI_DEBUG = 1 << 3, /* .gnu_debugdata */
} SymbolTable;

typedef struct {
    const char *name; /* as the table spells it, with any @version */
    uint64_t address, size;
    SymbolKind kind;
    unsigned tables; /* SymbolTable bits: all that hold this name at this address */
    bool in_code, is_local;
    bool is_resolver; /* of an IFUNC: calls go to the function that it returns */
} Symbol;

/* The Symbols whose names pass `sieve` (NULL: all), by address and name. The caller frees. */
GArray *reader_symbols(Reader *reader, const Sieve *sieve);

/* Likewise, of .dynsym alone: what the object exports and imports. */
GArray *reader_exports(Reader *reader, const Sieve *sieve);

/* False if the loader would find none of `names` (char *) here. It is far quicker than a scan. */
bool reader_may_export(Reader *reader, const GPtrArray *names);

/* Likewise, all defined Symbols at the addresses of `symbols`: these and their aliases. */
GArray *reader_aliases(Reader *reader, const GArray *symbols);

/* In such an array, the index of the first Symbol at or after `address`. */
unsigned symbols_first_at(const GArray *symbols, uint64_t address);

/* Those that have a size, which the start-up stubs of every object lack. */
unsigned reader_count_functions(Reader *reader);

/* ---- DWARF. Visits come one at a time and in a fixed order, but on any worker's thread ---- */

/* What a function's type says of how blocks and data pass between it and its caller. */
typedef enum {
    SIGNATURE_KNOWN = 1 << 0,
    RETURNS_POINTER = 1 << 1,
    RETURNS_RAW_MEMORY = 1 << 2, /* void * */
    TAKES_ANYTHING = 1 << 3,
    TAKES_SIZE = 1 << 4,        /* a number as wide as size_t */
    TAKES_POINTER = 1 << 5,     /* or anything else that is no number */
    TAKES_OUT_POINTER = 1 << 6, /* to a pointer that it may set */
    TAKES_STRUCT = 1 << 7,      /* by a pointer; one that is not opaque, and that it may fill */
    TAKES_CALLBACK = 1 << 8,
    RETURNS_OBJECT = 1 << 9,        /* a struct or a class, which may own a block */
    TAKES_OWN_OBJECT = 1 << 10,     /* a constructor, or a method that is not const */
    TAKES_CALLBACK_TABLE = 1 << 11, /* a struct with pointers to functions */
} SignatureBit;

typedef struct {
    const char *name;         /* DW_AT_name; may be NULL if there is a linkage name */
    const char *linkage_name; /* may be NULL */
    bool is_inlined;
    bool is_dropped; /* as in InlinedRange */

    /* From reader_functions_at() alone. */
    unsigned signature; /* SignatureBit bits */
    const char *source; /* the path of the file that defines it; interned. May be NULL */
} DwarfFunction;

typedef bool (*NameFilter)(const char *text, void *data);

typedef struct {
    const Sieve *sieve;
    NameFilter filter; /* may be shown a text that merely ends in the name; may be NULL */
    void *data;
    size_t shortest;      /* no shorter name is wanted */
    NameFilter is_wanted; /* is shown each ending of a text that passed `filter`; may be NULL */
} NameSearch;

typedef void (*FunctionVisitor)(const DwarfFunction *function, void *data);

/* Visits functions and inlined calls with code: at least those that `search` wants (NULL: all). */
void reader_each_function(Reader *reader, const NameSearch *search, FunctionVisitor visit,
                          void *data);

/*
 * For each of these uint64_t, a GArray of DwarfFunction: the calls inlined there, innermost first,
 * and then the function. It is empty where DWARF says nothing. The caller frees the whole.
 * `with_sources` fills each `source`, for which the line tables must be inflated.
 */
GPtrArray *reader_functions_at(Reader *reader, const GArray *addresses, bool with_sources);

/*
 * For those of `names`, a set of symbols, that the units at these uint64_t declare: a table of
 * their SignatureBit bits. It borrows the names, and the caller frees it.
 */
GHashTable *reader_declared_signatures(Reader *reader, const GArray *addresses, GHashTable *names);

/* A stretch of code that belongs to an inlined call. */
typedef struct {
    Bounds bounds;
    unsigned depth;   /* greater than that of any call that it is inlined into */
    const char *name; /* DW_AT_name; "" if it has none */
    /* The linker dropped its function, but Valgrind lays the call over whatever code is there. */
    bool is_dropped;
} InlinedRange;

/* Is shown the InlinedRanges of one unit. */
typedef void (*InliningVisitor)(const GArray *ranges, void *data);

/* Visits those that overlap a set of Bounds (NULL: all). */
void reader_each_inlining_in(Reader *reader, const GArray *stretches, InliningVisitor visit,
                             void *data);

/* Visits at least those whose names `search` wants. */
void reader_each_inlining_of(Reader *reader, const NameSearch *search, InliningVisitor visit,
                             void *data);

/* These strings last for the visit only. */
typedef struct {
    const char *path;        /* directory entry and file name; may be relative */
    const char *compile_dir; /* may be NULL */
    const char *file_name;   /* the tail of `path` after the longest directory entry */
    bool from_gcc;
    const GArray *lines; /* unsigned: those that have code; empty if it only holds inlined calls */
} DwarfSource;

typedef void (*SourceVisitor)(const DwarfSource *source, void *data);

/*
 * Visits, once per unit, each source file that has code and passes `sieve` (NULL: all). No token
 * may hold a '/'.
 */
void reader_each_source(Reader *reader, const Sieve *sieve, SourceVisitor visit, void *data);

/* The source file of the line at `address`; NULL if DWARF has none. The caller frees. */
char *reader_source_at(Reader *reader, uint64_t address);

/* Does the address lie in code that DWARF describes? */
bool reader_dwarf_describes(Reader *reader, uint64_t address);

/* ---- Data and code ---- */

typedef void (*StringVisitor)(const char *text, void *data);

/* Visits the constant strings that the object's data points to, as compiler-made records do. */
void reader_each_recorded_string(Reader *reader, StringVisitor visit, void *data);

/*
 * Visits the text from each of the sieve's tokens in the object's own data to the end of its
 * string, since the linker lets a string be the end of another. It lasts for the visit.
 */
void reader_each_string_end(Reader *reader, const Sieve *sieve, StringVisitor visit, void *data);

/*
 * Visits the strings in its embedded code for GPUs that pass `sieve`, which include the names of
 * that code's symbols and DWARF. False if some of it is compressed, or is PTX or bitcode.
 */
bool reader_each_device_string(Reader *reader, const Sieve *sieve, StringVisitor visit, void *data);

/* The `size` bytes that the file holds for `address`; NULL if it does not hold them all. */
const uint8_t *reader_bytes(Reader *reader, uint64_t address, uint64_t size);

/* May the object's code hold these bytes? True also if it cannot be read. */
bool reader_code_may_hold(Reader *reader, const uint8_t *bytes, size_t length);

/* May its data hold this string, with its NUL? True also if it cannot be read. */
bool reader_may_hold_string(Reader *reader, const char *text);

/* Did clang compile any of it? */
bool reader_has_clang_code(Reader *reader);
