#include "audit/callees.h"

#include "audit/names.h"
#include "graph.h"

enum {
    MOST_EXPANDED = 200, /* functions in one walk: enough for the calls below one entry point */
    MOST_OPEN = 64,      /* objects, each of which holds files open */
};

typedef struct {
    const Object *object;
    uint64_t address;
} Export;

struct CallWalker {
    CallGraph *graph;
    GHashTable *readers; /* Object * to Reader */
    GHashTable *exports; /* of the objects that were entered, and of the system's: name to Export */
    GHashTable *entered; /* Object * */
    GArray *last_walk;   /* may be NULL */
};

CallWalker *call_walker_new(const Scope *scope)
{
    CallWalker walker = {call_graph_new(resolver_new((Scope *)scope, &(ResolveSettings){0})),
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)reader_close),
                         STRING_TABLE(g_free), g_hash_table_new(NULL, NULL)};
    return g_memdup2(&walker, sizeof walker);
}

void call_walker_free(CallWalker *walker)
{
    g_autoptr(Resolver) resolver = walker->graph->resolver;
    call_graph_free(walker->graph);
    g_clear_pointer(&walker->last_walk, g_array_unref);
    g_hash_table_unref(walker->entered);
    g_hash_table_unref(walker->exports);
    g_hash_table_unref(walker->readers);
    g_free(walker);
}

/* NULL if the object cannot be read. It lasts until the next is asked for. */
static Reader *reader_of(CallWalker *walker, const Object *object)
{
    Reader *reader = g_hash_table_lookup(walker->readers, object);
    if (reader)
        return reader;
    if (g_hash_table_size(walker->readers) == MOST_OPEN)
        g_hash_table_remove_all(walker->readers);
    reader = reader_open(resolver_scope(walker->graph->resolver), (Object *)object);
    if (reader)
        g_hash_table_insert(walker->readers, (void *)object, reader);
    return reader;
}

void call_walker_enter(CallWalker *walker, const Object *object)
{
    Reader *reader =
        g_hash_table_add(walker->entered, (void *)object) ? reader_of(walker, object) : NULL;
    g_autoptr(GArray) symbols = reader ? reader_exports(reader, NULL) : NULL;
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind == SYMBOL_FUNCTION &&
            !g_hash_table_contains(walker->exports, symbol->name))
            g_hash_table_insert(walker->exports, g_strdup(symbol->name),
                                g_memdup2(&(Export){object, symbol->address}, sizeof(Export)));
    }
}

/* With its calls followed; NULL if its code cannot be read. */
static const Node *expanded_node(CallWalker *walker, const Object *object, uint64_t address)
{
    Reader *reader = object_is_decodable(object) ? reader_of(walker, object) : NULL;
    if (!reader)
        return NULL;
    GraphObject *module = graph_module(walker->graph, object, reader);
    Node *node = graph_node(walker->graph, module, address);
    graph_expand(walker->graph, module, node);
    return node;
}

/* A function that a walk has come to. */
typedef struct {
    Export function;
    Reached reached;
} Arrival;

static void note_reached(GArray *reached, Reached *next, const char *name)
{
    next->name = name;
    if (next->hops == 1 && !next->first)
        next->first = name;
    g_array_append_vals(reached, next, 1);
}

static bool is_queued(const GArray *queue, Export function)
{
    FOR_EACH (const Arrival, known, queue)
        if (known->function.object == function.object &&
            known->function.address == function.address)
            return true;
    return false;
}

/* A call of a PLT stub goes where the stub's jump does. */
static const Edge *past_stub(const Edge *edge)
{
    bool is_to_stub = edge->node && edge->node->is_stub && edge->node->edges->len > 0;
    return is_to_stub ? &g_array_index(edge->node->edges, Edge, 0) : edge;
}

