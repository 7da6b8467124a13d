/* Keeps the symbols that the first scan found. A repair mostly names one of them. */
#include "resolver_private.h"

#include <string.h>

enum {
    MOST_KEPT_SYMBOLS = 16384 /* of one object; it bounds the memory that a loose pattern costs */
};

typedef struct {
    GArray *symbols; /* Symbol; NULL if they were not kept */
    char *names;     /* theirs, in their order, each with its NUL */
    size_t size;
} KeptSymbols;

struct FirstScan {
    Sieve *sieve;
    unsigned count;
    KeptSymbols by_object[];
};

FirstScan *first_scan_new(const Scope *scope, Sieve *sieve)
{
    FirstScan *scan = g_malloc0(sizeof *scan + scope->objects->len * sizeof(KeptSymbols));
    scan->sieve = sieve;
    scan->count = scope->objects->len;
    return scan;
}

void first_scan_free(FirstScan *scan)
{
    for (unsigned i = 0; i < scan->count; i++) {
        g_clear_pointer(&scan->by_object[i].symbols, g_array_unref);
        g_free(scan->by_object[i].names);
    }
    sieve_free(scan->sieve);
    g_free(scan);
}

void first_scan_keep(FirstScan *scan, const Object *object, GArray *symbols)
{
    if (symbols->len > MOST_KEPT_SYMBOLS || sieve_passes_all(scan->sieve))
        return;
    KeptSymbols *kept = &scan->by_object[object->index];
    FOR_EACH (const Symbol, symbol, symbols)
        kept->size += strlen(symbol->name) + 1;
    kept->symbols = g_array_copy(symbols);
    char *next = kept->names = g_malloc(kept->size);
    FOR_EACH (Symbol, symbol, kept->symbols) {
        const char *name = symbol->name;
        symbol->name = next;
        next = stpcpy(next, name) + 1;
    }
}

bool first_scan_covers(const FirstScan *scan, const Sieve *wanted)
{
    return sieve_covers(scan->sieve, wanted);
}

bool first_scan_may_hold(const FirstScan *scan, const Object *object, const Sieve *wanted)
{
    const KeptSymbols *kept = &scan->by_object[object->index];
    return !kept->symbols || sieve_passes(wanted, kept->names, kept->size);
}

GArray *first_scan_recall(const FirstScan *scan, const Object *object, const Sieve *wanted)
{
    const KeptSymbols *kept = &scan->by_object[object->index];
    if (!kept->symbols)
        return NULL;
    GArray *symbols = ARRAY_OF(Symbol, NULL);
    g_autoptr(GArray) found = sieve_find_strings(wanted, kept->names, kept->size);
    const Symbol *all = (const Symbol *)kept->symbols->data;
    FOR_EACH (const FoundString, string, found) {
        const char *name = kept->names + string->start;
        unsigned index = BISECT(i, kept->symbols->len, all[i].name < name);
        if (index < kept->symbols->len && all[index].name == name)
            g_array_append_val(symbols, all[index]);
    }
    return symbols;
}
