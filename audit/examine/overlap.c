/* Finds the rules of a file that repeat another, or that another covers. */
#include "batch.h"

#include "audit/literals.h"

#include <string.h>

enum {
    MOST_COMPARISONS = 512 /* for one rule; it keeps the time linear */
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

/* Files each rule, by its index from 1, under its rarest piece. */
static Sieve *sieve_of_rules(const GPtrArray *distinct)
{
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < distinct->len; i++) {
        GPtrArray *own = pieces_of(((const Facts *)distinct->pdata[i])->rule);
        g_ptr_array_add(pieces, own);
        for (unsigned n = 0; n < own->len; n++)
            g_hash_table_insert(
                uses, own->pdata[n],
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(uses, own->pdata[n])) + 1));
    }
    Sieve *sieve = sieve_new();
    for (unsigned i = 0; i < distinct->len; i++) {
        const GPtrArray *own = pieces->pdata[i];
        const char *best = "";
        unsigned fewest = G_MAXUINT;
        for (unsigned n = 0; n < own->len; n++) {
            unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(uses, own->pdata[n]));
            size_t length = strlen(own->pdata[n]);
            if (length >= SIEVE_SHORTEST_TOKEN &&
                (count < fewest || (count == fewest && length > strlen(best)))) {
                best = own->pdata[n];
                fewest = count;
            }
        }
        if (fewest <= MOST_COMPARISONS || i < MOST_COMPARISONS)
            sieve_add(sieve, best, GUINT_TO_POINTER(i + 1));
    }
    sieve_seal(sieve);
    return sieve;
}

static void find_covered(const GPtrArray *distinct)
{
    g_autoptr(Sieve) sieve = sieve_of_rules(distinct);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (unsigned i = 0; i < distinct->len; i++) {
        Facts *narrow = distinct->pdata[i];
        g_autofree char *text = rule_meaning(narrow->rule);
        sieve_items(sieve, text, candidates);
        for (unsigned n = 0; n < MIN(candidates->len, MOST_COMPARISONS); n++) {
            unsigned other = GPOINTER_TO_UINT(candidates->pdata[n]) - 1;
            const Facts *wide = distinct->pdata[other];
            /* Of two that cover each other, the first stays. */
            if (other != i && rule_implies(narrow->rule, wide->rule) &&
                rule_covers(wide->rule, narrow->rule) &&
                (other < i || !rule_covers(narrow->rule, wide->rule))) {
                narrow->covered_by = wide;
                break;
            }
        }
    }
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

void find_overlaps(Facts *const *facts, unsigned count)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (unsigned i = 0; i < count && count > 1; i++) {
        const Rule *rule = facts[i]->rule;
        if (rule->depth == 0 || rule_has_flaw(rule, FLAW_REFUSED) || rule_has_flaw(rule, FLAW_DEAD))
            continue;
        g_autofree char *meaning = rule_meaning(rule);
        const Rule *first = g_hash_table_lookup(firsts, meaning);
        facts[i]->repeats = first && rule_implies(rule, first) ? first : NULL;
        if (facts[i]->repeats)
            continue;
        g_hash_table_insert(firsts, g_steal_pointer(&meaning), (void *)rule);
        if (!has_slip(facts[i]))
            g_ptr_array_add(distinct, facts[i]);
    }
    if (distinct->len > 1)
        find_covered(distinct);
}
