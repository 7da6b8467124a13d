/*
 * Reports that lack the very frame that a rule names: its library was unloaded, or the stack was
 * cut short before it. The log cannot say which rule that was, so the binaries are asked.
 */
#include "near_miss.h"

#include "../read/frames.h"
#include "../symbol_search.h"
#include "audit/names.h"

#include <string.h>

enum {
    MOST_HOMES = 4,        /* functions that one pattern is taken for; a wider one names no place */
    MOST_UNLOADED = 100,   /* reports that are tried with each rule */
    MOST_GAPS_TRIED = 100, /* likewise, for each function that the rule's function leads to */
};

/* A rule, and the frame of it that a report may lack. */
typedef struct {
    const SoughtRule *sought;
    unsigned index;   /* of that frame */
    GPtrArray *homes; /* FoundSymbol *: the functions that it names */
} SuspectRule;

/* A frame of an uncovered report, below which others may be lost. */
typedef struct {
    const LoggedReport *report;
    unsigned position;
} StackGap;

typedef struct {
    MissSearch *misses;
    GPtrArray *unloaded; /* LoggedReport * */
    GHashTable *gaps;    /* a symbol's base name to a GArray of StackGap */
    GHashTable *linked;  /* Object *: those that a program loads for good */
    bool has_blind[TOOL_COUNT];
} LostFrameSearch;

/* ---- The reports ---- */

static void add_gap(LostFrameSearch *search, const LoggedReport *report, unsigned position)
{
    const LogFrame *frame = report->frames[position];
    if (!frame->symbol || !frame->object || frame->is_inlined || frame->origin < ORIGIN_LIBRARY)
        return;
    g_autofree char *name = g_strndup(frame->symbol, symbol_base_length(frame->symbol));
    GArray *gaps = g_hash_table_lookup(search->gaps, name);
    if (!gaps) {
        gaps = ARRAY_OF(StackGap, NULL);
        g_hash_table_insert(search->gaps, g_steal_pointer(&name), gaps);
    }
    if (gaps->len < MOST_GAPS_TRIED)
        g_array_append_vals(gaps, &(StackGap){report, position}, 1);
    search->has_blind[report->tool] = true;
}

static unsigned last_known_position(const LoggedReport *report)
{
    unsigned position = report->depth - 1;
    while (position > 0 && (report->frames[position]->origin < ORIGIN_LIBRARY))
        position--;
    return position;
}

/* The fast unwinder may also skip the callers of code without a frame pointer, and go on. */
static void add_report(LostFrameSearch *search, const LoggedReport *report)
{
    if ((report->gaps & GAP_UNLOADED) && search->unloaded->len < MOST_UNLOADED) {
        g_ptr_array_add(search->unloaded, (void *)report);
        search->has_blind[report->tool] = true;
    }
    if (tool_dialect(report->tool)->unwinds_in_allocator)
        for (unsigned i = 1; i < report->depth && !report->frames[i]->detail->is_bottom; i++)
            add_gap(search, report, i);
    else if (report->gaps & GAP_DEPTH)
        add_gap(search, report, last_known_position(report));
}

/* ---- The rules ---- */

/* Of a Valgrind rule, the last that names a place; -1 if it has none. */
static int suspect_frame(const SoughtRule *sought)
{
    const Rule *rule = sought->rule;
    for (unsigned i = rule->depth; i-- > 0;)
        if (sought->is_distinctive[i] ||
            (rule_frame(rule, i)->kind == FRAME_OBJ && strstr(rule_frame(rule, i)->pattern, "lib")))
            return (int)i;
    return -1;
}

static const Frame *frame_of(const SuspectRule *suspect)
{
    return rule_frame(suspect->sought->rule, suspect->index);
}

static void filter_homes(const Symbol *symbol, const Object *object G_GNUC_UNUSED, GPtrArray *items,
                         void *sieve)
{
    sieve_items(sieve, symbol->name, items);
    g_auto(Spellings) spellings = {0};
    spellings_set(&spellings, symbol->name);
    for (unsigned i = items->len; i-- > 0;) {
        const Frame *frame = frame_of(items->pdata[i]);
        const char *shown = NULL;
        if (frame->kind == FRAME_FUN
                ? !pattern_matches(frame_pattern(frame), symbol->name, NULL)
                : !(spellings_match(&spellings, frame_pattern(frame), &shown) & SHOWN_ALWAYS))
            g_ptr_array_remove_index_fast(items, i);
    }
}

