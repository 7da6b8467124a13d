/* What each object's symbols show that it can do to other code's stacks. */
#include "audit/words.h"
#include "graph.h"

#include <string.h>

/*
 * They give an object's address or its link map, as a handle from dlopen is. A lazily bound slot
 * then needs no mprotect, and an auditing library is simply asked what to bind.
 */
static const char *const locators[] = {"dlopen",   "dlmopen",      "dladdr",
                                       "mprotect", "la_symbind64", NULL};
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
    module->powers.is_runtime = is_runtime(module->object);
    if (module->powers.is_runtime)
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

static void add_powers_of_needed(CallGraph *graph, const Object *object)
{
    Powers *powers = &graph->modules[object->index].powers;
    powers->may_find_objects = powers->finds_objects;
    powers->may_write_code = powers->unprotects;
    FOR_EACH (const Object, needed, object->needs) {
        powers->may_find_objects |= graph->modules[needed->index].powers.finds_objects;
        powers->may_write_code |= graph->modules[needed->index].powers.unprotects;
    }
}

void graph_survey_powers(CallGraph *graph)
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
    FOR_EACH (const Object, object, resolver_scope(graph->resolver)->objects)
        add_powers_of_needed(graph, object);
    graph->has_powers = true;
}

bool graph_may_handle_signals(CallGraph *graph)
{
    graph_survey_powers(graph);
    FOR_EACH (const Object, object, resolver_scope(graph->resolver)->objects)
        if (graph->modules[object->index].powers.handles_signals || (object->gaps & GAP_SYMBOLS))
            return true;
    return false;
}
