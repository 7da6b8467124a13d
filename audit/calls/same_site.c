/*
 * Whether a repair keeps a rule's site: the first frame that does more than hand a new block on to
 * its caller. Another way to the same site is the same fault. Another site is not.
 */
#include "links.h"

#include "audit/allocators.h"
#include "audit/names.h"
#include "paths.h"

#include <string.h>

static bool is_wrapper(const CallGraph *graph, const char *name, WrapperTest test)
{
    return hands_block_on(name, &resolver_settings(graph->resolver)->project, test);
}

static bool has_site_above(const RuleLinks *rule, unsigned index)
{
    for (unsigned i = 0; i < index; i++)
        if (!rule->frames[i].hands_on)
            return true;
    return false;
}

bool frame_is_site(const RuleLinks *rule, unsigned index)
{
    /* What a wrapper hands on, it has been handed. */
    return !has_site_above(rule, index) && !rule->frames[index].hands_on &&
           (has_match(rule, index) || !rule->frames[index + 1].hands_on);
}

/* What a name suggests, DWARF confirms or corrects. */
typedef struct {
    PathCall call;
    bool *hands_on;
} ReturnQuery;

/* Any function may return some pointer, so that counts only beside a size or a maker's name. */
static bool is_wrapper_by_signature(const char *symbol, unsigned signature)
{
    g_auto(ParsedName) name = name_parse(symbol);
    bool makes_something = (signature & TAKES_SIZE) || name_suggests_utility(name.word) ||
                           hands_block_on(symbol, &(ProjectCode){0}, WRAPPERS_LIKELY);
    return (signature & RETURNS_RAW_MEMORY) ||
           (makes_something &&
            (signature & (RETURNS_POINTER | RETURNS_OBJECT | TAKES_OUT_POINTER)));
}

static void read_return_types(CallGraph *graph G_GNUC_UNUSED, GraphObject *module, void *data)
{
    const GArray *all = data;
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    FOR_EACH (ReturnQuery, query, all)
        if (query->call.object == module->object) {
            g_ptr_array_add(queries, query);
            g_array_append_val(addresses, query->call.address);
        }
    g_autoptr(GPtrArray) found = reader_functions_at(module->reader, addresses, false);
    for (unsigned i = 0; i < found->len; i++) {
        const ReturnQuery *query = queries->pdata[i];
        const GArray *functions = found->pdata[i];
        FOR_EACH (const DwarfFunction, function, functions)
            if ((function->signature & SIGNATURE_KNOWN) &&
                function->is_inlined == query->call.is_inlined &&
                (!function->is_inlined || g_strcmp0(function->name, query->call.name) == 0))
                *query->hands_on = is_wrapper_by_signature(query->call.name, function->signature);
    }
}

static void ask_of_frame(const CallGraph *graph, RuleLinks *rule, unsigned index, GArray *queries)
{
    const FrameResolution *frame = &rule->resolution->frames[index];
    bool *hands_on = &rule->frames[index].hands_on;
    *hands_on = !frame->lookup || (frame->is_known && frame->known.role <= ROLE_WRAPPER);
    if (*hands_on || !rule_is_leak(rule->resolution->rule))
        return;
    *hands_on = is_wrapper(graph, frame->lookup->pattern.text, WRAPPERS_LIKELY);
    HitKind kind = HIT_FUNCTION;
    const Hit *hit = answer_example(&frame->lookup->answer, &kind);
    if (!is_wrapper(graph, frame->lookup->pattern.text, WRAPPERS_KNOWN) && hit &&
        kind == HIT_FUNCTION && hit->address &&
        (has_all_matches(rule) || (index > 1 && !has_match(rule, index - 1))))
        g_array_append_vals(queries,
                            &(ReturnQuery){{hit->name, hit->object, hit->address}, hands_on}, 1);
}

static void ask_of_path(const CallGraph *graph, const RuleLinks *rule, const Path *path,
                        GArray *queries)
{
    for (unsigned i = 0;
         path->calls && rule_is_leak(rule->resolution->rule) && i < path->calls->len; i++) {
        PathCall *call = &g_array_index(path->calls, PathCall, i);
        call->hands_on = is_wrapper(graph, call->name, WRAPPERS_LIKELY);
        if (!is_wrapper(graph, call->name, WRAPPERS_KNOWN))
            g_array_append_vals(queries, &(ReturnQuery){*call, &call->hands_on}, 1);
    }
}

static bool cannot_match(const RuleLinks *rule)
{
    for (unsigned i = 0; i < depth_of(rule); i++)
        if (rule->frames[i].link == LINK_CANNOT || rule->frames[i].inlined_between)
            return true;
    return rule->has_false_top || !has_all_matches(rule);
}

static void doubt_other_site(const RuleLinks *rule, unsigned index)
{
    Path *path = &rule->frames[index].path;
    if (!path->calls || path->doubt || has_site_above(rule, index - path->replaces_top))
        return;
    for (unsigned i = 0; i < path->calls->len; i++)
        if (!g_array_index(path->calls, PathCall, i).hands_on)
            path_add_doubt(path, PATH_OTHER_SITE, g_array_index(path->calls, PathCall, i).name);
}

void find_wrappers(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) queries = g_array_new(false, false, sizeof(ReturnQuery));
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        unsigned depth = depth_of(rule) > 1 || rule->has_false_top ? depth_of(rule) : 0;
        for (unsigned i = cannot_match(rule) ? 0 : depth; i < depth; i++) {
            ask_of_frame(graph, rule, i, queries);
            ask_of_path(graph, rule, &rule->frames[i].path, queries);
        }
    }
    g_autoptr(GArray) objects = NULL;
    for (unsigned i = 0; i < queries->len; i++)
        index_set_add(&objects, g_array_index(queries, ReturnQuery, i).call.object->index);
    if (objects)
        graph_round(graph, objects, read_return_types, queries);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++)
        for (unsigned i = 0; i < depth_of(rule); i++)
            doubt_other_site(rule, i);
}
