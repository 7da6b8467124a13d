/*
 * Visits all that a frame can call, level by level, and then counts the paths that arrive. Two are
 * the same if their frames have the same names. Only real functions are searched: DWARF is asked
 * once, at the end, about those on the paths.
 */
#include "paths.h"

#include <string.h>

enum {
    /* A search ends past so many, which nearly always hold a second path or a pointer. */
    MOST_FUNCTIONS = 1000,
    SEARCHES_AT_ONCE = 256, /* they share rounds; more would only take memory */
    ARRIVAL = 0,            /* as the stop that a step leads to, since none leads to the start */
    UNREACHED = MOST_FUNCTIONS + 2,
};

typedef struct {
    unsigned from, to; /* stops */
    const char *name;
    const Node *nameless;
    bool is_jump;
} PathStep;

/* A function that the search came to. The first is the calling frame, and has no node. */
typedef struct {
    Node *node;
    unsigned first_step, step_count;
    unsigned distance; /* in steps, to an arrival */
} Stop;

typedef struct {
    PathQuery *query;
    GArray *stops, *steps;
    GHashTable *index;   /* Node * to the index of its stop; 0 for the calling frame's functions */
    GHashTable *inlined; /* Node * to the Bodies of query->to that are inlined there */
    unsigned front;      /* the first stop that is not yet visited */
    bool is_over, has_arrived, meets_opaque;
    const Node *hands_out_function;
    GArray *routes[2]; /* Leg; each may be NULL */
} PathSearch;

static Stop *stop_at(const PathSearch *search, unsigned index)
{
    return &g_array_index(search->stops, Stop, index);
}

static void search_start(PathSearch *search, PathQuery *query)
{
    *search = (PathSearch){query, ARRAY_OF(Stop, NULL), ARRAY_OF(PathStep, NULL),
                           g_hash_table_new(NULL, NULL), lists_by_pointer()};
    g_array_append_val(search->stops, ((Stop){.distance = UNREACHED}));
    FOR_EACH (const Body, body, query->from)
        if (body->depth == DEPTH_OF_FUNCTION)
            g_hash_table_insert(search->index, body->node, NULL);
    FOR_EACH (const Body, body, query->to ? query->to->bodies : NULL)
        if (body->depth != DEPTH_OF_FUNCTION)
            lists_add(search->inlined, body->node, body);
}

static void search_clear(PathSearch *search)
{
    g_array_unref(search->stops);
    g_array_unref(search->steps);
    g_hash_table_unref(search->index);
    g_hash_table_unref(search->inlined);
    for (size_t i = 0; i < G_N_ELEMENTS(search->routes); i++)
        g_clear_pointer(&search->routes[i], g_array_unref);
}

static void add_bodies(const PathSearch *search, unsigned stop, GArray *bodies)
{
    Node *node = stop_at(search, stop)->node;
    if (node)
        g_array_append_val(bodies, ((Body){node, node->bounds, DEPTH_OF_FUNCTION}));
    else
        g_array_append_vals(bodies, search->query->from->data, search->query->from->len);
}

/* ---- Visiting ---- */

static void add_step(PathSearch *search, PathStep step)
{
    search->has_arrived |= step.to == ARRIVAL;
    g_array_append_val(search->steps, step);
}

/* The C++ library is not searched, but what changes a std::string there is known to call new. */
static bool may_arrive_unseen(const PathQuery *query, const Hop *hop)
{
    return hop->is_opaque && hop->name && function_grows_string(hop->name) &&
           (query->to ? pattern_matches(query->to->lookup->pattern, "_Znwm", NULL)
                      : query->purpose & PURPOSE_ALLOCATE);
}

static void take_hop(PathSearch *search, unsigned from, const Hop *hop)
{
    const char *arrival = hop->doubt ? NULL : hop_arrival(search->query, hop);
    void *known = NULL;
    search->meets_opaque |= hop->is_opaque && !arrival;
    path_add_doubt(&search->query->path, hop->doubt, hop->name);
    if (may_arrive_unseen(search->query, hop))
        path_add_doubt(&search->query->path, PATH_SYSTEM, NULL);
    if (arrival && hop->edge->is_call)
        add_step(search, (PathStep){from, ARRIVAL, arrival});
    else if (arrival)
        path_add_doubt(&search->query->path, PATH_CALLER_JUMPS, hop->name);
    if (arrival || !hop->is_followed)
        return;
    if (!g_hash_table_lookup_extended(search->index, hop->frame, NULL, &known)) {
        known = GUINT_TO_POINTER(search->stops->len);
        g_hash_table_insert(search->index, hop->frame, known);
        g_array_append_val(search->stops, ((Stop){hop->frame, .distance = UNREACHED}));
    }
    if (known)
        add_step(search, (PathStep){from, GPOINTER_TO_UINT(known), hop->name,
                                    hop->name ? NULL : hop->frame, !hop->edge->is_call});
}

