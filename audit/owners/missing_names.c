/* Whose name a missing one would be, by the objects that provide its family and by the sources. */
#include "audit/owners.h"

/* Where some hold the name's sub-family, as an add-on does, the others have no say. */
static GPtrArray *nearest_providers(const Surroundings *surroundings)
{
    GPtrArray *nearest = g_ptr_array_new();
    bool is_subfamily_held = false;
    FOR_EACH (const Provider, provider, surroundings->providers)
        is_subfamily_held |= provider->holds_subfamily;
    FOR_EACH (Provider, provider, surroundings->providers)
        if (provider->holds_subfamily == is_subfamily_held)
            g_ptr_array_add(nearest, provider);
    return nearest;
}

static bool is_defined_by_project(const SourceAnswer *answer)
{
    return answer->is_defined && !answer->is_vendored;
}

/* Asks about each symbol of its sample; the result holds once the sources have been read. */
static bool sources_define_most(Sources *sources, const Provider *provider)
{
    /* A stripped program exports nothing to go by. */
    if (!provider->sample)
        return provider->object->is_program;
    unsigned defined = 0, lacking = 0;
    FOR_EACH (const char, symbol, provider->sample) {
        const SourceAnswer *answer =
            sources_ask(sources, (Pattern){PATTERN_GLOB, symbol}, SEES_FUN);
        defined += is_defined_by_project(answer);
        /* What a macro or a generator could make speaks for neither side. */
        lacking += !is_defined_by_project(answer) && !answer->maker.path;
    }
    return defined > lacking;
}

void owners_ask_sources(Sources *sources, const Surroundings *surroundings)
{
    g_autoptr(GPtrArray) providers = nearest_providers(surroundings);
    FOR_EACH (const Provider, provider, providers)
        sources_define_most(sources, provider);
}

static bool builds_on_any(const Provider *provider, const GPtrArray *others)
{
    /* A plug-in need not link to its host, and may have only the host's name to show. */
    if (provider->is_of_suite && provider->members == 0)
        return others->len > 0;
    FOR_EACH (const Provider, each, others)
        if (g_ptr_array_find(provider->object->needs, each->object, NULL))
            return true;
    return false;
}

/* Moves the project's from `providers` to the result. What builds on one is no dependency. */
static GPtrArray *take_own(GPtrArray *providers, Sources *sources)
{
    GPtrArray *own = g_ptr_array_new();
    for (unsigned i = providers->len; i-- > 0;)
        if (sources_define_most(sources, providers->pdata[i]))
            g_ptr_array_add(own, g_ptr_array_steal_index(providers, i));
    for (unsigned i = providers->len; i-- > 0;)
        if (builds_on_any(providers->pdata[i], own))
            g_ptr_array_remove_index(providers, i);
    return own;
}

/* The object of the one with the most members; NULL if there is none. */
static const Object *largest(const GPtrArray *providers)
{
    const Provider *best = NULL;
    FOR_EACH (const Provider, provider, providers)
        if (!best || provider->members > best->members)
            best = provider;
    return best ? best->object : NULL;
}

Owner owner_of_missing_name(const Lookup *lookup, const SourceAnswer *source, Sources *sources)
{
    const Surroundings *surroundings = lookup->surroundings;
    g_autoptr(GPtrArray) providers = nearest_providers(surroundings);
    const Object *object = NULL;
    bool is_own = source && is_defined_by_project(source);
    if (is_own) {
        object = largest(providers);
    } else if (source && source->defines_family) {
        g_autoptr(GPtrArray) own = take_own(providers, sources);
        object = largest(own);
        is_own = providers->len == 0;
    }
    if (is_own)
        return (Owner){ORIGIN_OWN, object ? object->name : surroundings->family, object};
    const Near *moved = surroundings_near(surroundings, NEAR_LIBRARY);
    object = largest(providers) ?: (moved ? moved->object : NULL);
    /* A program may hold a static library, so its names are not the project's by that alone. */
    if (!object || object->is_program)
        return (Owner){ORIGIN_UNKNOWN, surroundings->family, object};
    return (Owner){is_system_library(object) ? ORIGIN_SYSTEM : ORIGIN_LIBRARY, object->name,
                   object};
}
