/* Nodes and imports, and the rounds that add them. */
#include "callers.h"

#include <stdio.h>

static void node_free(void *data)
{
    Node *node = data;
    g_ptr_array_unref(node->names);
    g_array_unref(node->edges);
    g_clear_pointer(&node->stretches, g_array_unref);
    g_clear_pointer(&node->inlined, g_array_unref);
    g_clear_pointer(&node->hops, g_array_unref);
    g_free(node);
}

static void import_free(void *data)
{
    Import *import = data;
    g_ptr_array_unref(import->nodes);
    g_free(import->name);
    g_free(import);
}

CallGraph *call_graph_new(Resolver *resolver)
{
    CallGraph *graph = g_new(CallGraph, 1);
    *graph = (CallGraph){
        .resolver = resolver,
        .modules = g_new0(GraphObject, resolver_scope(resolver)->objects->len),
        .imports = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, import_free),
        .new_imports = g_ptr_array_new(),
        .callers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)caller_free),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return graph;
}

void call_graph_free(CallGraph *graph)
{
    for (unsigned i = 0; i < resolver_scope(graph->resolver)->objects->len; i++) {
        g_clear_pointer(&graph->modules[i].nodes, g_hash_table_unref);
        g_clear_pointer(&graph->modules[i].names, g_string_chunk_free);
        g_clear_pointer(&graph->modules[i].code, code_close);
    }
    g_free(graph->modules);
    g_hash_table_unref(graph->imports);
    g_ptr_array_unref(graph->new_imports);
    g_hash_table_unref(graph->callers);
    g_free(graph);
}

typedef struct {
    CallGraph *graph;
    ModuleVisitor visit;
    void *data;
} ModuleRound;

GraphObject *graph_module(CallGraph *graph, const Object *object, Reader *reader)
{
    GraphObject *module = &graph->modules[object->index];
    if (!module->code)
        *module = (GraphObject){object, reader, code_open(reader),
                                g_hash_table_new_full(NULL, NULL, NULL, node_free),
                                g_string_chunk_new(BUFSIZ)};
    module->reader = reader;
    code_resume(module->code, reader);
    return module;
}

static void visit_module(Reader *reader, const Object *object, void *data)
{
    const ModuleRound *round = data;
    round->visit(round->graph, graph_module(round->graph, object, reader), round->data);
}

void graph_round(CallGraph *graph, const GArray *objects, ModuleVisitor visit, void *data)
{
    resolver_round_on_set(graph->resolver, objects, visit_module,
                          &(ModuleRound){graph, visit, data});
}

void graph_round_of_all(CallGraph *graph, ModuleVisitor visit, void *data)
{
    resolver_round(graph->resolver, NULL, visit_module, &(ModuleRound){graph, visit, data});
}

void graph_round_of_nodes(CallGraph *graph, const GPtrArray *nodes, ModuleVisitor visit)
{
    g_autoptr(GArray) objects = NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH (Node, node, nodes) {
        GraphObject *module = &graph->modules[node->object->index];
        module->pending = module->pending ?: g_ptr_array_new();
        index_set_add(&objects, node->object->index);
        if (g_hash_table_add(seen, node))
            g_ptr_array_add(module->pending, node);
    }
    graph_round(graph, objects, visit, NULL);
    FOR_EACH (unsigned, index, objects)
        g_clear_pointer(&graph->modules[*index].pending, g_ptr_array_unref);
}

typedef struct {
    const Sieve *functions;
    const GPtrArray *objects; /* the subjects that are an obj: */
    MatchVisitor visit;
} MatchRound;

static void visit_matches(CallGraph *graph, GraphObject *module, void *data)
{
    const MatchRound *round = data;
    g_autoptr(GArray) symbols = reader_symbols(module->reader, round->functions);
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    FOR_EACH (const Symbol, symbol, symbols)
        FOR_EACH (const Lookup *, subject, sieve_items(round->functions, symbol->name, subjects))
            if (answer_holds(&(*subject)->answer, module->object))
                round->visit(graph, module, symbol, subject);
    FOR_EACH (const Lookup *, subject, round->objects)
        if (answer_holds(&(*subject)->answer, module->object))
            round->visit(graph, module, NULL, subject);
}

