/*
 * Code in scope that bends other code's stacks: signal handlers, and libraries that rewrite GOT
 * slots to hook functions by name, as UCX, GOTCHA and plthook do.
 */
#include "audit/words.h"
#include "links.h"

#include <string.h>

/*
 * They give an object's address or its link map, as a handle from dlopen is. A lazily bound slot
 * then needs no mprotect.
 */
static const char *const locators[] = {"dlopen", "dlmopen", "dladdr", "mprotect", NULL};
#define MAP_OF_PROCESS "/proc/self/maps"
#define PROGRAM_LOCATOR "getauxval"

/* They walk the loaded objects and catch signals, but only to make their own reports. */
static bool is_runtime(const Object *object)
{
    return object->is_for_libc ||
           library_is(object->name, SYSTEM_LIBRARY | SANITIZER_RUNTIME | VALGRIND_PRELOAD);
}

static bool installs_handler(const char *name, void *data G_GNUC_UNUSED)
{
    return g_strv_contains(signal_installers, name);
}

typedef struct {
    Code *code;
    bool is_found;
} InstallerSearch;

/* Clang links the sanitizer's runtime into the program, which then defines these functions. */
static void note_installer(uint64_t site, const char *installer G_GNUC_UNUSED, void *data)
{
    InstallerSearch *search = data;
    g_autoptr(GArray) hosts = code_symbols_at(search->code, site);
    bool is_runtimes = false;
    FOR_EACH (const Symbol, symbol, hosts) {
        const char *name = symbol->name;
        is_runtimes |= strstr(name, "__sanitizer") || strstr(name, "__interceptor");
    }
    search->is_found |= !is_runtimes;
}

static void survey_module(CallGraph *graph G_GNUC_UNUSED, GraphObject *module, void *sieve)
{
    if (is_runtime(module->object))
        return;
    g_autoptr(GArray) symbols = reader_exports(module->reader, sieve);
    InstallerSearch search = {module->code, object_is_static(module->object)};
    Powers *powers = &module->powers;
    bool defines_installer = false;
    FOR_EACH (const Symbol, symbol, symbols) {
        bool is_import = symbol->kind == SYMBOL_IMPORT;
        search.is_found |= is_import && installs_handler(symbol->name, NULL);
        defines_installer |= !is_import && installs_handler(symbol->name, NULL);
        powers->finds_objects |= g_strv_contains(loaded_object_finders, symbol->name);
        powers->unprotects |= strcmp(symbol->name, "mprotect") == 0;
        powers->locates_program |= strcmp(symbol->name, PROGRAM_LOCATOR) == 0;
        powers->locates |= g_strv_contains(locators, symbol->name);
    }
    if (defines_installer && !search.is_found)
        code_each_call_site(module->code, installs_handler, note_installer, &search);
    powers->handles_signals = search.is_found;
}

static void survey_powers(CallGraph *graph)
{
    const char *const *lists[] = {locators, signal_installers, loaded_object_finders};
    if (graph->has_powers)
        return;
    g_autoptr(Sieve) sieve = sieve_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            sieve_add(sieve, *name, NULL);
    sieve_add(sieve, PROGRAM_LOCATOR, NULL);
    sieve_seal(sieve);
    graph_round_of_all(graph, survey_module, sieve);
    graph->has_powers = true;
}

bool graph_may_handle_signals(CallGraph *graph)
{
    survey_powers(graph);
    FOR_EACH (const Object, object, resolver_scope(graph->resolver)->objects)
        if (graph->modules[object->index].powers.handles_signals || (object->gaps & GAP_SYMBOLS))
            return true;
    return false;
}

/* ---- Hooks ---- */

typedef struct {
    const GPtrArray *pairs; /* Pair * */
    const Sieve *imports;   /* of all their callers */
    Sieve *callees;         /* NULL if an import of any name may be shown as one of them */
} HookSearch;

/* What one object knows of, that a hook needs. */
typedef struct {
    const CallGraph *graph;
    GHashTable *named;            /* Import *: those whose slots it can tell from others */
    GHashTable *jumps, *pointers; /* the names of the imports that it jumps to, and points to */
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

static void add_name(const char *name, void *names)
{
    g_hash_table_add(names, (char *)name);
}

/* The library that rewrites the slots may take the names and the hooks from its clients. */
static bool imports_means(const CallGraph *graph, const GraphObject *module)
{
    bool has_means = module->powers.finds_objects || module->powers.locates;
    FOR_EACH (const Object, needed, module->object->needs)
        has_means |= graph->modules[needed->index].powers.finds_objects;
    return has_means;
}

/* Could a hook of the object's be one of the callees? Asking is far cheaper than reading its data.
 */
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

static bool may_be_shown_as(GHashTable *functions, const Lookup *callee)
{
    FOR_EACH_KEY (const char, name, functions) {
        const Replacement *replacement = valgrind_replacement(name);
        if ((callee->sees & SEES_OBJ) || pattern_matches(callee->pattern, name, NULL) ||
            (replacement && replacement_may_match(replacement, callee->pattern)))
            return true;
    }
    return false;
}

/*
 * A hook is the object's own function, which may end in a jump to any other; or one that it
 * imports, though not from the system.
 */
static bool offers_hook(const Hooker *hooker, const Object *object, const Lookup *callee)
{
    return answer_holds(&callee->answer, object) || may_be_shown_as(hooker->jumps, callee) ||
           (!set_holds_system_library(hooker->graph, callee->answer.objects) &&
            may_be_shown_as(hooker->pointers, callee));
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
        if (takes_part(module->object, pair))
            pair->may_be_hooked = true;
}

static void find_hooks_by_name(const CallGraph *graph, const HookSearch *search,
                               const GraphObject *module)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Hooker hooker = {graph, named};
    reader_each_string_end(module->reader, search->imports, note_name, &hooker);
    /* It may find a slot by the address in it. */
    if (module->powers.finds_objects && module->powers.unprotects)
        code_each_import_by_address(module->code, note_name, &hooker);
    if (g_hash_table_size(named) == 0)
        return;
    bool locates_any = hooker.reads_map || imports_means(graph, module);
    g_autoptr(GHashTable) jumps = code_imports_jumped_to(module->code);
    g_autoptr(GHashTable) pointers = g_hash_table_new(g_str_hash, g_str_equal);
    hooker.jumps = jumps;
    hooker.pointers = pointers;
    code_each_import_by_address(module->code, add_name, pointers);
    FOR_EACH (Pair, pair, search->pairs)
        if ((locates_any || (module->powers.locates_program && lies_in_program(pair->caller))) &&
            names_import_of(&hooker, pair->caller) &&
            offers_hook(&hooker, module->object, pair->callee))
            pair->may_be_hooked = true;
}

static void find_hooks_in(CallGraph *graph, GraphObject *module, void *data)
{
    const HookSearch *search = data;
    bool is_involved = false;
    if (is_runtime(module->object))
        return;
    FOR_EACH (const Pair, pair, search->pairs)
        is_involved |= takes_part(module->object, pair);
    if (is_involved)
        find_hooks_by_tables(search, module);
    if ((is_involved || imports_means(graph, module)) && may_hold_hook(search, module))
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
    survey_powers(graph);
    graph_round_of_all(graph, find_hooks_in,
                       &(HookSearch){pairs, imports, callees_have_names ? callees : NULL});
}
