/* Finds the objects that would hold a name if it still existed, and what limits their silence. */
#include "census.h"

enum {
    SAMPLE_SIZE = 21 /* enough to tell "most of them" from "few" */
};

static int compare_shares(const void *a, const void *b)
{
    return COMPARE(((const FamilyShare *)a)->object->index,
                   ((const FamilyShare *)b)->object->index);
}

void families_add_stripped_namesakes(const GPtrArray *families, const Scope *scope)
{
    g_autoptr(GHashTable) by_word = STRING_TABLE(NULL);
    for (unsigned i = scope->objects->len; i-- > 0;) {
        Object *object = scope->objects->pdata[i];
        if (!object->has_symtab)
            g_hash_table_insert(by_word, library_first_word(object->name), object);
    }
    FOR_EACH (const Family, family, families) {
        g_autofree char *word = g_ascii_strdown(family->key, (gssize)strcspn(family->key, ":"));
        FamilyShare share = {g_hash_table_lookup(by_word, word)};
        g_array_sort(family->shares, compare_shares);
        if (share.object && !g_array_binary_search(family->shares, &share, compare_shares, NULL))
            g_array_append_val(family->shares, share);
    }
}

static void provider_clear(void *data)
{
    g_clear_pointer(&((Provider *)data)->sample, g_ptr_array_unref);
}

/* Those that claim the family, and with them whoever holds the sub-family; NULL for none. */
static GArray *providers_of(const Family *family, const NameShape *name, GHashTable *subfamilies)
{
    char key[LONGEST_STEM + 1];
    name_key(name, name_subfamily_length(name), key);
    const GArray *holders = g_hash_table_lookup(subfamilies, key);
    g_autoptr(GArray) providers = ARRAY_OF(Provider, provider_clear);
    Claim best = CLAIM_NONE;
    FOR_EACH (FamilyShare, share, family->shares) {
        Provider provider = {.object = share->object,
                             .share = share,
                             .members = family_share_members(share, name),
                             .lacks_subfamily = *key && !holders,
                             .holds_subfamily = index_set_holds(holders, share->object->index)};
        Claim claim = family_share_claim(share, name, provider.holds_subfamily);
        if (!claim && !(provider.holds_subfamily && provider.members > 0))
            continue;
        best = MAX(best, claim);
        provider.is_of_suite = library_kinship(share->object->name, name) == LIBRARY_OF_SUITE;
        g_array_append_val(providers, provider);
    }
    FOR_EACH (Provider, provider, providers)
        provider->is_minor = best == CLAIM_MINOR;
    return best > CLAIM_STATICS ? g_steal_pointer(&providers) : NULL;
}

void family_choose_providers(const Family *family, GHashTable *subfamilies)
{
    FOR_EACH (const Lookup, lookup, family->shares->len > 0 ? family->lookups : NULL) {
        NameShape shape;
        lookup_shape(lookup, &shape);
        Surroundings *surroundings = lookup->surroundings;
        surroundings->providers = providers_of(family, &shape, subfamilies);
        surroundings->stripped_importer =
            surroundings->providers ? family->stripped_importer : NULL;
        FOR_EACH (const Provider, provider, surroundings->providers)
            provider->share->is_provided = true;
    }
}

/* ---- The round on the providers ---- */

typedef struct {
    const char *name;
    bool is_local;
    uint32_t digest; /* of the name; it spreads a sample over the whole library */
} SampleCandidate;

static int compare_candidates(const void *left, const void *right)
{
    const SampleCandidate *a = left, *b = right;
    return COMPARE(a->is_local, b->is_local) ?: COMPARE(a->digest, b->digest);
}

/* Of the exported symbols, if there are any. */
static GPtrArray *take_sample(const GArray *symbols)
{
    g_autoptr(GArray) all = ARRAY_OF(SampleCandidate, NULL);
    FOR_EACH (const Symbol, symbol, symbols) {
        SampleCandidate one = {symbol->name, symbol->is_local,
                               g_str_hash(symbol->name) * 0x9e3779b1U};
        g_array_append_val(all, one);
    }
    g_array_sort(all, compare_candidates);
    GPtrArray *sample = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (const SampleCandidate, one, all)
        if (sample->len < SAMPLE_SIZE &&
            one->is_local == g_array_index(all, SampleCandidate, 0).is_local)
            g_ptr_array_add(sample, g_strdup(one->name));
    return sample;
}

enum {
    LOADS_PLUGINS = 1 << 0,
    LOOKS_UP_SYMBOLS = 1 << 1,
};

typedef struct {
    GHashTable *shares; /* Object * to a list of the FamilyShare * that it provides */
    Sieve *loaders;     /* its items are those bits */
    unsigned *loading;  /* likewise, by the index of the object */
} ProviderRound;

static Sieve *sieve_of_loaders(void)
{
    static const char *const functions[][2] = {
        {"dlopen", "dlsym"}, {"dlmopen", "dlvsym"}, {"g_module_open", "g_module_symbol"}};
    Sieve *loaders = sieve_new();
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        sieve_add(loaders, functions[i][0], GUINT_TO_POINTER(LOADS_PLUGINS));
        sieve_add(loaders, functions[i][1], GUINT_TO_POINTER(LOOKS_UP_SYMBOLS));
    }
    sieve_seal(loaders);
    return loaders;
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
    const GPtrArray *shares = object->has_dwarf ? g_hash_table_lookup(round->shares, object) : NULL;
    FOR_EACH (FamilyShare, share, shares)
        FOR_EACH (const Symbol, symbol, share->symbols)
            share->described += reader_dwarf_describes(reader, symbol->address);
}

static void enrol(ProviderRound *round, GArray **objects, FamilyShare *share)
{
    const Object *object = share->object;
    share->sample = share->symbols ? take_sample(share->symbols) : NULL;
    if (!object->has_symtab)
        return;
    lists_add(round->shares, object, share);
    index_set_add(objects, object->index);
    /* A project often leaves the loading to a utility library of its own. */
    FOR_EACH (const Object, needed, object->needs)
        if (needed->is_requested && !is_system_library(needed))
            index_set_add(objects, needed->index);
}

static void describe(const ProviderRound *round, Provider *provider)
{
    const FamilyShare *share = g_steal_pointer(&provider->share);
    const Object *object = share->object;
    unsigned loading = round->loading[object->index];
    FOR_EACH (const Object, needed, object->needs)
        loading |= round->loading[needed->index];
    provider->loads_plugins = loading & LOADS_PLUGINS;
    provider->looks_up_symbols = loading & LOOKS_UP_SYMBOLS;
    provider->is_described = object->has_dwarf && dwarf_covers_family(share);
    provider->sample = share->sample ? g_ptr_array_ref(share->sample) : NULL;
}

void families_examine_providers(const GPtrArray *families, Resolver *resolver)
{
    g_autoptr(GHashTable) shares = lists_by_pointer();
    g_autoptr(Sieve) loaders = sieve_of_loaders();
    g_autofree unsigned *loading = g_new0(unsigned, resolver->scope->objects->len);
    ProviderRound round = {shares, loaders, loading};
    g_autoptr(GArray) set = NULL;
    FOR_EACH (const Family, family, families)
        FOR_EACH (FamilyShare, share, family->shares)
            if (share->is_provided)
                enrol(&round, &set, share);
    resolver_round_on_set(resolver, set, examine, &round);
    FOR_EACH (const Family, family, families)
        FOR_EACH (const Lookup, lookup, family->lookups)
            FOR_EACH (Provider, provider, lookup->surroundings->providers)
                describe(&round, provider);
}