void graph_round_of_matches(CallGraph *graph, const GPtrArray *subjects, MatchVisitor visit)
{
    g_autoptr(Sieve) functions = sieve_new();
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GArray) holders = NULL;
    FOR_EACH (const Lookup *, subject, subjects) {
        if ((*subject)->sees & SEES_OBJ)
            g_ptr_array_add(objects, subject);
        else
            sieve_add_pattern(graph, functions, *subject, subject);
        index_set_add_all(&holders, (*subject)->answer.objects);
    }
    sieve_seal(functions);
    graph_round(graph, holders, visit_matches, &(MatchRound){functions, objects, visit});
}

void sieve_add_pattern(const CallGraph *graph, Sieve *sieve, const Lookup *lookup, void *item)
{
    bool is_plain = resolver_settings(graph->resolver)->plain;
    sieve_add(sieve, is_plain ? "" : longest_of(lookup->tokens), item);
}

bool index_sets_meet(const GArray *some, const GArray *others)
{
    FOR_EACH (const unsigned, index, some)
        if (index_set_holds(others, *index))
            return true;
    return false;
}

bool set_holds_system_library(const CallGraph *graph, const GArray *objects)
{
    const GPtrArray *all = resolver_scope(graph->resolver)->objects;
    FOR_EACH (const unsigned, index, objects)
        if (is_system_library(all->pdata[*index]))
            return true;
    return false;
}

static Import *import_for(CallGraph *graph, const char *name)
{
    pthread_mutex_lock(&graph->lock);
    Import *import = g_hash_table_lookup(graph->imports, name);
    if (!import) {
        import = g_new(Import, 1);
        *import = (Import){g_strdup(name), g_ptr_array_new()};
        g_hash_table_insert(graph->imports, import->name, import);
    }
    pthread_mutex_unlock(&graph->lock);
    return import;
}

static void want_import(CallGraph *graph, Import *import)
{
    pthread_mutex_lock(&graph->lock);
    if (!import->is_wanted)
        g_ptr_array_add(graph->new_imports, import);
    import->is_wanted = true;
    pthread_mutex_unlock(&graph->lock);
}

static Node *node_for(GraphObject *module, Bounds bounds, bool is_ifunc, bool *is_new)
{
    /* An IFUNC has a key of its own, beside that of its resolver. */
    void *key = GSIZE_TO_POINTER(bounds.start * 2 + is_ifunc);
    Node *node = g_hash_table_lookup(module->nodes, key);
    *is_new = !node;
    if (node)
        return node;
    node = g_new(Node, 1);
    *node = (Node){module->object, bounds, g_ptr_array_new(), ARRAY_OF(Edge, NULL),
                   .is_ifunc = is_ifunc};
    g_hash_table_insert(module->nodes, key, node);
    return node;
}

static Node *ifunc_node(GraphObject *module, uint64_t resolver)
{
    bool is_new = false;
    return node_for(module, (Bounds){resolver, resolver}, true, &is_new);
}

static void add_names(Node *node, Code *code)
{
    g_autoptr(GArray) symbols = code_symbols_in(code, node->bounds);
    FOR_EACH (const Symbol, symbol, symbols)
        if (valgrind_reads_symbol(symbol))
            g_ptr_array_insert(node->names, valgrind_preferred_alias(symbol, symbols, ~0U) ? -1 : 0,
                               (char *)symbol->name);
}

static int compare_sites(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    return COMPARE(a->site, b->site);
}

static void add_edges(CallGraph *graph, GraphObject *module, Node *node, const GArray *branches)
{
    bool leaves_stack = node_name(node) && function_leaves_stack(node_name(node));
    FOR_EACH (const Branch, branch, branches) {
        Edge edge = {branch->site, branch->target, .is_call = branch->is_call};
        if (branch->is_to_resolver)
            edge.node = ifunc_node(module, branch->target);
        else if (branch->import)
            edge.import = import_for(graph, branch->import);
        if (edge.import && !edge.is_call)
            want_import(graph, edge.import);
        if (edge.is_call || edge.target || edge.import || !leaves_stack)
            g_array_append_val(node->edges, edge);
    }
    g_array_sort(node->edges, compare_sites);
}

