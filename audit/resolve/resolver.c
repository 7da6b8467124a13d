/* Keeps the lookups, and runs the rounds that answer them. */
#include "resolver_private.h"

#include "audit/names.h"
#include "audit/progress.h"
#include "symtab/parallel.h"

#include <stdatomic.h>
#include <string.h>

static unsigned lookup_hash(const void *key)
{
    const Lookup *lookup = key;
    return g_str_hash(lookup->pattern.text) * 31 + lookup->sees + lookup->source_line;
}

static gboolean lookup_equal(const void *left, const void *right)
{
    const Lookup *a = left, *b = right;
    return a->sees == b->sees && a->source_line == b->source_line &&
           a->is_asked_again == b->is_asked_again && a->pattern.syntax == b->pattern.syntax &&
           strcmp(a->pattern.text, b->pattern.text) == 0;
}

static void lookup_free(void *data)
{
    Lookup *lookup = data;
    answer_clear(&lookup->answer);
    g_clear_pointer(&lookup->surroundings, surroundings_free);
    g_strfreev(lookup->tokens);
    g_free((char *)lookup->pattern.text);
    g_free(lookup);
}

static void resolution_free(void *data)
{
    Resolution *resolution = data;
    for (unsigned i = 0; i < resolution->frame_count; i++)
        slip_clear(&resolution->frames[i].slip);
    g_free(resolution->frames);
    g_free(resolution);
}

/* Gaps grow only while objects are read. */
static void list_damaged(Resolver *resolver)
{
    const GPtrArray *objects = resolver->scope->objects;
    g_ptr_array_set_size(resolver->damaged, 0);
    for (unsigned i = 0, seen = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];
        if (object->gaps & ~seen)
            g_ptr_array_add(resolver->damaged, objects->pdata[i]);
        seen |= object->gaps;
    }
}

static ScopeNotes *scope_notes_new(const Scope *scope)
{
    ScopeNotes *notes = g_rc_box_new0(ScopeNotes);
    notes->redirected = g_ptr_array_new_with_free_func(g_free);
    notes->is_described = g_new0(bool, scope->objects->len);
    return notes;
}

static void scope_notes_clear(void *data)
{
    ScopeNotes *notes = data;
    g_ptr_array_unref(notes->redirected);
    g_free(notes->is_described);
    g_clear_pointer(&notes->first_scan, first_scan_free);
}

