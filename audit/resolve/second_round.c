/* The second round. DWARF, recorded strings and GPU code share it, so each object is opened once.
 */
#include "resolver_private.h"

#include "symtab/device_code.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    DwarfSearch *dwarf;
    const Sieve *records;
    unsigned record_sees;
    const GPtrArray *device_lookups; /* Lookup * */
    const Sieve *device;
} SecondRound;

typedef struct {
    const SecondRound *round;
    const Object *object;
    unsigned sees; /* which records the object can hold */
    GPtrArray *candidates;
} StringVisit;

static void try_string(const StringVisit *visit, Lookup *lookup, HitKind kind, const char *text)
{
    if (pattern_matches(lookup->pattern, text, NULL))
        answer_record(visit->round->resolver, lookup,
                      &(Match){kind, FIT_NAME, SHOWN_ALWAYS, visit->object, text});
}

/* ---- The strings that compilers record in data, which survive stripping ---- */

static unsigned sees_of_text(const char *text)
{
    const char *type = text + (*text == '*');
    bool is_type = *type && strchr("NSZ123456789", *type) && !strpbrk(type, " /");
    return (is_type ? SEES_TYPE_NAME : 0) | SEES_CHECK_FILE |
           (strchr(text, '/') ? 0 : SEES_ODR_NAME);
}

static void try_record(const char *text, void *data)
{
    const StringVisit *visit = data;
    FOR_EACH (Lookup, lookup, sieve_items(visit->round->records, text, visit->candidates))
        if (lookup->sees & visit->sees & sees_of_text(text))
            try_string(visit, lookup, HIT_RECORD, text);
}

static unsigned instrumentation_of(Reader *reader, const Object *object)
{
    /* A program may hold its runtime, and be stripped of every trace of it. */
    if (object->is_program && !object->has_symtab)
        return SEES_CHECK_FILE | SEES_ODR_NAME;
    g_autoptr(Sieve) sieve = SIEVE_OF("__ubsan_handle_", "__asan_register_");
    g_autoptr(GArray) hooks = reader_symbols(reader, sieve);
    unsigned sees = 0;
    FOR_EACH (const Symbol, hook, hooks)
        sees |= strstr(hook->name, "ubsan") ? SEES_CHECK_FILE : SEES_ODR_NAME;
    return sees;
}

/* ---- The names in embedded GPU code, to which ignore lists apply too ---- */

static void try_device_string(const char *text, void *data)
{
    const StringVisit *visit = data;
    FOR_EACH (Lookup, lookup, sieve_items(visit->round->device, text, visit->candidates))
        if (g_utf8_validate(text, -1, NULL))
            try_string(visit, lookup,
                       lookup->sees & SEES_FUNCTION ? HIT_FUNCTION
                       : lookup->sees & SEES_GLOBAL ? HIT_GLOBAL
                                                    : HIT_SOURCE,
                       text);
}

static void note_packed_device_code(const SecondRound *round, const Object *object)
{
    pthread_mutex_lock(&round->resolver->lock);
    FOR_EACH (Lookup, lookup, round->device_lookups)
        object_keep_first(&lookup->answer.packed_device_code, object);
    pthread_mutex_unlock(&round->resolver->lock);
}

/* ---- The round ---- */

static void visit_object(Reader *reader, const Object *object, void *data)
{
    const SecondRound *round = data;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    StringVisit visit = {round, object, round->record_sees, candidates};
    if (visit.sees)
        visit.sees &= SEES_TYPE_NAME | instrumentation_of(reader, object);
    if (visit.sees)
        reader_each_recorded_string(reader, try_record, &visit);
    if (round->device_lookups->len > 0 &&
        !reader_each_device_string(reader, round->device, try_device_string, &visit))
        note_packed_device_code(round, object);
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
