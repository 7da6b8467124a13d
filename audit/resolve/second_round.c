/* The second round. Three searches share it, so that each object is opened once. */
#include "resolver_private.h"

typedef struct {
    Resolver *resolver;
    DwarfSearch *dwarf;
    const Sieve *records;
    unsigned record_sees;
    const GPtrArray *device_lookups; /* Lookup * */
    const Sieve *device;
} SecondRound;

static void visit_object(Reader *reader, const Object *object, void *data)
{
    const SecondRound *round = data;
    if (round->record_sees)
        records_search(round->resolver, round->records, round->record_sees, reader, object);
    if (round->device_lookups->len > 0)
        device_code_search(round->resolver, round->device_lookups, round->device, reader, object);
    if (round->dwarf && object->has_dwarf)
        dwarf_search_visit(round->dwarf, reader, object);
}

void resolve_beyond_symbols(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(Sieve) records = sieve_new();
    g_autoptr(GPtrArray) device_lookups = g_ptr_array_new();
    unsigned record_sees = 0;
    FOR_EACH (Lookup, lookup, lookups) {
        unsigned sees = lookup->sees & (SEES_CHECK_FILE | SEES_ODR_NAME | SEES_TYPE_NAME);
        if (sees && lookup_is_open(lookup)) {
            sieve_add_lookup(records, resolver, lookup, TOKENS_OF_PATHS);
            record_sees |= sees;
        }
        /* Only an ignore list has globs that meet these. */
        if (lookup->pattern.syntax == PATTERN_GLOB && lookup->answer.count == 0 &&
            (lookup->sees & (SEES_FUNCTION | SEES_GLOBAL | SEES_SOURCE)))
            g_ptr_array_add(device_lookups, lookup);
    }
    sieve_seal(records);
    g_autoptr(Sieve) device = sieve_of_lookups(resolver, device_lookups, ~0U, TOKENS_OF_PATHS);

    SecondRound round = {resolver,       dwarf_search_new(resolver, lookups),
                         records,        record_sees,
                         device_lookups, device};
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    FOR_EACH (Object, object, resolver->scope->objects)
        if (record_sees || device_lookups->len > 0 || (round.dwarf && object->has_dwarf))
            g_ptr_array_add(objects, object);
    resolver_round(resolver, objects, visit_object, &round);
    g_clear_pointer(&round.dwarf, dwarf_search_free);
}
