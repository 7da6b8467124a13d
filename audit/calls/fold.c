/* From the code that bears a name to the frames that can stand directly above it. */
#include "callers.h"

#include <string.h>

static int compare_callees(const void *a, const void *b)
{
    return strcmp((*(const Callee *const *)a)->name, (*(const Callee *const *)b)->name);
}

GPtrArray *calls_shown(const Calls *calls)
{
    GPtrArray *shown = g_ptr_array_new();
    FOR_EACH_VALUE (Callee, callee, calls->callees)
        if (callee->is_shown)
            g_ptr_array_add(shown, callee);
    g_ptr_array_sort(shown, compare_callees);
    return shown;
}

static const Callee *better_callee(const Callee *one, const Callee *other)
{
    if (!one || !other)
        return one ?: other;
    if (one->is_shown != other->is_shown)
        return one->is_shown ? one : other;
    return strcmp(one->name, other->name) <= 0 ? one : other;
}

static const Callee *find_callee(GHashTable *callees, Pattern pattern)
{
    if (!strpbrk(pattern.text, "*?"))
        return g_hash_table_lookup(callees, pattern.text);
    const Callee *best = NULL;
    FOR_EACH_ENTRY (const char, name, const Callee, callee, callees)
        if (pattern_matches(pattern, name, NULL))
            best = better_callee(best, callee);
    return best;
}

const Callee *caller_find_callee(const Caller *caller, Pattern pattern)
{
    return better_callee(find_callee(caller->calls.callees, pattern),
                         find_callee(caller->replacements, pattern));
}

typedef struct {
    const CallGraph *graph;
    Caller *caller;
    GHashTable *seen;           /* Node * and Import * */
    GPtrArray *pending;         /* Node * */
    const char *inlined_caller; /* makes the call that is being followed; may be NULL */
} Fold;

/* Of several, the first in the alphabet stays, so that the order of the nodes does not show. */
static void add_doubt(Caller *caller, const Node *node, const char *why, bool is_pointer)
{
    char *doubt = node ? g_strdup_printf("%s: %s", node_label(node), why) : g_strdup(why);
    caller->uses_pointer |= is_pointer;
    caller->is_open |= !is_pointer;
    if (caller->calls.doubt && strcmp(caller->calls.doubt, doubt) <= 0) {
        g_free(doubt);
        return;
    }
    g_free(caller->calls.doubt);
    caller->calls.doubt = doubt;
}

static bool is_redirected(const CallGraph *graph, const char *name)
{
    const GPtrArray *redirected = resolver_redirected(graph->resolver);
    FOR_EACH (const char, glob, redirected) {
        if (pattern_matches((Pattern){PATTERN_GLOB, glob}, name, NULL) ||
            (g_str_has_prefix(name, glob) && name[strlen(glob)] == '@'))
            return true;
    }
    return false;
}

static Callee *add_callee(const Fold *fold, const char *name, const Object *object, bool is_shown)
{
    GHashTable *callees = fold->caller->calls.callees;
    Callee *callee = g_hash_table_lookup(callees, name);
    if (!callee) {
        callee = g_memdup2(&(Callee){name, object}, sizeof *callee);
        g_hash_table_insert(callees, (char *)name, callee);
    }
    object_keep_first(&callee->object, object);
    callee->is_shown |= is_shown && !fold->inlined_caller;
    callee->inlined_caller = callee->inlined_caller ?: fold->inlined_caller;
    return callee;
}

static void add_function(const Fold *fold, const char *name, const Object *object, bool is_shown)
{
    Caller *caller = fold->caller;
    const Callee *callee = add_callee(fold, name, object, is_shown);
    if (is_redirected(fold->graph, name))
        add_doubt(caller, NULL, "the program has Valgrind wrap or replace one of its callees",
                  false);
    const Replacement *replacement = valgrind_replacement(name);
    caller->has_any_replacement |= replacement && !replacement->shown;
    FOR_EACH (char, shown, replacement ? replacement->shown : NULL) {
        const Callee *known = g_hash_table_lookup(caller->replacements, shown);
        g_hash_table_insert(caller->replacements, shown, (void *)better_callee(known, callee));
    }
}

static void enter(const Fold *fold, Node *node)
{
    if (g_hash_table_add(fold->seen, node))
        g_ptr_array_add(fold->pending, node);
}

static void follow_import(const Fold *fold, const Node *from, Import *import)
{
    Caller *caller = fold->caller;
    bool is_bound = false;
    if (g_hash_table_add(fold->seen, import))
        g_ptr_array_add(caller->imports, import);
    FOR_EACH (Node, node, import->nodes) {
        if (!node_may_serve(node, from))
            continue;
        is_bound = true;
        enter(fold, node);
        if (node->is_ifunc)
            add_function(fold, import->name, node->object, true);
        /* What the IFUNC chooses may be an alias of a replaced function, or jump to one. */
        caller->has_any_replacement |= node->is_ifunc && !valgrind_replacement(import->name);
    }
    if (!is_bound) {
        g_autofree char *why = g_strdup_printf("no audited object defines %s", import->name);
        add_doubt(caller, from, why, true);
        caller->calls.is_indirect = true;
    }
}

