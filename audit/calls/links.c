/* Decides for neighbouring frames of Valgrind rules whether one can stand above the other. */
#include "graph.h"

#include <string.h>

static bool names_callee(const Calls *calls, Pattern pattern, bool shown_only)
{
    if (!strpbrk(pattern.text, "*?")) {
        const Callee *callee = g_hash_table_lookup(calls->callees, pattern.text);
        return callee && (callee->is_shown || !shown_only);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, calls->callees);
    for (void *name = NULL, *callee = NULL; g_hash_table_iter_next(&each, &name, &callee);)
        if ((((const Callee *)callee)->is_shown || !shown_only) &&
            pattern_matches(pattern, name, NULL))
            return true;
    return false;
}

static bool sets_meet(const GArray *some, const GArray *others)
{
    for (unsigned i = 0; some && i < some->len; i++)
        if (index_set_holds(others, g_array_index(some, unsigned, i)))
            return true;
    return false;
}

/* The signal trampoline is in the C library, and the lazy binder in the loader. */
static bool matches_system_object(const Question *question)
{
    const HitGroup *group = answer_group(&question->answer, HIT_MODULE, FIT_NAME);
    for (unsigned i = 0; group && i < group->examples->len; i++)
        if (sanitizer_intercepts_library(g_array_index(group->examples, Hit, i).object))
            return true;
    return !group || group->count > group->examples->len;
}

Link caller_link(const Caller *caller, const Question *callee, bool shown_only)
{
    const Answer *answer = &callee->answer;
    bool is_object = callee->sees & SEES_OBJ;
    unsigned own_kinds = shown_only ? caller->shown_own_kinds : caller->own_kinds;
    if (is_object ? sets_meet(answer->objects, caller->callee_objects)
                  : names_callee(caller->calls, callee->pattern, shown_only) ||
                        (answer->own_kinds & own_kinds & 1U << OWN_ALLOCATOR))
        return LINK_CAN;
    /* Which name a replacement goes by is up to the build of Valgrind. */
    unsigned open_kinds = 1U << OWN_OTHER | caller->own_kinds |
                          (caller->ifunc_objects ? 1U << OWN_REPLACEMENT : 0) |
                          (caller->is_replaced ? ~0U : 0);
    /* The C library's IFUNCs choose among its internal functions, which jump to one another. */
    bool may_be_chosen = sets_meet(caller->ifunc_objects, answer->objects) &&
                         (!answer->is_exported || strchr("_*?", *callee->pattern.text));
    if (caller->calls->doubt || (answer->own_kinds & open_kinds) || may_be_chosen ||
        (is_object ? matches_system_object(callee) : valgrind_frame_needs_no_call(callee->pattern)))
        return LINK_UNSURE;
    return LINK_CANNOT;
}

static bool has_match(const Resolution *resolution, unsigned index)
{
    const Question *question = resolution->frames[index].question;
    return question && question->answer.count > 0;
}

static bool has_all_matches(const Resolution *resolution)
{
    for (unsigned i = 0; i < resolution->rule->depth; i++)
        if (resolution->frames[i].question && !has_match(resolution, i))
            return false;
    return true;
}

static bool can_call(const Resolution *resolution, unsigned index)
{
    return rule_frame(resolution->rule, index)->kind == FRAME_FUN && has_match(resolution, index);
}

static bool can_be_called(const Resolution *resolution, unsigned index)
{
    FrameKind kind = rule_frame(resolution->rule, index)->kind;
    return (kind == FRAME_FUN || kind == FRAME_OBJ) && resolution->frames[index].question;
}

static void add_pair(Graph *graph, GArray *pairs, Resolution *resolution, unsigned callee,
                     unsigned caller)
{
    Pair pair = {resolution, caller, resolution->frames[callee].question,
                 graph_caller_of_question(graph, resolution->frames[caller].question)};
    g_array_append_val(pairs, pair);
}

static void resolve_pairs(Graph *graph, const GArray *pairs, bool with_inlining)
{
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    for (unsigned i = 0; i < pairs->len; i++)
        g_ptr_array_add(callers, g_array_index(pairs, Pair, i).caller);
    callers_resolve(graph, callers, with_inlining);
}