static void suspect_free(void *rule)
{
    g_ptr_array_unref(((SuspectRule *)rule)->homes);
    g_free(rule);
}

/* SuspectRule *. Their words go into the sieve. */
static GPtrArray *find_suspects(const LostFrameSearch *search, Sieve *sieve)
{
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    FOR_EACH (const SoughtRule, sought, search->misses->rules) {
        int index = suspect_frame(sought);
        if (index < 0 || !search->has_blind[sought->rule->file->reading.tool])
            continue;
        SuspectRule *suspect =
            g_memdup2(&(SuspectRule){sought, index, g_ptr_array_new()}, sizeof *suspect);
        g_ptr_array_add(suspects, suspect);
        g_autofree char *word = pattern_word(frame_of(suspect));
        if (word && strlen(word) >= SIEVE_SHORTEST_TOKEN)
            sieve_add(sieve, word, suspect);
    }
    sieve_seal(sieve);
    return suspects;
}

/* But for the frames that name places, would the rule fit the top of the report? */
static bool fits_kind_and_top(const Rule *rule, const LoggedReport *report)
{
    if (rule->file->reading.tool != report->tool || match_report(rule, report) == MATCH_YES)
        return false;
    if (!tool_dialect(report->tool)->has_blocks)
        return sanitizer_rule_is_tried(rule, report);
    Rule top = *rule;
    top.depth = 1;
    return valgrind_match_report(&top, report) == MATCH_YES;
}

static void add_miss(LostFrameSearch *search, const SuspectRule *suspect, MissKind kind,
                     StackGap gap, unsigned distance)
{
    unsigned start = gap.position + (kind != MISS_UNLOADED);
    miss_search_add(search->misses, suspect->sought,
                    (NearMiss){kind, gap.report, .in_rule = {suspect->index, suspect->index + 1},
                               .in_report = {start, gap.position + 1}},
                    distance);
}

/* ---- Unloaded libraries ---- */

static void mark_linked(GHashTable *linked, const Object *object)
{
    if (!g_hash_table_add(linked, (void *)object))
        return;
    FOR_EACH (const Object, each, object->needs)
        mark_linked(linked, each);
}

/* Does it name a library that only dlopen can have brought in? */
static bool names_plug_in(const LostFrameSearch *search, const SuspectRule *suspect)
{
    const Frame *frame = frame_of(suspect);
    const Scope *scope = search->misses->logs->context.scope;
    if (frame->kind == FRAME_FUN || frame->kind == FRAME_SRC ||
        suspect->sought->facts->reports > 0 || suspect->sought->facts->uses > 0)
        return false;
    bool is_found = false;
    FOR_EACH (const Object, object, scope->objects) {
        g_autofree char *name = g_strconcat("/", object->name, NULL);
        if (!pattern_matches(frame_pattern(frame), name, NULL) &&
            !pattern_matches(frame_pattern(frame), object->real_path, NULL))
            continue;
        if (g_hash_table_contains(search->linked, object))
            return false;
        is_found = true;
    }
    return is_found || (!scope->request.libs && strstr(frame->pattern, ".so"));
}

/* Does the unloaded frame lie where a plug-in has the rule's function? */
static bool fits_plug_in(const LostFrameSearch *search, const SuspectRule *suspect,
                         const LogFrame *frame)
{
    for (unsigned i = 0; i < MIN(suspect->homes->len, MOST_HOMES); i++) {
        const FoundSymbol *home = suspect->homes->pdata[i];
        if (!g_hash_table_contains(search->linked, home->object) &&
            frame_fits_symbol(frame, &home->symbol))
            return true;
    }
    return false;
}

