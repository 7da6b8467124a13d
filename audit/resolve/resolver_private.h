/* What the rounds share. */
#pragma once

#include "audit/resolve.h"

#include <pthread.h>

typedef struct FirstScan FirstScan;

/* What rounds learn of the scope itself. A resolver shares it with the earlier one. */
typedef struct {
    GPtrArray *redirected; /* char *: the functions that objects in scope wrap or replace */
    bool *is_described;    /* by the index of the object: measured, and DWARF covers it */
    FirstScan *first_scan; /* NULL before there is one */
} ScopeNotes;

struct Resolver {
    Scope *scope;
    ResolveSettings settings;
    ScopeNotes *notes;
    GHashTable *lookups;    /* Lookup *, owned: all that were asked */
    GPtrArray *queued;      /* Lookup *: those without an answer yet */
    GPtrArray *resolutions; /* Resolution *, owned */
    GPtrArray *damaged;     /* Object *: for each kind of gap, the first that has it */
    GArray *sieves;         /* those of this run, for resolver_sieve(); may be NULL */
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

typedef bool (*LookupTest)(const Lookup *lookup);

/* Its items are those `lookups` that pass the test. It lasts until the run ends. */
const Sieve *resolver_sieve(Resolver *resolver, const GPtrArray *lookups, LookupTest is_wanted,
                            TokenUse use);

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

/* Takes the census in the same scan. That and `lookups` may each be NULL, for none. */
void resolve_symbols(Resolver *resolver, const GPtrArray *lookups, Census *census);

/* Did the first scan look for all that these need, so that no table has to be read again? */
bool symbols_are_at_hand(Resolver *resolver, const GPtrArray *lookups);

/* The second look, at DWARF and data, for the lookups that symbols left open. */
void resolve_beyond_symbols(Resolver *resolver, const GPtrArray *lookups);

/* ---- The symbols that the first scan found ---- */

/* Takes the sieve of that scan. */
FirstScan *first_scan_new(const Scope *scope, Sieve *sieve);
void first_scan_free(FirstScan *scan);

/* Copies the symbols. Safe from any thread, for different objects. */
void first_scan_keep(FirstScan *scan, const Object *object, GArray *symbols);
bool first_scan_covers(const FirstScan *scan, const Sieve *wanted);
bool first_scan_may_hold(const FirstScan *scan, const Object *object, const Sieve *wanted);

/* What reader_symbols() would give for a sieve that it covers; NULL if they were not kept. */
GArray *first_scan_recall(const FirstScan *scan, const Object *object, const Sieve *wanted);

/* ---- DWARF's part of the second round ---- */

/* A pattern that has a match is compared with some objects' sources only, for its breadth. */
typedef enum {
    STANDING_BIN,
    STANDING_REQUESTED,
    STANDING_NEEDED,
    STANDINGS
} ObjectStanding;

typedef struct {
    Resolver *resolver;
    size_t shortest; /* no shorter name of a function can match */
    const Sieve *functions;
    const Sieve *sources[STANDINGS]; /* NULL where no object with DWARF has that standing */
} DwarfSearch;

DwarfSearch dwarf_search_plan(Resolver *resolver, const GPtrArray *lookups);

/* May the object's DWARF add to any of the answers? */
bool dwarf_search_wants(const DwarfSearch *search, const Object *object);
void dwarf_search_visit(const DwarfSearch *search, Reader *reader, const Object *object);

/* ---- The families and near names of patterns that may turn out to have no match ---- */

Census *census_new(Resolver *resolver, const GPtrArray *lookups);

/* `symbols` must hold all of the object's that pass census_sieve(). */
void census_visit(Census *census, Reader *reader, const Object *object, const GArray *symbols);
const Sieve *census_sieve(const Census *census);

/* Settles the surroundings, drops those of lookups that now have a match, and frees `census`. */
void census_finish(Census *census);
void surroundings_free(Surroundings *surroundings);
