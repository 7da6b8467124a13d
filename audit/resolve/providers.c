/* Finds the objects that would hold a name if it still existed, and what limits their silence. */
#include "census.h"

#include <string.h>

static int compare_shares(const void *a, const void *b)
{
    return (int)((const FamilyShare *)a)->object->index -
           (int)((const FamilyShare *)b)->object->index;
}

/* A stripped namesake may hide the whole family. */
static void add_stripped_namesakes(const Census *census)
{
    g_autoptr(GHashTable) by_word = STRING_TABLE(NULL);
    const GPtrArray *objects = census->resolver->scope->objects;
    for (unsigned i = objects->len; i-- > 0;) {
        bool is_whole = false;
        if (!((const Object *)objects->pdata[i])->has_symtab)
            g_hash_table_insert(by_word, object_first_word(objects->pdata[i], &is_whole),
                                objects->pdata[i]);
    }
    FOR_EACH_VALUE (Family, family, census->families) {
        g_autofree char *word = g_ascii_strdown(family->key, (gssize)strcspn(family->key, ":"));
        FamilyShare share = {g_hash_table_lookup(by_word, word)};
        g_array_sort(family->shares, compare_shares);
        if (share.object && !g_array_binary_search(family->shares, &share, compare_shares, NULL))
            g_array_append_val(family->shares, share);
    }
}

static const GArray *subfamily_holders(const Family *family, const NameShape *shape)
{
    char key[FAMILY_KEY_SIZE];
    name_key(shape, name_subfamily_length(shape), key);
    return g_hash_table_lookup(family->subfamilies, key);
}

/* The providers, and with them whoever holds the sub-family: FamilyShare *. Sets the last two. */
static GPtrArray *candidates_for(const Family *family, const Lookup *lookup, NameShape *shape,
                                 Claim *best)
{
    GPtrArray *candidates = g_ptr_array_new();
    *best = CLAIM_NONE;
    if (lookup->answer.count > 0 || family->shares->len == 0)
        return candidates;
    lookup_shape(lookup, shape);
    const GArray *holders = subfamily_holders(family, shape);
    FOR_EACH (FamilyShare, share, family->shares) {
        bool holds_subfamily = index_set_holds(holders, share->object->index);
        Claim claim = family_share_claim(share, shape, holds_subfamily);
        *best = MAX(*best, claim);
        if (claim || (holds_subfamily && family_share_members(share, shape) > 0))
            g_ptr_array_add(candidates, share);
    }
    if (!*best)
        g_ptr_array_set_size(candidates, 0);
    return candidates;
}

/* ---- The round on the candidates ---- */

enum {
    LOADS_PLUGINS = 1 << 0,
    LOOKS_UP_SYMBOLS = 1 << 1,
};

typedef struct {
    const Census *census;
    GHashTable *shares_of; /* Object * to a GHashTable from Family * to FamilyShare * */
    Sieve *loaders;
    unsigned *loading; /* those bits, by the index of the object */
} ProviderRound;

static void measure_coverage(const ProviderRound *round, Reader *reader, GHashTable *shares)
{
    g_autoptr(GArray) symbols = reader_symbols(reader, round->census->sieve);
    g_autofree bool *is_described = reader_find_described(reader, symbols);
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        NameShape shape;
        char key[FAMILY_KEY_SIZE];
        name_shape_of_symbol(symbol->name, &shape);
        FamilyShare *share =
            symbol->kind == SYMBOL_FUNCTION && is_described[i] && family_key(&shape, key)
                ? g_hash_table_lookup(shares, g_hash_table_lookup(round->census->families, key))
                : NULL;
        if (share)
            share->described++;
    }
}

static void examine(Reader *reader, const Object *object, void *data)
{
    const ProviderRound *round = data;
    g_autoptr(GArray) symbols = reader_exports(reader, round->loaders);
    g_autoptr(GPtrArray) bits = g_ptr_array_new();
    FOR_EACH (const Symbol, symbol, symbols)
        if (symbol->kind == SYMBOL_IMPORT)
            FOR_EACH (void, bit, sieve_items(round->loaders, symbol->name, bits))
                round->loading[object->index] |= GPOINTER_TO_UINT(bit);
    GHashTable *shares = g_hash_table_lookup(round->shares_of, object);
    if (object->has_dwarf && g_hash_table_size(shares) > 0)
        measure_coverage(round, reader, shares);
}

