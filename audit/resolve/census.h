/* What the search for near names gathers, and the choice of providers reads. */
#pragma once

#include "audit/surroundings.h"
#include "resolver_private.h"

/* A function of a family. The strings are the census's. */
typedef struct {
    const Object *object;
    char *symbol, *stem;
    const char *tail; /* of the stem, after the family */
} Member;

typedef struct {
    char *key;                       /* family_key() */
    GArray *shares;                  /* FamilyShare, by object once the round is over */
    GHashTable *subfamilies;         /* name_key() to the index set of the objects that hold it */
    GPtrArray *lookups;              /* Lookup * */
    GArray *members;                 /* Member */
    const Object *stripped_importer; /* the first in the scope; may be NULL */
} Family;

struct Census {
    Resolver *resolver;
    GPtrArray *lookups; /* Lookup *: those that have surroundings */
    Sieve *sieve;
    GHashTable *families; /* key to Family */
    GHashTable *by_stem,
        *by_tail; /* to Surroundings that only gather near names for those who share the key */
    GStringChunk *names; /* of the members */
};

/* False if the name has no family. */
bool family_key(const NameShape *shape, char key[static FAMILY_KEY_SIZE]);

/* Keeps the likest few of each kind. Safe from any thread. */
void surroundings_add_near(Resolver *resolver, Surroundings *surroundings, const Near *near);

/* The third round, on the objects that may own a family or hold its twins. */
void census_find_providers(Census *census);
void census_follow_renamed_families(Census *census);

/* Sets NEAR_RESPELT and NEAR_RENAME of the family's unmatched names. It reads no object. */
void family_find_renames(Resolver *resolver, Family *family);

/* For patterns that name a library. It reads no object. */
void find_near_libraries(Resolver *resolver, const GPtrArray *lookups);
