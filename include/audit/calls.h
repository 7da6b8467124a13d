/* What the call graph says of the functions that a Valgrind frame matches. */
#pragma once

#include "audit/resolve.h"

/* A frame that can stand directly above them. */
typedef struct {
    char *name;
    const Object *object;
    bool is_shown; /* by default: not a losing alias, nor only with --read-inline-info=no */
} Callee;

struct Calls {
    GHashTable *callees;        /* name to Callee */
    char *doubt;                /* why there may be more; NULL if these are all */
    bool is_indirect;           /* the functions themselves make a call that cannot be followed */
    const Object *hides_callee; /* holds a callee that has no name; may be NULL */
};

Calls *calls_new(void);
void calls_free(Calls *calls);

/* Callee *, by name: those that are shown by default. The caller frees the array. */
GPtrArray *calls_shown(const Calls *calls);

/* The calls of allocators in one object that a rule covers. */
typedef struct {
    const Object *object;
    unsigned count;
    GPtrArray *examples; /* char *: "ring_grow (realloc)", sorted */
} SiteGroup;

/*
 * SiteGroup, the largest first: where the scope allocates in a way that the frame of a leak rule
 * covers. It reads the code of every object. The caller frees.
 */
GArray *find_allocation_sites(Resolver *resolver, const FrameResolution *frame);
