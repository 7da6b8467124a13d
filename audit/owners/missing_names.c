/* Whose name a missing one would be, by the objects that provide its family and by the sources. */
#include "audit/owners.h"

static unsigned count_providers(const Surroundings *surroundings)
{
    return surroundings->providers ? surroundings->providers->len : 0;
}

/* Where some hold the name's sub-family, as an add-on does, the others have no say. */
static GPtrArray *nearest_providers(const Surroundings *surroundings)
{
    GPtrArray *nearest = g_ptr_array_new();
    bool is_subfamily_held = false;
    for (unsigned i = 0; i < count_providers(surroundings); i++)
        is_subfamily_held |= g_array_index(surroundings->providers, Provider, i).holds_subfamily;
    for (unsigned i = 0; i < count_providers(surroundings); i++) {
        Provider *provider = &g_array_index(surroundings->providers, Provider, i);
        if (provider->holds_subfamily == is_subfamily_held)
            g_ptr_array_add(nearest, provider);
    }
    return nearest;
}

/* Asks about each symbol of its sample; the result holds once the sources have been read. */
static bool sources_define_most(Sources *sources, const Provider *provider)
{
    if (!provider->sample)
        return true;
    unsigned defined = 0, lacking = 0;
    for (unsigned i = 0; i < provider->sample->len; i++) {
        const SourceAnswer *answer =
            sources_ask(sources, (Pattern){PATTERN_GLOB, provider->sample->pdata[i]}, SEES_FUN);
        defined += answer->is_defined;
        /* What a macro or a generator could make speaks for neither side. */
        lacking += !answer->is_defined && !answer->maker.path;
    }
    return defined > lacking;
}

void owners_ask_sources(Sources *sources, const Surroundings *surroundings)
{
    g_autoptr(GPtrArray) providers = nearest_providers(surroundings);
    for (unsigned i = 0; i < providers->len; i++)
        sources_define_most(sources, providers->pdata[i]);
}

static const Provider *larger(const Provider *best, const Provider *other)
{
    return best && best->members >= other->members ? best : other;
}

Owner owner_of_missing_name(const Question *question, const SourceAnswer *source, Sources *sources)
{
    const Surroundings *surroundings = question->surroundings;
    g_autoptr(GPtrArray) providers = nearest_providers(surroundings);
    bool is_in_sources = source && (source->is_defined || source->defines_family);
    const Provider *own = NULL, *foreign = NULL;
    for (unsigned i = 0; i < providers->len; i++) {
        if (is_in_sources &&
            (source->is_defined || sources_define_most(sources, providers->pdata[i])))
            own = larger(own, providers->pdata[i]);
        else
            foreign = larger(foreign, providers->pdata[i]);
    }
    const Near *moved = surroundings_near(surroundings, NEAR_LIBRARY);
    const Object *object = foreign ? foreign->object
                           : own   ? own->object
                           : moved ? moved->object
                                   : NULL;
    const char *name = object ? object->name : surroundings->family;
    if (is_in_sources && !foreign)
        return (Owner){ORIGIN_OWN, name, object};
    /* A program may hold a static library, so its names are not the project's by that alone. */
    if (!object || object->is_program)
        return (Owner){ORIGIN_UNKNOWN, surroundings->family, object};
    return (Owner){is_system_library(object) ? ORIGIN_SYSTEM : ORIGIN_LIBRARY, name, object};
}
