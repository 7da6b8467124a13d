/*
 * A function that does nothing but jump to another is on no stack, and its reports show that other,
 * its heir. Libraries keep an old name alive in this way.
 */
#include "near_miss.h"

#include "../symbol_search.h"
#include "audit/allocators.h"
#include "audit/names.h"

#include <string.h>

/* A frame of a rule that names just one symbol. */
typedef struct {
    Replayed *replayed;
    unsigned index;
} NamedFrame;

static void filter_named(const Symbol *symbol, const Object *object G_GNUC_UNUSED, GPtrArray *items,
                         void *by_name)
{
    GPtrArray *frames = g_hash_table_lookup(by_name, symbol->name);
    if (frames)
        g_ptr_array_add(items, frames);
}

static void add_frames(GHashTable *by_name, Sieve *sieve, Replayed *replayed)
{
    for (unsigned i = 1; i < replayed->rule->depth; i++) {
        const Frame *frame = rule_frame(replayed->rule, i);
        if (frame->kind != FRAME_FUN || strpbrk(frame->pattern, "*?") ||
            strlen(frame->pattern) < SIEVE_SHORTEST_TOKEN)
            continue;
        GPtrArray *frames = g_hash_table_lookup(by_name, frame->pattern);
        if (!frames) {
            frames = g_ptr_array_new_with_free_func(g_free);
            g_hash_table_insert(by_name, frame->pattern, frames);
            sieve_add(sieve, frame->pattern, NULL);
        }
        g_ptr_array_add(frames, g_memdup2(&(NamedFrame){replayed, i}, sizeof(NamedFrame)));
    }
}

/* A sanitizer's rule has no second frame to find its report by, but a new name keeps the family. */
static const LogToken *family_token(const Rule *rule, TokenSet *tokens)
{
    g_autofree char *word =
        rule->depth > 0 && !rule->valgrind_tools ? pattern_word(rule_frame(rule, 0)) : NULL;
    if (!word || !(frame_sees(rule, rule_frame(rule, 0)) & SEES_FUNCTION))
        return NULL;
    NameShape shape;
    name_shape_of_pattern(frame_pattern(rule_frame(rule, 0)), &shape);
    size_t length = name_family_length(&shape);
    g_autofree char *family =
        length > 0 ? g_strndup(shape.stem, MAX(length, SIEVE_SHORTEST_TOKEN)) : NULL;
    return token_set_add(tokens, family);
}

void find_heirs(LogReplay *replay, TokenSet *tokens)
{
    g_autoptr(GHashTable) by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Sieve) sieve = sieve_new();
    for (Replayed *each = replay->rules; each < replay->rules + replay->count; each++) {
        if (!each->facts.has_log || each->facts.reports || each->facts.uses)
            continue;
        add_frames(by_name, sieve, each);
        each->heir_word = family_token(each->rule, tokens);
    }
    sieve_seal(sieve);
    g_autoptr(GArray) found =
        search_symbols(replay->logs->context.scope, sieve, filter_named, by_name);
    FOR_EACH (const FoundSymbol, old, found) {
        const GPtrArray *frames = old->item;
        const char *symbol =
            call_walker_sole_jump(replay->walker, old->object, old->symbol.address);
        for (unsigned n = 0; symbol && n < frames->len; n++) {
            const NamedFrame *frame = frames->pdata[n];
            frame->replayed->heirs[frame->index] = symbol;
            g_autofree char *base = g_strndup(symbol, symbol_base_length(symbol));
            if (!hands_block_on(base, &replay->logs->context.project, WRAPPERS_LIKELY))
                frame->replayed->heir_word = token_set_add(tokens, base);
        }
    }
    token_set_fill(tokens);
}
