/*
 * Writes a path as a rule's frames. Whether Valgrind shows an inlined call, and by what name,
 * depends on its version, its options and the compiler, so "..." stands for those.
 */
#include "paths.h"

#include <string.h>

void path_add_doubt(Path *path, PathDoubt doubt, const char *at)
{
    if (doubt && (!path->doubt || doubt < path->doubt ||
                  (doubt == path->doubt && g_strcmp0(at, path->doubt_at) < 0))) {
        path->doubt = doubt;
        path->doubt_at = at;
    }
}

void path_clear(Path *path)
{
    g_strfreev(path->frames);
    g_strfreev(path->other_frames);
    g_clear_pointer(&path->calls, g_array_unref);
    *path = (Path){0};
}

static bool hop_is_named(const Hop *hop, const Lookup *lookup)
{
    if (lookup->sees & SEES_OBJ)
        return hop->frame && answer_holds(&lookup->answer, hop->frame->object);
    return (hop->name && pattern_matches(lookup->pattern, hop->name, NULL)) ||
           (hop->replacement && pattern_matches(lookup->pattern, hop->replacement->name, NULL));
}

const char *hop_arrival(const PathQuery *query, const Hop *hop)
{
    const Replacement *replacement = hop->replacement;
    if (!query->to)
        return replacement && (replacement->purposes & query->purpose) ? replacement->pattern
                                                                       : NULL;
    const Lookup *lookup = query->to->lookup;
    bool arrives =
        hop_is_named(hop, lookup) || (replacement && lookup->answer.own_kinds &&
                                      replacement_may_match(replacement, lookup->pattern));
    return arrives ? "" : NULL;
}

bool body_arrives(const Body *host, const Body *inlined)
{
    return inlined->node == host->node && inlined->depth > host->depth &&
           inlined->bounds.start < host->bounds.end && host->bounds.start < inlined->bounds.end;
}

/* All the ways in which one leg is taken. */
typedef struct {
    PathQuery *query;
    const Leg *leg;
    const char *taker; /* the function that takes it, unless that is the rule's own frame */
    char *chain;       /* the inlined calls around the first of them */
    bool has_inlined;  /* some lie in inlined calls */
    bool is_exact;     /* some arrive at the very function that the rule names */
    unsigned calls;    /* the most that one body makes, those through `passed` apart */
} Ways;

static void add_call(Path *path, PathCall call)
{
    path->calls = path->calls ?: g_array_new(false, false, sizeof(PathCall));
    g_array_append_val(path->calls, call);
}

static void add_way(Ways *ways, const Body *body, uint64_t site, int innermost)
{
    unsigned count = 0;
    const InlinedCall *calls =
        node_inlined_below(body->node, node_stretch_at(body->node, site), body->depth, &count);
    g_autoptr(GString) chain = g_string_new(NULL);
    for (unsigned i = count; i-- > 0;) {
        if (calls[i].depth >= innermost)
            continue;
        g_string_append_printf(chain, "%s\n", calls[i].name);
        add_call(&ways->query->path, (PathCall){calls[i].name, body->node->object, site, true});
    }
    add_call(&ways->query->path, (PathCall){ways->taker, body->node->object, site});
    ways->has_inlined |= chain->len > 0;
    if (ways->chain && strcmp(ways->chain, chain->str) != 0)
        path_add_doubt(&ways->query->path, PATH_SEVERAL, NULL);
    ways->chain = ways->chain ?: g_strdup(chain->str);
}

static bool takes_leg(const Ways *ways, const Hop *hop)
{
    const Leg *leg = ways->leg;
    if (hop->doubt || hop->edge->is_call == leg->is_jump)
        return false;
    if (leg->arrives)
        return g_strcmp0(hop_arrival(ways->query, hop), leg->name) == 0;
    return leg->nameless ? hop->frame == leg->nameless : g_strcmp0(hop->name, leg->name) == 0;
}

/* `hops` are those of one edge. Returns whether it is a call that counts. */
static bool add_edge(Ways *ways, const Body *body, const Hop *hops, unsigned count)
{
    PathQuery *query = ways->query;
    bool is_way = false, passes = false, is_covered = false;
    for (const Hop *hop = hops; hop < hops + count; hop++) {
        bool takes = takes_leg(ways, hop);
        is_way |= takes;
        passes |= query->passed && hop_is_named(hop, query->passed);
        ways->is_exact |= takes && (!query->to || hop_is_named(hop, query->to->lookup) ||
                                    !hop->replacement || hop->replacement->kind != OWN_ALLOCATOR);
        /* The pattern for a replacement has wildcards, and only a leak must begin in one. */
        is_covered |= ways->leg->arrives && query->purpose == PURPOSE_COPY && hop->name &&
                      pattern_matches((Pattern){PATTERN_GLOB, ways->leg->name}, hop->name, NULL);
    }
    if (is_way)
        add_way(ways, body, hops->edge->site, INT_MAX);
    else if (is_covered)
        path_add_doubt(&query->path, PATH_SEVERAL_CALLS, NULL);
    query->passes |= is_way && passes;
    return is_way && !passes;
}

static void add_body(Ways *ways, const Body *body)
{
    unsigned count = 0, calls = 0;
    const Hop *hops = body_hops(body, &count);
    for (unsigned first = 0, after = 0; first < count; first = after) {
        while (after < count && hops[after].edge == hops[first].edge)
            after++;
        calls += add_edge(ways, body, hops + first, after - first);
    }
    ways->calls = MAX(ways->calls, calls);
    const GArray *goals = ways->leg->arrives && ways->query->to ? ways->query->to->bodies : NULL;
    FOR_EACH (const Body, goal, goals) {
        if (body_arrives(body, goal)) {
            add_way(ways, body, MAX(goal->bounds.start, body->bounds.start), goal->depth);
            ways->is_exact = true;
        }
    }
}

static void add_frame(GPtrArray *frames, const char *name)
{
    bool repeats_wildcard = frames->len > 0 && strcmp(name, "...") == 0 &&
                            strcmp(frames->pdata[frames->len - 1], "...") == 0;
    if (*name && !repeats_wildcard)
        g_ptr_array_add(frames, g_strdup(name));
}

char **path_frames(PathQuery *query, const GArray *legs, bool has_hidden_paths)
{
    GPtrArray *frames = g_ptr_array_new();
    for (unsigned i = legs->len; i-- > 0;) {
        const Leg *leg = &g_array_index(legs, Leg, i);
        Ways ways = {query, leg, i > 0 ? leg[-1].name : NULL};
        for (unsigned n = 0; n < leg->from->len && !leg->is_jump; n++)
            add_body(&ways, &g_array_index(leg->from, Body, n));
        g_free(ways.chain);
        const char *name = leg->name ?: "...";
        add_frame(frames, name);
        if (ways.has_inlined)
            add_frame(frames, "...");
        if (leg->nameless)
            path_add_doubt(&query->path, PATH_NAMELESS, leg->nameless->object->name);
        if (!leg->arrives)
            continue;
        if (has_hidden_paths && (ways.has_inlined || strcmp(name, "...") == 0))
            path_add_doubt(&query->path, PATH_WILDCARD, NULL);
        if (!ways.is_exact)
            path_add_doubt(&query->path, PATH_OTHER_FUNCTION, NULL);
        if (query->wants_one_call && ways.calls + query->passes > 1)
            path_add_doubt(&query->path, PATH_SEVERAL_CALLS, NULL);
    }
    g_ptr_array_add(frames, NULL);
    return (char **)g_ptr_array_free(frames, false);
}
