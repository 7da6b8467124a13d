#include "links.h"

#include "paths.h"

unsigned trusted_depth(const RuleLinks *rule)
{
    for (unsigned i = 0; i < depth_of(rule); i++) {
        Pattern pattern = frame_pattern(rule_frame(rule->resolution->rule, i));
        if (kind_of(rule, i) == FRAME_FUN && !pattern_matches_everything(pattern) &&
            valgrind_frame_is_binder(pattern))
            return i + 1;
    }
    return depth_of(rule);
}

bool has_all_matches(const RuleLinks *rule)
{
    for (unsigned i = 0; i < depth_of(rule); i++)
        if (lookup_of(rule, i) && !has_match(rule, i))
            return false;
    return true;
}

Links *links_new(Resolver *resolver, const GPtrArray *resolutions)
{
    /* One more, since even 0 must not be added to a null pointer. */
    RuleLinks *rules = g_new(RuleLinks, resolutions->len + 1);
    Links *links = g_new(Links, 1);
    *links = (Links){rules, resolutions->len, call_graph_new(resolver)};
    for (unsigned i = 0; i < links->count; i++) {
        const Resolution *resolution = resolutions->pdata[i];
        links->rules[i] = (RuleLinks){resolution, g_new0(FrameLink, resolution->frame_count)};
    }
    return links;
}

void links_find(Links *links)
{
    if (resolver_scope(links->graph->resolver)->objects->len > 0) {
        find_neighbours(links->graph, links);
        find_false_tops(links->graph, links);
        find_leaves(links->graph, links);
        find_repairs(links->graph, links);
    }
}

void links_free(Links *links)
{
    for (unsigned i = 0; i < links->count; i++) {
        for (unsigned n = 0; n < links->rules[i].resolution->frame_count; n++)
            path_clear(&links->rules[i].frames[n].path);
        g_free(links->rules[i].frames);
    }
    call_graph_free(links->graph);
    g_free(links->rules);
    g_free(links);
}
