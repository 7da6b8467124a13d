#include "symbol_search.h"

#include "symtab/parallel.h"

typedef struct {
    const Scope *scope;
    const Sieve *sieve;
    SymbolFilter filter;
    void *data;
    GArray **by_object;
} FrameSymbolSearch;

static void found_symbol_clear(void *found)
{
    g_free((char *)((FoundSymbol *)found)->symbol.name);
}

static void search_object(unsigned index, void *data)
{
    FrameSymbolSearch *search = data;
    Object *object = search->scope->objects->pdata[index];
    GArray *found = search->by_object[index] = ARRAY_OF(FoundSymbol, NULL);
    g_autoptr(Reader) reader = reader_open(search->scope, object);
    g_autoptr(GArray) symbols = reader ? reader_symbols(reader, search->sieve) : NULL;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind != SYMBOL_FUNCTION || !symbol->in_code)
            continue;
        g_ptr_array_set_size(items, 0);
        search->filter(symbol, object, items, search->data);
        for (unsigned n = 0; n < items->len; n++) {
            FoundSymbol entry = {items->pdata[n], object, *symbol};
            entry.symbol.name = g_strdup(symbol->name);
            g_array_append_val(found, entry);
        }
    }
}

GArray *search_symbols(const Scope *scope, const Sieve *sieve, SymbolFilter filter, void *data)
{
    GArray *found = ARRAY_OF(FoundSymbol, found_symbol_clear);
    unsigned count = sieve_is_empty(sieve) ? 0 : scope->objects->len;
    g_autofree GArray **by_object = g_new0(GArray *, count);
    parallel_for(count, scope->request.jobs, search_object,
                 &(FrameSymbolSearch){scope, sieve, filter, data, by_object});
    for (unsigned i = 0; i < count; i++) {
        g_array_append_vals(found, by_object[i]->data, by_object[i]->len);
        g_array_unref(by_object[i]);
    }
    return found;
}
