/* What the rounds share. */
#pragma once

#include "audit/resolve.h"

#include <pthread.h>

typedef struct FirstScan FirstScan;

struct Resolver {
    Scope *scope;
    ResolveSettings settings;
    GHashTable *lookups;    /* Lookup *, owned: all that were asked */
    GPtrArray *queued;      /* Lookup *: those without an answer yet */
    GPtrArray *resolutions; /* Resolution *, owned */
    GPtrArray *redirected;  /* char *: the functions that objects in scope wrap or replace */
    GPtrArray *damaged;     /* Object *: for each kind of gap, the first that has it */
    bool *is_described;     /* by the index of the object: measured, and DWARF covers it */
    FirstScan *first_scan;  /* NULL if there was none yet, or it is the earlier resolver's */
    pthread_mutex_t lock;   /* for all that workers write */
};

/* One match, as a worker reports it. The strings are copied if they are kept. */
typedef struct {
    HitKind kind;
    Fit fit;
    unsigned shown; /* Shown bits */
    const Object *object;
    const char *name, *detail, *instead;
    unsigned own_kinds; /* as in Answer */
    bool is_exported;
    bool from_debug_file;   /* of HIT_SHADOWED: a debug file is what shadows it */
    uint64_t address, size; /* as in Hit */
} Match;

/* Safe from any thread. */
void answer_record(Resolver *resolver, Lookup *lookup, const Match *match);
void answer_clear(Answer *answer);

/* Where in a function's name the pattern, which matches it, falls. */
Fit fit_in_name(Pattern pattern, const char *name);

/* Likewise for a path. `root` is the directory that all is below; it may be NULL. */
Fit fit_in_path(Pattern pattern, const char *path, const char *root);

typedef enum {
    TOKENS_OF_NAMES, /* what a symbol or a function's name must hold */
    TOKENS_OF_PATHS,
} TokenUse;

/* With `plain` it adds an empty one, so that all texts pass. */
void resolver_add_token(const Resolver *resolver, Sieve *sieve, const char *token, bool is_leading,
                        void *item);

/* Adds the lookup's best token. */
void sieve_add_lookup(Sieve *sieve, const Resolver *resolver, Lookup *lookup, TokenUse kind);

/* A sealed sieve of those `lookups` that have one of the `sees` bits. */
Sieve *sieve_of_lookups(const Resolver *resolver, const GPtrArray *lookups, unsigned sees,
                        TokenUse kind);

/* Does the symbol hold all of the lookup's tokens? It spares the demangler. */
bool lookup_may_match(const Resolver *resolver, const Lookup *lookup, const char *symbol);

/* Could a further match change what is said of it? */
static inline bool lookup_is_open(const Lookup *lookup)
{
    return lookup->wants_all || (lookup->answer.shown & SHOWN_ALWAYS) != SHOWN_ALWAYS;
}

typedef struct Census Census;

/* The rounds, in order. `lookups` holds Lookup *. */
void resolve_own_frames(Resolver *resolver, const GPtrArray *lookups);
void resolve_modules(Resolver *resolver, const GPtrArray *lookups);

/*
 * With NULL `lookups`, it takes the census alone. With a NULL `census`, it uses only what the first
 * scan found, and returns false with nothing done if that was not looking for all it needs.
 */
bool resolve_symbols(Resolver *resolver, const GPtrArray *lookups, Census *census);

/* The second look, at DWARF and data, for the lookups that symbols left open. */
void resolve_beyond_symbols(Resolver *resolver, const GPtrArray *lookups);

/* ---- The symbols that the first scan found ---- */

/* Takes the sieve of that scan. */
FirstScan *first_scan_new(const Scope *scope, Sieve *sieve);
void first_scan_free(FirstScan *scan);

/* NULL before there is one. */
static inline const FirstScan *resolver_first_scan(const Resolver *resolver)
{
    return resolver->first_scan
               ?: resolver->settings.earlier ? resolver->settings.earlier->first_scan
                                             : NULL;
}

/* Copies the symbols. Safe from any thread, for different objects. */
void first_scan_keep(FirstScan *scan, const Object *object, GArray *symbols);
bool first_scan_covers(const FirstScan *scan, const Sieve *wanted);
bool first_scan_may_hold(const FirstScan *scan, const Object *object, const Sieve *wanted);

/* What reader_symbols() would give for a sieve that it covers; NULL if they were not kept. */
GArray *first_scan_recall(const FirstScan *scan, const Object *object, const Sieve *wanted);

/* ---- DWARF's part of the second round ---- */

typedef struct DwarfSearch DwarfSearch;

/* NULL if DWARF has nothing to add to any of the answers. */
DwarfSearch *dwarf_search_new(Resolver *resolver, const GPtrArray *lookups);
void dwarf_search_visit(const DwarfSearch *search, Reader *reader, const Object *object);
void dwarf_search_free(DwarfSearch *search);

/* ---- The families and near names of patterns that may turn out to have no match ---- */

Census *census_new(Resolver *resolver, const GPtrArray *lookups);

/* `symbols` must hold all of the object's that pass census_sieve(). */
void census_visit(Census *census, Reader *reader, const Object *object, const GArray *symbols);
const Sieve *census_sieve(const Census *census);

/* Settles the surroundings, drops those of lookups that now have a match, and frees `census`. */
void census_finish(Census *census);
void surroundings_free(Surroundings *surroundings);
