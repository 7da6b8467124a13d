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

/* Is the frame where the rule's reports begin, as far as the names tell? */
static bool frame_is_site(const RuleLinks *rule, unsigned index)
{
    /* What a wrapper hands on, it has been handed. */
    return !has_site_above(rule, index) && !rule->frames[index].hands_on &&
           (has_match(rule, index) || !rule->frames[index + 1].hands_on);
}

/* Does the function hand on what one of its calls returns? Its name, DWARF and code tell. */
typedef struct {
    PathCall call;
    bool *hands_on;
    const Path *path;   /* that the call is on; NULL if any call of the function will do */
    unsigned signature; /* 0 without DWARF */
    unsigned result;    /* ResultUse bits */
} BlockQuery;

bool may_store_in_argument(unsigned result, unsigned signature)
{
    bool takes_object = (signature & TAKES_POINTER) && !(signature & TAKES_OUT_POINTER);
    return (result & RESULT_STORED) && (!signature || takes_object);
}

static bool gives_block(const BlockQuery *query, bool is_named_so, bool is_taken)
{
    g_auto(ParsedName) name = name_parse(query->call.name);
    unsigned signature = query->signature, result = query->result;
    unsigned returns_one = RETURNS_POINTER | RETURNS_OBJECT;
    bool is_maker = is_named_so ||
                    (signature && ((signature & TAKES_SIZE) || name_suggests_utility(name.word)));
    if (may_store_in_argument(result, signature))
        return false;
    /* What it also keeps may be a singleton, which is its own. */
    if ((result & RESULT_RETURNED) && (signature ? signature & returns_one : is_taken))
        return is_maker || !(result & RESULT_KEPT);
    return (result & RESULT_STORED) && is_maker && (signature & (returns_one | TAKES_OUT_POINTER));
}

static bool lies_in_inlined(const Node *node, uint64_t address, const char *name)
{
    unsigned count = 0;
    const InlinedCall *calls =
        node_inlined_below(node, node_stretch_at(node, address), DEPTH_OF_FUNCTION, &count);
    while (count > 0 && strcmp(calls[count - 1].name, name) != 0)
        count--;
    return count > 0;
}

/* An inlined function has returned a block if the code around it goes on to use that. */
static unsigned follow_result(CallGraph *graph, GraphObject *module, const PathCall *call)
{
    const Node *node = graph_node(graph, module, call->address);
    g_autoptr(GArray) uses = ARRAY_OF(uint64_t, NULL);
    unsigned result = code_follow_result(module->code, node->bounds, call->address, uses);
    if (!call->is_inlined)
        return result;
    FOR_EACH (const uint64_t, use, uses)
        if (!lies_in_inlined(node, *use, call->name))
            return RESULT_RETURNED;
    return result;
}

static unsigned follow_any_result(CallGraph *graph, GraphObject *module, uint64_t function)
{
    const Node *node = graph_node(graph, module, function);
    unsigned result = 0;
    FOR_EACH (const Edge, edge, node->edges)
        result |= edge->is_call ? code_follow_result(module->code, node->bounds, edge->site, NULL)
                                : RESULT_RETURNED;
    return result;
}

static unsigned signature_of(const PathCall *call, const GArray *functions)
{
    FOR_EACH (const DwarfFunction, function, functions)
        if ((function->signature & SIGNATURE_KNOWN) && function->is_inlined == call->is_inlined &&
            (!function->is_inlined || g_strcmp0(function->name, call->name) == 0))
            return function->signature;
    return 0;
}

