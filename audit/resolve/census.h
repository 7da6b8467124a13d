/* What the search for near names gathers, and the choice of owners reads. */
#pragma once

#include "audit/surroundings.h"
#include "resolver_private.h"

/* The members of a family in one object. */
typedef struct {
    const Object *object;
    unsigned members, functions;
    bool is_candidate;  /* it may own one of the unmatched names */
    unsigned described; /* members that DWARF covers; counted for candidates only */
} Holding;

typedef struct {
    char *key;               /* name_key(), with "::" for a namespace */
    GArray *holdings;        /* Holding, by object once the round is over */
    GHashTable *subfamilies; /* name_key() to the index set of the objects that hold it */
    GPtrArray *questions;    /* Question * */
} Family;

struct Census {
    Resolver *resolver;
    GPtrArray *questions; /* Question *: those that have surroundings */
    Sieve *sieve;
    GHashTable *families;          /* key to Family */
    GHashTable *by_stem, *by_tail; /* to a GPtrArray of Question * */
};

enum {
    FAMILY_KEY_SIZE = LONGEST_STEM + sizeof "::"
};

/* False if the name has no family. */
bool family_key(const NameShape *shape, char key[static FAMILY_KEY_SIZE]);

/* Keeps the likest few of each kind. Safe from any thread. */
void surroundings_add_near(Resolver *resolver, Surroundings *surroundings, const Near *near);

/* The third round, on the objects that may own a family or hold its twins. */
void census_choose_owners(Census *census);
void census_follow_renamed_families(Census *census);

/* For patterns that name a library. It reads no object. */
void find_near_libraries(Resolver *resolver, const GPtrArray *questions);
