/*
 * Each token is anchored by its rarest few bytes (a gram), and the text's grams are looked up in
 * a hashed filter. A token long enough to hold several neighbouring grams is found even if only
 * every second or fourth position is tried, so tokens are sorted into tiers by length.
 */
#include "symtab/sieve.h"

#include "sieve_vector.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A single byte occurs nearly everywhere, and is treated as if it did. */
enum {
    SHORTEST_SEARCHED = 2
};

typedef struct {
    size_t gram, stride;
} TierShape;

static const TierShape tier_shapes[] = {{8, 4}, {4, 2}, {3, 2}, {3, 1}, {SHORTEST_SEARCHED, 1}};

enum {
    TIERS = G_N_ELEMENTS(tier_shapes),
    FILTER_BITS_PER_BUCKET = 4
};

typedef struct {
    const SieveToken *token;
    uint32_t offset; /* of the gram in the token */
    uint32_t next;   /* in the same bucket, counted from 1 */
} Anchor;

typedef struct {
    unsigned shift;
    uint8_t *filter;
    uint32_t *buckets;
    GArray *anchors;
} Tier;

typedef struct {
    void *item;
    unsigned earlier; /* of the same token, counted from 1 */
} SieveItem;

/* A token costs no allocation of its own: a large audit makes a million of them. */
struct Sieve {
    GHashTable *by_text; /* to the token's index, counted from 1; NULL once it is sealed */
    GStringChunk *texts;
    GArray *tokens;        /* SieveToken */
    GArray *items;         /* SieveItem */
    GPtrArray *everywhere; /* items of tokens too short to search for */
    size_t shortest;
    Tier tiers[TIERS];
    VectorSet vector; /* takes the place of the last tiers, if they hold few tokens */
};

Sieve *sieve_new(void)
{
    Sieve *sieve = g_new0(Sieve, 1);
    sieve->by_text = g_hash_table_new(g_str_hash, g_str_equal);
    sieve->texts = g_string_chunk_new(BUFSIZ);
    sieve->tokens = ARRAY_OF(SieveToken, NULL);
    sieve->items = ARRAY_OF(SieveItem, NULL);
    sieve->everywhere = g_ptr_array_new();
    sieve->shortest = SIZE_MAX;
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    for (Tier *tier = sieve->tiers; tier < sieve->tiers + TIERS; tier++) {
        g_free(tier->filter);
        g_free(tier->buckets);
        g_clear_pointer(&tier->anchors, g_array_unref);
    }
    g_clear_pointer(&sieve->by_text, g_hash_table_unref);
    g_string_chunk_free(sieve->texts);
    g_array_unref(sieve->tokens);
    g_array_unref(sieve->items);
    g_ptr_array_unref(sieve->everywhere);
    g_free(sieve);
}

static void add_token(Sieve *sieve, const char *text, void *item, bool is_anywhere)
{
    size_t length = strlen(text);
    if (length < SHORTEST_SEARCHED) {
        g_ptr_array_add(sieve->everywhere, item);
        sieve->shortest = 0;
        return;
    }
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(sieve->by_text, text));
    if (!number) {
        char *copy = g_string_chunk_insert_len(sieve->texts, text, (gssize)length);
        number = g_array_append_val(sieve->tokens, ((SieveToken){copy, length}))->len;
        g_hash_table_insert(sieve->by_text, copy, GUINT_TO_POINTER(number));
        sieve->shortest = MIN(sieve->shortest, length);
    }
    SieveToken *token = &g_array_index(sieve->tokens, SieveToken, number - 1);
    token->last_item = g_array_append_val(sieve->items, ((SieveItem){item, token->last_item}))->len;
    token->is_anywhere |= is_anywhere;
}

void sieve_add(Sieve *sieve, const char *text, void *item)
{
    add_token(sieve, text, item, true);
}

void sieve_add_leading(Sieve *sieve, const char *text, void *item)
{
    add_token(sieve, text, item, false);
}

static inline size_t gram_hash(const char *text, size_t gram, unsigned shift)
{
    /* A copy of three bytes, or of a count that is not constant, stalls in memory. */
    uint64_t word = 0;
    if (gram == sizeof word)
        memcpy(&word, text, sizeof word);
    else if (gram == 3)
        word = (uint8_t)text[0] | (uint8_t)text[1] << 8 | (uint8_t)text[2] << 16;
    else
        memcpy(&word, text, gram);
    return (size_t)((word * UINT64_C(0x9e3779b97f4a7c15)) >> shift);
}

static unsigned tier_of(const SieveToken *token)
{
    unsigned tier = 0;
    while (token->length < tier_shapes[tier].gram + tier_shapes[tier].stride - 1)
        tier++;
    return tier;
}

/* Where the `stride` neighbouring grams begin that the fewest other tokens share. */
static size_t rarest_window(const SieveToken *token, TierShape shape, const Tier *tier,
                            const uint8_t *uses)
{
    size_t best = 0;
    uint64_t fewest = UINT64_MAX;
    for (size_t at = 0;
         at + shape.gram + shape.stride - 1 <= token->length && fewest > shape.stride; at++) {
        uint64_t count = 0;
        for (size_t i = at; i < at + shape.stride; i++)
            count += uses[gram_hash(token->text + i, shape.gram, tier->shift)];
        if (count < fewest) {
            fewest = count;
            best = at;
        }
    }
    return best;
}

