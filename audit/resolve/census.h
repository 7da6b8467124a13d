/* What the census gathers, and the steps that turn it into each missing name's surroundings. */
#pragma once

#include "audit/surroundings.h"
#include "resolver_private.h"

/* The functions in scope that share a prefix or a namespace with some missing names. */
typedef struct {
    char *key;                       /* name_family_key() */
    GPtrArray *lookups;              /* Lookup *: those names */
    GArray *shares;                  /* FamilyShare; by object, once the scan is over */
    const Object *stripped_importer; /* the first in the scope; may be NULL */
} Family;

/* One of those functions. */
typedef struct {
    const Object *object;
    const char *symbol, *stem;
    const char *tail; /* of the stem, after the family */
} Member;

enum {
    MOST_VARIANTS = 16 /* a function and all its clones */
};

GArray *near_list_new(void);

/* Keeps a copy in a sorted list, which is made on first use, if it is of the likest of its kind. */
void near_list_add(GArray **list, const Near *near);

/* Gives each of the family's names its NEAR_RESPELT and NEAR_RENAME. It may reorder `members`. */
void family_find_renames(const Family *family, GArray *members);

/* Before providers are chosen: a stripped object that is named after a family may hide all of it.
 */
void families_add_stripped_namesakes(const GPtrArray *families, const Scope *scope);

/* `subfamilies` maps the name_key() of each to the index set of the objects that hold it. */
void family_choose_providers(const Family *family, GHashTable *subfamilies);

/* The third round, on the providers, and on the objects that hold the twins of a lost family. */
void families_examine_providers(const GPtrArray *families, Resolver *resolver);
void families_follow_renamed(const GPtrArray *families, Resolver *resolver);

/* For patterns that name a library. It reads no object. */
void find_near_libraries(const Scope *scope, const GPtrArray *lookups);
