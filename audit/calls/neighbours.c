/* Finds for neighbouring frames of Valgrind rules whether one can stand above the other. */
#include "links.h"

#include <string.h>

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
    find_other_ways(graph, pairs);
}
