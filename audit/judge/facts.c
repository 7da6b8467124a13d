/* What follows from a rule's facts by counting alone. */
#include "audit/facts.h"

/* Only the first kind counts: a library's own functions and sources are no further matches. */
GPtrArray *facts_counted_groups(const Facts *facts, unsigned index)
{
    GPtrArray *groups = g_ptr_array_new();
    const Lookup *lookup = facts->resolution->frames[index].lookup;
    HitKind kind = HIT_RUNTIME;
    if (!lookup || !answer_example(&lookup->answer, &kind) ||
        (lookup->answer.own_kinds && facts->rule->depth > 1))
        return groups;
    for (unsigned i = 0; i < lookup->answer.groups->len; i++)
        if (g_array_index(lookup->answer.groups, HitGroup, i).kind == kind)
            g_ptr_array_add(groups, &g_array_index(lookup->answer.groups, HitGroup, i));
    return groups;
}

unsigned facts_count_matches(const Facts *facts)
{
    unsigned count = 0;
    for (unsigned i = 0; i < facts->rule->depth; i++) {
        g_autoptr(GPtrArray) groups = facts_counted_groups(facts, i);
        for (unsigned n = 0; n < groups->len; n++)
            count += ((const HitGroup *)groups->pdata[n])->count;
    }
    return count;
}