static void tier_build(Tier *tier, TierShape shape, const GPtrArray *tokens)
{
    unsigned bits = CLAMP(g_bit_storage(tokens->len * shape.stride) + 4, 15, 22);
    size_t size = (size_t)1 << bits;
    tier->shift = 64 - bits;
    tier->filter = g_malloc0(size);
    tier->buckets = g_new0(uint32_t, size >> FILTER_BITS_PER_BUCKET);
    tier->anchors =
        g_array_sized_new(false, false, sizeof(Anchor), tokens->len * (unsigned)shape.stride);

    g_autofree uint8_t *uses = g_malloc0(size);
    FOR_EACH (const SieveToken, token, tokens) {
        for (size_t at = 0; at + shape.gram <= token->length; at++) {
            uint8_t *count = &uses[gram_hash(token->text + at, shape.gram, tier->shift)];
            *count = (uint8_t)MIN(*count + 1, UINT8_MAX);
        }
    }
    FOR_EACH (const SieveToken, token, tokens) {
        size_t window = rarest_window(token, shape, tier, uses);
        for (size_t at = window; at < window + shape.stride; at++) {
            size_t hash = gram_hash(token->text + at, shape.gram, tier->shift);
            uint32_t *bucket = &tier->buckets[hash >> FILTER_BITS_PER_BUCKET];
            Anchor anchor = {token, (uint32_t)at, *bucket};
            g_array_append_val(tier->anchors, anchor);
            *bucket = tier->anchors->len;
            tier->filter[hash] = 1;
        }
    }
}

void sieve_seal(Sieve *sieve)
{
    g_clear_pointer(&sieve->by_text, g_hash_table_unref);
    bool fits_vector = vector_set_is_supported();
    for (unsigned tier = TIERS; tier-- > 0;) {
        g_autoptr(GPtrArray) tokens = g_ptr_array_new();
        FOR_EACH (SieveToken, token, sieve->tokens)
            if (tier_of(token) == tier)
                g_ptr_array_add(tokens, token);
        fits_vector &= sieve->vector.count + tokens->len <= VECTOR_MOST_TOKENS;
        if (!fits_vector && tokens->len > 0)
            tier_build(&sieve->tiers[tier], tier_shapes[tier], tokens);
        else
            FOR_EACH (SieveToken, token, tokens)
                vector_set_add(&sieve->vector, token);
    }
}

Sieve *sieve_of_list(const char *const *tokens)
{
    Sieve *sieve = sieve_new();
    for (; *tokens; tokens++)
        sieve_add(sieve, *tokens, NULL);
    sieve_seal(sieve);
    return sieve;
}

Sieve *sieve_of_words(const GArray *words)
{
    Sieve *sieve = sieve_new();
    FOR_EACH (const uint32_t, word, words) {
        const char *text =
            g_string_chunk_insert_len(sieve->texts, (const char *)word, sizeof *word);
        g_array_append_val(sieve->tokens, ((SieveToken){text, sizeof *word}));
        sieve->shortest = sizeof *word;
    }
    sieve_seal(sieve);
    return sieve;
}

bool sieve_is_empty(const Sieve *sieve)
{
    return sieve->shortest == SIZE_MAX;
}

bool sieve_passes_all(const Sieve *sieve)
{
    return sieve->shortest == 0;
}

bool sieve_is_one_pass(const Sieve *sieve)
{
    return !sieve_passes_all(sieve) && sieve->vector.count == sieve->tokens->len;
}

size_t sieve_shortest(const Sieve *sieve)
{
    return sieve->shortest;
}

static bool visit_bucket(const Tier *tier, size_t hash, size_t at, const TokenScan *scan)
{
    for (uint32_t link = tier->buckets[hash >> FILTER_BITS_PER_BUCKET]; link != 0;) {
        const Anchor *anchor = &g_array_index(tier->anchors, Anchor, link - 1);
        if (!scan_try_token(scan, anchor->token, at, anchor->offset))
            return false;
        link = anchor->next;
    }
    return true;
}

/* Inlined once per tier, so that the hot loop sees its shape as constants. */
static inline __attribute__((always_inline)) bool tier_scan(const Sieve *sieve, unsigned index,
                                                            const TokenScan *scan)
{
    const Tier *tier = &sieve->tiers[index];
    const TierShape shape = tier_shapes[index];
    const uint8_t *filter = tier->filter;
    const char *text = scan->text;
    const unsigned shift = tier->shift;
    if (!filter || scan->length < shape.gram)
        return true;
    enum {
        BATCH = 8
    };
    for (size_t at = 0, last = scan->length - shape.gram; at <= last;) {
        /* Most batches hold nothing, and are passed with one branch. */
        while (at + (BATCH - 1) * shape.stride <= last) {
            uint8_t any = 0;
#pragma GCC unroll 8
            for (size_t i = 0; i < BATCH; i++)
                any |= filter[gram_hash(text + at + i * shape.stride, shape.gram, shift)];
            if (any)
                break;
            at += BATCH * shape.stride;
        }
        for (size_t i = 0; i < BATCH && at <= last; i++, at += shape.stride) {
            size_t hash = gram_hash(text + at, shape.gram, shift);
            if (filter[hash] && !visit_bucket(tier, hash, at, scan))
                return false;
        }
    }
    return true;
}

