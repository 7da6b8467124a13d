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
    FOR_EACH (const Facts, facts, distinct) {
        GPtrArray *own = pieces_of(facts->rule);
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
            if (other != i && wide->rule->depth == wide->rule->frames->len &&
                rule_implies(narrow->rule, wide->rule) && rule_covers(wide->rule, narrow->rule) &&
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

static bool is_loaded(const Rule *rule)
{
    return rule->depth > 0 && !rule_has_flaw(rule, FLAW_REFUSED) && !rule_has_flaw(rule, FLAW_DEAD);
}

static bool is_named_as_twin(const Rule *rule, const Rule *of)
{
    return rule_dialect(rule)->has_blocks && g_str_has_prefix(rule->name, of->name) &&
           g_str_has_prefix(rule->name + strlen(of->name), TWIN_MARK);
}

void find_overlaps(Facts *const *facts, unsigned count)
{
    for (unsigned i = 1; i < count; i++)
        if (is_named_as_twin(facts[i]->rule, facts[i - 1]->rule))
            facts[i - 1]->twin = facts[i];

    g_autoptr(GHashTable) firsts = STRING_TABLE(NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (unsigned i = 0; i < count && count > 1; i++) {
        const Rule *rule = facts[i]->rule;
        if (!is_loaded(rule))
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

void find_standing_rules(Facts *const *facts, unsigned count, Trial *const *trials,
                         unsigned trial_count)
{
    g_autoptr(GPtrArray) present = g_ptr_array_new();
    g_autoptr(GHashTable) meanings = STRING_TABLE(NULL);
    for (unsigned i = 0; i < count; i++) {
        if (!is_loaded(facts[i]->rule) || has_slip(facts[i]) || facts[i]->repeats)
            continue;
        g_ptr_array_add(present, facts[i]);
        g_hash_table_insert(meanings, rule_meaning(facts[i]->rule), facts[i]);
    }
    g_autoptr(Sieve) sieve = sieve_of_rules(present);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (Trial *const *trial = trials; trial < trials + trial_count; trial++) {
        const Rule *origin = (*trial)->origin;
        for (unsigned i = 0; i < (*trial)->facts->len; i++) {
            Facts *proposed = (*trial)->facts->pdata[i];
            g_autofree char *meaning = rule_meaning(proposed->rule);
            const Facts *same = g_hash_table_lookup(meanings, meaning);
            proposed->stands_as = same && rule_implies(origin, same->rule) ? same : NULL;
            sieve_items(sieve, meaning, candidates);
            for (unsigned n = 0; !proposed->stands_as && n < MIN(candidates->len, MOST_COMPARISONS);
                 n++) {
                const Facts *wide = present->pdata[GPOINTER_TO_UINT(candidates->pdata[n]) - 1];
                if (rule_implies(origin, wide->rule) && rule_covers(wide->rule, proposed->rule))
                    proposed->stands_as = wide;
            }
        }
    }
}
