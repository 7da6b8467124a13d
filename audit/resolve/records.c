/* Matches patterns with the strings that compilers record in data, which survive stripping. */
#include "resolver_private.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
    const Object *object;
    unsigned sees; /* which records the object can hold */
    GPtrArray *candidates;
} RecordSearch;

static unsigned sees_of_text(const char *text)
{
    const char *type = text + (*text == '*');
    bool is_type = *type && strchr("NSZ123456789", *type) && !strpbrk(type, " /");
    return (is_type ? SEES_TYPE_NAME : 0) | SEES_CHECK_FILE |
           (strchr(text, '/') ? 0 : SEES_ODR_NAME);
}

static void try_record(const char *text, void *data)
{
    const RecordSearch *search = data;
    sieve_items(search->sieve, text, search->candidates);
    FOR_EACH (Lookup, lookup, search->candidates) {
        if ((lookup->sees & search->sees & sees_of_text(text)) &&
            pattern_matches(lookup->pattern, text, NULL))
            answer_record(search->resolver, lookup,
                          &(Match){HIT_RECORD, FIT_NAME, SHOWN_ALWAYS, search->object, text});
    }
}

static unsigned instrumentation_of(Reader *reader, const Object *object)
{
    /* A program may hold its runtime, and be stripped of every trace of it. */
    if (object->is_program && !object->has_symtab)
        return SEES_CHECK_FILE | SEES_ODR_NAME;
    g_autoptr(Sieve) sieve = sieve_new();
    sieve_add(sieve, "__ubsan_handle_", NULL);
    sieve_add(sieve, "__asan_register_", NULL);
    sieve_seal(sieve);
    g_autoptr(GArray) hooks = reader_symbols(reader, sieve);
    unsigned sees = 0;
    FOR_EACH (const Symbol, symbol, hooks)
        sees |= strstr(symbol->name, "ubsan") ? SEES_CHECK_FILE : SEES_ODR_NAME;
    return sees;
}

void records_search(Resolver *resolver, const Sieve *sieve, unsigned sees, Reader *reader,
                    const Object *object)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    RecordSearch search = {resolver, sieve, object,
                           sees & (SEES_TYPE_NAME | instrumentation_of(reader, object)),
                           candidates};
    if (search.sees)
        reader_each_recorded_string(reader, try_record, &search);
}
