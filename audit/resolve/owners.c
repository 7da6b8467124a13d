/* Chooses the object that would hold a name if it still existed, and how much its silence shows. */
#include "census.h"

#include <string.h>

enum {
    DOMINANT_PERCENT = 20,
    DESCRIBED_PERCENT = 95,
    SHORTEST_LENGTHENED_NAME = 4, /* that a family may add a letter to, as gasnete does */
};

typedef enum {
    NAMESAKE_NOT,
    NAMESAKE_OF_SUITE, /* libboost_system, libgasnet-smp */
    NAMESAKE_EXACT,
} Namesake;

/* The first word of the object's name, without "lib" and a version. The caller frees. */
static char *first_word(const Object *object, bool *is_whole)
{
    g_autofree char *stem = library_stem(object->name);
    const char *name = !stem ? "" : stem + (g_str_has_prefix(stem, "lib") ? strlen("lib") : 0);
    size_t length = strcspn(name, "-_.");
    *is_whole = !name[length];
    return g_ascii_strdown(name, (gssize)length);
}

static Namesake namesake_of(const Object *object, const Family *family)
{
    bool is_whole = false;
    g_autofree char *word = first_word(object, &is_whole);
    size_t length = strlen(word), family_length = strcspn(family->key, ":");
    bool is_same = g_ascii_strncasecmp(word, family->key, MIN(length, family_length)) == 0 &&
                   (length >= family_length
                        ? !word[family_length + strspn(word + family_length, "0123456789")]
                        : length >= SHORTEST_LENGTHENED_NAME && length + 1 == family_length);
    return !is_same ? NAMESAKE_NOT : is_whole ? NAMESAKE_EXACT : NAMESAKE_OF_SUITE;
}

static int compare_holdings(const void *a, const void *b)
{
    return (int)((const Holding *)a)->object->index - (int)((const Holding *)b)->object->index;
}

/* A stripped namesake may hide the whole family. */
static void add_stripped_namesakes(const Census *census, const GList *families)
{
    g_autoptr(GHashTable) by_word = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const GPtrArray *objects = census->resolver->scope->objects;
    for (unsigned i = objects->len; i-- > 0;) {
        bool is_whole = false;
        if (!((const Object *)objects->pdata[i])->has_symtab)
            g_hash_table_insert(by_word, first_word(objects->pdata[i], &is_whole),
                                objects->pdata[i]);
    }
    for (; families; families = families->next) {
        Family *family = families->data;
        g_autofree char *word = g_ascii_strdown(family->key, (gssize)strcspn(family->key, ":"));
        Holding holding = {g_hash_table_lookup(by_word, word)};
        g_array_sort(family->holdings, compare_holdings);
        if (holding.object &&
            !g_array_binary_search(family->holdings, &holding, compare_holdings, NULL))
            g_array_append_val(family->holdings, holding);
    }
}

static bool dominates(const Holding *holding)
{
    return holding->members >= 2 && holding->members * 100 >= holding->functions * DOMINANT_PERCENT;
}

static const GArray *subfamily_holders(const Family *family, const NameShape *shape)
{
    char key[FAMILY_KEY_SIZE];
    name_key(shape, name_subfamily_length(shape), key);
    return g_hash_table_lookup(family->subfamilies, key);
}

static bool owns(const Holding *holding, const Family *family, const NameShape *shape)
{
    Namesake namesake = namesake_of(holding->object, family);
    if (!name_has_common_family(shape))
        return namesake || dominates(holding);
    bool is_its_library =
        namesake == NAMESAKE_EXACT && g_str_has_prefix(holding->object->name, "lib");
    return (is_its_library && (dominates(holding) || !holding->object->has_symtab)) ||
           ((namesake || dominates(holding)) &&
            index_set_holds(subfamily_holders(family, shape), holding->object->index));
}

/* The owners, and with them whoever holds the sub-family: Holding *. */
static GPtrArray *candidates_for(const Family *family, const NameShape *shape)
{
    GPtrArray *candidates = g_ptr_array_new();
    const GArray *holders = subfamily_holders(family, shape);
    bool has_owner = false;
    for (unsigned i = 0; i < family->holdings->len; i++) {
        Holding *holding = &g_array_index(family->holdings, Holding, i);
        bool is_owner = owns(holding, family, shape);
        has_owner |= is_owner;
        if (is_owner || index_set_holds(holders, holding->object->index))
            g_ptr_array_add(candidates, holding);
    }
    if (!has_owner)
        g_ptr_array_set_size(candidates, 0);
    return candidates;
}

/* ---- The round on the candidates ---- */

typedef struct {
    const Census *census;
    GHashTable *holdings_of; /* Object * to a GHashTable from Family * to Holding * */
    Sieve *loaders;
    bool *imports_dlopen; /* by the index of the object */
} Examination;

