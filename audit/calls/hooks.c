/*
 * Libraries that hook functions: by rewriting GOT slots, as UCX, GOTCHA and plthook do, or by
 * writing a jump over a function's start. For that an object needs the means, a way to tell the
 * function, and the hook.
 */
#include "links.h"

#include <string.h>

#define MAP_OF_PROCESS "/proc/self/maps"

typedef struct {
    const GPtrArray *pairs; /* Pair * */
    const Sieve *imports;   /* of all their callers */
    Sieve *callees;         /* NULL if an import of any name may be shown as one of them */
} HookSearch;

/* What one object knows of, that a hook needs. */
typedef struct {
    const CallGraph *graph;
    GHashTable *named; /* Import *: those whose slots it can tell from others */
    bool reads_map;
} Hooker;

static void note_name(const char *text, void *data)
{
    Hooker *hooker = data;
    Import *import = g_hash_table_lookup(hooker->graph->imports, text);
    if (import)
        g_hash_table_add(hooker->named, import);
    hooker->reads_map |= g_str_equal(text, MAP_OF_PROCESS);
}

static bool imports_means(const GraphObject *module)
{
    return module->powers.locates || module->powers.may_find_objects;
}

/* Could one of the callees be its hook? Asking is far cheaper than reading its data. */
static bool may_hold_hook(const HookSearch *search, const GraphObject *module)
{
    if (!search->callees)
        return true;
    FOR_EACH (const Pair, pair, search->pairs)
        if (answer_holds(&pair->callee->answer, module->object))
            return true;
    g_autoptr(GArray) named = reader_exports(module->reader, search->callees);
    return named->len > 0;
}

static bool lies_in_program(const Caller *caller)
{
    FOR_EACH (const Body, body, caller->bodies)
        if (body->node->object->is_program)
            return true;
    return false;
}

static bool names_import_of(const Hooker *hooker, const Caller *caller)
{
    FOR_EACH (const Import, import, caller->imports)
        if (g_hash_table_contains(hooker->named, import))
            return true;
    return false;
}

/* May a frame of one of these functions, a set of names, match? */
static bool may_be_shown_as(GHashTable *functions, const Lookup *callee)
{
    if (callee->sees & SEES_OBJ)
        return g_hash_table_size(functions) > 0;
    if (!callee->answer.own_kinds && !strpbrk(callee->pattern.text, "*?"))
        return g_hash_table_contains(functions, callee->pattern.text);
    FOR_EACH_KEY (const char, name, functions) {
        const Replacement *replacement = valgrind_replacement(name);
        if (pattern_matches(callee->pattern, name, NULL) ||
            (replacement && replacement_may_match(replacement, callee->pattern)))
            return true;
    }
    return false;
}

/* Does the object hold the slots in question, or the hook? */
static bool takes_part(const Object *object, const Pair *pair)
{
    return answer_holds(&pair->caller->lookup->answer, object) ||
           index_set_holds(pair->caller->callee_objects, object->index) ||
           answer_holds(&pair->callee->answer, object);
}

/* Code that works on the loader's tables needs no help from the C library, and no names. */
static void find_hooks_by_tables(const HookSearch *search, const GraphObject *module)
{
    if (!code_refers_to_loader_tables(module->code))
        return;
    FOR_EACH (Pair, pair, search->pairs)
        if (pair->caller->imports->len > 0 && takes_part(module->object, pair))
            pair->may_be_hooked = true;
}

/* `pointers` are the names of the symbols that the object points to. */
static bool points_to_hooked(const GraphObject *module, GHashTable *pointers, const Caller *caller)
{
    FOR_EACH (const Import, import, caller->imports)
        if (g_hash_table_contains(pointers, import->name))
            return true;
    FOR_EACH (const Node, node, module->powers.may_write_code ? caller->frames : NULL)
        if (node->object == module->object &&
            code_address_may_be_taken(module->code, node->bounds.start))
            return true;
    return false;
}

/*
 * Many objects hold the address of what a caller calls, so an export is a hook here only if the
 * object points to it too. Whether it does to a private function is asked later, of all pointers.
 */
static void find_hooks_by_address(const HookSearch *search, const GraphObject *module)
{
    g_autoptr(GHashTable) pointers = code_symbols_pointed_to(module->code);
    FOR_EACH (Pair, pair, search->pairs) {
        const Answer *answer = &pair->callee->answer;
        if (answer_holds(answer, module->object) &&
            (!answer->is_exported || may_be_shown_as(pointers, pair->callee)) &&
            points_to_hooked(module, pointers, pair->caller))
            pair->may_be_hooked = true;
    }
}

static void find_hooks_by_name(const CallGraph *graph, const HookSearch *search,
                               const GraphObject *module)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Hooker hooker = {graph, named};
    reader_each_string_end(module->reader, search->imports, note_name, &hooker);
    /* It may find the slots of other objects by the address in them. */
    bool compares = module->powers.finds_objects && module->powers.unprotects;
    if (g_hash_table_size(named) == 0 && !compares)
        return;
    g_autoptr(GHashTable) pointers = code_symbols_pointed_to(module->code);
    if (compares)
        FOR_EACH_KEY (const char, name, pointers)
            note_name(name, &hooker);
    bool locates_any = hooker.reads_map || imports_means(module);
    g_autoptr(GHashTable) jumps = NULL;
    FOR_EACH (Pair, pair, search->pairs) {
        const Lookup *callee = pair->callee;
        if (!names_import_of(&hooker, pair->caller) ||
            !(locates_any || (module->powers.locates_program && lies_in_program(pair->caller))))
            continue;
        jumps = jumps ?: code_imports_jumped_to(module->code);
        /* The hook is its own, and may end in a jump; or it is an import, but not the system's. */
        if (answer_holds(&callee->answer, module->object) || may_be_shown_as(jumps, callee) ||
            (!set_holds_system_library(graph, callee->answer.objects) &&
             may_be_shown_as(pointers, callee)))
            pair->may_be_hooked = true;
    }
}

static void find_hooks_in(CallGraph *graph, GraphObject *module, void *data)
{
    const HookSearch *search = data;
    bool is_involved = false;
    if (module->powers.is_runtime)
        return;
    FOR_EACH (const Pair, pair, search->pairs)
        is_involved |= takes_part(module->object, pair);
    if (is_involved)
        find_hooks_by_tables(search, module);
    if (is_involved && (module->powers.locates || module->powers.may_write_code))
        find_hooks_by_address(search, module);
    if ((is_involved || imports_means(module)) && may_hold_hook(search, module))
        find_hooks_by_name(graph, search, module);
}

void find_hooks(CallGraph *graph, const GPtrArray *pairs)
{
    if (pairs->len == 0)
        return;
    g_autoptr(Sieve) imports = sieve_new();
    g_autoptr(Sieve) callees = sieve_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    bool callees_have_names = true;
    sieve_add(imports, MAP_OF_PROCESS, NULL);
    FOR_EACH (const Pair, pair, pairs) {
        if (g_hash_table_add(seen, (void *)pair->caller))
            FOR_EACH (const Import, import, pair->caller->imports)
                if (strlen(import->name) >= SIEVE_SHORTEST_TOKEN)
                    sieve_add(imports, import->name, NULL);
        callees_have_names &= !(pair->callee->sees & SEES_OBJ) && !pair->callee->answer.own_kinds;
        sieve_add_pattern(graph, callees, pair->callee, NULL);
    }
    sieve_seal(imports);
    sieve_seal(callees);
    graph_survey_powers(graph);
    graph_round_of_all(graph, find_hooks_in,
                       &(HookSearch){pairs, imports, callees_have_names ? callees : NULL});
}