static void try_unloaded(LostFrameSearch *search, const SuspectRule *suspect)
{
    bool is_plug_in = search->unloaded->len > 0 && names_plug_in(search, suspect);
    if (!is_plug_in && suspect->homes->len == 0)
        return;
    FOR_EACH (const LoggedReport, report, search->unloaded) {
        unsigned end = fits_kind_and_top(suspect->sought->rule, report) ? report->depth : 0;
        for (unsigned i = 0; i < end; i++) {
            const LogFrame *frame = report->frames[i];
            if (frame->is_unmapped && (is_plug_in || fits_plug_in(search, suspect, frame))) {
                add_miss(search, suspect, MISS_UNLOADED, (StackGap){report, i}, 0);
                break;
            }
        }
    }
}

/* ---- Stacks that are cut short ---- */

/* Does the frame that follows the gap call the rule's function, and not the frame before it? */
static bool skips(LostFrameSearch *search, StackGap gap, const FoundSymbol *home)
{
    const LogFrame *caller = report_host(gap.report, gap.position + 1);
    uint64_t address = caller->detail->address;
    return address &&
           call_walker_calls(search->misses->walker, caller->object, address, home->symbol.name) &&
           !call_walker_calls(search->misses->walker, caller->object, address,
                              gap.report->frames[gap.position]->symbol);
}

static void try_gap(LostFrameSearch *search, const SuspectRule *suspect, const FoundSymbol *home,
                    StackGap gap, const Reached *reached)
{
    const LoggedReport *report = gap.report;
    const Rule *rule = suspect->sought->rule;
    bool is_end =
        (report->gaps & (GAP_UNWINDER | GAP_DEPTH)) && gap.position == last_known_position(report);
    bool looks_down =
        !tool_dialect(report->tool)->has_blocks ||
        (suspect->index > 0 && rule_frame(rule, suspect->index - 1)->kind == FRAME_ELLIPSIS);
    if (!looks_down || !fits_kind_and_top(rule, report) ||
        !(is_end || (gap.position + 1 < report->depth && skips(search, gap, home))))
        return;
    MissKind cut = is_end && (report->gaps & GAP_DEPTH) ? MISS_DEPTH : MISS_UNWINDER;
    add_miss(search, suspect, reached->is_tail_call ? MISS_FRAME_GONE : cut, gap, reached->hops);
}

static void try_cut_short(LostFrameSearch *search, const SuspectRule *suspect,
                          const FoundSymbol *home)
{
    const GArray *reached =
        call_walker_reach(search->misses->walker, home->object, home->symbol.address, G_MAXUINT);
    FOR_EACH (const Reached, next, reached) {
        g_autofree char *name =
            next->name ? g_strndup(next->name, symbol_base_length(next->name)) : NULL;
        const GArray *gaps = name ? g_hash_table_lookup(search->gaps, name) : NULL;
        FOR_EACH (const StackGap, gap, gaps)
            try_gap(search, suspect, home, *gap, next);
    }
}

void find_lost_frames(MissSearch *misses)
{
    const Scope *scope = misses->logs->context.scope;
    g_autoptr(GPtrArray) unloaded = g_ptr_array_new();
    g_autoptr(GHashTable) gaps = STRING_TABLE(g_array_unref);
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    LostFrameSearch search = {misses, unloaded, gaps, linked};
    FOR_EACH (const LoggedReport, report, misses->logs->reports)
        if (!misses->replay->is_covered[report->index] && report->depth > 0)
            add_report(&search, report);
    FOR_EACH (const Object, object, scope->objects)
        if (object->is_bin)
            mark_linked(linked, object);

    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GPtrArray) suspects = find_suspects(&search, sieve);
    g_autoptr(GArray) homes = search_symbols(scope, sieve, filter_homes, sieve);
    FOR_EACH (FoundSymbol, home, homes)
        g_ptr_array_add(((SuspectRule *)home->item)->homes, home);
    FOR_EACH_VALUE (const GArray, of_function, gaps) {
        StackGap gap = g_array_index(of_function, StackGap, 0);
        if (homes->len > 0)
            call_walker_enter(misses->walker, gap.report->frames[gap.position]->object);
    }
    FOR_EACH (const SuspectRule, suspect, suspects) {
        try_unloaded(&search, suspect);
        if (suspect->homes->len <= MOST_HOMES && g_hash_table_size(gaps) > 0)
            FOR_EACH (const FoundSymbol, home, suspect->homes)
                try_cut_short(&search, suspect, home);
    }
}
