#include "audit/reasons.h"

void reason_clear(Reason *stored)
{
    g_free((char *)stored->name);
    g_free((char *)stored->other);
    if (stored->names)
        g_ptr_array_unref((GPtrArray *)stored->names);
    *stored = REASON(REASON_NONE);
}

void reason_store(Reason *stored, Reason reason)
{
    GPtrArray *names = reason.names ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (unsigned i = 0; names && i < reason.names->len; i++)
        g_ptr_array_add(names, g_strdup(reason.names->pdata[i]));
    reason.name = g_strdup(reason.name);
    reason.other = g_strdup(reason.other);
    reason.names = names;
    reason_clear(stored);
    *stored = reason;
}

static bool names_equal(const GPtrArray *a, const GPtrArray *b)
{
    if (!a || !b || a->len != b->len)
        return a == b;
    for (unsigned i = 0; i < a->len; i++)
        if (!g_str_equal(a->pdata[i], b->pdata[i]))
            return false;
    return true;
}

bool reasons_equal(const Reason *a, const Reason *b)
{
    return g_strcmp0(a->sentence, b->sentence) == 0 && a->count == b->count &&
           a->object == b->object && a->hits == b->hits && a->quoted == b->quoted &&
           a->any_fact == b->any_fact && g_strcmp0(a->name, b->name) == 0 &&
           g_strcmp0(a->other, b->other) == 0 && names_equal(a->names, b->names);
}