static void follow(const Fold *fold, const Node *from, const Edge *edge)
{
    if (edge->import) {
        follow_import(fold, from, edge->import);
    } else if (edge->node) {
        fold->caller->has_any_replacement |= edge->node->is_ifunc;
        enter(fold, edge->node);
    } else {
        add_doubt(fold->caller, from,
                  edge->is_call ? "it calls through a pointer" : "it jumps through a pointer",
                  true);
        fold->caller->calls.is_indirect |= edge->is_call;
    }
}

/* Every version replaces all of the C++ library's new and delete, so their jumps are never made. */
static bool is_replaced_operator(const Node *node)
{
    return is_system_library(node->object) && g_str_has_prefix(node_label(node), "_Z") &&
           valgrind_replacement(node_label(node));
}

/* A function that ends in a jump leaves its frame to the one that it jumps to. */
static void drain(const Fold *fold)
{
    Caller *caller = fold->caller;
    while (fold->pending->len > 0) {
        Node *node = g_ptr_array_steal_index_fast(fold->pending, fold->pending->len - 1);
        index_set_add(&caller->callee_objects, node->object->index);
        if (node->is_ifunc && is_system_library(node->object))
            index_set_add(&caller->ifunc_objects, node->object->index);
        else if (node->is_ifunc || node->doubt)
            add_doubt(caller, node, node->doubt ?: "an IFUNC chooses the function", node->is_ifunc);
        if (!node->is_stub && !node->is_ifunc) {
            g_ptr_array_add(caller->frames, node);
            if (!node_name(node))
                object_keep_first(&caller->calls.hides_callee, node->object);
        }
        for (unsigned i = 0; i < node->names->len; i++)
            add_function(fold, node->names->pdata[i], node->object, i == 0);
        FOR_EACH (const Edge, edge, is_replaced_operator(node) ? NULL : node->edges)
            if (!edge->is_call)
                follow(fold, node, edge);
    }
}

/* Valgrind shows every inlined call at an address, or none. */
static void fold_inlined(const Fold *fold, const Body *body)
{
    const Node *node = body->node;
    for (unsigned i = node_first_stretch(node, body->bounds.start); i < node->stretches->len; i++) {
        const Stretch *stretch = &g_array_index(node->stretches, Stretch, i);
        if (stretch->bounds.start >= body->bounds.end)
            break;
        unsigned count = 0;
        const InlinedCall *calls = node_inlined_below(node, stretch, body->depth, &count);
        for (unsigned n = 0; n < count && (stretch->is_mixed || calls[n].depth == calls->depth);
             n++)
            if (*calls[n].name)
                add_callee(fold, calls[n].name, node->object, true)->is_inlined = true;
        if (count > 0)
            index_set_add(&fold->caller->callee_objects, node->object->index);
    }
}

static void fold_calls(Fold *fold, const Body *body, bool in_inlined)
{
    const Node *node = body->node;
    for (unsigned i = node_first_edge(node, body->bounds.start); i < node->edges->len; i++) {
        const Edge *edge = &g_array_index(node->edges, Edge, i);
        if (edge->site >= body->bounds.end)
            break;
        fold->caller->makes_call |= edge->is_call;
        /* What other callers have made known of the node must not show. */
        const Stretch *stretch =
            fold->caller->inlining != INLINING_NONE ? node_stretch_at(node, edge->site) : NULL;
        unsigned count = 0;
        const InlinedCall *inner = node_inlined_below(node, stretch, body->depth, &count);
        if (!edge->is_call || in_inlined != (count > 0) ||
            (in_inlined && body->depth != DEPTH_OF_FUNCTION && stretch && !stretch->is_mixed))
            continue;
        fold->inlined_caller = in_inlined ? inner->name : NULL;
        follow(fold, node, edge);
        drain(fold);
    }
}

static void forget(Caller *caller)
{
    g_hash_table_remove_all(caller->replacements);
    g_hash_table_remove_all(caller->calls.callees);
    g_free(caller->calls.doubt);
    caller->calls = (Calls){caller->calls.callees};
    g_ptr_array_set_size(caller->frames, 0);
    g_ptr_array_set_size(caller->imports, 0);
}

void caller_fold(const CallGraph *graph, Caller *caller)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    Fold fold = {graph, caller, seen, pending};
    forget(caller);
    if (caller->doubt || caller->is_partial) {
        add_doubt(caller, NULL, caller->doubt ?: "it may call through a pointer", !caller->doubt);
        caller->calls.is_indirect = true;
    }
    FOR_EACH (const Body, body, caller->bodies) {
        if (body->node->doubt) {
            add_doubt(caller, body->node, body->node->doubt, false);
            caller->calls.is_indirect = true;
        }
        if (body->node->stretches && caller->inlining != INLINING_NONE)
            fold_inlined(&fold, body);
        fold_calls(&fold, body, false);
    }
    FOR_EACH (const Body, each, caller->bodies)
        fold_calls(&fold, each, true);
}
