/*
 * A family that no object owns may have been renamed, as orte_ was to prte_. Its distinctive names
 * show that by their twins, and its short names then follow.
 */
#include "census.h"

/* The Surroundings of its names that have no provider. The caller frees. */
static GPtrArray *orphans_of(const Family *family)
{
    GPtrArray *orphans = g_ptr_array_new();
    FOR_EACH (const Lookup, lookup, family->lookups)
        if (!lookup->surroundings->providers)
            g_ptr_array_add(orphans, lookup->surroundings);
    return orphans;
}

/* The family that most of the twins are in; NULL if none has most. The caller frees. */
static char *elect_family(const GPtrArray *orphans)
{
    g_autoptr(GHashTable) votes = STRING_TABLE(NULL);
    g_autoptr(GHashTable) voters = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *best = NULL;
    unsigned most = 0;
    FOR_EACH (Surroundings, surroundings, orphans) {
        const Near *twin = surroundings_winner(surroundings, NEAR_TWIN);
        if (!twin || !g_hash_table_add(voters, surroundings->stem))
            continue;
        char *name = name_family(twin->stem);
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, name)) + 1;
        if (count > most) {
            most = count;
            g_free(best);
            best = g_strdup(name);
        }
        g_hash_table_insert(votes, name, GUINT_TO_POINTER(count));
    }
    return most * 2 > g_hash_table_size(voters) ? g_steal_pointer(&best) : NULL;
}

const Near *surroundings_twin(const Surroundings *surroundings)
{
    const Near *twin = surroundings->new_family ? surroundings_near(surroundings, NEAR_TWIN) : NULL;
    for (; twin; twin = surroundings_next(surroundings, twin)) {
        g_autofree char *family = name_family(twin->stem);
        if (strcmp(family, surroundings->new_family) == 0)
            break;
    }
    return twin;
}

static void count_twins(const GPtrArray *orphans)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    unsigned twins = 0;
    FOR_EACH (Surroundings, surroundings, orphans)
        if (g_hash_table_add(names, surroundings->stem))
            twins += surroundings_twin(surroundings) != NULL;
    FOR_EACH (Surroundings, surroundings, orphans) {
        surroundings->twins = twins;
        surroundings->missing_names = g_hash_table_size(names);
    }
}

typedef struct {
    Resolver *resolver;
    Sieve *sieve;
    GHashTable *wanted; /* a twin's stem to a GPtrArray of the Surroundings that would have it */
    GArray *objects;    /* index set: those that hold the twins of distinctive names */
} TwinSearch;

static void find_twins(Reader *reader, const Object *object, void *data)
{
    const TwinSearch *search = data;
    g_autoptr(GArray) symbols = reader_symbols(reader, search->sieve);
    FOR_EACH (const Symbol, symbol, symbols) {
        NameShape shape;
        name_shape_of_symbol(symbol->name, &shape);
        const GPtrArray *wanting = g_hash_table_lookup(search->wanted, shape.stem);
        if (!wanting || symbol->kind != SYMBOL_FUNCTION)
            continue;
        Near twin = {NEAR_TWIN, object, (char *)symbol->name, shape.stem, 100};
        pthread_mutex_lock(&search->resolver->lock);
        FOR_EACH (Surroundings, surroundings, wanting)
            near_list_add(&surroundings->near, &twin);
        pthread_mutex_unlock(&search->resolver->lock);
    }
}

static void follow(TwinSearch *search, const GPtrArray *orphans, const char *new_family)
{
    sieve_add(search->sieve, new_family, NULL);
    FOR_EACH (Surroundings, surroundings, orphans) {
        surroundings->new_family = g_strdup(new_family);
        const Near *twin = surroundings_twin(surroundings);
        if (twin)
            index_set_add(&search->objects, twin->object->index);
        lists_add(search->wanted,
                  g_strconcat(new_family, surroundings->stem + strlen(surroundings->family), NULL),
                  surroundings);
    }
    count_twins(orphans);
}

void families_follow_renamed(const GPtrArray *families, Resolver *resolver)
{
    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GHashTable) wanted = STRING_TABLE(g_ptr_array_unref);
    g_autoptr(GPtrArray) recounted =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    TwinSearch search = {resolver, sieve, wanted};
    FOR_EACH (const Family, family, families) {
        g_autoptr(GPtrArray) orphans = orphans_of(family);
        g_autofree char *new_family = elect_family(orphans);
        if (!new_family)
            continue;
        follow(&search, orphans, new_family);
        /* Any two projects share short names such as init, so those count only in like families. */
        if (families_are_alike(((const Surroundings *)orphans->pdata[0])->family, new_family))
            g_ptr_array_add(recounted, g_steal_pointer(&orphans));
    }
    sieve_seal(sieve);
    g_autoptr(GArray) holders = search.objects;
    resolver_round_on_set(resolver, holders, find_twins, &search);
    FOR_EACH (const GPtrArray, orphans, recounted)
        count_twins(orphans);
}
