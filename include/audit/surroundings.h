/* What the scope holds around a name that it lacks: whose name it would be, and what is near it. */
#pragma once

#include "audit/names.h"
#include "audit/resolve.h"

typedef struct FamilyShare FamilyShare;

/* An object that would hold the name, if it still existed. */
typedef struct {
    const Object *object;
    unsigned members;      /* functions of the family */
    bool is_described;     /* by DWARF, in nearly all of those */
    bool is_minor;         /* the family is one of many in it, so it may hold only a part */
    bool is_of_suite;      /* by its name, as libboost_system is */
    bool lacks_subfamily;  /* as all of the scope does */
    bool loads_plugins;    /* itself, or through a library of its project */
    bool looks_up_symbols; /* likewise */
    bool holds_subfamily;
    GPtrArray *sample;  /* char *: as in FamilyShare, of which it holds a reference; may be NULL */
    FamilyShare *share; /* while the census lasts */
} Provider;

typedef enum {
    NEAR_VARIANT, /* the same name, with other parameters or another suffix, hash or version */
    NEAR_RESPELT, /* names_are_alike() */
    NEAR_TWIN,    /* the same tail in another family */
    NEAR_RENAME,  /* a like name in the same family */
    NEAR_LIBRARY, /* the same library, in another version or place */
    NEAR_PACKAGE, /* a library whose name differs by a number */
} NearKind;

typedef struct {
    NearKind kind;
    const Object *object;
    char *symbol;      /* of a library: its path */
    char *stem;        /* as in NameShape */
    unsigned likeness; /* in percent */
    unsigned
        moved_alike; /* of a new name: missing names, this one too, with such a change of words */
} Near;

struct Surroundings {
    char *stem, *family, *subfamily; /* as the pattern spells them; each may be NULL */
    const char *tail;                /* of the stem, after the family */
    GArray *providers;               /* Provider, in the order of the scope; NULL for none */
    const Object *stripped_importer; /* a stripped object that calls the family; may be NULL */
    GArray *near;                    /* Near, by kind and then the likest first; may be NULL */
    bool has_more_variants;          /* than `near` holds */
    bool is_search_cut;              /* not every member of the family was compared with it */

    /* Of a family with no provider. The counts are of distinct names in all the audited rules. */
    char *new_family; /* that most of its twins are in; may be NULL */
    unsigned twins, missing_names;
};

/* Is it about a library's file, as against a function or a source file? */
bool lookup_names_library(const Lookup *lookup);

/* The shape of the name that the lookup is about. */
void lookup_shape(const Lookup *lookup, NameShape *shape);

/* The likest of that kind; NULL if there is none. */
const Near *surroundings_near(const Surroundings *surroundings, NearKind kind);

/* The next likest of the same kind; NULL if there is none. */
const Near *surroundings_next(const Surroundings *surroundings, const Near *near);

/* Its twin in the new family; NULL if there is none. */
const Near *surroundings_twin(const Surroundings *surroundings);

/* The likest, if no other of its kind comes close to it. */
const Near *surroundings_winner(const Surroundings *surroundings, NearKind kind);

/* What limits how much an object shows by lacking a name (object_facts.c). */
typedef struct {
    bool is_described; /* by DWARF; measured for holders of a variant or a caller only */
    const Object *stripped_client; /* a stripped object that loads it; may be NULL */
    const MissingLibrary *lacking; /* that it needs, or that is loaded with it; may be NULL */
} ObjectFacts;

/* By the index of the object. The caller frees. */
ObjectFacts *resolver_object_facts(const Resolver *resolver);

/* ---- Which objects provide a family (family_share.c) ---- */

typedef enum {
    CLAIM_NONE,
    CLAIM_STATICS, /* which begin alike, as fix_* helpers do; it counts only beside a better one */
    CLAIM_MINOR,   /* many members, among far more functions */
    CLAIM_MAIN,
} Claim;

/* The members of a family in one object. */
struct FamilyShare {
    const Object *object;
    unsigned members, functions;
    unsigned reserved; /* members whose names begin with two underscores */
    unsigned local;    /* members that it does not export */
    GArray *symbols;   /* Symbol: the members; NULL if there are none */

    bool is_provided;   /* it provides some missing name, and the rest is known */
    unsigned described; /* members that DWARF covers */
    GPtrArray *sample;  /* char *: a few members' symbols, exported ones if it has any; or NULL */
};

/*
 * The members that are of this name's family. A runtime's reserved __tsan_read4 is no kin of a
 * project's tsan_reset_ids, though a library's own __kelp_grow is of its kelp_open.
 */
unsigned family_share_members(const FamilyShare *share, const NameShape *name);

Claim family_share_claim(const FamilyShare *share, const NameShape *name, bool holds_subfamily);

bool dwarf_covers_family(const FamilyShare *share);
bool dwarf_covers_object(uint64_t described, uint64_t functions);
