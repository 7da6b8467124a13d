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
    FOR_EACH (HitGroup, group, lookup->answer.groups)
        if (group->kind == kind)
            g_ptr_array_add(groups, group);
    return groups;
}

unsigned facts_count_matches(const Facts *facts)
{
    unsigned count = 0;
    for (unsigned i = 0; i < facts->rule->depth; i++) {
        g_autoptr(GPtrArray) groups = facts_counted_groups(facts, i);
        FOR_EACH (const HitGroup, group, groups)
            count += group->count;
    }
    return count;
}
