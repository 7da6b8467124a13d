/* Matches the entries of ignore lists with the names in embedded GPU code. */
#include "resolver_private.h"

#include "symtab/device_code.h"

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
    const Object *object;
    GPtrArray *candidates;
} DeviceSearch;

static void try_string(const char *text, void *data)
{
    const DeviceSearch *search = data;
    sieve_items(search->sieve, text, search->candidates);
    FOR_EACH (Lookup, lookup, search->candidates) {
        HitKind kind = (lookup->sees & SEES_FUNCTION) ? HIT_FUNCTION
                       : (lookup->sees & SEES_GLOBAL) ? HIT_GLOBAL
                                                      : HIT_SOURCE;
        if (pattern_matches(lookup->pattern, text, NULL) && g_utf8_validate(text, -1, NULL))
            answer_record(search->resolver, lookup,
                          &(Match){kind, FIT_NAME, SHOWN_ALWAYS, search->object, text});
    }
}

void device_code_search(Resolver *resolver, const GPtrArray *lookups, const Sieve *sieve,
                        Reader *reader, const Object *object)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    if (reader_each_device_string(reader, sieve, try_string,
                                  &(DeviceSearch){resolver, sieve, object, candidates}))
        return;
    pthread_mutex_lock(&resolver->lock);
    FOR_EACH (Lookup, lookup, lookups) {
        const Object **first = &lookup->answer.packed_device_code;
        if (!*first || object->index < (*first)->index)
            *first = object;
    }
    pthread_mutex_unlock(&resolver->lock);
}
