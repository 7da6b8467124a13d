/* Some kinds of report begin in one of Valgrind's replacements, or else in a client request. */
#include "links.h"

static void find_client_requests(Reader *reader, const Object *object, void *data)
{
    size_t length = 0;
    const uint8_t *preamble = valgrind_request_preamble(object, &length);
    ((bool *)data)[object->index] = preamble && !reader_code_may_hold(reader, preamble, length);
}

GArray *objects_with_requests(CallGraph *graph, const GArray *objects)
{
    g_autofree bool *makes_none = g_new0(bool, resolver_scope(graph->resolver)->objects->len);
    resolver_round_on_set(graph->resolver, objects, find_client_requests, makes_none);
    GArray *found = NULL;
    FOR_EACH (const unsigned, index, objects)
        if (!makes_none[*index])
            index_set_add(&found, *index);
    return found;
}

void find_false_tops(CallGraph *graph, const Links *links)
{
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    g_autoptr(GArray) holders = NULL;
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        if (!leak_top_is_no_allocator(rule->resolution->rule) || !has_match(rule, 0) ||
            lookup_of(rule, 0)->answer.own_kinds & 1U << OWN_OTHER ||
            resolver_gap(graph->resolver, lookup_of(rule, 0)))
            continue;
        g_ptr_array_add(suspects, rule);
        index_set_add_all(&holders, lookup_of(rule, 0)->answer.objects);
    }
    g_autoptr(GArray) requesters = objects_with_requests(graph, holders);
    FOR_EACH (RuleLinks, rule, suspects)
        rule->has_false_top = !index_sets_meet(lookup_of(rule, 0)->answer.objects, requesters);
}