static GHashTable *enrol(ProviderRound *round, GPtrArray *objects, const Object *object)
{
    GHashTable *shares = g_hash_table_lookup(round->shares_of, object);
    if (!shares) {
        shares = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(round->shares_of, (void *)object, shares);
        g_ptr_array_add(objects, (void *)object);
    }
    return shares;
}

static void enrol_share(ProviderRound *round, GPtrArray *objects, Family *family,
                        FamilyShare *share)
{
    const Object *object = share->object;
    if (!object->has_symtab || !g_hash_table_insert(enrol(round, objects, object), family, share))
        return;
    /* A project often leaves the loading to a utility library of its own. */
    FOR_EACH (const Object, needed, object->needs)
        if (needed->is_requested && !is_system_library(needed))
            enrol(round, objects, needed);
}

static Provider provider_of(const ProviderRound *round, const FamilyShare *share,
                            const NameShape *shape)
{
    const Object *object = share->object;
    unsigned loading = round->loading[object->index];
    FOR_EACH (const Object, needed, object->needs)
        loading |= round->loading[needed->index];
    return (Provider){object,
                      family_share_members(share, shape),
                      object->has_dwarf && dwarf_covers_family(share),
                      .is_of_suite = object_is_of_suite(object, shape),
                      .loads_plugins = loading & LOADS_PLUGINS,
                      .looks_up_symbols = loading & LOOKS_UP_SYMBOLS,
                      .sample = share->sample ? g_ptr_array_ref(share->sample) : NULL};
}

static void provider_clear(void *data)
{
    g_clear_pointer(&((Provider *)data)->sample, g_ptr_array_unref);
}

static void enrol_family(ProviderRound *round, GPtrArray *objects, Family *family)
{
    FOR_EACH (Lookup, lookup, family->lookups) {
        Claim claim;
        NameShape shape;
        g_autoptr(GPtrArray) candidates = candidates_for(family, lookup, &shape, &claim);
        FOR_EACH (FamilyShare, share, candidates)
            enrol_share(round, objects, family, share);
    }
}

static void set_providers(const ProviderRound *round, const Family *family, const Lookup *lookup)
{
    Claim claim;
    NameShape shape;
    g_autoptr(GPtrArray) candidates = candidates_for(family, lookup, &shape, &claim);
    if (candidates->len == 0)
        return;
    const GArray *holders = subfamily_holders(family, &shape);
    GArray *providers = ARRAY_OF(Provider, provider_clear);
    FOR_EACH (const FamilyShare, share, candidates) {
        Provider provider = provider_of(round, share, &shape);
        provider.is_minor = claim == CLAIM_MINOR;
        provider.holds_subfamily = index_set_holds(holders, provider.object->index);
        provider.lacks_subfamily = holders && holders->len == 0;
        g_array_append_val(providers, provider);
    }
    lookup->surroundings->providers = providers;
    lookup->surroundings->stripped_importer = family->stripped_importer;
}

void census_find_providers(Census *census)
{
    add_stripped_namesakes(census);

    g_autoptr(GHashTable) shares_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(Sieve) loaders = sieve_new();
    static const char *const functions[][2] = {
        {"dlopen", "dlsym"}, {"dlmopen", "dlvsym"}, {"g_module_open", "g_module_symbol"}};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        sieve_add(loaders, functions[i][0], GUINT_TO_POINTER(LOADS_PLUGINS));
        sieve_add(loaders, functions[i][1], GUINT_TO_POINTER(LOOKS_UP_SYMBOLS));
    }
    sieve_seal(loaders);
    g_autofree unsigned *loading = g_new0(unsigned, census->resolver->scope->objects->len);
    ProviderRound round = {census, shares_of, loaders, loading};
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    FOR_EACH_VALUE (Family, family, census->families)
        enrol_family(&round, objects, family);
    resolver_round(census->resolver, objects, examine, &round);
    FOR_EACH_VALUE (const Family, family, census->families)
        FOR_EACH (const Lookup, lookup, family->lookups)
            set_providers(&round, family, lookup);
}
