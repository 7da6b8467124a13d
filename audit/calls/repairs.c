/* Asks for the paths that a repair would need: around a gap, past a frame, up to a true top. */
#include "links.h"

#include "paths.h"

static void ask(GArray *queries, RuleLinks *rule, unsigned index, PathQuery query)
{
    query.rule = rule;
    query.index = index;
    g_array_append_val(queries, query);
}

static FrameLink *frame_of(const PathQuery *query)
{
    return &query->rule->frames[query->index];
}

/* Gives each frame the path that its query finds. */
static void find_paths_of_frames(CallGraph *graph, GArray *queries)
{
    find_paths(graph, queries);
    FOR_EACH (const PathQuery, query, queries)
        frame_of(query)->path = query->path;
}

static Caller *caller_at(CallGraph *graph, const RuleLinks *rule, unsigned index)
{
    return graph_caller(graph, lookup_of(rule, index));
}

static PathQuery query_from(const Caller *caller)
{
    PathQuery query = {caller->bodies, !caller_is_object(caller)};
    if (caller->doubt || caller->is_partial)
        path_add_doubt(&query.path, caller->doubt ? PATH_TOO_LARGE : PATH_POINTER,
                       caller->doubt ? NULL : caller->lookup->pattern.text);
    return query;
}

/* ---- Frames between two ---- */

/* What else the replacement at the top of a rule could have become; none if it is no such. */
static Purpose purpose_of_top(const RuleLinks *rule)
{
    const Lookup *top = lookup_of(rule, 0);
    return valgrind_purposes_matched(top->pattern) &
           (valgrind_top_purpose(rule->resolution->rule) ?: PURPOSE_COPY);
}

static bool calls_replacement(const Caller *caller, Purpose purpose)
{
    FOR_EACH_KEY (const char, name, caller->calls.callees) {
        const Replacement *replacement = valgrind_replacement(name);
        if (replacement && (replacement->purposes & purpose))
            return true;
    }
    return false;
}

static bool has_real_frame(char **frames)
{
    while (*frames && g_str_equal(*frames, "..."))
        frames++;
    return *frames != NULL;
}

/* The caller may now call a like function: malloc for calloc, memcpy for mempcpy. */
static void find_other_tops(CallGraph *graph, const GArray *gaps)
{
    g_autoptr(GArray) queries = ARRAY_OF(PathQuery, NULL);
    FOR_EACH (const PathQuery, gap, gaps) {
        FrameLink *frame = frame_of(gap);
        if (gap->index != 1 || frame->link != LINK_CANNOT ||
            !lookup_of(gap->rule, 0)->answer.own_kinds)
            continue;
        const Caller *caller = caller_at(graph, gap->rule, 1);
        PathQuery query = query_from(caller);
        query.purpose = purpose_of_top(gap->rule);
        query.wants_one_call = true;
        if (frame->path.frames && calls_replacement(caller, query.purpose))
            path_add_doubt(&frame->path, PATH_OTHER_FUNCTION, NULL);
        else if (!frame->path.frames && query.purpose)
            ask(queries, gap->rule, 1, query);
    }
    find_paths_of_frames(graph, queries);
    FOR_EACH (const PathQuery, query, queries) {
        Path *path = &frame_of(query)->path;
        path->replaces_top = path->frames != NULL;
        if (path->frames && has_real_frame(path->frames + 1))
            path_add_doubt(path, PATH_OTHER_FUNCTION, NULL);
    }
}

static void find_gaps(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) queries = ARRAY_OF(PathQuery, NULL);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        for (unsigned i = 1; i < depth_of(rule); i++) {
            if (rule->frames[i].link != LINK_CANNOT && !rule->frames[i].inlined_between)
                continue;
            PathQuery query = query_from(caller_at(graph, rule, i));
            query.to = caller_at(graph, rule, i - 1);
            ask(queries, rule, i, query);
        }
    }
    find_paths_of_frames(graph, queries);
    find_other_tops(graph, queries);
}

/* ---- Frames above a false top ---- */

/* Of all that the top frame matches, the functions that the next frame calls. The caller frees. */
static GArray *called_bodies(CallGraph *graph, const RuleLinks *rule)
{
    GArray *bodies = ARRAY_OF(Body, NULL);
    const Lookup *top = lookup_of(rule, 0);
    const Caller *next =
        depth_of(rule) > 1 && rule->frames[1].link == LINK_CAN ? caller_at(graph, rule, 1) : NULL;
    for (unsigned i = 0; next && !next->calls.doubt && i < next->frames->len; i++) {
        Node *node = next->frames->pdata[i];
        if (answer_holds(&top->answer, node->object) &&
            (kind_of(rule, 0) == FRAME_OBJ ||
             pattern_matches(top->pattern, node_label(node), NULL)))
            g_array_append_val(bodies, ((Body){node, node->bounds, DEPTH_OF_FUNCTION}));
    }
    return bodies;
}

