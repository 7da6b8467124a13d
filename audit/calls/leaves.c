/* A function that makes no call is on no leak's stack, unless a signal interrupts it. */
#include "links.h"

#include "audit/names.h"

#include <string.h>

typedef struct {
    const Lookup *lookup;
    RuleLinks *rule;
    unsigned index;
    bool may_call, ends_in_jump;
    bool has_function;
    bool precedes_pointer; /* a stray pointer to the next function would bear its name */
} LeafSuspect;

/* For a sanitizer an inlined call is a match too, but one whose code is not looked into. */
static bool matches_only_functions(const Lookup *lookup)
{
    const Answer *answer = &lookup->answer;
    FOR_EACH (const HitGroup, group, answer->groups) {
        HitKind kind = group->kind;
        if (kind != HIT_FUNCTION &&
            !(lookup->sees & SEES_FUN && (kind == HIT_INLINED || kind == HIT_SHADOWED)))
            return false;
    }
    return answer->count > 0 && !answer->own_kinds;
}

static void keep_suspects(const CallGraph *graph, GPtrArray *suspects)
{
    for (unsigned i = suspects->len; i-- > 0;) {
        const LeafSuspect *suspect = suspects->pdata[i];
        if (suspect->may_call || !matches_only_functions(suspect->lookup) ||
            resolver_gap(graph->resolver, suspect->lookup))
            g_ptr_array_remove_index_fast(suspects, i);
    }
}

static bool body_jumps(const Body *body)
{
    unsigned end = node_first_edge(body->node, body->bounds.end);
    for (unsigned i = node_first_edge(body->node, body->bounds.start); i < end; i++)
        if (!g_array_index(body->node->edges, Edge, i).is_call)
            return true;
    return false;
}

/* ---- A look at one match clears nearly every frame ---- */

/* The name of what a call leads to, if that is known without following it; else "". */
static const char *name_called(Code *code, const Edge *edge)
{
    Branch jump;
    if (edge->import || !edge->target)
        return edge->import ? edge->import->name : "";
    if (code_read_stub(code, edge->target, &jump))
        return jump.import ?: "";
    g_autoptr(GArray) symbols = code_symbols_at(code, edge->target);
    return symbols->len > 0 ? g_array_index(symbols, Symbol, 0).name : "";
}

/* ASan puts calls of its own into every function that touches memory. */
static bool calls_more_than_checks(Code *code, const Node *node)
{
    FOR_EACH (const Edge, edge, node->edges)
        if (edge->is_call && !function_is_asan_check(name_called(code, edge)))
            return true;
    return node->doubt != NULL;
}

static void try_examples(CallGraph *graph, GraphObject *module, void *suspects)
{
    FOR_EACH (LeafSuspect, suspect, (GPtrArray *)suspects) {
        const Hit *hit = answer_example(&suspect->lookup->answer, NULL);
        if (hit->object == module->object && hit->size > 0)
            suspect->may_call =
                code_may_call(module->code, (Bounds){hit->address, hit->address + hit->size}) &&
                (suspect->lookup->sees & SEES_FUN ||
                 calls_more_than_checks(module->code, graph_node(graph, module, hit->address)));
    }
}

static void clear_by_examples(CallGraph *graph, GPtrArray *suspects)
{
    g_autoptr(GArray) holders = NULL;
    FOR_EACH (const LeafSuspect, suspect, suspects)
        index_set_add(&holders, answer_example(&suspect->lookup->answer, NULL)->object->index);
    graph_round(graph, holders, try_examples, suspects);
    keep_suspects(graph, suspects);
}

/* ---- Valgrind's frames ---- */

static void examine_frames(CallGraph *graph, GPtrArray *suspects)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    FOR_EACH (const LeafSuspect, suspect, suspects)
        g_ptr_array_add(callers, graph_caller(graph, suspect->lookup));
    callers_resolve(graph, callers, INLINING_ANYWHERE);
    g_autoptr(GArray) holders = NULL;
    FOR_EACH (const Caller, caller, callers)
        FOR_EACH (const Body, body, caller->bodies)
            index_set_add(&holders, body->node->object->index);
    g_autoptr(GArray) requesters = objects_with_requests(graph, holders);
    FOR_EACH (LeafSuspect, suspect, suspects) {
        const Caller *caller = graph_caller(graph, suspect->lookup);
        suspect->has_function = caller->bodies->len > 0;
        suspect->may_call = caller->makes_call || caller->is_open;
        FOR_EACH (const Body, body, caller->bodies) {
            suspect->may_call |= index_set_holds(requesters, body->node->object->index);
            suspect->ends_in_jump |= body_jumps(body);
        }
    }
}

