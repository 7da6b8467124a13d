/* Finds what could put a frame above a function that does not call it. */
#include "links.h"

/* ---- What the called frame's code allows ---- */

typedef struct {
    const Lookup *lookup;
    bool asks_about_pointers;

    bool lacks_unwind;      /* below it the unwinder may skip frames */
    bool pointer_may_reach; /* known only if that was asked */
    bool precedes_function; /* one that a signal may find at its first byte, and name after this */
    bool holds_trampoline;  /* the frame below a signal handler lies in this object */
} Target;

static Target of_function(Code *code, const Symbol *symbol, bool about_pointers)
{
    Bounds bounds = {symbol->address, symbol->address + symbol->size}, next;
    code_find_bounds(code, symbol->address, &bounds);
    return (Target){
        .lacks_unwind = !code_has_unwind_entry(code, symbol->address),
        .pointer_may_reach = about_pointers && code_pointer_may_reach(code, bounds),
        .precedes_function =
            code_find_bounds(code, bounds.end, &next) && !code_opens_frame(code, next),
    };
}

static Target of_object(GraphObject *module)
{
    /* The end of "mov $15, %rax" and "syscall", which return from a signal on x86-64. */
    static const uint8_t sigreturn[] = {0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    if (!module->is_surveyed) {
        g_autoptr(GArray) functions = code_all_functions(module->code, UINT_MAX);
        module->is_surveyed = true;
        module->lacks_unwind = !functions;
        module->holds_trampoline =
            reader_code_may_hold(module->reader, sigreturn, sizeof sigreturn);
    }
    return (Target){.lacks_unwind = module->lacks_unwind,
                    .pointer_may_reach = true,
                    .precedes_function = true,
                    .holds_trampoline = module->holds_trampoline};
}

static void add_match(CallGraph *graph, GraphObject *module, const Symbol *symbol, void *data)
{
    Target *target = data;
    if (symbol && !symbol_is_frame_of(symbol, target->lookup))
        return;
    Target found =
        symbol ? of_function(module->code, symbol, target->asks_about_pointers) : of_object(module);
    pthread_mutex_lock(&graph->lock);
    target->lacks_unwind |= found.lacks_unwind;
    target->pointer_may_reach |= found.pointer_may_reach;
    target->precedes_function |= found.precedes_function;
    target->holds_trampoline |= found.holds_trampoline;
    pthread_mutex_unlock(&graph->lock);
}

static bool goes_through_pointer(const Pair *pair)
{
    return pair->caller->uses_pointer || pair->may_be_hooked;
}

/* A table from the Lookup of each callee to its Target. The caller frees. */
static GHashTable *find_targets(CallGraph *graph, const GArray *pairs)
{
    GHashTable *by_lookup = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    FOR_EACH (const Pair, pair, pairs) {
        Target *target = g_hash_table_lookup(by_lookup, pair->callee);
        if (!target) {
            target = g_memdup2(&(Target){pair->callee}, sizeof *target);
            g_hash_table_insert(by_lookup, (void *)pair->callee, target);
            g_ptr_array_add(targets, target);
        }
        target->asks_about_pointers |= goes_through_pointer(pair);
    }
    graph_round_of_matches(graph, targets, add_match);
    return by_lookup;
}

/* ---- Signals and inlining ---- */

typedef enum {
    TRAMPOLINE_NO,
    TRAMPOLINE_COVERED, /* by a wildcard, as any other frame is */
    TRAMPOLINE_NAMED,
} Trampoline;

/* May the frame be the one that lies between a signal handler and what the signal interrupted? */
static Trampoline trampoline_at(const CallGraph *graph, const RuleLinks *rule, unsigned index)
{
    const Lookup *lookup = lookup_of(rule, index);
    if (kind_of(rule, index) == FRAME_ELLIPSIS)
        return TRAMPOLINE_COVERED;
    if (index == 0 || !lookup)
        return TRAMPOLINE_NO;
    if (pattern_matches_everything(lookup->pattern))
        return TRAMPOLINE_COVERED;
    bool may_be =
        kind_of(rule, index) == FRAME_FUN && valgrind_frame_needs_no_call(lookup->pattern);
    const GArray *objects = kind_of(rule, index) == FRAME_FUN ? NULL : lookup->answer.objects;
    FOR_EACH (const unsigned, each, objects) {
        const Object *object = resolver_scope(graph->resolver)->objects->pdata[*each];
        may_be |= is_system_library(object) || object_is_static(object);
    }
    return may_be || (kind_of(rule, index) == FRAME_OBJ && lookup->answer.own_kinds)
               ? TRAMPOLINE_NAMED
               : TRAMPOLINE_NO;
}

static bool is_inlined_into_next(const CallGraph *graph, const RuleLinks *rule, unsigned index)
{
    const Caller *host = g_hash_table_lookup(graph->callers, lookup_of(rule, index + 1));
    if (!host || !names_code(rule, index))
        return false;
    const Callee *callee = caller_find_callee(host, lookup_of(rule, index)->pattern);
    return callee && callee->is_inlined;
}

static bool scope_holds_program(const Scope *scope)
{
    FOR_EACH (const Object, object, scope->objects)
        if (object->is_program)
            return true;
    return false;
}

/*
 * Valgrind looks an interrupted frame up one byte early, as if at a return address. So it may get
 * the name of the function before, and the wrong rule for finding its caller.
 */
static bool may_be_interrupted(CallGraph *graph, const Pair *pair, const Target *target)
{
    for (unsigned above = pair->index - 1; above-- > 0;) {
        Trampoline trampoline = trampoline_at(graph, pair->rule, above);
        if (trampoline == TRAMPOLINE_NAMED)
            return !scope_holds_program(resolver_scope(graph->resolver)) ||
                   graph_may_handle_signals(graph);
        if (trampoline == TRAMPOLINE_COVERED)
            return target->precedes_function && graph_may_handle_signals(graph);
        if (!is_inlined_into_next(graph, pair->rule, above))
            break;
    }
    return false;
}

static bool may_be_inlined_in_object(CallGraph *graph, const Pair *pair)
{
    if (!caller_is_object(pair->caller) || pair->callee->sees & SEES_OBJ)
        return false;
    const Caller *callee = graph_caller(graph, pair->callee);
    FOR_EACH (const Body, body, callee->bodies)
        if (answer_holds(&pair->caller->lookup->answer, body->node->object))
            return true;
    return callee->doubt != NULL;
}

/* Valgrind fetches debug files unasked, and then shows inlined calls that the code does not. */
static bool may_gain_frames(const CallGraph *graph, const Pair *pair)
{
    const Scope *scope = resolver_scope(graph->resolver);
    const GArray *hosts = pair->caller->lookup->answer.objects;
    FOR_EACH (const unsigned, index, hosts)
        if (object_may_get_debug_file(scope, scope->objects->pdata[*index]))
            return true;
    return false;
}

static const Object *host_without_dwarf(const Pair *pair)
{
    const GArray *bodies = pair->caller->bodies;
    for (unsigned i = 0; pair->callee->sees & SEES_FUN && i < bodies->len; i++) {
        const Object *host = g_array_index(bodies, Body, i).node->object;
        if (!host->has_dwarf && answer_holds(&pair->callee->answer, host))
            return host;
    }
    return NULL;
}

void find_other_ways(CallGraph *graph, GArray *pairs)
{
    g_autoptr(GPtrArray) direct = g_ptr_array_new();
    FOR_EACH (Pair, pair, pairs)
        if (!pair->caller->uses_pointer && pair->caller->makes_call)
            g_ptr_array_add(direct, pair);
    find_hooks(graph, direct);

    g_autoptr(GHashTable) targets = find_targets(graph, pairs);
    FOR_EACH (const Pair, pair, pairs) {
        const Target *target = g_hash_table_lookup(targets, pair->callee);
        bool may_be_reached = target->pointer_may_reach || pair->callee->answer.own_kinds;
        if (target->lacks_unwind || target->holds_trampoline ||
            (goes_through_pointer(pair) && may_be_reached) ||
            may_be_inlined_in_object(graph, pair) || may_be_interrupted(graph, pair, target) ||
            may_gain_frames(graph, pair) || resolver_gap(graph->resolver, pair->callee)) {
            calling_frame(pair)->link = LINK_UNSURE;
            continue;
        }
        calling_frame(pair)->rules_out_pointers = goes_through_pointer(pair);
        calling_frame(pair)->hides_inlining = host_without_dwarf(pair);
    }
}