static void visit_body(PathSearch *search, unsigned stop, const Body *body)
{
    const Node *node = body->node;
    if (node->doubt || !node->hops)
        path_add_doubt(&search->query->path, PATH_UNREAD, node_label(node));
    if (node->takes_function_address && !is_system_library(node->object))
        search->hands_out_function = search->hands_out_function ?: node;
    const GPtrArray *inlined = g_hash_table_lookup(search->inlined, node);
    FOR_EACH (const Body, goal, inlined)
        if (body_arrives(body, goal))
            add_step(search, (PathStep){stop, ARRIVAL, ""});
    bool takes_jumps =
        stop == 0 && search->query->may_be_replaced && body->depth == DEPTH_OF_FUNCTION;
    unsigned count = 0;
    const Hop *hops = body_hops(body, &count);
    for (unsigned i = 0; i < count && search->stops->len <= MOST_FUNCTIONS; i++)
        if (hops[i].edge->is_call || takes_jumps)
            take_hop(search, stop, &hops[i]);
}

static void visit_level(PathSearch *search)
{
    g_autoptr(GArray) bodies = ARRAY_OF(Body, NULL);
    for (unsigned end = search->stops->len; search->front < end; search->front++) {
        unsigned first = search->steps->len;
        add_bodies(search, search->front, g_array_set_size(bodies, 0));
        FOR_EACH (const Body, body, bodies)
            visit_body(search, search->front, body);
        stop_at(search, search->front)->first_step = first;
        stop_at(search, search->front)->step_count = search->steps->len - first;
    }
    Path *path = &search->query->path;
    if (search->stops->len > MOST_FUNCTIONS)
        path_add_doubt(path, PATH_TOO_LARGE, NULL);
    /* Once it is in doubt, one path is enough to show. */
    search->is_over = search->front == search->stops->len || search->stops->len > MOST_FUNCTIONS ||
                      (path->doubt && search->has_arrived);
}

static void visit_all(CallGraph *graph, PathSearch *searches, unsigned count)
{
    g_autoptr(GArray) bodies = ARRAY_OF(Body, NULL);
    for (bool is_over = false; !is_over;) {
        g_array_set_size(bodies, 0);
        for (PathSearch *search = searches; search < searches + count; search++)
            for (unsigned i = search->front; i < search->stops->len && !search->is_over; i++)
                add_bodies(search, i, bodies);
        g_autoptr(GPtrArray) nodes = nodes_of_bodies(bodies);
        graph_add_hops(graph, nodes);
        is_over = true;
        for (PathSearch *search = searches; search < searches + count; search++) {
            if (!search->is_over)
                visit_level(search);
            is_over &= search->is_over;
        }
    }
}

/* ---- Counting ---- */

static unsigned distance_after(const PathSearch *search, const PathStep *step)
{
    return step->to == ARRIVAL ? 0 : stop_at(search, step->to)->distance;
}

/* Steps are in the order of their levels, so going backwards few turns are needed. */
static void measure_distances(const PathSearch *search)
{
    for (bool has_changed = search->has_arrived; has_changed;) {
        has_changed = false;
        for (unsigned i = search->steps->len; i-- > 0;) {
            const PathStep *step = &g_array_index(search->steps, PathStep, i);
            unsigned *distance = &stop_at(search, step->from)->distance;
            has_changed |= distance_after(search, step) + 1 < *distance;
            *distance = MIN(*distance, distance_after(search, step) + 1);
        }
    }
}

static bool look_alike(const PathStep *a, const PathStep *b)
{
    return (a->to == ARRIVAL) == (b->to == ARRIVAL) && a->is_jump == b->is_jump &&
           a->nameless == b->nameless && g_strcmp0(a->name, b->name) == 0;
}

/* The steps from a set of stops that can arrive. The caller frees the array. */
static GPtrArray *useful_steps(const PathSearch *search, const GArray *stops)
{
    GPtrArray *steps = g_ptr_array_new();
    FOR_EACH (const unsigned, index, stops) {
        const Stop *stop = stop_at(search, *index);
        for (unsigned n = 0; n < stop->step_count; n++) {
            PathStep *step = &g_array_index(search->steps, PathStep, stop->first_step + n);
            if (distance_after(search, step) < UNREACHED)
                g_ptr_array_add(steps, step);
        }
    }
    return steps;
}