/* ---- A sanitizer's patterns ---- */

/* DWARF gives a clone or a C++ function a name that its symbol merely holds. */
static bool may_bear_name(const Lookup *lookup, const char *symbol)
{
    const char *shown = NULL;
    g_auto(Spellings) spellings = {symbol};
    bool holds_tokens = name_is_mangled(symbol) || strchr(symbol, '.');
    for (char **token = lookup->tokens; *token; token++)
        holds_tokens &= strstr(symbol, *token) != NULL;
    return holds_tokens || spellings_match(&spellings, lookup->pattern, &shown);
}

/* The fast unwinder may take a pointer for a return address. Only start-up code holds main's. */
static bool precedes_pointer(Code *code, uint64_t end)
{
    g_autoptr(GArray) next = code_symbols_at(code, end);
    return next->len > 0 && strcmp(g_array_index(next, Symbol, 0).name, "main") != 0 &&
           code_address_may_be_taken(code, end);
}

static void examine_symbol(CallGraph *graph, GraphObject *module, const Symbol *symbol, void *data)
{
    LeafSuspect *suspect = data;
    if (!symbol->in_code || !may_bear_name(suspect->lookup, symbol->name))
        return;
    Bounds bounds = {symbol->address, symbol->address + symbol->size};
    Node *node = symbol->size > 0 ? graph_node(graph, module, symbol->address) : NULL;
    bool may_call = !node || calls_more_than_checks(module->code, node);
    bool precedes = !may_call && precedes_pointer(module->code, bounds.end);
    pthread_mutex_lock(&graph->lock);
    suspect->has_function = true;
    suspect->may_call |= may_call;
    suspect->ends_in_jump |= node && body_jumps(&(Body){node, node->bounds});
    suspect->precedes_pointer |= precedes;
    pthread_mutex_unlock(&graph->lock);
}

static void examine_patterns(CallGraph *graph, GPtrArray *suspects)
{
    FOR_EACH (LeafSuspect, suspect, suspects)
        suspect->lookup = resolver_ask_all(graph->resolver, suspect->lookup);
    resolver_run(graph->resolver);
    keep_suspects(graph, suspects);
    graph_round_of_matches(graph, suspects, examine_symbol);
}

static void find_leaves_of_kind(CallGraph *graph, const Links *links, FrameKind kind)
{
    g_autoptr(GPtrArray) suspects = g_ptr_array_new_with_free_func(g_free);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        if (!rule_is_leak(rule->resolution->rule) || !has_all_matches(rule))
            continue;
        /* Valgrind's top frame is in the allocator itself. */
        for (unsigned i = kind == FRAME_FUN, depth = trusted_depth(rule); i < depth; i++)
            if (kind_of(rule, i) == kind && lookup_of(rule, i) &&
                rule->frames[i].link == LINK_UNSURE)
                g_ptr_array_add(suspects, g_memdup2(&(LeafSuspect){lookup_of(rule, i), rule, i},
                                                    sizeof(LeafSuspect)));
    }
    keep_suspects(graph, suspects);
    clear_by_examples(graph, suspects);
    (kind == FRAME_FUN ? examine_frames : examine_patterns)(graph, suspects);
    FOR_EACH (const LeafSuspect, suspect, suspects) {
        if (suspect->may_call || !suspect->has_function)
            continue;
        suspect->rule->frames[suspect->index].makes_no_call = true;
        suspect->rule->frames[suspect->index].ends_in_jump = suspect->ends_in_jump;
        suspect->rule->may_be_interrupted |=
            suspect->precedes_pointer || graph_may_handle_signals(graph);
    }
}

void find_leaves(CallGraph *graph, const Links *links)
{
    find_leaves_of_kind(graph, links, FRAME_FUN);
    /* Of libraries alone it cannot be told what signals their programs handle. */
    if (resolver_settings(graph->resolver)->complete ||
        resolver_scope(graph->resolver)->request.bins)
        find_leaves_of_kind(graph, links, FRAME_PATTERN);
}
