/* Sets of objects, kept as their sorted indexes. */
#include "resolver_private.h"

static unsigned index_set_place(const GArray *set, unsigned index)
{
    return BISECT(i, set->len, g_array_index(set, unsigned, i) < index);
}

bool index_set_holds(const GArray *set, unsigned index)
{
    unsigned place = set ? index_set_place(set, index) : 0;
    return set && place < set->len && g_array_index(set, unsigned, place) == index;
}

void index_set_add(GArray **set, unsigned index)
{
    *set = *set ?: ARRAY_OF(unsigned, NULL);
    unsigned place = index_set_place(*set, index);
    if (place == (*set)->len || g_array_index(*set, unsigned, place) != index)
        g_array_insert_val(*set, place, index);
}

void index_set_add_all(GArray **set, const GArray *more)
{
    FOR_EACH (const unsigned, index, more)
        index_set_add(set, *index);
}