static void follow(CallWalker *walker, const Reached *from, const Edge *edge, GArray *queue,
                   GArray *reached)
{
    Reached next = {.first = from->first, .hops = from->hops + 1};
    next.is_tail_call = next.hops == 1 ? !edge->is_call : from->is_tail_call;
    edge = past_stub(edge);
    const Node *node = edge->node && !edge->node->is_ifunc ? edge->node : NULL;
    Export function = {0};
    if (node) {
        function = (Export){node->object, node->bounds.start};
        FOR_EACH (const char, name, node->names)
            note_reached(reached, &next, name);
    } else {
        const Export *export =
            edge->import ? g_hash_table_lookup(walker->exports, edge->import->name) : NULL;
        next.is_foreign = edge->import && !export;
        function = export && !is_system_library(export->object) ? *export : function;
        note_reached(reached, &next, edge->import ? edge->import->name : NULL);
    }
    if (!function.address || is_queued(queue, function))
        return;
    if (queue->len < MOST_EXPANDED)
        g_array_append_vals(queue, &(Arrival){function, next}, 1);
    else
        note_reached(reached, &next, NULL);
}

/* The caller frees. */
static GArray *walk_from(CallWalker *walker, const Object *object, uint64_t address,
                         unsigned most_hops)
{
    call_walker_enter(walker, object);
    FOR_EACH (const Object, each, object->needs)
        if (is_system_library(each))
            call_walker_enter(walker, each);
    g_autoptr(GArray) queue = ARRAY_OF(Arrival, NULL);
    GArray *reached = ARRAY_OF(Reached, NULL);
    g_array_append_vals(queue, &(Arrival){{object, address}}, 1);
    for (unsigned i = 0; i < queue->len; i++) {
        Arrival at = g_array_index(queue, Arrival, i);
        if (at.reached.hops == most_hops)
            break;
        const Node *node = expanded_node(walker, at.function.object, at.function.address);
        FOR_EACH (const Edge, edge, node ? node->edges : NULL)
            follow(walker, &at.reached, edge, queue, reached);
        /* What cannot be decoded counts as one call that cannot be followed. */
        if (!node || node->doubt)
            follow(walker, &at.reached, &(Edge){.is_call = true}, queue, reached);
    }
    return reached;
}

const GArray *call_walker_reach(CallWalker *walker, const Object *object, uint64_t address,
                                unsigned most_hops)
{
    g_clear_pointer(&walker->last_walk, g_array_unref);
    return walker->last_walk = walk_from(walker, object, address, most_hops);
}

const char *call_walker_sole_jump(CallWalker *walker, const Object *object, uint64_t address)
{
    const Node *node = expanded_node(walker, object, address);
    if (!node || node->doubt || node->edges->len != 1 ||
        g_array_index(node->edges, Edge, 0).is_call)
        return NULL;
    g_autoptr(GArray) reached = walk_from(walker, object, address, 1);
    return reached->len > 0 ? g_array_index(reached, Reached, 0).name : NULL;
}

bool call_walker_calls(CallWalker *walker, const Object *object, uint64_t address,
                       const char *symbol)
{
    g_autoptr(GArray) reached = walk_from(walker, object, address, 1);
    FOR_EACH (const Reached, each, reached)
        if (each->name && symbols_share_base(each->name, symbol))
            return true;
    return false;
}

static const char *callee_name(const Edge *edge)
{
    edge = past_stub(edge);
    if (edge->import)
        return edge->import->name;
    return edge->node ? node_name(edge->node) : NULL;
}

CallAtSite call_walker_call_at(CallWalker *walker, const Object *object, uint64_t address,
                               const char *symbol, uint16_t page_offset)
{
    enum {
        OFFSET_MASK = 0xfff
    };
    const Node *node = expanded_node(walker, object, address);
    const Edge *best = NULL;
    unsigned most = 0;
    FOR_EACH (const Edge, call, node ? node->edges : NULL) {
        bool is_named = symbol && g_strcmp0(callee_name(call), symbol) == 0;
        unsigned fit = 2 * is_named + ((call->site & OFFSET_MASK) == page_offset);
        best = fit > most ? call : best;
        most = MAX(most, fit);
    }
    if (!best)
        return (CallAtSite){0};
    Bounds lead = {node->bounds.start, best->site + 1};
    CallAtSite call = {callee_name(best)};
    FOR_EACH (const Edge, edge, node->edges) {
        if (edge->is_call && edge->site < best->site)
            lead.start = edge->site + 1;
        call.count += g_strcmp0(callee_name(edge), call.name) == 0;
    }
    Code *code = graph_module(walker->graph, object, reader_of(walker, object))->code;
    call.result = code_follow_result(code, node->bounds, best->site, NULL);
    call.passes_no_pointer = !code_may_pass_pointer(code, lead);
    call.is_first = lead.start == node->bounds.start;
    return call;
}
