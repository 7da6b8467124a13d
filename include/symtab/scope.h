/*
 * The objects under audit: what --libs and --bin name, and all that they need. A scope keeps a
 * few facts about each object; the contents are read again by every round (see reader.h),
 * but for DWARF that had to be inflated.
 *
 * Paths are as the audited system sees them, that is without the sysroot, unless called "host".
 */
#pragma once

#include "symtab/containers.h"

#include <stdint.h>

/* What could not be read. A name that may lie in a gap is "cannot tell", never "not there". */
typedef enum {
    GAP_SYMBOLS = 1 << 0,
    GAP_DWARF = 1 << 1,       /* inlined functions and source paths */
    GAP_SPLIT_DWARF = 1 << 2, /* a .dwo file; line tables are not in it */
    GAP_PATHS = 1 << 3,       /* a directory, which may hold any object */
    GAP_OWN_SYMBOLS = 1 << 4, /* goes with GAP_SYMBOLS: not even one of its tables was read */
    GAP_DEBUG_FILE = GAP_SYMBOLS | GAP_DWARF | GAP_SPLIT_DWARF,
    GAP_CONTENTS = GAP_DEBUG_FILE | GAP_OWN_SYMBOLS,
} Gap;

/* Tells a file from another that took its place. */
typedef struct {
    uint64_t device, inode, size;
    int64_t modified_ns;
} FileStamp;

typedef struct Object {
    unsigned index;        /* in Scope.objects */
    char *host_path;       /* what to open */
    char *real_path;       /* absolute, links resolved */
    GPtrArray *real_paths; /* char *: real_path and its hard links */
    GPtrArray *paths; /* char *: each absolute path that it may be loaded by, real_path first */
    char *name;       /* for messages: the soname, or else the file's name */
    FileStamp stamp;
    unsigned machine; /* EM_*; 0 if the header could not be read */
    bool is_64_bit, is_big_endian;

    bool is_requested; /* under --libs or --bin, and not merely needed */
    bool is_bin;       /* given with --bin */
    bool is_for_libc;  /* in scope only because glibc may load it by itself */
    bool is_program;   /* can be run, and is no library */
    GPtrArray *needs;  /* Object *, borrowed: each copy that its DT_NEEDED entries may find */

    bool has_symtab, has_dwarf; /* in itself or in its debug file */
    char *build_id;             /* in lower-case hexadecimal; may be NULL */
    char *debug_host_path;      /* the separate debug file; may be NULL */
    FileStamp debug_stamp;
    bool debug_is_private; /* from --debug-dir or debuginfod, where a runtime may not look */

    unsigned gaps; /* Gap bits; they grow as rounds meet damage */
    char *trouble; /* the first cause of a gap, naming the file; NULL without gaps */
} Object;

typedef struct {
    char *name; /* as in DT_NEEDED */
    const Object *needed_by;
} MissingLibrary;

/* All borrowed, and must outlive the scope. Any pointer may be NULL. */
typedef struct {
    char **libs, **bins, **debug_dirs; /* NULL-terminated */
    const char *sysroot;
    bool debuginfod;
    unsigned jobs;
    const char **rule_texts; /* NULL-terminated; read only while the scope is opened */
} ScopeRequest;

typedef struct KeptFiles KeptFiles;

typedef struct {
    ScopeRequest request;
    char *sysroot;       /* host path with links resolved; "" for none */
    GPtrArray *roots;    /* char *: the --libs directories, absolute */
    GPtrArray *objects;  /* Object *: requested ones in path order, then needed ones */
    GArray *missing;     /* MissingLibrary, sorted by name */
    GArray *disowned;    /* likewise: missing too, but the user says that they do not matter */
    GPtrArray *warnings; /* char *: files passed over that looked as if they mattered */

    /* char *: host paths of files that could not be opened. Not named as objects, they may be. */
    GPtrArray *unopened;
    bool may_fetch_debug_files; /* object_may_get_debug_file() holds for some object */
    KeptFiles *kept;            /* the readers' own */
} Scope;

/* Fails if a path is not there or holds no object. With no paths, the scope is empty. */
Scope *scope_open(const ScopeRequest *request, GError **error);
void scope_free(Scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_free)

/* Fails if not even the symbols of any requested object could be read. Ask after the rounds. */
bool scope_check_readable(const Scope *scope, GError **error);

/*
 * May a runtime fetch a debug file for it that this audit has not seen? Valgrind does so unasked
 * when DEBUGINFOD_URLS is set.
 */
bool object_may_get_debug_file(const Scope *scope, const Object *object);

/*
 * Where the loader would find a preloaded library, given by its absolute path or its bare name;
 * NULL if nowhere. `sysroot` may be NULL. The caller frees.
 */
char *find_preload(const char *sysroot, const char *name);

/* Records that part of the object could not be read. Safe from any thread. */
void object_note_gap(Object *object, unsigned gaps, const char *cause);

/* The last component of `path`, pointing into it. */
const char *path_base(const char *path);

/* What is left of `path` below `dir`, pointing into it; NULL if it does not lie there. */
const char *path_below(const char *path, const char *dir);