bool sieve_scan_tokens(const Sieve *sieve, const TokenScan *scan)
{
    G_STATIC_ASSERT(TIERS == 5);
    return tier_scan(sieve, 0, scan) && tier_scan(sieve, 1, scan) && tier_scan(sieve, 2, scan) &&
           tier_scan(sieve, 3, scan) && tier_scan(sieve, 4, scan) &&
           (sieve->vector.count == 0 || vector_set_scan(&sieve->vector, scan));
}

typedef struct {
    SieveVisitor visit;
    void *data;
} OffsetVisit;

static bool visit_offset(const SieveToken *token G_GNUC_UNUSED, size_t offset, void *data)
{
    const OffsetVisit *caller = data;
    return caller->visit(offset, caller->data);
}

bool sieve_scan(const Sieve *sieve, const char *text, size_t length, SieveVisitor visit, void *data)
{
    return sieve_scan_tokens(sieve,
                             &(TokenScan){text, length, visit_offset, &(OffsetVisit){visit, data}});
}

static bool stop_at_first(size_t offset G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return false;
}

bool sieve_passes(const Sieve *sieve, const char *text, size_t length)
{
    return sieve_passes_all(sieve) || !sieve_scan(sieve, text, length, stop_at_first, NULL);
}

bool sieve_passes_name(const Sieve *sieve, const char *name)
{
    return name && (!sieve || sieve_passes(sieve, name, strlen(name)));
}

typedef struct {
    const SieveToken *token;
    size_t longest; /* of the tokens that count */
} TokenQuery;

static bool is_no_cover(const SieveToken *found, size_t offset, void *data)
{
    const TokenQuery *query = data;
    return found->length > query->longest ||
           (!found->is_anywhere && (query->token->is_anywhere || offset > 0));
}

/* Has the sieve a token of at most `longest` bytes that finds each name that `token` does? */
static bool covers_token(const Sieve *sieve, const SieveToken *token, size_t longest)
{
    return sieve->shortest <= longest &&
           !sieve_scan_tokens(sieve, &(TokenScan){token->text, token->length, is_no_cover,
                                                  &(TokenQuery){token, longest}});
}

bool sieve_covers(const Sieve *wide, const Sieve *narrow)
{
    if (sieve_passes_all(wide) || sieve_passes_all(narrow))
        return sieve_passes_all(wide);
    FOR_EACH (const SieveToken, token, narrow->tokens)
        if (!covers_token(wide, token, token->length))
            return false;
    return true;
}

/* A token that holds a shorter one adds nothing. */
static bool holds_shorter(const Sieve *const *parts, const SieveToken *token)
{
    while (*parts && !covers_token(*parts, token, token->length - 1))
        parts++;
    return *parts != NULL;
}

Sieve *sieve_union(const Sieve *const *parts)
{
    Sieve *all = sieve_new();
    for (const Sieve *const *part = parts; *part; part++) {
        if (sieve_passes_all(*part))
            sieve_add(all, "", NULL);
        FOR_EACH (SieveToken, token, (*part)->tokens)
            if (!holds_shorter(parts, token))
                add_token(all, token->text, NULL, token->is_anywhere);
    }
    sieve_seal(all);
    return all;
}

static bool collect_token(const SieveToken *token, size_t offset G_GNUC_UNUSED, void *data)
{
    GPtrArray *tokens = data;
    if (!g_ptr_array_find(tokens, token, NULL))
        g_ptr_array_add(tokens, (void *)token);
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t) * (void *const *)a, right = (uintptr_t) * (void *const *)b;
    return COMPARE(left, right);
}

GPtrArray *sieve_items(const Sieve *sieve, const char *text, GPtrArray *items)
{
    /* `items` holds the tokens first, which spares an allocation for every name. */
    items->len = 0;
    sieve_scan_tokens(sieve, &(TokenScan){text, strlen(text), collect_token, items});
    for (unsigned i = 0, tokens = items->len; i < tokens; i++) {
        const SieveItem *all = (const SieveItem *)sieve->items->data;
        const SieveItem *item = &all[((const SieveToken *)items->pdata[i])->last_item - 1];
        for (items->pdata[i] = item->item; item->earlier; g_ptr_array_add(items, item->item))
            item = &all[item->earlier - 1];
    }
    FOR_EACH (void, item, sieve->everywhere)
        g_ptr_array_add(items, item);
    if (items->len < 2)
        return items;

    g_ptr_array_sort(items, compare_addresses);
    unsigned kept = 1;
    for (unsigned i = 1; i < items->len; i++)
        if (items->pdata[i] != items->pdata[kept - 1])
            items->pdata[kept++] = items->pdata[i];
    g_ptr_array_set_size(items, (int)kept);
    return items;
}
