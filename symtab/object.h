/* The first look at a file: is it a module, and what does it ask of the loader? */
#pragma once

#include "symtab/scope.h"

/* What decides how far DWARF's strings can be trusted to tell where a name is. */
typedef enum {
    DWARF_HIDES_NAMES = 1 << 0,   /* long names may lie outside the string sections */
    DWARF_CROSSES_UNITS = 1 << 1, /* a function may have its name from an entry in another unit */
    DWARF_IS_64_BIT = 1 << 2,
} DwarfTrait;

/* An Object together with what only symtab/ uses. Every Object is the start of one. */
typedef struct {
    Object object;
    char *soname, *rpath, *runpath, *interpreter; /* each may be NULL */
    GPtrArray *needed;                            /* char * */
    GPtrArray *optional;  /* char *: libraries that the loader goes on without */
    GHashTable *path_set; /* the object's paths, once they are many; else NULL */

    /* While it is only a file that --libs or --bin leads to. */
    bool is_regular;        /* its directory has said so */
    GError *refusal;        /* why it is no module */
    unsigned indexed_paths; /* how many of its paths the walk has filed by their directories */

    /* What readers have worked out, for later rounds. */
    GArray *described;             /* Bounds: the code that DWARF describes; may be NULL */
    unsigned traits, known_traits; /* DwarfTrait bits */
} Module;

/* `real_path` has its links resolved. */
Module *module_new(const Scope *scope, const char *real_path);
void module_free(Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_free)

/*
 * Reads the headers and finds the debug file. False, with `refusal`, for a file that can never
 * be on a host's stack. A damaged module is still a module, with gaps.
 */
bool module_survey(const Scope *scope, Module *module);

/* Adds a path that it may be loaded by, unless it is known. */
void object_add_path(Object *object, const char *path);

/* Is it named like a shared library? */
bool path_names_library(const char *path);
