/* Where each call leads as the program runs: Valgrind's replacements call nothing of its own. */
#include "paths.h"

#include "audit/allocators.h"

typedef struct {
    const CallGraph *graph;
    Node *origin;
    const Edge *edge; /* of the origin */
    GHashTable *seen;
    GPtrArray *pending; /* Node *: those whose jumps are still to follow */
} HopWalk;

static void add_hop(const HopWalk *walk, Hop hop)
{
    hop.edge = walk->edge;
    g_array_append_val(walk->origin->hops, hop);
}

/* Outside the system's libraries Valgrind replaces only allocators. */
static const Replacement *replacement_of(const Node *node)
{
    FOR_EACH (const char, name, node->names) {
        const Replacement *replacement = valgrind_replacement(name);
        if (replacement && (replacement->kind == OWN_ALLOCATOR || is_system_library(node->object)))
            return replacement;
    }
    return NULL;
}

/* A path through the inside of printf is not what a rule was about; one through strdup may be. */
static bool is_opaque(const HopWalk *walk, const Node *node)
{
    return is_system_library(node->object) && !is_system_library(walk->origin->object) &&
           !hands_block_on(node_label(node), &resolver_settings(walk->graph->resolver)->project,
                           WRAPPERS_KNOWN);
}

/* `import` is the name that it is called by; may be NULL. */
static void enter(const HopWalk *walk, Node *node, const char *import)
{
    if (!g_hash_table_add(walk->seen, node))
        return;
    Hop hop = {.frame = node, .name = node_name(node)};
    if (node->is_ifunc && !is_system_library(node->object)) {
        add_hop(walk, (Hop){.name = import ?: node_label(node), .doubt = PATH_POINTER});
    } else if (node->is_ifunc && import) {
        add_hop(walk, (Hop){.name = import, .replacement = valgrind_replacement(import)});
    } else if (node->is_stub) {
        g_ptr_array_add(walk->pending, node);
    } else if (!node->is_ifunc) {
        hop.replacement =
            (import && is_system_library(node->object) ? valgrind_replacement(import) : NULL)
                ?: replacement_of(node);
        bool is_end = hop.replacement ||
                      (is_system_library(node->object) && function_is_harmless(node_label(node)));
        hop.is_opaque = !is_end && is_opaque(walk, node);
        hop.is_followed = !is_end && !hop.is_opaque;
        add_hop(walk, hop);
        if (hop.is_followed)
            g_ptr_array_add(walk->pending, node);
    }
}

static void follow(const HopWalk *walk, const Node *from, const Edge *edge)
{
    const Import *import = edge->import;
    bool is_bound = false;
    FOR_EACH (Node, node, import ? import->nodes : NULL) {
        if (node_may_serve(node, from)) {
            is_bound = true;
            enter(walk, node, import->name);
        }
    }
    if (edge->node) {
        enter(walk, edge->node, NULL);
    } else if (!import) {
        add_hop(walk, (Hop){.name = node_label(from), .doubt = PATH_POINTER});
    } else if (!is_bound) {
        const Replacement *replacement = valgrind_replacement(import->name);
        add_hop(walk, (Hop){.name = import->name,
                            .replacement = replacement,
                            .doubt = replacement ? PATH_SURE : PATH_UNBOUND});
    }
}

static void find_hops(const CallGraph *graph, Node *origin)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    origin->hops = ARRAY_OF(Hop, NULL);
    FOR_EACH (const Edge, each, origin->edges) {
        HopWalk walk = {graph, origin, each, seen, pending};
        g_hash_table_remove_all(seen);
        follow(&walk, origin, walk.edge);
        while (pending->len > 0) {
            const Node *node = g_ptr_array_steal_index_fast(pending, pending->len - 1);
            FOR_EACH (const Edge, edge, node->edges)
                if (!edge->is_call)
                    follow(&walk, node, edge);
        }
    }
}

static void expand_pending(CallGraph *graph, GraphObject *module, void *data G_GNUC_UNUSED)
{
    FOR_EACH (Node, node, module->pending) {
        graph_expand(graph, module, node);
        node->takes_function_address = code_takes_function_address(module->code, node->bounds);
    }
}

void graph_add_hops(CallGraph *graph, const GPtrArray *nodes)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    FOR_EACH (Node, node, nodes)
        if (!node->hops)
            g_ptr_array_add(unknown, node);
    graph_round_of_nodes(graph, unknown, expand_pending);
    graph_bind_imports(graph);
    FOR_EACH (Node, node, unknown)
        if (!node->hops && node->is_expanded)
            find_hops(graph, node);
}

static unsigned first_hop(const GArray *hops, uint64_t address)
{
    return BISECT(i, hops->len, g_array_index(hops, Hop, i).edge->site < address);
}

const Hop *body_hops(const Body *body, unsigned *count)
{
    const GArray *hops = body->node->hops;
    unsigned first = hops ? first_hop(hops, body->bounds.start) : 0;
    *count = hops ? first_hop(hops, body->bounds.end) - first : 0;
    return *count > 0 ? &g_array_index(hops, Hop, first) : NULL;
}
