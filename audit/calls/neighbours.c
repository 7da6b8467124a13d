/* Finds for neighbouring frames of Valgrind rules whether one can stand above the other. */
#include "links.h"

#include <string.h>

typedef struct {
    RuleLinks *rule;
    unsigned index; /* of the calling frame */
    const Lookup *callee;
    Caller *caller;
    HookQuery hook;
    bool through_pointer; /* the caller has one, or a hook, that might lead to the callee */
} Pair;

static FrameLink *calling_frame(const Pair *pair)
{
    return &pair->rule->frames[pair->index];
}

/* The signal trampoline is in the C library, and the lazy binder in the loader. */
static bool matches_system_object(const CallGraph *graph, const Lookup *lookup)
{
    return lookup->answer.own_kinds || set_holds_system_library(graph, lookup->answer.objects);
}

bool caller_calls(const Caller *caller, const Lookup *callee, bool is_shown)
{
    if (callee->sees & SEES_OBJ)
        return index_sets_meet(callee->answer.objects, caller->callee_objects);
    const Callee *found = caller_find_callee(caller, callee->pattern);
    return found && (found->is_shown || !is_shown);
}

/* Valgrind's own code is not in scope, and which name a replacement goes by is up to its build. */
static bool may_meet_in_valgrind(const Caller *caller, const Lookup *callee)
{
    unsigned open_kinds =
        1U << OWN_OTHER | (caller->has_any_replacement ? 1U << OWN_REPLACEMENT : 0);
    if (caller->lookup->answer.own_kinds)
        return callee->answer.own_kinds || replacements_may_call(callee->pattern);
    return callee->answer.own_kinds & open_kinds;
}

/* LINK_CANNOT here is only what the caller's code shows. */
static Link link_by_calls(const CallGraph *graph, const Caller *caller, const Lookup *callee)
{
    const Answer *answer = &callee->answer;
    bool is_object = callee->sees & SEES_OBJ;
    if (answer->count == 0)
        return LINK_UNSURE;
    if (caller_calls(caller, callee, false))
        return LINK_CAN;
    /* The C library's IFUNCs choose among its internal functions, which jump to one another. */
    bool may_be_chosen = index_sets_meet(caller->ifunc_objects, answer->objects) &&
                         (!answer->is_exported || strchr("_*?", *callee->pattern.text));
    /* The start-up code that is left out of an object's functions calls this one. */
    bool may_be_within = caller_is_object(caller) &&
                         (index_sets_meet(caller->lookup->answer.objects, answer->objects) ||
                          pattern_matches(callee->pattern, "__cxa_finalize", NULL));
    if (caller->is_open || may_be_chosen || may_be_within || may_meet_in_valgrind(caller, callee) ||
        (caller->uses_pointer && (is_object || answer->is_exported || answer->own_kinds)) ||
        (is_object ? matches_system_object(graph, callee)
                   : valgrind_frame_needs_no_call(callee->pattern)) ||
        resolver_gap(graph->resolver, caller->lookup) || resolver_gap(graph->resolver, callee))
        return LINK_UNSURE;
    return LINK_CANNOT;
}

static void resolve_callers(CallGraph *graph, const GArray *pairs, Inlining inlining)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    FOR_EACH (const Pair, pair, pairs) {
        g_ptr_array_add(callers, pair->caller);
        /* It may be inlined into the calling object, and a path may end where it is inlined. */
        if (inlining == INLINING_ANYWHERE && pair->callee->sees & SEES_FUN &&
            (caller_is_object(pair->caller) || !pair->callee->answer.own_kinds))
            g_ptr_array_add(callers, graph_caller(graph, pair->callee));
    }
    callers_resolve(graph, callers, inlining);
}

/* Sets the links, and leaves in `pairs` those that cannot be. `possible` takes those that can. */
static void sort_out(const CallGraph *graph, GArray *pairs, GArray *possible)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        FrameLink *frame = calling_frame(&pair);
        frame->calls =
            caller_is_object(pair.caller) && pair.caller->is_partial ? NULL : &pair.caller->calls;
        frame->link = link_by_calls(graph, pair.caller, pair.callee);
        if (frame->link == LINK_CANNOT)
            g_array_index(pairs, Pair, kept++) = pair;
        /* The C library's DWARF is large, and is installed on one machine and not on the next. */
        else if (frame->link == LINK_CAN && pair.callee->sees & SEES_FUN &&
                 !set_holds_system_library(graph, pair.caller->lookup->answer.objects))
            g_array_append_val(possible, pair);
    }
    g_array_set_size(pairs, kept);
}