static FrameResolution *calling_frame(const Pair *pair)
{
    return &pair->resolution->frames[pair->index];
}

/* Sets the links, and leaves in `pairs` only those that cannot be. */
static void keep_impossible(const Resolver *resolver, GArray *pairs)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < pairs->len; i++) {
        Pair pair = g_array_index(pairs, Pair, i);
        FrameResolution *frame = calling_frame(&pair);
        frame->calls = pair.caller->calls;
        frame->link = pair.callee->answer.count > 0 ? caller_link(pair.caller, pair.callee, false)
                                                    : LINK_UNSURE;
        if (frame->link == LINK_CANNOT &&
            (resolver_gap(resolver, frame->question) || resolver_gap(resolver, pair.callee)))
            frame->link = LINK_UNSURE;
        if (frame->link == LINK_CANNOT)
            g_array_index(pairs, Pair, kept++) = pair;
    }
    g_array_set_size(pairs, kept);
}

/* ---- Below code with no unwind table, the unwinder may skip a frame ---- */

typedef struct {
    Resolver *resolver;
    const Sieve *sieve;
    GHashTable *lacking; /* Question * */
} UnwindSearch;

static void find_lacking_unwind(Reader *reader, const Object *object, void *data)
{
    const UnwindSearch *search = data;
    g_autoptr(Code) code = code_open(reader);
    g_autoptr(GArray) symbols = code_symbols_in(code, (Bounds){0, UINT64_MAX});
    g_autoptr(GPtrArray) questions = g_ptr_array_new();
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        sieve_items(search->sieve, symbol->name, questions);
        for (unsigned n = 0; n < questions->len; n++) {
            Question *question = questions->pdata[n];
            bool matches = question->sees & SEES_OBJ
                               ? answer_holds(&question->answer, object)
                               : pattern_matches(question->pattern, symbol->name, NULL);
            if (matches && !code_has_unwind_entry(code, symbol->address)) {
                pthread_mutex_lock(&search->resolver->lock);
                g_hash_table_add(search->lacking, question);
                pthread_mutex_unlock(&search->resolver->lock);
            }
        }
    }
}

static void doubt_without_unwind(Resolver *resolver, GArray *pairs)
{
    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) holders = NULL;
    for (unsigned i = 0; i < pairs->len; i++) {
        Question *callee = (Question *)g_array_index(pairs, Pair, i).callee;
        const GArray *objects = callee->answer.objects;
        if (!objects || !g_hash_table_add(asked, callee))
            continue;
        sieve_add(sieve, callee->sees & SEES_OBJ ? "" : longest_of(callee->tokens), callee);
        index_set_add_all(&holders, objects);
    }
    sieve_seal(sieve);
    g_autoptr(GHashTable) lacking = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) objects = objects_of_set(resolver, holders);
    resolver_round(resolver, objects, find_lacking_unwind,
                   &(UnwindSearch){resolver, sieve, lacking});
    for (unsigned i = pairs->len; i-- > 0;) {
        if (g_hash_table_contains(lacking, g_array_index(pairs, Pair, i).callee)) {
            calling_frame(&g_array_index(pairs, Pair, i))->link = LINK_UNSURE;
            g_array_remove_index(pairs, i);
        }
    }
}

/* ---- Frames that a repair could drop ---- */

static bool is_in_the_way(const Resolution *resolution, unsigned index)
{
    const FrameResolution *frames = resolution->frames;
    return frames[index].question &&
           (!has_match(resolution, index) || frames[index].link == LINK_CANNOT ||
            frames[index + 1].link == LINK_CANNOT);
}