/* The one nearest to an arrival among those that are not like `unlike`, which may be NULL. */
static const PathStep *best_step(const PathSearch *search, const GPtrArray *steps,
                                 const PathStep *unlike)
{
    const PathStep *best = NULL;
    FOR_EACH (const PathStep, step, steps)
        if ((!unlike || !look_alike(step, unlike)) &&
            (!best || distance_after(search, step) < distance_after(search, best)))
            best = step;
    return best;
}

static void leg_clear(void *leg)
{
    g_array_unref(((Leg *)leg)->from);
}

/* The shortest path, or with `turns_off` the one that leaves it first; NULL if there is none. */
static GArray *find_route(const PathSearch *search, bool turns_off)
{
    g_autoptr(GArray) legs = ARRAY_OF(Leg, leg_clear);
    g_autoptr(GArray) stops = NULL;
    for (index_set_add(&stops, 0); stops;) {
        g_autoptr(GPtrArray) steps = useful_steps(search, stops);
        const PathStep *step = best_step(search, steps, NULL);
        const PathStep *other = step && turns_off ? best_step(search, steps, step) : NULL;
        turns_off &= !other;
        step = other ?: step;
        if (!step)
            return NULL;
        Leg leg = {ARRAY_OF(Body, NULL), step->name, step->nameless, step->is_jump,
                   step->to == ARRIVAL};
        FOR_EACH (const unsigned, index, stops)
            add_bodies(search, *index, leg.from);
        g_array_append_val(legs, leg);
        g_clear_pointer(&stops, g_array_unref);
        for (unsigned i = 0; i < steps->len && !leg.arrives; i++)
            if (look_alike(steps->pdata[i], step))
                index_set_add(&stops, ((const PathStep *)steps->pdata[i])->to);
    }
    return turns_off ? NULL : g_steal_pointer(&legs);
}

static void conclude(const CallGraph *graph, const PathSearch *search)
{
    PathQuery *query = search->query;
    Path *path = &query->path;
    bool ends_in_system =
        query->to && set_holds_system_library(graph, query->to->lookup->answer.objects);
    bool ends_in_replacement = !query->to || query->to->lookup->answer.own_kinds;
    bool has_hidden_paths = search->meets_opaque && (ends_in_system || ends_in_replacement);
    if (search->hands_out_function && search->meets_opaque)
        path_add_doubt(path, PATH_CALLBACK, node_label(search->hands_out_function));
    if (!search->routes[0] && has_hidden_paths && !ends_in_replacement)
        path_add_doubt(path, PATH_SYSTEM, NULL);
    if (search->routes[0]) {
        path->frames = path_frames(query, search->routes[0], has_hidden_paths);
        path->replaces_caller = g_array_index(search->routes[0], Leg, 0).is_jump;
    }
    if (search->routes[1]) {
        path->other_frames = path_frames(query, search->routes[1], has_hidden_paths);
        path_add_doubt(path, PATH_SEVERAL, NULL);
    }
}

void find_paths(CallGraph *graph, GArray *queries)
{
    for (unsigned first = 0; first < queries->len; first += SEARCHES_AT_ONCE) {
        unsigned count = MIN(queries->len - first, SEARCHES_AT_ONCE);
        g_autofree PathSearch *searches = g_new(PathSearch, count);
        for (unsigned i = 0; i < count; i++)
            search_start(&searches[i], &g_array_index(queries, PathQuery, first + i));
        visit_all(graph, searches, count);

        g_autoptr(GArray) bodies = ARRAY_OF(Body, NULL);
        for (PathSearch *search = searches; search < searches + count; search++) {
            measure_distances(search);
            for (size_t n = 0; n < G_N_ELEMENTS(search->routes); n++) {
                const GArray *legs = search->routes[n] = find_route(search, n > 0);
                FOR_EACH (const Leg, leg, legs)
                    g_array_append_vals(bodies, leg->from->data, leg->from->len);
            }
        }
        g_autoptr(GPtrArray) nodes = nodes_of_bodies(bodies);
        graph_add_inlining(graph, nodes);
        for (PathSearch *search = searches; search < searches + count; search++) {
            conclude(graph, search);
            search_clear(search);
        }
    }
}
