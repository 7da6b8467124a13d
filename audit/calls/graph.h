/*
 * The part of the call graph that the rules lead to. It grows in rounds, and only where asked.
 * What belongs to an object is changed only by the worker that visits it, or between rounds.
 */
#pragma once

#include "audit/calls.h"
#include "audit/valgrind_frames.h"
#include "symtab/code.h"

#include <pthread.h>

typedef struct Node Node;

/* A name that the loader binds. Any object that exports it may be the one, by interposition. */
typedef struct {
    char *name;
    GPtrArray *nodes; /* Node * */
    bool is_wanted;   /* they are looked for only then */
} Import;

/* It is indirect if it has neither node nor import. */
typedef struct {
    uint64_t site, target;
    Node *node;
    Import *import;
    bool is_call;
} Edge;

typedef struct {
    const char *name; /* "" if it has none */
    int depth;
} InlinedCall;

/* Code that lies in the same inlined calls throughout. */
typedef struct {
    Bounds bounds;
    unsigned first, count; /* in Node.inlined, outermost first */
    bool is_mixed; /* they describe different code, folded or dropped, and any may be left out */
} Stretch;

/* A function, a PLT stub or an IFUNC. */
struct Node {
    const Object *object;
    Bounds bounds;
    GPtrArray *names;  /* const char *: first the one that Valgrind shows; empty if it has none */
    GArray *edges;     /* Edge, by site; calls are followed only once `is_expanded` */
    const char *doubt; /* why it may have more edges */
    bool is_stub, is_ifunc, is_expanded;

    GArray *stretches; /* Stretch, by address; NULL until DWARF was asked */
    GArray *inlined;   /* InlinedCall */

    GArray *hops; /* Hop (paths.h), by site; NULL until a search for a path comes here */
    bool takes_function_address;
};

/* What an object's symbols show that it can do to other code's stacks. */
typedef struct {
    bool is_runtime; /* the system's or a tool's, which has none of these */
    bool handles_signals;
    bool finds_objects;   /* all that are loaded */
    bool locates;         /* the tables of some object, or makes them writable */
    bool locates_program; /* those of the program alone */
    bool unprotects;

    /* Itself or by a library that it needs, which may take names and hooks from its clients. */
    bool may_find_objects, may_write_code;
} Powers;

/* What the graph knows of one object. */
typedef struct {
    const Object *object;
    Reader *reader; /* of the round under way */
    Code *code;
    GHashTable *nodes;   /* a key of its start to Node */
    GStringChunk *names; /* of inlined calls */
    GPtrArray *pending;  /* Node *: those that the round under way is about */
    bool is_surveyed, lacks_unwind, holds_trampoline; /* of all its code (see other_ways.c) */
    Powers powers;
} GraphObject;

struct CallGraph {
    Resolver *resolver;
    GraphObject *modules;   /* by the index of the object; each is empty until visited */
    GHashTable *imports;    /* name to Import */
    GPtrArray *new_imports; /* Import *: those whose nodes are not yet looked for */
    GHashTable *callers;    /* Lookup * to Caller */
    bool has_powers;        /* the modules have theirs */
    pthread_mutex_t lock;   /* for all that workers share */
};

CallGraph *call_graph_new(Resolver *resolver);
void call_graph_free(CallGraph *graph);

/* The object's module, which reads through `reader` from now on. A round does this itself. */
GraphObject *graph_module(CallGraph *graph, const Object *object, Reader *reader);

typedef void (*ModuleVisitor)(CallGraph *graph, GraphObject *module, void *data);

/* A round over an index set of objects. */
void graph_round(CallGraph *graph, const GArray *objects, ModuleVisitor visit, void *data);

void graph_round_of_all(CallGraph *graph, ModuleVisitor visit, void *data);

/* A round over the objects of these Nodes, each of which finds its own, once each, in `pending`. */
void graph_round_of_nodes(CallGraph *graph, const GPtrArray *nodes, ModuleVisitor visit);

/* `symbol` may bear the name of the subject's lookup; it is NULL for an obj: that matches. */
typedef void (*MatchVisitor)(CallGraph *graph, GraphObject *module, const Symbol *symbol,
                             void *subject);
/* A round over what the `subjects` match. The first member of each is its const Lookup *. */
void graph_round_of_matches(CallGraph *graph, const GPtrArray *subjects, MatchVisitor visit);

/* Could Valgrind show the symbol as a frame that the lookup matches? */
static inline bool symbol_is_frame_of(const Symbol *symbol, const Lookup *lookup)
{
    return valgrind_reads_symbol(symbol) && pattern_matches(lookup->pattern, symbol->name, NULL);
}

/* The node around `address`, with all that it jumps to in the same object. */
Node *graph_node(CallGraph *graph, GraphObject *module, uint64_t address);

/* Follows its calls too. */
void graph_expand(CallGraph *graph, GraphObject *module, Node *node);

/* Rounds, until every import has its nodes. */
void graph_bind_imports(CallGraph *graph);

/* A round, the first time, that gives the modules their powers. */
void graph_survey_powers(CallGraph *graph);

/* May code in scope install a signal handler? Its frame can stand above any other. */
bool graph_may_handle_signals(CallGraph *graph);

/* A round that gives these Nodes their stretches. */
void graph_add_inlining(CallGraph *graph, const GPtrArray *nodes);

/* The index of the first edge, or of the first stretch that reaches, at or after `address`. */
unsigned node_first_edge(const Node *node, uint64_t address);
unsigned node_first_stretch(const Node *node, uint64_t address);

/* NULL if no inlined call covers the address. */
const Stretch *node_stretch_at(const Node *node, uint64_t address);

/* Of a stretch, which may be NULL, the calls that are inlined deeper than `depth`. */
const InlinedCall *node_inlined_below(const Node *node, const Stretch *stretch, int depth,
                                      unsigned *count);

/* The name that Valgrind shows; NULL if it has none. */
static inline const char *node_name(const Node *node)
{
    return node->names->len > 0 ? node->names->pdata[0] : NULL;
}

/* For messages: its name, or its object's. */
static inline const char *node_label(const Node *node)
{
    return node_name(node) ?: node->object->name;
}

/* May the import be bound to this definition, when the call is made from `from`? */
static inline bool node_may_serve(const Node *definition, const Node *from)
{
    return definition->object->machine == from->object->machine;
}

/* Adds a lookup's best token to a sieve of function names. */
void sieve_add_pattern(const CallGraph *graph, Sieve *sieve, const Lookup *lookup, void *item);

/* Each index set may be NULL. */
bool index_sets_meet(const GArray *some, const GArray *others);
bool set_holds_system_library(const CallGraph *graph, const GArray *objects);

/* Such a program holds its own copy of the C library. */
static inline bool object_is_static(const Object *object)
{
    return object->is_program && object->needs->len == 0;
}
