/*
 * Code in scope that bends other code's stacks: signal handlers, and libraries that rewrite GOT
 * slots to hook functions by name, as UCX, GOTCHA and plthook do.
 */
#include "audit/words.h"
#include "callers.h"

#include <string.h>

/* An object that may hook functions. */
typedef struct {
    const Object *object;
    bool may_compare;  /* it may find a slot by the address in it, and needs no name then */
    GHashTable *named; /* Import *: of those asked about, the ones whose names are in its data */
    GHashTable *jumps; /* the names of the imports that it jumps to; NULL until it names one */
    unsigned searched; /* how many Imports had been asked about when its data was last read */
} Hooker;

struct Interference {
    bool handles_signals;
    GArray *hookers;   /* Hooker */
    GHashTable *asked; /* Import * */
};

/* What an object's symbols show that it can do. */
typedef struct {
    bool handles_signals, finds_objects, unprotects, loads;
} Powers;

typedef struct {
    const Sieve *sieve;
    Powers *powers; /* by the index of the object */
} Survey;

/* A handle from dlopen is the object's link map, and a lazily bound slot needs no mprotect. */
static const char *const loaders[] = {"dlopen", "dlmopen", NULL};

/* They walk the loaded objects and catch signals, but only to make their own reports. */
static bool is_runtime(const Object *object)
{
    return is_system_library(object) || object->is_for_libc ||
           text_matches("^(lib([alt]|ub|hwa)san\\.so|libclang_rt\\.|vgpreload_)", object->name);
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
    g_autoptr(GArray) hosts = code_symbols_in(search->code, (Bounds){site, site + 1});
    bool is_runtimes = false;
    FOR_EACH (const Symbol, symbol, hosts) {
        const char *name = symbol->name;
        is_runtimes |= strstr(name, "__sanitizer") || strstr(name, "__interceptor");
    }
    search->is_found |= !is_runtimes;
}

static void survey_module(CallGraph *graph G_GNUC_UNUSED, GraphObject *module, void *data)
{
    const Survey *survey = data;
    const Object *object = module->object;
    if (is_runtime(object))
        return;
    g_autoptr(GArray) symbols = reader_exports(module->reader, survey->sieve);
    InstallerSearch search = {module->code, object_is_static(object)};
    Powers *powers = &survey->powers[object->index];
    bool defines_installer = false;
    FOR_EACH (const Symbol, symbol, symbols) {
        bool is_import = symbol->kind == SYMBOL_IMPORT;
        search.is_found |= is_import && installs_handler(symbol->name, NULL);
        defines_installer |= !is_import && installs_handler(symbol->name, NULL);
        powers->finds_objects |= g_strv_contains(loaded_object_finders, symbol->name);
        powers->unprotects |= strcmp(symbol->name, "mprotect") == 0;
        powers->loads |= g_strv_contains(loaders, symbol->name);
    }
    if (defines_installer && !search.is_found)
        code_each_call_site(module->code, installs_handler, note_installer, &search);
    powers->handles_signals = search.is_found;
}

/* The library that rewrites the slots may take the names and the hooks from its clients. */
static bool may_hook_any(const Survey *survey, const Object *object)
{
    const Powers *own = &survey->powers[object->index];
    bool may = own->finds_objects || own->unprotects || own->loads;
    FOR_EACH (const Object, needed, object->needs)
        may |= survey->powers[needed->index].finds_objects;
    return may;
}

static void hooker_clear(void *data)
{
    Hooker *hooker = data;
    g_hash_table_unref(hooker->named);
    g_clear_pointer(&hooker->jumps, g_hash_table_unref);
}

static Interference *interference_of(CallGraph *graph)
{
    if (graph->interference)
        return graph->interference;
    g_autoptr(Sieve) sieve = sieve_new();
    sieve_add(sieve, "mprotect", NULL);
    for (const char *const *name = loaders; *name; name++)
        sieve_add(sieve, *name, NULL);
    for (const char *const *name = signal_installers; *name; name++)
        sieve_add(sieve, *name, NULL);
    for (const char *const *name = loaded_object_finders; *name; name++)
        sieve_add(sieve, *name, NULL);
    sieve_seal(sieve);
    const GPtrArray *objects = resolver_scope(graph->resolver)->objects;
    g_autofree Powers *powers = g_new0(Powers, objects->len);
    Survey survey = {sieve, powers};
    graph_round_of_all(graph, survey_module, &survey);

    Interference *found = graph->interference = g_new(Interference, 1);
    *found = (Interference){false, ARRAY_OF(Hooker, hooker_clear), g_hash_table_new(NULL, NULL)};
    for (unsigned i = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];
        found->handles_signals |= powers[i].handles_signals || (object->gaps & GAP_SYMBOLS);
        if (object->machine && !is_runtime(object) && may_hook_any(&survey, object))
            g_array_append_val(found->hookers,
                               ((Hooker){object, powers[i].finds_objects && powers[i].unprotects,
                                         g_hash_table_new(NULL, NULL)}));
    }
    return found;
}

