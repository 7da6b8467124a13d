/* Sets of objects, kept as their sorted indexes. */
#include "resolver_private.h"

static unsigned index_set_place(const GArray *set, unsigned index)
{
    unsigned low = 0, high = set->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(set, unsigned, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool index_set_holds(const GArray *set, unsigned index)
{
    unsigned place = set ? index_set_place(set, index) : 0;
    return set && place < set->len && g_array_index(set, unsigned, place) == index;
}

void index_set_add(GArray **set, unsigned index)
{
    *set = *set ?: g_array_new(false, false, sizeof(unsigned));
    unsigned place = index_set_place(*set, index);
    if (place == (*set)->len || g_array_index(*set, unsigned, place) != index)
        g_array_insert_val(*set, place, index);
}

void index_set_add_all(GArray **set, const GArray *more)
{
    for (unsigned i = 0; more && i < more->len; i++)
        index_set_add(set, g_array_index(more, unsigned, i));
}

GPtrArray *objects_of_set(const Resolver *resolver, const GArray *set)
{
    GPtrArray *objects = g_ptr_array_new();
    for (unsigned i = 0; set && i < set->len; i++)
        g_ptr_array_add(objects, resolver->scope->objects->pdata[g_array_index(set, unsigned, i)]);
    return objects;
}
