/* The second round. DWARF, recorded strings and GPU code share it, so each object is opened once.
 */
#include "resolver_private.h"

#include <string.h>

enum {
    SEES_RECORDS = SEES_CHECK_FILE | SEES_ODR_NAME | SEES_TYPE_NAME
};

typedef struct {
    Resolver *resolver;
    DwarfSearch dwarf;
    const Sieve *records, *device;
    unsigned record_sees; /* the kinds of record that any lookup wants */
    GPtrArray *device_lookups;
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

static bool wants_records(const Lookup *lookup)
{
    return (lookup->sees & SEES_RECORDS) && lookup_is_open(lookup);
}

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

/* Only an ignore list has globs that meet these. */
static bool wants_device_code(const Lookup *lookup)
{
    return lookup->pattern.syntax == PATTERN_GLOB && lookup->answer.count == 0 &&
           (lookup->sees & (SEES_FUNCTION | SEES_GLOBAL | SEES_SOURCE));
}

static HitKind kind_in_device_code(const Lookup *lookup)
{
    if (lookup->sees & SEES_FUNCTION)
        return HIT_FUNCTION;
    return lookup->sees & SEES_GLOBAL ? HIT_GLOBAL : HIT_SOURCE;
}

static void try_device_string(const char *text, void *data)
{
    const StringVisit *visit = data;
    FOR_EACH (Lookup, lookup, sieve_items(visit->round->device, text, visit->candidates))
        if (g_utf8_validate(text, -1, NULL))
            try_string(visit, lookup, kind_in_device_code(lookup), text);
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
    if (dwarf_search_wants(&round->dwarf, object))
        dwarf_search_visit(&round->dwarf, reader, object);
}

void resolve_beyond_symbols(Resolver *resolver, const GPtrArray *lookups)
{
    g_autoptr(GPtrArray) device_lookups = g_ptr_array_new(), objects = g_ptr_array_new();
    SecondRound round = {
        .resolver = resolver,
        .dwarf = dwarf_search_plan(resolver, lookups),
        .records = resolver_sieve(resolver, lookups, wants_records, TOKENS_OF_PATHS),
        .device = resolver_sieve(resolver, lookups, wants_device_code, TOKENS_OF_PATHS),
        .device_lookups = device_lookups,
    };
    FOR_EACH (Lookup, lookup, lookups) {
        round.record_sees |= wants_records(lookup) ? lookup->sees & SEES_RECORDS : 0;
        if (wants_device_code(lookup))
            g_ptr_array_add(device_lookups, lookup);
    }
    FOR_EACH (Object, object, resolver->scope->objects)
        if (round.record_sees || device_lookups->len > 0 ||
            dwarf_search_wants(&round.dwarf, object))
            g_ptr_array_add(objects, object);
    resolver_round(resolver, objects, visit_object, &round);
}
