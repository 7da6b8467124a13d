/* Measures a leak rule's breadth by the calls of allocators that it covers. */
#include "graph.h"

#include "audit/allocators.h"
#include "audit/words.h"

#include <string.h>

typedef struct {
    Resolver *resolver;
    const FrameResolution *frame;
    GArray *groups;
    pthread_mutex_t lock;
} AllocationSearch;

typedef struct {
    const AllocationSearch *search;
    Code *code;
    bool covers_object;
    unsigned count;
    GHashTable *examples;
    Spellings spellings;
} SiteVisit;

static bool is_allocator(const char *name, void *data)
{
    const SiteVisit *visit = data;
    return hands_block_on(name, &resolver_settings(visit->search->resolver)->project,
                          WRAPPERS_KNOWN);
}

/* `*shown` is the name as the rule's runtime spells it. */
static bool matches(SiteVisit *visit, const char *symbol, const char **shown)
{
    const Lookup *lookup = visit->search->frame->lookup;
    *shown = symbol;
    if (lookup->sees & SEES_FUN)
        return pattern_matches(lookup->pattern, symbol, NULL);
    spellings_set(&visit->spellings, symbol);
    bool is_match = spellings_match(&visit->spellings, lookup->pattern, shown);
    if (visit->spellings.is_spelt && visit->spellings.how >= DEMANGLE_PLAIN)
        *shown = visit->spellings.gnu->str;
    return is_match && (lookup->sees & SEES_FUNCTION);
}

static void add_site(uint64_t site, const char *allocator, void *data)
{
    SiteVisit *visit = data;
    const FrameResolution *frame = visit->search->frame;
    const char *shown = NULL;
    bool is_covered = matches(visit, allocator, &shown) || visit->covers_object ||
                      (frame->is_known && strcmp(frame->known.name, allocator) == 0);
    g_autofree char *through = g_strdup(shown);
    g_autoptr(GArray) symbols = code_symbols_at(visit->code, site);
    shown = "unnamed code";
    for (unsigned i = 0; i < symbols->len && !(is_covered && i > 0); i++)
        is_covered |= matches(visit, g_array_index(symbols, Symbol, i).name, &shown);
    visit->count += is_covered;
    if (is_covered)
        g_hash_table_add(visit->examples, g_strdup_printf("%s calls %s", shown, through));
}

static void visit_object(Reader *reader, const Object *object, void *data)
{
    AllocationSearch *search = data;
    const FrameResolution *frame = search->frame;
    const HitGroup *modules = answer_group(&frame->lookup->answer, HIT_MODULE, FIT_NAME);
    const HitGroup *roots = answer_group(&frame->lookup->answer, HIT_MODULE, FIT_BUILD_ROOT);
    const HitGroup *sources = answer_group(&frame->lookup->answer, HIT_SOURCE, FIT_BUILD_ROOT);
    g_autoptr(Code) code = code_open(reader);
    g_autoptr(GHashTable) examples = STRING_TABLE(NULL);
    SiteVisit visit = {search, code, .examples = examples};
    visit.covers_object =
        pattern_matches_everything(frame->lookup->pattern) ||
        (frame->is_known && frame->known.role == ROLE_BOTTOM) ||
        (frame->is_known && frame->known.role == ROLE_ENTRY && (frame->known.needs & SEES_OBJ)) ||
        (modules && index_set_holds(modules->objects, object->index)) ||
        (roots && index_set_holds(roots->objects, object->index)) ||
        (sources && index_set_holds(sources->objects, object->index));
    code_each_call_site(code, is_allocator, add_site, &visit);
    spellings_clear(&visit.spellings);
    if (visit.count == 0)
        return;

    SiteGroup group = {object, visit.count, g_ptr_array_new_with_free_func(g_free)};
    FOR_EACH_KEY (const char, example, examples)
        g_ptr_array_add(group.examples, g_strdup(example));
    g_ptr_array_sort(group.examples, compare_strings);
    pthread_mutex_lock(&search->lock);
    g_array_append_val(search->groups, group);
    pthread_mutex_unlock(&search->lock);
}

static void group_clear(void *group)
{
    g_ptr_array_unref(((SiteGroup *)group)->examples);
}

static int compare_groups(const void *left, const void *right)
{
    const SiteGroup *a = left, *b = right;
    return (int)b->count - (int)a->count ?: (int)a->object->index - (int)b->object->index;
}

GArray *find_allocation_sites(Resolver *resolver, const FrameResolution *frame)
{
    AllocationSearch search = {resolver, frame, ARRAY_OF(SiteGroup, group_clear),
                               PTHREAD_MUTEX_INITIALIZER};
    resolver_round(resolver, NULL, visit_object, &search);
    g_array_sort(search.groups, compare_groups);
    return search.groups;
}