static void find_bridges(Graph *graph, Resolution *const *resolutions, unsigned count)
{
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    g_autoptr(GPtrArray) dropped = g_ptr_array_new();
    for (unsigned i = 0; i < count; i++) {
        Resolution *resolution = resolutions[i];
        for (unsigned index = 1; index + 1 < resolution->rule->depth; index++) {
            unsigned above = index - 1, below = index + 1;
            while (above > 0 && resolution->frames[above].question && !has_match(resolution, above))
                above--;
            while (below + 1 < resolution->rule->depth && resolution->frames[below].question &&
                   !has_match(resolution, below))
                below++;
            if (is_in_the_way(resolution, index) && can_be_called(resolution, above) &&
                has_match(resolution, above) && can_call(resolution, below)) {
                add_pair(graph, pairs, resolution, above, below);
                g_ptr_array_add(dropped, &resolution->frames[index]);
            }
        }
    }
    resolve_pairs(graph, pairs, true);
    for (unsigned i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        ((FrameResolution *)dropped->pdata[i])->is_bridged =
            caller_link(pair->caller, pair->callee, true) == LINK_CAN;
    }
}

/* ---- The top frame of a leak ---- */

static void find_client_requests(Reader *reader, const Object *object, void *data)
{
    size_t length = 0;
    const uint8_t *preamble = valgrind_request_preamble(object, &length);
    ((bool *)data)[object->index] = preamble && !reader_code_may_hold(reader, preamble, length);
}

static void find_false_tops(Resolver *resolver, Resolution *const *resolutions, unsigned count)
{
    g_autoptr(GPtrArray) suspects = g_ptr_array_new();
    g_autoptr(GArray) holders = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (!leak_top_is_no_allocator(resolutions[i]->rule) || !has_match(resolutions[i], 0) ||
            resolver_gap(resolver, resolutions[i]->frames[0].question))
            continue;
        const GArray *objects = resolutions[i]->frames[0].question->answer.objects;
        g_ptr_array_add(suspects, resolutions[i]);
        index_set_add_all(&holders, objects);
    }
    g_autofree bool *makes_no_request = g_new0(bool, resolver->scope->objects->len);
    g_autoptr(GPtrArray) visited = objects_of_set(resolver, holders);
    resolver_round(resolver, visited, find_client_requests, makes_no_request);
    for (unsigned i = 0; i < suspects->len; i++) {
        Resolution *resolution = suspects->pdata[i];
        const Answer *answer = &resolution->frames[0].question->answer;
        resolution->has_false_top = !(answer->own_kinds & 1U << OWN_OTHER);
        for (unsigned n = 0; answer->objects && n < answer->objects->len; n++)
            resolution->has_false_top &=
                makes_no_request[g_array_index(answer->objects, unsigned, n)];
    }
}

void resolve_links(Resolver *resolver, Resolution *const *resolutions, unsigned count)
{
    g_autoptr(Graph) graph = NULL;
    g_autoptr(GArray) witnesses = NULL; /* the objects that would call a frame without a match */
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    for (unsigned i = 0; i < count; i++) {
        Resolution *resolution = resolutions[i];
        bool is_whole = has_all_matches(resolution);
        /* After a jump to nowhere, the function that made it may be missing from the stack. */
        unsigned first = strcmp(resolution->rule->type, "Jump") == 0 ? 2 : 1;
        for (unsigned index = first; index < resolution->rule->depth; index++) {
            if (can_call(resolution, index) && can_be_called(resolution, index - 1) &&
                (is_whole || !has_match(resolution, index - 1))) {
                graph = graph ?: graph_new(resolver);
                add_pair(graph, pairs, resolution, index - 1, index);
                if (!has_match(resolution, index - 1))
                    index_set_add_all(&witnesses,
                                      resolution->frames[index].question->answer.objects);
            }
        }
    }
    find_false_tops(resolver, resolutions, count);
    if (!graph)
        return;
    resolver_measure_dwarf(resolver, witnesses);
    /* Symbols alone settle most pairs, and DWARF is opened only for the rest. */
    resolve_pairs(graph, pairs, resolver->settings.plain);
    keep_impossible(resolver, pairs);
    resolve_pairs(graph, pairs, true);
    keep_impossible(resolver, pairs);
    doubt_without_unwind(resolver, pairs);
    find_bridges(graph, resolutions, count);
    find_paths(graph, pairs);
}
