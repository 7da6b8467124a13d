/* Finds the code that bears the name of a calling frame. */
#include "callers.h"

enum {
    MOST_MATCHES = 200,              /* a pattern with more is no statement about one caller */
    MOST_OBJECTS = 8,                /* nor is an obj: that matches more */
    MOST_FUNCTIONS_OF_OBJECT = 2000, /* one with more calls through a pointer somewhere */
};

static bool matches_too_much(const Lookup *lookup)
{
    const Answer *answer = &lookup->answer;
    return lookup->sees & SEES_OBJ ? answer->objects && answer->objects->len > MOST_OBJECTS
                                   : answer->count > MOST_MATCHES;
}

Caller *graph_caller(CallGraph *graph, const Lookup *lookup)
{
    Caller *caller = g_hash_table_lookup(graph->callers, lookup);
    if (caller)
        return caller;
    caller = g_new(Caller, 1);
    *caller = (Caller){
        .lookup = lookup,
        .bodies = ARRAY_OF(Body, NULL),
        .calls.callees = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .frames = g_ptr_array_new(),
        .imports = g_ptr_array_new(),
        .replacements = g_hash_table_new(g_str_hash, g_str_equal),
    };
    if (lookup->answer.own_kinds & 1U << OWN_OTHER)
        caller->doubt = "it is a frame of Valgrind's own";
    else if (matches_too_much(lookup))
        caller->doubt = "it matches too many functions";
    g_hash_table_insert(graph->callers, (void *)lookup, caller);
    return caller;
}

void caller_free(Caller *caller)
{
    g_clear_pointer(&caller->callee_objects, g_array_unref);
    g_clear_pointer(&caller->ifunc_objects, g_array_unref);
    g_array_unref(caller->bodies);
    g_hash_table_unref(caller->calls.callees);
    g_free(caller->calls.doubt);
    g_ptr_array_unref(caller->frames);
    g_ptr_array_unref(caller->imports);
    g_hash_table_unref(caller->replacements);
    g_free(caller);
}

void caller_add_body(CallGraph *graph, GraphObject *module, Caller *caller, Body body)
{
    graph_expand(graph, module, body.node);
    pthread_mutex_lock(&graph->lock);
    g_array_append_val(caller->bodies, body);
    pthread_mutex_unlock(&graph->lock);
}

GPtrArray *nodes_of_bodies(const GArray *bodies)
{
    GPtrArray *nodes = g_ptr_array_sized_new(bodies->len);
    FOR_EACH (const Body, body, bodies)
        g_ptr_array_add(nodes, body->node);
    return nodes;
}

static bool calls_through_pointer(const Node *node)
{
    FOR_EACH (const Edge, edge, node->edges)
        if (edge->is_call && !edge->target && !edge->import)
            return true;
    return false;
}

/* After one call through a pointer, the rest of the object could prove nothing more. */
static void add_object(CallGraph *graph, GraphObject *module, Caller *caller)
{
    g_autoptr(GArray) functions = code_all_functions(module->code, MOST_FUNCTIONS_OF_OBJECT);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    bool is_partial = !functions;
    for (unsigned i = 0; !is_partial && i < functions->len; i++) {
        Node *node = graph_node(graph, module, g_array_index(functions, Bounds, i).start);
        is_partial = node->doubt || calls_through_pointer(node);
        g_ptr_array_add(nodes, node);
    }
    FOR_EACH (Node, node, is_partial ? NULL : nodes)
        caller_add_body(graph, module, caller, (Body){node, node->bounds, DEPTH_OF_FUNCTION});
    pthread_mutex_lock(&graph->lock);
    caller->is_partial |= is_partial;
    pthread_mutex_unlock(&graph->lock);
}

static void add_match(CallGraph *graph, GraphObject *module, const Symbol *symbol, void *data)
{
    Caller *caller = data;
    if (!symbol) {
        add_object(graph, module, caller);
    } else if (symbol_is_frame_of(symbol, caller->lookup)) {
        Node *node = graph_node(graph, module, symbol->address);
        caller_add_body(graph, module, caller, (Body){node, node->bounds, DEPTH_OF_FUNCTION});
    }
}

static int compare_bodies(const void *left, const void *right)
{
    const Body *a = left, *b = right;
    return COMPARE(a->node->object->index, b->node->object->index)
               ?: COMPARE(a->bounds.start, b->bounds.start)
               ?: COMPARE(a->bounds.end, b->bounds.end) ?: a->depth - b->depth;
}

/* Aliases and the units that describe one function each give a body. */
static void sort_bodies(GArray *bodies)
{
    g_array_sort(bodies, compare_bodies);
    Body *all = (Body *)bodies->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < bodies->len; i++)
        if (kept == 0 || compare_bodies(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    g_array_set_size(bodies, kept);
}

void callers_resolve(CallGraph *graph, const GPtrArray *callers, Inlining inlining)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_autoptr(GPtrArray) bodiless = g_ptr_array_new();
    g_autoptr(GPtrArray) sought = g_ptr_array_new();
    FOR_EACH (Caller, caller, callers) {
        /* An inlined frame has the object of its host. */
        Inlining wanted = caller->doubt || caller_is_object(caller) ? INLINING_NONE : inlining;
        if (!caller->has_bodies || wanted > caller->inlining)
            g_ptr_array_add(changed, caller);
        if (!caller->has_bodies && !caller->doubt)
            g_ptr_array_add(bodiless, caller);
        if (wanted == INLINING_ANYWHERE && caller->inlining < wanted)
            g_ptr_array_add(sought, caller);
        caller->has_bodies = true;
        caller->inlining = MAX(caller->inlining, wanted);
    }
    graph_round_of_matches(graph, bodiless, add_match);
    callers_find_inlined(graph, sought);

    g_autoptr(GPtrArray) hosts = g_ptr_array_new();
    FOR_EACH (const Caller, caller, changed) {
        sort_bodies(caller->bodies);
        if (caller->inlining != INLINING_NONE)
            g_ptr_array_extend_and_steal(hosts, nodes_of_bodies(caller->bodies));
    }
    graph_add_inlining(graph, hosts);
    graph_bind_imports(graph);
    FOR_EACH (Caller, caller, changed)
        caller_fold(graph, caller);
}