Resolver *resolver_new(Scope *scope, const ResolveSettings *settings)
{
    const Resolver *earlier = settings->earlier;
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){
        .scope = scope,
        .settings = *settings,
        .notes = earlier ? g_rc_box_acquire(earlier->notes) : scope_notes_new(scope),
        .lookups = g_hash_table_new_full(lookup_hash, lookup_equal, lookup_free, NULL),
        .queued = g_ptr_array_new(),
        .resolutions = g_ptr_array_new_with_free_func(resolution_free),
        .damaged = g_ptr_array_new(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    list_damaged(resolver);
    return resolver;
}

void resolver_free(Resolver *resolver)
{
    g_ptr_array_unref(resolver->resolutions);
    g_ptr_array_unref(resolver->queued);
    g_hash_table_unref(resolver->lookups);
    g_ptr_array_unref(resolver->damaged);
    g_rc_box_release_full(resolver->notes, scope_notes_clear);
    g_free(resolver);
}

const ResolveSettings *resolver_settings(const Resolver *resolver)
{
    return &resolver->settings;
}

const Scope *resolver_scope(const Resolver *resolver)
{
    return resolver->scope;
}

const GPtrArray *resolver_redirected(const Resolver *resolver)
{
    return resolver->notes->redirected;
}

/* A repair leaves most frames of its rule as they were. NULL if the answer would not serve. */
static Lookup *earlier_lookup(const Resolver *resolver, const Lookup *key)
{
    const Resolver *earlier = resolver->settings.earlier;
    Lookup *lookup = earlier ? g_hash_table_lookup(earlier->lookups, key) : NULL;
    bool serves =
        lookup && (lookup->wants_all || !key->wants_all) &&
        (lookup->wants_surroundings || !key->wants_surroundings || lookup->answer.count > 0);
    return serves ? lookup : NULL;
}

/* Queues one lookup, unless it was asked before. Copies the pattern. */
static Lookup *queue_lookup(Resolver *resolver, Lookup key)
{
    Pattern pattern = key.pattern;
    Lookup *lookup = g_hash_table_lookup(resolver->lookups, &key);
    if (lookup) {
        lookup->wants_all |= key.wants_all;
        lookup->wants_surroundings |= key.wants_surroundings;
        return lookup;
    }
    lookup = earlier_lookup(resolver, &key);
    if (lookup)
        return lookup;
    lookup = g_memdup2(&key, sizeof key);
    lookup->pattern.text = g_strdup(pattern.text);
    lookup->tokens = (pattern.syntax == PATTERN_GLOB ? pattern_pieces : spelling_tokens)(pattern);
    g_hash_table_add(resolver->lookups, lookup);
    g_ptr_array_add(resolver->queued, lookup);
    return lookup;
}

static Lookup *ask(Resolver *resolver, Pattern pattern, unsigned sees, unsigned source_line)
{
    return queue_lookup(resolver, (Lookup){pattern, sees, source_line});
}

const Lookup *resolver_ask_all(Resolver *resolver, const Lookup *lookup)
{
    return queue_lookup(resolver, (Lookup){lookup->pattern, lookup->sees, lookup->source_line,
                                           .wants_all = true, .is_asked_again = true});
}

static void ask_about_frame(Resolver *resolver, const Rule *rule, const Frame *frame,
                            FrameResolution *resolved)
{
    unsigned sees = frame_sees(rule, frame);
    Pattern pattern = frame_pattern(frame);
    resolved->slip = slip_find(frame, sees);
    /* Any copy of such a top frame, inlined ones too, may make a client request. */
    bool wants_all = rule == resolver->settings.focus ||
                     (frame == rule_frame(rule, 0) && leak_top_is_no_allocator(rule));
    resolved->lookup =
        queue_lookup(resolver, (Lookup){pattern, sees, frame->source_line, .wants_all = wants_all,
                                        .wants_surroundings = !resolved->slip.is_certain});
    if (resolved->slip.intended)
        resolved->intended = ask(resolver, (Pattern){pattern.syntax, resolved->slip.intended}, sees,
                                 frame->source_line);

    resolved->is_known =
        known_code_find(rule, frame, &resolver->settings.project, &resolved->known);
    if (resolved->is_known && resolved->known.role <= ROLE_WRAPPER &&
        (rule->depth == 1 || frame->kind == FRAME_PATTERN))
        resolved->callers =
            ask(resolver, (Pattern){PATTERN_GLOB, resolved->known.name}, SEES_IMPORT, 0);

    const char *suffix = frame->kind == FRAME_FUN ? name_clone_suffix(frame->pattern) : NULL;
    if (suffix) {
        g_autofree char *all =
            g_strdup_printf("%.*s*", (int)(suffix - frame->pattern), frame->pattern);
        resolved->unpinned = ask(resolver, (Pattern){PATTERN_GLOB, all}, sees, 0);
    }
}

Resolution *resolver_add_rule(Resolver *resolver, const Rule *rule)
{
    Resolution *resolution = g_new0(Resolution, 1);
    resolution->rule = rule;
    resolution->frame_count = rule->frames->len;
    resolution->frames = g_new0(FrameResolution, rule->frames->len);
    g_ptr_array_add(resolver->resolutions, resolution);
    if (rule_has_flaw(rule, FLAW_DEAD))
        return resolution;
    for (unsigned i = 0; i < rule->depth; i++)
        if (rule_frame(rule, i)->kind != FRAME_ELLIPSIS)
            ask_about_frame(resolver, rule, rule_frame(rule, i), &resolution->frames[i]);
    return resolution;
}

static bool names_library_file(const char *pattern)
{
    const char *ending = g_strrstr(pattern, ".so");
    return ending && strchr(".*$", ending[strlen(".so")]);
}

void resolver_run(Resolver *resolver)
{
    g_autoptr(GPtrArray) lookups = resolver->queued;
    resolver->queued = g_ptr_array_new();
    if (lookups->len == 0 || resolver->scope->objects->len == 0)
        return;
    resolve_own_frames(resolver, lookups);
    /* Searching for what matches all names would only count them. */
    for (unsigned i = lookups->len; i-- > 0;) {
        const Lookup *lookup = lookups->pdata[i];
        if (pattern_matches_everything(lookup->pattern) && !lookup->source_line)
            g_ptr_array_remove_index_fast(lookups, i);
    }
    resolve_modules(resolver, lookups);
    g_autoptr(GPtrArray) unsettled = g_ptr_array_sized_new(lookups->len);
    FOR_EACH (Lookup, lookup, lookups)
        if (lookup_is_open(lookup) || !names_library_file(lookup->pattern.text))
            g_ptr_array_add(unsettled, lookup);
    Census *census = NULL;
    if (symbols_are_at_hand(resolver, unsettled)) {
        resolve_symbols(resolver, unsettled, NULL);
        resolve_beyond_symbols(resolver, unsettled);
        /* By now most have a match, and need no census. */
        census = census_new(resolver, unsettled);
        resolve_symbols(resolver, NULL, census);
    } else {
        /* Counting families while the tables are open is cheaper than opening them again. */
        census = census_new(resolver, unsettled);
        resolve_symbols(resolver, unsettled, census);
        resolve_beyond_symbols(resolver, unsettled);
    }
    g_clear_pointer(&resolver->sieves, g_array_unref);
    census_finish(census);
}

typedef struct {
    Resolver *resolver;
    GPtrArray *objects;
    ObjectVisitor visit;
    void *data;
    atomic_uint done;
} Round;

static void visit_object(unsigned index, void *data)
{
    Round *round = data;
    Object *object = round->objects->pdata[index];
    g_autoptr(Reader) reader = reader_open(round->resolver->scope, object);
    if (reader)
        round->visit(reader, object, round->data);
    progress_show("objects", ++round->done, round->objects->len);
}

static int compare_sizes(const void *left, const void *right)
{
    const Object *a = *(const Object *const *)left, *b = *(const Object *const *)right;
    return COMPARE(b->stamp.size + b->debug_stamp.size, a->stamp.size + a->debug_stamp.size);
}

void resolver_round(Resolver *resolver, const GPtrArray *objects, ObjectVisitor visit, void *data)
{
    /* The largest go first, so that no worker is left with one at the end. */
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    g_ptr_array_extend(ordered, (GPtrArray *)(objects ?: resolver->scope->objects), NULL, NULL);
    g_ptr_array_sort(ordered, compare_sizes);
    Round round = {resolver, ordered, visit, data};
    parallel_for(ordered->len, resolver->scope->request.jobs, visit_object, &round);
    list_damaged(resolver);
}

void resolver_round_on_set(Resolver *resolver, const GArray *set, ObjectVisitor visit, void *data)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    FOR_EACH (const unsigned, index, set)
        g_ptr_array_add(objects, resolver->scope->objects->pdata[*index]);
    resolver_round(resolver, objects, visit, data);
}

/* Could the unread part of `object` hold a match? */
static bool gap_affects(const Object *object, const Lookup *lookup)
{
    const char *text = lookup->pattern.text;
    bool names_library = names_library_file(text);
    unsigned gaps = GAP_PATHS;
    if ((lookup->sees & ~(SEES_MODULE | SEES_OBJ | SEES_WHOLE_STACK | SEES_OWN_FRAMES |
                          SEES_HELGRIND | SEES_DRD)) &&
        !names_library)
        gaps |= GAP_SYMBOLS;
    if ((lookup->sees & SEES_FUNCTION) && !names_library)
        gaps |= GAP_DWARF | GAP_SPLIT_DWARF;
    /* Valgrind reads no split DWARF, and never gives an inlined call its mangled name. */
    if ((lookup->sees & SEES_SRC) || ((lookup->sees & SEES_FUN) && !name_is_mangled(text)))
        gaps |= GAP_DWARF;
    return object->gaps & gaps;
}

const Object *resolver_gap(const Resolver *resolver, const Lookup *lookup)
{
    FOR_EACH (const Object, object, resolver->damaged)
        if (gap_affects(object, lookup))
            return object;
    return NULL;
}