static void follow_blocks(CallGraph *graph, GraphObject *module, void *data)
{
    const GArray *all = data;
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    g_autoptr(GArray) addresses = ARRAY_OF(uint64_t, NULL);
    FOR_EACH (BlockQuery, query, all)
        if (query->call.object == module->object) {
            g_ptr_array_add(queries, query);
            g_array_append_val(addresses, query->call.address);
        }
    g_autoptr(GPtrArray) found = reader_functions_at(module->reader, addresses, false);
    for (unsigned i = 0; i < found->len; i++) {
        BlockQuery *query = queries->pdata[i];
        query->signature = signature_of(&query->call, found->pdata[i]);
        query->result = query->path ? follow_result(graph, module, &query->call)
                                    : follow_any_result(graph, module, query->call.address);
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
        g_array_append_val(queries,
                           ((BlockQuery){{hit->name, hit->object, hit->address}, hands_on}));
}

static void ask_of_path(const CallGraph *graph, const RuleLinks *rule, const Path *path,
                        GArray *queries)
{
    FOR_EACH (PathCall, call, rule_is_leak(rule->resolution->rule) ? path->calls : NULL) {
        call->hands_on = call->name && is_wrapper(graph, call->name, WRAPPERS_KNOWN);
        if (!call->hands_on)
            g_array_append_val(queries, ((BlockQuery){*call, &call->hands_on, path}));
    }
}

/* Without DWARF, only the rule's own frame can show that those above it return something. */
static void settle_queries(const CallGraph *graph, const GArray *queries)
{
    bool is_taken = false;
    for (unsigned i = queries->len; i-- > 0;) {
        const BlockQuery *query = &g_array_index(queries, BlockQuery, i);
        if (i + 1 == queries->len || query[1].path != query->path)
            is_taken = query->path && !query->call.name;
        if (!query->call.name) {
            is_taken &= (query->result & RESULT_TAKEN) != 0;
            continue;
        }
        bool is_named_so = is_wrapper(graph, query->call.name, WRAPPERS_LIKELY);
        *query->hands_on = gives_block(query, is_named_so, query->path ? is_taken : is_named_so);
    }
}

static bool cannot_match(const RuleLinks *rule)
{
    for (unsigned i = 0; i < depth_of(rule); i++)
        if (rule->frames[i].link == LINK_CANNOT || rule->frames[i].inlined_between)
            return true;
    return rule->has_false_top || !has_all_matches(rule);
}

/* Only a repair needs the answer, and reading DWARF for it may take as long as a scan. */
static bool may_be_repaired(const CallGraph *graph, const RuleLinks *rule)
{
    for (unsigned i = 0; i < depth_of(rule); i++)
        if (rule->frames[i].path.calls || rule->frames[i].path.frames || rule->frames[i].is_bridged)
            return true;
    return resolver_settings(graph->resolver)->has_logs;
}

static void doubt_dropped_site(const RuleLinks *rule, unsigned index)
{
    FrameLink *frame = &rule->frames[index];
    if (frame->is_bridged && !frame->bridge_doubt && !frame->is_jumped_through &&
        frame_is_site(rule, index)) {
        frame->bridge_doubt = PATH_OTHER_SITE;
        frame->bridge_doubt_at = lookup_of(rule, index)->pattern.text;
    }
}

static void doubt_other_site(const RuleLinks *rule, unsigned index)
{
    Path *path = &rule->frames[index].path;
    if (!path->calls || path->doubt || has_site_above(rule, index - path->replaces_top))
        return;
    FOR_EACH (const PathCall, call, path->calls)
        if (call->name && !call->hands_on)
            path_add_doubt(path, PATH_OTHER_SITE, call->name);
}

void find_wrappers(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) queries = ARRAY_OF(BlockQuery, NULL);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        if ((depth_of(rule) == 1 && !rule->has_false_top) || !cannot_match(rule) ||
            !may_be_repaired(graph, rule))
            continue;
        for (unsigned i = 0; i < depth_of(rule); i++) {
            ask_of_frame(graph, rule, i, queries);
            ask_of_path(graph, rule, &rule->frames[i].path, queries);
        }
    }
    g_autoptr(GArray) objects = NULL;
    FOR_EACH (const BlockQuery, query, queries)
        index_set_add(&objects, query->call.object->index);
    graph_round(graph, objects, follow_blocks, queries);
    settle_queries(graph, queries);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++)
        for (unsigned i = 0; i < depth_of(rule); i++) {
            doubt_other_site(rule, i);
            doubt_dropped_site(rule, i);
        }
}