unsigned node_first_edge(const Node *node, uint64_t address)
{
    return BISECT(i, node->edges->len, g_array_index(node->edges, Edge, i).site < address);
}

/* Decodes it if it is new, and then adds it to `unfollowed`. */
static Node *decoded_node(CallGraph *graph, GraphObject *module, uint64_t address,
                          GPtrArray *unfollowed)
{
    Branch jump;
    Bounds bounds = {address, address + 1};
    bool is_stub = code_read_stub(module->code, address, &jump), is_new = false;
    bool has_bounds = is_stub || code_find_bounds(module->code, address, &bounds);
    Node *node = node_for(module, has_bounds ? bounds : (Bounds){address, address}, false, &is_new);
    if (!is_new)
        return node;
    g_autoptr(GArray) branches = ARRAY_OF(Branch, NULL);
    if (is_stub) {
        node->is_stub = true;
        g_array_append_val(branches, jump);
    } else if (has_bounds) {
        add_names(node, module->code);
        node->doubt = code_read_branches(module->code, bounds, branches);
        if (node_name(node) && function_is_planted(node_name(node)))
            node->doubt = "it stands below functions that it does not call";
    } else {
        node->doubt = "it has neither a symbol nor an unwind table";
    }
    add_edges(graph, module, node, branches);
    g_ptr_array_add(unfollowed, node);
    return node;
}

Node *graph_node(CallGraph *graph, GraphObject *module, uint64_t address)
{
    g_autoptr(GPtrArray) unfollowed = g_ptr_array_new();
    Node *first = decoded_node(graph, module, address, unfollowed);
    while (unfollowed->len > 0) {
        const Node *node = g_ptr_array_steal_index_fast(unfollowed, unfollowed->len - 1);
        FOR_EACH (Edge, edge, node->edges)
            if (!edge->is_call && edge->target && !edge->node)
                edge->node = decoded_node(graph, module, edge->target, unfollowed);
    }
    return first;
}

void graph_expand(CallGraph *graph, GraphObject *module, Node *node)
{
    FOR_EACH (Edge, edge, node->is_expanded ? NULL : node->edges) {
        if (edge->is_call && edge->import)
            want_import(graph, edge->import);
        else if (edge->is_call && edge->target && !edge->node)
            edge->node = graph_node(graph, module, edge->target);
    }
    node->is_expanded = true;
}

typedef struct {
    CallGraph *graph;
    const Sieve *sieve;
    GHashTable *wanted; /* name to Import */
    const GPtrArray *names;
} Binding;

static int compare_definitions(const void *left, const void *right)
{
    const Node *a = *(const Node *const *)left, *b = *(const Node *const *)right;
    return (int)a->object->index - (int)b->object->index;
}

static void bind_exports(Reader *reader, const Object *object, void *data)
{
    const Binding *binding = data;
    CallGraph *graph = binding->graph;
    if (!resolver_settings(graph->resolver)->plain && !reader_may_export(reader, binding->names))
        return;
    GraphObject *module = graph_module(graph, object, reader);
    g_autoptr(GArray) symbols = reader_exports(reader, binding->sieve);
    FOR_EACH (const Symbol, symbol, symbols) {
        Import *import = g_hash_table_lookup(binding->wanted, symbol->name);
        if (!import || !symbol->in_code)
            continue;
        Node *node = symbol->is_resolver ? ifunc_node(module, symbol->address)
                                         : graph_node(graph, module, symbol->address);
        pthread_mutex_lock(&graph->lock);
        g_ptr_array_add(import->nodes, node);
        g_ptr_array_sort(import->nodes, compare_definitions);
        pthread_mutex_unlock(&graph->lock);
    }
}

void graph_bind_imports(CallGraph *graph)
{
    while (graph->new_imports->len > 0) {
        g_autoptr(Sieve) sieve = sieve_new();
        g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        FOR_EACH (Import, import, graph->new_imports) {
            g_ptr_array_add(names, import->name);
            sieve_add_leading(sieve, import->name, NULL);
            g_hash_table_insert(wanted, import->name, import);
        }
        sieve_seal(sieve);
        g_ptr_array_set_size(graph->new_imports, 0);
        resolver_round(graph->resolver, NULL, bind_exports,
                       &(Binding){graph, sieve, wanted, names});
    }
}
