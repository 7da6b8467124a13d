/* The code that a frame of a rule stands for, and what that code calls. */
#pragma once

#include "graph.h"

enum {
    DEPTH_OF_FUNCTION = -1
};

/* Code that has the frame's name: a function, or a range of an inlined call. */
typedef struct {
    Node *node;
    Bounds bounds;
    int depth;
} Body;

/* Node *, one for each Body. The caller frees the array. */
GPtrArray *nodes_of_bodies(const GArray *bodies);

/* How much of the DWARF a Caller has seen. Each level holds the one before. */
typedef enum {
    INLINING_NONE,
    INLINING_WITHIN,   /* what is inlined into its functions */
    INLINING_ANYWHERE, /* and where it is inlined itself */
} Inlining;

/* One fun: or obj: in the place of the calling frame. */
typedef struct {
    const Lookup *lookup;
    GArray *bodies; /* Body, in an order that no thread decides */
    bool has_bodies;
    bool is_partial; /* of an obj: that has more functions than those */
    Inlining inlining;
    const char *doubt;

    /* What the bodies come to. */
    Calls calls;
    bool is_open;                           /* anything may stand above it */
    bool uses_pointer;                      /* whatever a pointer can lead to may */
    bool makes_call;                        /* at all, in inlined code or not */
    GPtrArray *frames;                      /* Node *: the functions that may */
    GPtrArray *imports;                     /* Import *: those on the way to them */
    GArray *callee_objects, *ifunc_objects; /* index sets */
    GHashTable *replacements; /* each name that a replaced callee may be shown by, to that Callee */
    bool has_any_replacement; /* one of them may be shown by any such name */
} Caller;

static inline bool caller_is_object(const Caller *caller)
{
    return caller->lookup->sees & SEES_OBJ;
}

/* For a lookup that has matches. It is the graph's. */
Caller *graph_caller(CallGraph *graph, const Lookup *lookup);
void caller_free(Caller *caller);

/* Rounds that find the bodies of these Callers, and fold them. */
void callers_resolve(CallGraph *graph, const GPtrArray *callers, Inlining inlining);

/* Of those rounds, the one that adds a body for each place where a Caller is inlined. */
void callers_find_inlined(CallGraph *graph, const GPtrArray *callers);

/* Safe from any thread. It expands the node. */
void caller_add_body(CallGraph *graph, GraphObject *module, Caller *caller, Body body);

/* Works out what its bodies come to. Their imports must be bound. */
void caller_fold(const CallGraph *graph, Caller *caller);

/* Of its callees that a fun: matches, one that is shown if there is any such; else NULL. */
const Callee *caller_find_callee(const Caller *caller, Pattern pattern);