void interference_free(Interference *interference)
{
    g_array_unref(interference->hookers);
    g_hash_table_unref(interference->asked);
    g_free(interference);
}

bool graph_may_handle_signals(CallGraph *graph)
{
    return interference_of(graph)->handles_signals;
}

typedef struct {
    const CallGraph *graph;
    Hooker *hooker;
} NameVisit;

static void note_name(const char *text, void *data)
{
    const NameVisit *visit = data;
    Import *import = g_hash_table_lookup(visit->graph->imports, text);
    if (import)
        g_hash_table_add(visit->hooker->named, import);
}

typedef struct {
    const GPtrArray *callees; /* Lookup * */
    const Sieve *imports;
    const Sieve *callee_names; /* NULL if an import of any name may be shown as one of them */
} InterceptorSearch;

/* Could a hook of the object's be one of the callees? Asking is far cheaper than reading its data.
 */
static bool may_hold_hook(const InterceptorSearch *search, Reader *reader, const Object *object)
{
    if (!search->callee_names)
        return true;
    FOR_EACH (const Lookup, lookup, search->callees)
        if (answer_holds(&lookup->answer, object))
            return true;
    g_autoptr(GArray) named = reader_exports(reader, search->callee_names);
    return named->len > 0;
}

static void find_hooked_names(CallGraph *graph, GraphObject *module, void *data)
{
    const InterceptorSearch *search = data;
    Hooker *hooker = &g_array_index(graph->interference->hookers, Hooker, 0);
    while (hooker->object != module->object)
        hooker++;
    unsigned asked = g_hash_table_size(graph->interference->asked);
    if (hooker->searched == asked || !may_hold_hook(search, module->reader, module->object))
        return;
    hooker->searched = asked;
    code_each_string_end(module->code, search->imports, note_name, &(NameVisit){graph, hooker});
    if (hooker->may_compare)
        code_each_import_by_address(module->code, note_name, &(NameVisit){graph, hooker});
    if (!hooker->jumps && g_hash_table_size(hooker->named) > 0)
        hooker->jumps = code_imports_jumped_to(module->code);
}

static Sieve *sieve_of_callees(const CallGraph *graph, const GPtrArray *callees)
{
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH (const Lookup, callee, callees) {
        if ((callee->sees & SEES_OBJ) || callee->answer.own_kinds)
            return NULL;
        sieve_add_pattern(graph, sieve, callee, NULL);
    }
    sieve_seal(sieve);
    return g_steal_pointer(&sieve);
}

void graph_find_hooks(CallGraph *graph, const GPtrArray *imports, const GPtrArray *callees)
{
    if (imports->len == 0)
        return;
    const Interference *interference = interference_of(graph);
    FOR_EACH (Import, import, imports)
        if (strlen(import->name) >= SIEVE_SHORTEST_TOKEN)
            g_hash_table_add(interference->asked, import);
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH_KEY (const Import, import, interference->asked)
        sieve_add(sieve, import->name, NULL);
    sieve_seal(sieve);
    g_autoptr(GArray) hookers = NULL;
    FOR_EACH (const Hooker, hooker, interference->hookers)
        index_set_add(&hookers, hooker->object->index);
    g_autoptr(Sieve) callee_names = sieve_of_callees(graph, callees);
    graph_round(graph, hookers, find_hooked_names,
                &(InterceptorSearch){callees, sieve, callee_names});
}

static bool may_be_shown_as(const char *function, Pattern pattern)
{
    const Replacement *replacement = valgrind_replacement(function);
    return pattern_matches(pattern, function, NULL) ||
           (replacement && replacement_may_match(replacement, pattern));
}

/* A hook lies in the object that names it, and may end in a jump to another. */
static bool may_be_hook(const Hooker *hooker, const Lookup *callee)
{
    if (answer_holds(&callee->answer, hooker->object))
        return true;
    FOR_EACH_KEY (const char, name, hooker->jumps)
        if ((callee->sees & SEES_OBJ) || may_be_shown_as(name, callee->pattern))
            return true;
    return false;
}

bool caller_may_be_hooked(const CallGraph *graph, const Caller *caller, const Lookup *callee)
{
    FOR_EACH (const Hooker, hooker,
              caller->imports->len > 0 ? graph->interference->hookers : NULL) {
        bool names_import = false;
        FOR_EACH (const Import, import, caller->imports)
            names_import |= g_hash_table_contains(hooker->named, import);
        if (names_import && may_be_hook(hooker, callee))
            return true;
    }
    return false;
}
