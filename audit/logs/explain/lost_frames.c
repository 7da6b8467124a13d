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

/* A rule that no run used, and the frame of it that a report may lack. */
typedef struct {
    Replayed *replayed;
    unsigned index;   /* of that frame */
    GPtrArray *homes; /* FoundSymbol *: the functions that it names */
} UnusedRule;

/* A frame of an uncovered report, below which others may be lost. */
typedef struct {
    const LoggedReport *report;
    unsigned position;
} StackGap;

typedef struct {
    MissList *list;
    const Logs *logs;
    CallWalker *walker;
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
        for (unsigned i = 1; i < report->depth && !frame_is_bottom(report->frames[i]); i++)
            add_gap(search, report, i);
    else if (report->gaps & GAP_DEPTH)
        add_gap(search, report, last_known_position(report));
}

/* ---- The rules ---- */

/* Of a Valgrind rule, the last that names a place; -1 if it has none. */
static int suspect_frame(const Replayed *replayed)
{
    const Rule *rule = replayed->rule;
    for (unsigned i = rule->depth; i-- > 0;)
        if (replayed->is_distinctive[i] ||
            (rule_frame(rule, i)->kind == FRAME_OBJ && strstr(rule_frame(rule, i)->pattern, "lib")))
            return (int)i;
    return -1;
}