static void measure_coverage(const Examination *examination, Reader *reader, GHashTable *holdings)
{
    g_autoptr(GArray) symbols = reader_symbols(reader, examination->census->sieve);
    g_autofree bool *is_described = reader_find_described(reader, symbols);
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        NameShape shape;
        char key[FAMILY_KEY_SIZE];
        name_shape_of_symbol(symbol->name, &shape);
        Holding *holding =
            symbol->kind == SYMBOL_FUNCTION && is_described[i] && family_key(&shape, key)
                ? g_hash_table_lookup(holdings,
                                      g_hash_table_lookup(examination->census->families, key))
                : NULL;
        if (holding)
            holding->described++;
    }
}

static void examine(Reader *reader, const Object *object, void *data)
{
    const Examination *examination = data;
    g_autoptr(GArray) symbols = reader_exports(reader, examination->loaders);
    for (unsigned i = 0; i < symbols->len; i++)
        examination->imports_dlopen[object->index] |=
            g_array_index(symbols, Symbol, i).kind == SYMBOL_IMPORT;
    GHashTable *holdings = g_hash_table_lookup(examination->holdings_of, object);
    if (object->has_dwarf && g_hash_table_size(holdings) > 0)
        measure_coverage(examination, reader, holdings);
}

static GHashTable *enrol(Examination *examination, GPtrArray *objects, const Object *object)
{
    GHashTable *holdings = g_hash_table_lookup(examination->holdings_of, object);
    if (!holdings) {
        holdings = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(examination->holdings_of, (void *)object, holdings);
        g_ptr_array_add(objects, (void *)object);
    }
    return holdings;
}

static void enrol_family(Examination *examination, GPtrArray *objects, Family *family)
{
    for (unsigned i = 0; i < family->holdings->len; i++) {
        Holding *holding = &g_array_index(family->holdings, Holding, i);
        const Object *object = holding->object;
        if (!holding->is_candidate || !object->has_symtab)
            continue;
        g_hash_table_insert(enrol(examination, objects, object), family, holding);
        /* A project often leaves the loading to a utility library of its own. */
        for (unsigned n = 0; n < object->needs->len; n++)
            if (((const Object *)object->needs->pdata[n])->is_requested &&
                !is_system_library(object->needs->pdata[n]))
                enrol(examination, objects, object->needs->pdata[n]);
    }
}

static bool loads_plugins(const Examination *examination, const Object *object)
{
    bool loads = examination->imports_dlopen[object->index];
    for (unsigned i = 0; i < object->needs->len; i++)
        loads |= examination->imports_dlopen[((const Object *)object->needs->pdata[i])->index];
    return loads;
}

static OwnerState state_of(const Examination *examination, const Family *family,
                           const Holding *holding, const NameShape *shape)
{
    const GArray *holders = subfamily_holders(family, shape);
    if (!holding->object->has_symtab)
        return OWNER_STRIPPED;
    bool lacks_subfamily = holders && holders->len == 0;
    if (lacks_subfamily && loads_plugins(examination, holding->object))
        return OWNER_PLUGINS;
    if (holding->described * 100 < holding->members * DESCRIBED_PERCENT)
        return OWNER_NO_DWARF;
    return lacks_subfamily && namesake_of(holding->object, family) == NAMESAKE_OF_SUITE
               ? OWNER_SIBLING
               : OWNER_COMPLETE;
}

/* With no `examination`, only marks the candidates. */
static void settle_family(const Examination *examination, const Family *family)
{
    for (unsigned i = 0; i < family->questions->len && family->holdings->len > 0; i++) {
        const Question *question = family->questions->pdata[i];
        Surroundings *surroundings = question->surroundings;
        NameShape shape;
        question_shape(question, &shape);
        g_autoptr(GPtrArray) candidates = candidates_for(family, &shape);
        for (unsigned n = 0; n < candidates->len && question->answer.count == 0; n++) {
            Holding *holding = candidates->pdata[n];
            holding->is_candidate = true;
            OwnerState state = examination ? state_of(examination, family, holding, &shape) : 0;
            if (examination && (!surroundings->owner || state > surroundings->owner_state ||
                                (state == surroundings->owner_state &&
                                 holding->members > surroundings->members))) {
                surroundings->owner = holding->object;
                surroundings->owner_state = state;
                surroundings->members = holding->members;
            }
        }
    }
}

void census_choose_owners(Census *census)
{
    g_autoptr(GList) families = g_hash_table_get_values(census->families);
    add_stripped_namesakes(census, families);

    g_autoptr(GHashTable) holdings_of =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(Sieve) loaders = sieve_new();
    sieve_add(loaders, "dlopen", NULL);
    sieve_add(loaders, "g_module_open", NULL);
    sieve_seal(loaders);
    g_autofree bool *imports_dlopen = g_new0(bool, census->resolver->scope->objects->len);
    Examination examination = {census, holdings_of, loaders, imports_dlopen};
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (const GList *family = families; family; family = family->next) {
        settle_family(NULL, family->data);
        enrol_family(&examination, objects, family->data);
    }
    resolver_round(census->resolver, objects, examine, &examination);
    for (const GList *family = families; family; family = family->next)
        settle_family(&examination, family->data);
}
