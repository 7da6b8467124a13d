/*
 * A family that no object owns may have been renamed, as orte_ was to prte_. Its distinctive names
 * show that by their twins, and its short names then follow.
 */
#include "census.h"

#include <string.h>

/* The caller frees. */
static char *family_of(const char *stem)
{
    NameShape shape;
    name_shape_of_symbol(stem, &shape);
    return g_strndup(shape.stem, name_family_length(&shape));
}

static bool is_orphan(const Question *question)
{
    return question->answer.count == 0 && !question->surroundings->owner;
}

/* The twin whose family most of the family's twins are in; NULL if that is not most of them. */
static const Near *elect_twin(const Family *family, unsigned *count)
{
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Near *best = NULL;
    unsigned cast = 0;
    *count = 0;
    for (unsigned i = 0; i < family->questions->len; i++) {
        const Question *question = family->questions->pdata[i];
        const Near *twin = surroundings_winner(question->surroundings, NEAR_TWIN);
        if (!twin || !is_orphan(question))
            continue;
        char *name = family_of(twin->stem);
        unsigned votes_now = GPOINTER_TO_UINT(g_hash_table_lookup(votes, name)) + 1;
        g_hash_table_insert(votes, name, GUINT_TO_POINTER(votes_now));
        cast++;
        if (votes_now > *count) {
            *count = votes_now;
            best = twin;
        }
    }
    return *count * 2 > cast ? best : NULL;
}

/* Two projects may each have an error_signal_handler. */
static bool convinces_alone(const Family *family, const Near *twin)
{
    NameShape shape;
    name_shape_of_symbol(twin->stem, &shape);
    char key[FAMILY_KEY_SIZE];
    family_key(&shape, key);
    /* orte and prte, mlx4 and mlx5 */
    size_t length = MIN(strlen(key), strlen(family->key)), same = 0;
    for (size_t i = 0; i < length; i++)
        same += key[i] == family->key[i];
    return same * 2 >= MAX(strlen(key), strlen(family->key)) ||
           name_count_rare_words(&shape, 1) >= 2;
}

typedef struct {
    Resolver *resolver;
    Sieve *sieve;
    GHashTable *wanted; /* a twin's stem to the Surroundings that would have it */
} TwinSearch;

static void find_twins(Reader *reader, const Object *object, void *data)
{
    const TwinSearch *search = data;
    g_autoptr(GArray) symbols = reader_symbols(reader, search->sieve);
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        NameShape shape;
        name_shape_of_symbol(symbol->name, &shape);
        Surroundings *surroundings = g_hash_table_lookup(search->wanted, shape.stem);
        if (surroundings && symbol->kind == SYMBOL_FUNCTION)
            surroundings_add_near(
                search->resolver, surroundings,
                &(Near){NEAR_TWIN, object, (char *)symbol->name, shape.stem, 100});
    }
}

static void follow(TwinSearch *search, const Family *family, GPtrArray *objects)
{
    unsigned count = 0;
    const Near *twin = elect_twin(family, &count);
    if (!twin || (count == 1 && !convinces_alone(family, twin)))
        return;
    if (!g_ptr_array_find(objects, twin->object, NULL))
        g_ptr_array_add(objects, (void *)twin->object);
    g_autofree char *new_family = family_of(twin->stem);
    sieve_add(search->sieve, new_family, NULL);
    for (unsigned i = 0; i < family->questions->len; i++) {
        const Question *question = family->questions->pdata[i];
        Surroundings *surroundings = question->surroundings;
        if (!is_orphan(question))
            continue;
        surroundings->new_family = g_strdup(new_family);
        surroundings->twins = count;
        g_hash_table_insert(
            search->wanted,
            g_strconcat(new_family, surroundings->stem + strlen(surroundings->family), NULL),
            surroundings);
    }
}

void census_follow_renamed_families(Census *census)
{
    g_autoptr(Sieve) sieve = sieve_new();
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GList) families = g_hash_table_get_values(census->families);
    TwinSearch search = {census->resolver, sieve, wanted};
    for (const GList *family = families; family; family = family->next)
        follow(&search, family->data, objects);
    sieve_seal(sieve);
    resolver_round(census->resolver, objects, find_twins, &search);
}
