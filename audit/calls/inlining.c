/* Adds what DWARF knows: where callers are inlined, and what is inlined into a function. */
#include "callers.h"

#include <string.h>

/* ---- Where callers are inlined ---- */

typedef struct {
    CallGraph *graph;
    GraphObject *module;
    const Sieve *sieve;
    GHashTable *callers_of; /* a name, by its address, to a GPtrArray of the Callers that match */
    GPtrArray *candidates;  /* Caller * */
} HostSearch;

static const GPtrArray *callers_named(const HostSearch *search, const char *name)
{
    GPtrArray *callers = g_hash_table_lookup(search->callers_of, name);
    if (callers)
        return callers;
    callers = g_ptr_array_new();
    sieve_items(search->sieve, name, callers);
    for (unsigned i = callers->len; i-- > 0;)
        if (!pattern_matches(((const Caller *)callers->pdata[i])->lookup->pattern, name, NULL))
            g_ptr_array_remove_index_fast(callers, i);
    g_hash_table_insert(search->callers_of, (void *)name, callers);
    return callers;
}

static void add_host(const HostSearch *search, const InlinedRange *range, uint64_t address)
{
    const GPtrArray *callers = callers_named(search, range->name);
    Node *node = graph_node(search->graph, search->module, address);
    Body body = {node, bounds_shared(range->bounds, node->bounds), (int)range->depth};
    FOR_EACH (Caller, caller, callers)
        caller_add_body(search->graph, search->module, caller, body);
}

/* A call that is inlined into a dropped function may be laid over several others. */
static void add_hosts(const GArray *ranges, void *data)
{
    const HostSearch *search = data;
    FOR_EACH (const InlinedRange, range, ranges) {
        if (callers_named(search, range->name)->len == 0)
            continue;
        g_autoptr(GArray) hosts = code_symbols_in(search->module->code, range->bounds);
        FOR_EACH (const Symbol, symbol, hosts)
            add_host(search, range, symbol->address);
        if (hosts->len == 0 && !range->is_dropped)
            add_host(search, range, range->bounds.start);
    }
}

/* A name may be the end of a longer text. */
static bool may_end_in_caller(const char *text, void *data)
{
    const HostSearch *search = data;
    FOR_EACH (const Caller, caller, sieve_items(search->sieve, text, search->candidates)) {
        g_autofree char *loose = g_strconcat("*", caller->lookup->pattern.text, NULL);
        if (pattern_matches((Pattern){PATTERN_GLOB, loose}, text, NULL))
            return true;
    }
    return false;
}

/* The candidates are still those of the text that `name` is the end of. */
static bool is_caller(const char *name, void *data)
{
    FOR_EACH (const Caller, caller, ((const HostSearch *)data)->candidates)
        if (pattern_matches(caller->lookup->pattern, name, NULL))
            return true;
    return false;
}

static void find_hosts(CallGraph *graph, GraphObject *module, void *sieve)
{
    g_autoptr(GHashTable) callers_of = lists_by_pointer();
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    HostSearch search = {graph, module, sieve, callers_of, candidates};
    reader_each_inlining_of(
        module->reader, &(NameSearch){sieve, may_end_in_caller, &search, .is_wanted = is_caller},
        add_hosts, &search);
}

void callers_find_inlined(CallGraph *graph, const GPtrArray *callers)
{
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH (Caller, caller, callers) {
        /* Valgrind never gives an inlined call its mangled name. */
        if (!name_is_mangled(caller->lookup->pattern.text))
            sieve_add_pattern(graph, sieve, caller->lookup, caller);
    }
    sieve_seal(sieve);
    const GPtrArray *objects = resolver_scope(graph->resolver)->objects;
    g_autoptr(GArray) described = NULL;
    for (unsigned i = 0; i < objects->len && !sieve_is_empty(sieve); i++)
        if (((const Object *)objects->pdata[i])->has_dwarf)
            index_set_add(&described, i);
    graph_round(graph, described, find_hosts, sieve);
}

/* ---- What is inlined into a function ---- */

/* The part of an InlinedRange that lies in one function. */
typedef struct {
    Node *node;
    Bounds bounds;
    InlinedCall call;
    unsigned unit; /* 0 for a dropped function's */
} InlinedPiece;

typedef struct {
    GraphObject *module;
    GArray *pieces; /* InlinedPiece */
    unsigned units;
} PieceSearch;

static void add_pieces(const GArray *ranges, void *data)
{
    PieceSearch *search = data;
    Node *const *nodes = (Node *const *)search->module->pending->pdata;
    unsigned count = search->module->pending->len;
    search->units++;
    FOR_EACH (const InlinedRange, range, ranges) {
        for (unsigned n = BISECT(at, count, nodes[at]->bounds.end <= range->bounds.start);
             n < count && nodes[n]->bounds.start < range->bounds.end; n++) {
            InlinedPiece piece = {nodes[n],
                                  bounds_shared(nodes[n]->bounds, range->bounds),
                                  {g_string_chunk_insert_const(search->module->names, range->name),
                                   (int)range->depth},
                                  range->is_dropped ? 0 : search->units};
            if (piece.bounds.start < piece.bounds.end)
                g_array_append_val(search->pieces, piece);
        }
    }
}

