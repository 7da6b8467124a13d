/*
 * What may have taken the place of an unused rule's function. One that does nothing but jump to
 * another is on no stack, and its reports show that other: libraries keep an old name alive so.
 */
#include "near_miss.h"

#include "../symbol_search.h"
#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

/* A sanitizer's rule has no second frame to find its report by, but a new name keeps the family. */
static void add_family(TokenSet *tokens, const SoughtRule *sought)
{
    const Frame *frame = rule_frame(sought->rule, 0);
    g_autofree char *word = pattern_word(frame);
    if (!word || !(frame_sees(sought->rule, frame) & SEES_FUNCTION))
        return;
    NameShape shape;
    name_shape_of_pattern(frame_pattern(frame), &shape);
    size_t length = name_family_length(&shape);
    g_autofree char *family =
        length > 0 ? g_strndup(shape.stem, MAX(length, SIEVE_SHORTEST_TOKEN)) : NULL;
    token_set_add(tokens, family, sought->new_names);
}

/* `by_name` leads from a symbol to the rules (SoughtRule *) that name just that one. */
static void add_symbols(GHashTable *by_name, Sieve *sieve, const SoughtRule *sought)
{
    for (unsigned i = 1; i < sought->rule->depth; i++) {
        const Frame *frame = rule_frame(sought->rule, i);
        if (frame->kind != FRAME_FUN || strpbrk(frame->pattern, "*?") ||
            strlen(frame->pattern) < SIEVE_SHORTEST_TOKEN)
            continue;
        if (!g_hash_table_contains(by_name, frame->pattern))
            sieve_add(sieve, frame->pattern, NULL);
        lists_add(by_name, frame->pattern, sought);
    }
}

static void filter_named(const Symbol *symbol, const Object *object G_GNUC_UNUSED, GPtrArray *items,
                         void *by_name)
{
    GPtrArray *rules = g_hash_table_lookup(by_name, symbol->name);
    if (rules)
        g_ptr_array_add(items, rules);
}

static void note_jump(MissSearch *search, const FoundSymbol *old, const char *target)
{
    g_autofree char *base = g_strndup(target, symbol_base_length(target));
    bool is_allocator = hands_block_on(base, &search->logs->context.project, WRAPPERS_LIKELY);
    FOR_EACH (const SoughtRule, sought, (const GPtrArray *)old->item) {
        for (unsigned i = 1; i < sought->rule->depth; i++)
            if (g_strcmp0(rule_frame(sought->rule, i)->pattern, old->symbol.name) == 0)
                sought->jumps_to[i] = target;
        if (!is_allocator)
            token_set_add(search->tokens, base, sought->new_names);
    }
}

void find_new_names(MissSearch *search)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Sieve) sieve = sieve_new();
    FOR_EACH (const SoughtRule, sought, search->rules) {
        const LogFacts *facts = sought->facts;
        if (!facts->has_log || facts->reports || facts->uses || sought->rule->depth == 0)
            continue;
        if (sought->rule->valgrind_tools)
            add_symbols(by_name, sieve, sought);
        else
            add_family(search->tokens, sought);
    }
    sieve_seal(sieve);
    g_autoptr(GArray) found =
        search_symbols(search->logs->context.scope, sieve, filter_named, by_name);
    FOR_EACH (const FoundSymbol, old, found) {
        const char *target =
            call_walker_sole_jump(search->walker, old->object, old->symbol.address);
        if (target)
            note_jump(search, old, target);
    }
}
