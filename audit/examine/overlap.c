/* Finds the rules of a file that repeat another, or that another covers. */
#include "batch.h"

#include "audit/literals.h"
#include "symtab/parallel.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 512 /* for one rule; it keeps the time linear */
};

struct RuleIndex {
    GHashTable *by_meaning; /* to the last Facts that has it and is no repeat */
    GPtrArray *distinct;    /* Facts *: those that load, and repeat no other */
    Sieve *sieve;           /* of their indexes in that, from 1 */
};

/* The literal parts of all its frames. A rule that it covers holds every one. */
static GPtrArray *pieces_of(const Rule *rule)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < rule->depth; i++) {
        g_autofree char **pieces = pattern_pieces(frame_pattern(rule_frame(rule, i)));
        for (char **piece = pieces; *piece; piece++)
            g_ptr_array_add(all, *piece);
    }
    return all;
}

static unsigned uses_of(GHashTable *uses, const char *piece)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(uses, piece));
}

/* Files each rule under its rarest piece. */
static Sieve *sieve_of_rules(const GPtrArray *distinct)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (const Facts, facts, distinct) {
        GPtrArray *pieces = pieces_of(facts->rule);
        g_ptr_array_add(all, pieces);
        FOR_EACH (char, piece, pieces)
            g_hash_table_insert(uses, piece, GUINT_TO_POINTER(uses_of(uses, piece) + 1));
    }
    Sieve *sieve = sieve_new();
    for (unsigned i = 0; i < all->len; i++) {
        const char *best = "";
        unsigned fewest = G_MAXUINT;
        FOR_EACH (const char, piece, (const GPtrArray *)all->pdata[i]) {
            unsigned count = uses_of(uses, piece);
            if (strlen(piece) >= SIEVE_SHORTEST_TOKEN &&
                (count < fewest || (count == fewest && strlen(piece) > strlen(best)))) {
                best = piece;
                fewest = count;
            }
        }
        if (fewest <= MOST_COMPARISONS || i < MOST_COMPARISONS)
            sieve_add(sieve, best, GUINT_TO_POINTER(i + 1));
    }
    sieve_seal(sieve);
    return sieve;
}

/* A rule that does not say what was meant neither covers another nor is covered. */
static bool has_slip(const Facts *facts)
{
    for (unsigned i = 0; i < facts->rule->depth; i++) {
        const FrameResolution *frame = &facts->resolution->frames[i];
        if (frame->slip.cause && frame->lookup->answer.count == 0)
            return true;
    }
    return false;
}

/* Facts *: the rules that may cover this one, in the file's order. The caller frees the array. */
static GPtrArray *candidates_for(const RuleIndex *index, const Facts *narrow)
{
    GPtrArray *found = sieve_items(index->sieve, narrow->meaning, g_ptr_array_new());
    g_ptr_array_set_size(found, (int)MIN(found->len, MOST_COMPARISONS));
    for (unsigned i = found->len; i-- > 0;) {
        found->pdata[i] = index->distinct->pdata[GPOINTER_TO_UINT(found->pdata[i]) - 1];
        if (has_slip(found->pdata[i]))
            g_ptr_array_remove_index(found, i);
    }
    return found;
}

static void find_covering(unsigned position, void *data)
{
    const RuleIndex *index = data;
    Facts *facts = index->distinct->pdata[position];
    g_autoptr(GPtrArray) candidates = candidates_for(index, facts);
    FOR_EACH (const Facts, other, has_slip(facts) ? NULL : candidates) {
        const Rule *narrow = facts->rule, *wide = other->rule;
        /* Of two that cover each other, the first stays. */
        if (wide != narrow && wide->depth == wide->frames->len && rule_implies(narrow, wide) &&
            rule_covers(wide, narrow) &&
            (wide->span.start < narrow->span.start || !rule_covers(narrow, wide))) {
            facts->covered_by = other;
            return;
        }
    }
}

static bool is_loaded(const Rule *rule)
{
    return rule->depth > 0 && !rule_has_flaw(rule, FLAW_REFUSED) && !rule_has_flaw(rule, FLAW_DEAD);
}

static bool is_named_as_twin(const Rule *rule, const Rule *of)
{
    return rule_dialect(rule)->has_blocks && g_str_has_prefix(rule->name, of->name) &&
           g_str_has_prefix(rule->name + strlen(of->name), TWIN_MARK);
}

RuleIndex *rule_index_new(Facts *const *facts, unsigned count)
{
    RuleIndex *index = g_new(RuleIndex, 1);
    *index = (RuleIndex){g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    for (unsigned i = 0; i < count; i++) {
        const Rule *rule = facts[i]->rule;
        if (i > 0 && is_named_as_twin(rule, facts[i - 1]->rule))
            facts[i - 1]->twin = facts[i];
        if (!is_loaded(rule))
            continue;
        const Facts *first = g_hash_table_lookup(index->by_meaning, facts[i]->meaning);
        if (first && rule_implies(rule, first->rule)) {
            facts[i]->repeats = first->rule;
            continue;
        }
        g_hash_table_insert(index->by_meaning, facts[i]->meaning, facts[i]);
        g_ptr_array_add(index->distinct, facts[i]);
    }
    index->sieve = sieve_of_rules(index->distinct);
    return index;
}

void rule_index_find_covered(RuleIndex *index, unsigned jobs)
{
    parallel_for_small(index->distinct->len, jobs, find_covering, index);
}

void rule_index_free(RuleIndex *index)
{
    g_hash_table_unref(index->by_meaning);
    g_ptr_array_unref(index->distinct);
    sieve_free(index->sieve);
    g_free(index);
}

const Facts *rule_index_find_standing(const RuleIndex *index, const Facts *proposed,
                                      const Rule *origin)
{
    const Facts *same = g_hash_table_lookup(index->by_meaning, proposed->meaning);
    if (same && !has_slip(same) && rule_implies(origin, same->rule))
        return same;
    g_autoptr(GPtrArray) candidates = candidates_for(index, proposed);
    FOR_EACH (const Facts, wide, candidates)
        if (rule_implies(origin, wide->rule) && rule_covers(wide->rule, proposed->rule))
            return wide;
    return NULL;
}