static void find_true_tops(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) queries = ARRAY_OF(PathQuery, NULL);
    g_autoptr(GPtrArray) tops = g_ptr_array_new();
    g_autoptr(GPtrArray) called = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++)
        if (rule->has_false_top)
            g_ptr_array_add(tops, caller_at(graph, rule, 0));
    callers_resolve(graph, tops, INLINING_ANYWHERE);
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        if (!rule->has_false_top)
            continue;
        GArray *bodies = called_bodies(graph, rule);
        g_ptr_array_add(called, bodies);
        PathQuery query =
            bodies->len > 0 ? (PathQuery){bodies} : query_from(caller_at(graph, rule, 0));
        query.purpose = valgrind_top_purpose(rule->resolution->rule);
        ask(queries, rule, 0, query);
    }
    find_paths_of_frames(graph, queries);
}

/* ---- Frames to drop ---- */

static bool is_in_the_way(const RuleLinks *rule, unsigned index)
{
    return lookup_of(rule, index) &&
           (!has_match(rule, index) || rule->frames[index].link == LINK_CANNOT ||
            rule->frames[index + 1].link == LINK_CANNOT);
}

/* The nearest frames on either side that have matches. False if they are not both code. */
static bool find_banks(const RuleLinks *rule, unsigned index, unsigned *above, unsigned *below)
{
    *above = index - 1;
    *below = index + 1;
    while (*above > 0 && lookup_of(rule, *above) && !has_match(rule, *above))
        --*above;
    while (*below + 1 < depth_of(rule) && lookup_of(rule, *below) && !has_match(rule, *below))
        ++*below;
    return is_in_the_way(rule, index) && names_code(rule, *above) && has_match(rule, *above) &&
           kind_of(rule, *below) == FRAME_FUN && has_match(rule, *below);
}

static void find_bridges(CallGraph *graph, const Links *links)
{
    g_autoptr(GArray) candidates = ARRAY_OF(PathQuery, NULL);
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (RuleLinks *rule = links->rules; rule < links->rules + links->count; rule++) {
        for (unsigned i = 1, above = 0, below = 0; i + 1 < depth_of(rule); i++) {
            if (!find_banks(rule, i, &above, &below))
                continue;
            ask(candidates, rule, i, (PathQuery){.to = caller_at(graph, rule, above)});
            g_ptr_array_add(callers, caller_at(graph, rule, below));
        }
    }
    callers_resolve(graph, callers, INLINING_ANYWHERE);

    g_autoptr(GArray) queries = ARRAY_OF(PathQuery, NULL);
    g_autoptr(GPtrArray) goals = g_ptr_array_new();
    for (unsigned i = 0; i < callers->len; i++) {
        const PathQuery *candidate = &g_array_index(candidates, PathQuery, i);
        PathQuery query = query_from(callers->pdata[i]);
        query.to = candidate->to;
        query.wants_one_call = true;
        query.passed = lookup_of(candidate->rule, candidate->index);
        if (!caller_calls(callers->pdata[i], query.to->lookup, true))
            continue;
        ask(queries, candidate->rule, candidate->index, query);
        if (!query.to->lookup->answer.own_kinds)
            g_ptr_array_add(goals, (void *)query.to);
    }
    callers_resolve(graph, goals, INLINING_ANYWHERE);
    find_paths(graph, queries);
    FOR_EACH (PathQuery, query, queries) {
        FrameLink *frame = frame_of(query);
        frame->is_bridged = true;
        frame->is_jumped_through = query->passes;
        frame->bridge_doubt = query->path.doubt;
        frame->bridge_doubt_at = query->path.doubt_at;
        if (!query->path.doubt && (!query->path.frames || query->path.frames[0]))
            frame->bridge_doubt = PATH_SEVERAL;
        else if (!query->path.doubt && frame[1].link == LINK_CAN && !query->passes)
            frame->bridge_doubt = PATH_OTHER_CALL;
        path_clear(&query->path);
    }
}

void find_repairs(CallGraph *graph, const Links *links)
{
    find_gaps(graph, links);
    find_true_tops(graph, links);
    find_bridges(graph, links);
    find_wrappers(graph, links);
}