static const Frame *frame_of(const UnusedRule *suspect)
{
    return rule_frame(suspect->replayed->rule, suspect->index);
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

static void suspect_free(void *suspect)
{
    g_ptr_array_unref(((UnusedRule *)suspect)->homes);
    g_free(suspect);
}

static GPtrArray *find_suspects(const LostFrameSearch *search, LogReplay *replay, Sieve *sieve)
{
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    for (Replayed *each = replay->rules; each < replay->rules + replay->count; each++) {
        int index = suspect_frame(each);
        if (index < 0 || !search->has_blind[each->rule->file->reading.tool] ||
            rule_has_flaw(each->rule, FLAW_REFUSED))
            continue;
        UnusedRule *suspect =
            g_memdup2(&(UnusedRule){each, index, g_ptr_array_new()}, sizeof *suspect);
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

static void add_miss(LostFrameSearch *search, const UnusedRule *suspect, MissKind kind,
                     StackGap gap, unsigned distance)
{
    unsigned start = gap.position + (kind != MISS_UNLOADED);
    miss_list_add(search->list, suspect->replayed,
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
static bool names_plug_in(const LostFrameSearch *search, const UnusedRule *suspect)
{
    const Frame *frame = frame_of(suspect);
    const GPtrArray *objects = search->logs->context.scope->objects;
    if (frame->kind == FRAME_FUN || frame->kind == FRAME_SRC ||
        suspect->replayed->facts.reports > 0 || suspect->replayed->facts.uses > 0)
        return false;
    bool is_found = false;
    FOR_EACH (const Object, object, objects) {
        g_autofree char *name = g_strconcat("/", object->name, NULL);
        if (!pattern_matches(frame_pattern(frame), name, NULL) &&
            !pattern_matches(frame_pattern(frame), object->real_path, NULL))
            continue;
        if (g_hash_table_contains(search->linked, object))
            return false;
        is_found = true;
    }
    return is_found ||
           (!search->logs->context.scope->request.libs && strstr(frame->pattern, ".so"));
}

static void try_unloaded(LostFrameSearch *search, const UnusedRule *suspect)
{
    bool is_plug_in = search->unloaded->len > 0 && names_plug_in(search, suspect);
    FOR_EACH (const LoggedReport, report, search->unloaded) {
        if ((!is_plug_in && !suspect->homes->len) ||
            !fits_kind_and_top(suspect->replayed->rule, report))
            continue;
        bool is_found = false;
        for (unsigned n = 0; n < report->depth && !is_found; n++) {
            const LogFrame *frame = report->frames[n];
            is_found = frame->is_unmapped && is_plug_in;
            for (unsigned h = 0; frame->is_unmapped && h < MIN(suspect->homes->len, MOST_HOMES);
                 h++) {
                const FoundSymbol *home = suspect->homes->pdata[h];
                is_found |= !g_hash_table_contains(search->linked, home->object) &&
                            frame_fits_symbol(frame, &home->symbol);
            }
            if (is_found)
                add_miss(search, suspect, MISS_UNLOADED, (StackGap){report, n}, 0);
        }
    }
}

/* ---- Stacks that are cut short ---- */

/* Does the frame that follows the gap call the rule's function, and not the frame before it? */
static bool skips(LostFrameSearch *search, StackGap gap, const FoundSymbol *home)
{
    const LogFrame *caller = report_host(gap.report, gap.position + 1);
    uint64_t address = frame_detail(search->logs, caller)->address;
    return address &&
           call_walker_calls(search->walker, caller->object, address, home->symbol.name) &&
           !call_walker_calls(search->walker, caller->object, address,
                              gap.report->frames[gap.position]->symbol);
}

static void try_gap(LostFrameSearch *search, const UnusedRule *suspect, const FoundSymbol *home,
                    StackGap gap, const Reached *reached)
{
    const LoggedReport *report = gap.report;
    const Rule *rule = suspect->replayed->rule;
    bool is_end =
        (report->gaps & (GAP_UNWINDER | GAP_DEPTH)) && gap.position == last_known_position(report);
    bool looks_down =
        !tool_dialect(report->tool)->has_blocks ||
        (suspect->index > 0 && rule_frame(rule, suspect->index - 1)->kind == FRAME_ELLIPSIS);
    if (!looks_down || !fits_kind_and_top(rule, report) ||
        !(is_end || (gap.position + 1 < report->depth && skips(search, gap, home))))
        return;
    MissKind kind = reached->is_tail_call                  ? MISS_FRAME_GONE
                    : is_end && (report->gaps & GAP_DEPTH) ? MISS_DEPTH
                                                           : MISS_UNWINDER;
    add_miss(search, suspect, kind, gap, reached->hops);
}

static void try_cut_short(LostFrameSearch *search, const UnusedRule *suspect,
                          const FoundSymbol *home)
{
    const GArray *reached =
        call_walker_reach(search->walker, home->object, home->symbol.address, G_MAXUINT);
    FOR_EACH (const Reached, next, reached) {
        g_autofree char *name =
            next->name ? g_strndup(next->name, symbol_base_length(next->name)) : NULL;
        const GArray *gaps = name ? g_hash_table_lookup(search->gaps, name) : NULL;
        FOR_EACH (const StackGap, gap, gaps)
            try_gap(search, suspect, home, *gap, next);
    }
}

static void enter_gap_objects(LostFrameSearch *search)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->gaps);
    for (void *gaps; g_hash_table_iter_next(&each, NULL, &gaps);) {
        StackGap gap = g_array_index((GArray *)gaps, StackGap, 0);
        call_walker_enter(search->walker, gap.report->frames[gap.position]->object);
    }
}

void find_lost_frames(MissList *list, LogReplay *replay)
{
    const Logs *logs = replay->logs;
    const Scope *scope = logs->context.scope;

    g_autoptr(GPtrArray) unloaded = g_ptr_array_new();
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) gaps = STRING_TABLE(g_array_unref);
    LostFrameSearch search = {list, logs, replay->walker, unloaded, gaps, linked};
    for (unsigned i = 0; i < logs->reports->len; i++)
        if (!replay->is_covered[i] && logs_report(logs, i)->depth > 0)
            add_report(&search, logs_report(logs, i));
    FOR_EACH (const Object, object, scope->objects)
        if (object->is_bin)
            mark_linked(linked, object);

    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GPtrArray) suspects = find_suspects(&search, replay, sieve);
    g_autoptr(GArray) homes = search_symbols(scope, sieve, filter_homes, sieve);
    FOR_EACH (FoundSymbol, home, homes)
        g_ptr_array_add(((UnusedRule *)home->item)->homes, home);
    if (homes->len > 0)
        enter_gap_objects(&search);
    FOR_EACH (const UnusedRule, suspect, suspects) {
        try_unloaded(&search, suspect);
        for (unsigned n = 0; n < suspect->homes->len && suspect->homes->len <= MOST_HOMES &&
                             g_hash_table_size(gaps) > 0;
             n++)
            try_cut_short(&search, suspect, suspect->homes->pdata[n]);
    }
}