static int compare_calls(const InlinedPiece *a, const InlinedPiece *b)
{
    return a->call.depth - b->call.depth ?: strcmp(a->call.name, b->call.name);
}

static int compare_pieces(const void *left, const void *right)
{
    const InlinedPiece *a = left, *b = right;
    return COMPARE(a->node->bounds.start, b->node->bounds.start)
               ?: COMPARE(a->bounds.start, b->bounds.start)
               ?: compare_calls(a, b) ?: COMPARE(a->unit, b->unit);
}

static void insert_by_depth(GPtrArray *chain, const InlinedPiece *piece)
{
    unsigned place = chain->len;
    while (place > 0 && compare_calls(chain->pdata[place - 1], piece) > 0)
        place--;
    g_ptr_array_insert(chain, (int)place, (void *)piece);
}

/* Each unit that holds a copy of an inline function describes it, and mostly alike. */
static void add_stretch(Node *node, Bounds bounds, const GPtrArray *chain)
{
    Stretch stretch = {bounds, node->inlined->len};
    const InlinedPiece *outermost = chain->pdata[0];
    for (unsigned i = 0; i < chain->len; i++) {
        const InlinedPiece *piece = chain->pdata[i];
        if (i > 0 && compare_calls(chain->pdata[i - 1], piece) == 0)
            continue;
        stretch.is_mixed |= piece->unit == 0 || piece->unit != outermost->unit;
        stretch.count++;
        g_array_append_val(node->inlined, piece->call);
    }
    g_array_append_val(node->stretches, stretch);
}

/* Valgrind goes by addresses and depths alone, whatever unit or function the entries lie in. */
static void sweep(Node *node, const InlinedPiece *next, const InlinedPiece *end)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (uint64_t at = 0; next < end || chain->len > 0;) {
        at = chain->len > 0 ? at : next->bounds.start;
        while (next < end && next->bounds.start == at)
            insert_by_depth(chain, next++);
        uint64_t until = next < end ? next->bounds.start : UINT64_MAX;
        FOR_EACH (const InlinedPiece, piece, chain)
            until = MIN(until, piece->bounds.end);
        add_stretch(node, (Bounds){at, until}, chain);
        at = until;
        for (unsigned i = chain->len; i-- > 0;)
            if (((const InlinedPiece *)chain->pdata[i])->bounds.end == at)
                g_ptr_array_remove_index(chain, i);
    }
}

static int compare_nodes(const void *left, const void *right)
{
    const Node *a = *(const Node *const *)left, *b = *(const Node *const *)right;
    return COMPARE(a->bounds.start, b->bounds.start);
}

static void find_stretches(CallGraph *graph, GraphObject *module, void *data G_GNUC_UNUSED)
{
    g_ptr_array_sort(module->pending, compare_nodes);
    g_autoptr(GArray) wanted = ARRAY_OF(Bounds, NULL);
    FOR_EACH (Node, node, module->pending) {
        node->stretches = ARRAY_OF(Stretch, NULL);
        node->inlined = ARRAY_OF(InlinedCall, NULL);
        g_array_append_val(wanted, node->bounds);
    }
    g_autoptr(GArray) pieces = ARRAY_OF(InlinedPiece, NULL);
    bounds_merge(wanted);
    reader_each_inlining_in(module->reader,
                            resolver_settings(graph->resolver)->plain ? NULL : wanted, add_pieces,
                            &(PieceSearch){module, pieces});
    g_array_sort(pieces, compare_pieces);
    const InlinedPiece *all = (const InlinedPiece *)pieces->data;
    for (unsigned first = 0, after = 0; first < pieces->len; first = after) {
        while (after < pieces->len && all[after].node == all[first].node)
            after++;
        sweep(all[first].node, all + first, all + after);
    }
}

void graph_add_inlining(CallGraph *graph, const GPtrArray *nodes)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    FOR_EACH (Node, node, nodes)
        if (node->object->has_dwarf && !node->stretches)
            g_ptr_array_add(unknown, node);
    graph_round_of_nodes(graph, unknown, find_stretches);
}

unsigned node_first_stretch(const Node *node, uint64_t address)
{
    return BISECT(i, node->stretches->len,
                  g_array_index(node->stretches, Stretch, i).bounds.end <= address);
}

const Stretch *node_stretch_at(const Node *node, uint64_t address)
{
    unsigned index = node->stretches ? node_first_stretch(node, address) : 0;
    if (!node->stretches || index == node->stretches->len)
        return NULL;
    const Stretch *stretch = &g_array_index(node->stretches, Stretch, index);
    return stretch->bounds.start <= address ? stretch : NULL;
}

const InlinedCall *node_inlined_below(const Node *node, const Stretch *stretch, int depth,
                                      unsigned *count)
{
    *count = stretch ? stretch->count : 0;
    const InlinedCall *calls =
        stretch ? &g_array_index(node->inlined, InlinedCall, stretch->first) : NULL;
    for (; *count > 0 && calls->depth <= depth; --*count)
        calls++;
    return calls;
}