/* ---- What else could make them neighbours ---- */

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

static void doubt_impossible(CallGraph *graph, GArray *pairs)
{
    g_autoptr(GPtrArray) hooks = g_ptr_array_new();
    FOR_EACH (Pair, pair, pairs) {
        pair->hook.caller = pair->caller;
        pair->hook.callee = pair->callee;
        if (!pair->caller->uses_pointer && pair->caller->imports->len > 0)
            g_ptr_array_add(hooks, &pair->hook);
    }
    graph_find_hooks(graph, hooks);

    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    FOR_EACH (Pair, pair, pairs) {
        pair->through_pointer = pair->caller->uses_pointer || pair->hook.may_be_hooked;
        Target *target = graph_ask_target(graph, pair->callee, pair->through_pointer);
        if (target)
            g_ptr_array_add(targets, target);
    }
    targets_resolve(graph, targets);

    FOR_EACH (const Pair, pair, pairs) {
        const Target *target = g_hash_table_lookup(graph->targets, pair->callee);
        bool may_be_reached = target->pointer_may_reach || pair->callee->answer.own_kinds;
        if (target->lacks_unwind || target->holds_trampoline ||
            (pair->through_pointer && may_be_reached) || may_be_inlined_in_object(graph, pair) ||
            may_be_interrupted(graph, pair, target) || may_gain_frames(graph, pair) ||
            resolver_gap(graph->resolver, pair->callee)) {
            calling_frame(pair)->link = LINK_UNSURE;
            continue;
        }
        calling_frame(pair)->rules_out_pointers = pair->through_pointer;
        calling_frame(pair)->hides_inlining = host_without_dwarf(pair);
    }
}

static void find_inlined_between(CallGraph *graph, const GArray *possible)
{
    resolve_callers(graph, possible, INLINING_WITHIN);
    FOR_EACH (const Pair, pair, possible) {
        const Callee *callee = caller_find_callee(pair->caller, pair->callee->pattern);
        if (callee && !callee->is_shown)
            calling_frame(pair)->inlined_between = callee->inlined_caller;
    }
}

static void add_pairs(CallGraph *graph, RuleLinks *rule, GArray *pairs, GArray **witnesses)
{
    bool is_whole = has_all_matches(rule);
    /* After a jump to nowhere, the function that made it may be missing from the stack. */
    unsigned first = strcmp(rule->resolution->rule->type, "Jump") == 0 ? 2 : 1;
    for (unsigned index = first, depth = trusted_depth(rule); index < depth; index++) {
        bool is_witness = !has_match(rule, index - 1) && kind_of(rule, index) == FRAME_FUN;
        if (!names_code(rule, index) || !has_match(rule, index) || !names_code(rule, index - 1) ||
            !(is_whole || is_witness))
            continue;
        Pair pair = {rule, index, lookup_of(rule, index - 1),
                     graph_caller(graph, lookup_of(rule, index))};
        g_array_append_val(pairs, pair);
        if (is_witness)
            index_set_add_all(witnesses, lookup_of(rule, index)->answer.objects);
    }
}

void find_neighbours(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) witnesses = NULL; /* the objects that would call a frame without a match */
    g_autoptr(GArray) pairs = ARRAY_OF(Pair, NULL);
    g_autoptr(GArray) possible = ARRAY_OF(Pair, NULL);
    for (unsigned i = 0; i < links->count; i++)
        add_pairs(graph, &links->rules[i], pairs, &witnesses);
    resolver_measure_dwarf(graph->resolver, witnesses);
    /* Symbols alone settle most pairs, and DWARF is searched by name only for the rest. */
    resolve_callers(graph, pairs, INLINING_NONE);
    sort_out(graph, pairs, possible);
    resolve_callers(graph, pairs, INLINING_ANYWHERE);
    sort_out(graph, pairs, possible);
    find_inlined_between(graph, possible);
    doubt_impossible(graph, pairs);
}
