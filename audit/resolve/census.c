/* Counts the families of unmatched names in each object, and collects the names near them. */
#include "census.h"

#include "audit/words.h"
#include "symtab/parallel.h"

#include <stdio.h>

enum {
    MOST_FORESEEN_TWINS = 64 /* more would cost the first scan as much as they spare a second */
};

/* A pattern that may have no match. */
typedef struct {
    Lookup *lookup;
    Family *family;          /* may be NULL */
    const char *stem, *tail; /* its keys for variants and for twins; NULL if it can have none */
} SoughtName;

struct Census {
    Resolver *resolver;
    Sieve *sieve;
    GArray *sought;               /* SoughtName */
    GHashTable *families;         /* by its key, to Family */
    GHashTable *variants, *twins; /* by a name's key, to a list of Near; many names may share one */
    GStringChunk *strings;        /* those keys, and the names of the members */
};

static void family_free(void *data)
{
    Family *family = data;
    g_array_unref(family->shares);
    g_ptr_array_unref(family->lookups);
    g_free(family->key);
    g_free(family);
}

static void share_clear(void *data)
{
    FamilyShare *share = data;
    g_clear_pointer(&share->symbols, g_array_unref);
    g_clear_pointer(&share->sample, g_ptr_array_unref);
}

static GHashTable *near_lists_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
}

/* NULL unless it is that of a sought name. */
static Family *family_of(const Census *census, const NameShape *shape)
{
    char key[FAMILY_KEY_SIZE];
    bool has_family = name_family_key(shape, name_family_length(shape), key);
    return has_family ? g_hash_table_lookup(census->families, key) : NULL;
}

/* ---- What to look for ---- */

static void add_token(Census *census, const char *token, bool is_leading)
{
    resolver_add_token(census->resolver, census->sieve, token, is_leading, NULL);
}

/* What every member of the family holds. */
static void add_family_token(Census *census, const NameShape *shape)
{
    Extent word = shape->words[0];
    int length = (int)(word.end - word.start);
    char token[2 * LONGEST_STEM];
    if (shape->is_scoped) {
        snprintf(token, sizeof token, "%d%.*s", length, length, shape->stem + word.start);
        add_token(census, token, false);
        return;
    }
    /* The underscore loses a member that is now in camel case, but spares many strangers. */
    bool takes_underscore = length <= SIEVE_SHORTEST_TOKEN && shape->stem[word.end] == '_';
    g_strlcpy(token, shape->stem + word.start, (size_t)length + takes_underscore + 1);
    /* Only a common word stands inside many other names. */
    add_token(census, token, name_has_common_family(shape));
}

static Family *join_family(Census *census, Surroundings *surroundings, const NameShape *shape)
{
    char key[FAMILY_KEY_SIZE];
    name_family_key(shape, name_family_length(shape), key);
    Family *family = g_hash_table_lookup(census->families, key);
    if (!family) {
        family = g_new(Family, 1);
        *family = (Family){g_strdup(key), g_ptr_array_new(), ARRAY_OF(FamilyShare, share_clear)};
        g_hash_table_insert(census->families, family->key, family);
    }
    add_family_token(census, shape);
    surroundings->family = g_strndup(shape->stem, name_family_length(shape));
    if (name_subfamily_length(shape) > 0)
        surroundings->subfamily = g_strndup(shape->stem, name_subfamily_length(shape));
    return family;
}

/* Could it be about a function or a source file, as against a library? */
static bool may_name_code(const Lookup *lookup)
{
    const char *text = lookup->pattern.text;
    return (lookup->sees &
            (SEES_FUNCTION | SEES_FUN | SEES_SRC | SEES_ODR_NAME | SEES_TYPE_NAME)) &&
           !strstr(text, ".so") && (!strchr(text, '/') || name_is_source_file(text));
}

static bool names_function(const Lookup *lookup)
{
    const char *text = lookup->pattern.text;
    /* Any language's files can stand in a stack, and not only those whose sources are read. */
    bool may_be_file = name_is_source_file(text) ||
                       ((lookup->sees & SEES_SOURCE) && strchr(text, '.') &&
                        !name_clone_suffix(text) && text_matches("\\w\\.[A-Za-z]\\w*\\$?$", text));
    return !may_be_file && !(lookup->sees & SEES_TYPE_NAME);
}

static void seek_near_names(Census *census, SoughtName *name, const NameShape *shape)
{
    name->stem = g_string_chunk_insert(census->strings, shape->stem);
    g_hash_table_insert(census->variants, (char *)name->stem, near_list_new());
    if (shape->word_count < 2)
        return;
    const char *tail = name->stem + shape->words[0].end;
    if (!shape->is_open && name_is_distinctive(shape, 1)) {
        name->tail = tail;
        g_hash_table_insert(census->twins, (char *)tail, near_list_new());
        /* Only the last scope of a mangled name stands in it as it is. */
        const char *last = name_last_word(tail);
        add_token(census, strlen(last) >= SIEVE_SHORTEST_TOKEN ? last : tail, false);
    } else if (census->sought->len < MOST_FORESEEN_TWINS && !shape->is_scoped &&
               !name_has_common_family(shape) && strlen(tail) > SIEVE_SHORTEST_TOKEN) {
        /* If the family turns out to be renamed, the trial of this twin then needs no new scan. */
        add_token(census, tail, false);
    }
}

static SoughtName seek(Census *census, Lookup *lookup)
{
    SoughtName name = {lookup};
    Surroundings *surroundings = lookup->surroundings = g_new0(Surroundings, 1);
    NameShape shape;
    lookup_shape(lookup, &shape);
    if (shape.length == 0 || shape.is_generic || !may_name_code(lookup))
        return name;
    surroundings->stem = g_strdup(shape.stem);
    surroundings->tail =
        surroundings->stem + (shape.word_count > 1 ? shape.words[1].start : shape.length);
    if (name_family_length(&shape) > 0)
        name.family = join_family(census, surroundings, &shape);
    else if (shape.length > SIEVE_SHORTEST_TOKEN)
        add_token(census, shape.stem, true);
    if (names_function(lookup))
        seek_near_names(census, &name, &shape);
    return name;
}

Census *census_new(Resolver *resolver, const GPtrArray *lookups)
{
    Census *census = g_new(Census, 1);
    *census = (Census){
        .resolver = resolver,
        .sieve = sieve_new(),
        .sought = ARRAY_OF(SoughtName, NULL),
        .families = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, family_free),
        .variants = near_lists_new(),
        .twins = near_lists_new(),
        .strings = g_string_chunk_new(BUFSIZ),
    };
    FOR_EACH (Lookup, lookup, lookups) {
        if (!lookup->wants_surroundings || lookup->answer.count > 0)
            continue;
        SoughtName name = seek(census, lookup);
        g_array_append_val(census->sought, name);
    }
    sieve_seal(census->sieve);
    return census;
}

const Sieve *census_sieve(const Census *census)
{
    return census->sieve;
}

/* ---- The scan ---- */

static void offer(Census *census, GArray *list, Near near)
{
    if (!list)
        return;
    pthread_mutex_lock(&census->resolver->lock);
    near_list_add(&list, &near);
    pthread_mutex_unlock(&census->resolver->lock);
}

static void add_importer(Census *census, const Object *object, const char *symbol)
{
    NameShape shape;
    name_shape_of_symbol(symbol, &shape);
    Family *family = family_of(census, &shape);
    if (!family)
        return;
    pthread_mutex_lock(&census->resolver->lock);
    object_keep_first(&family->stripped_importer, object);
    pthread_mutex_unlock(&census->resolver->lock);
}

/* `members` holds Symbol *, whose names are the reader's. */
static void add_share(Census *census, Family *family, FamilyShare share, const GPtrArray *members)
{
    share.symbols = ARRAY_OF(Symbol, NULL);
    pthread_mutex_lock(&census->resolver->lock);
    FOR_EACH (const Symbol, symbol, members) {
        Symbol copy = *symbol;
        copy.name = g_string_chunk_insert(census->strings, symbol->name);
        g_array_append_val(share.symbols, copy);
    }
    g_array_append_val(family->shares, share);
    pthread_mutex_unlock(&census->resolver->lock);
}

void census_visit(Census *census, Reader *reader, const Object *object, const GArray *symbols)
{
    if (census->sought->len == 0)
        return;
    g_autoptr(GHashTable) by_family = lists_by_pointer();
    /* A plug-in without DWARF may have the name inlined, or have lost it to strip -x. */
    bool may_hide_names = !object->has_symtab || (!object->has_dwarf && !object->is_program);
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind == SYMBOL_IMPORT && may_hide_names)
            add_importer(census, object, symbol->name);
        /* Only some symbolizers read MiniDebugInfo, so its names are no repair. */
        if (symbol->kind != SYMBOL_FUNCTION || symbol->tables == TABLE_MINI_DEBUG)
            continue;
        NameShape shape;
        name_shape_of_symbol(symbol->name, &shape);
        if (!shape.is_generic)
            offer(census, g_hash_table_lookup(census->variants, shape.stem),
                  (Near){NEAR_VARIANT, object, (char *)symbol->name, shape.stem, 100});
        if (shape.word_count < 2)
            continue;
        offer(census, g_hash_table_lookup(census->twins, shape.stem + shape.words[0].end),
              (Near){NEAR_TWIN, object, (char *)symbol->name, shape.stem, 100});
        Family *family = family_of(census, &shape);
        if (family)
            lists_add(by_family, family, symbol);
    }
    unsigned functions = g_hash_table_size(by_family) > 0 ? reader_count_functions(reader) : 0;
    FOR_EACH_ENTRY (Family, family, GPtrArray, members, by_family)
        add_share(census, family, (FamilyShare){object, members->len, functions}, members);
}

/* ---- Once it is known which patterns have no match ---- */

static void hand_out_near(const Census *census, const SoughtName *name)
{
    Surroundings *surroundings = name->lookup->surroundings;
    const GArray *variants = name->stem ? g_hash_table_lookup(census->variants, name->stem) : NULL;
    const GArray *twins = name->tail ? g_hash_table_lookup(census->twins, name->tail) : NULL;
    FOR_EACH (const Near, variant, variants)
        near_list_add(&surroundings->near, variant);
    surroundings->has_more_variants = variants && variants->len > MOST_VARIANTS;
    FOR_EACH (const Near, twin, twins)
        if (strcmp(twin->stem, surroundings->stem) != 0)
            near_list_add(&surroundings->near, twin);
}

static void add_subfamily(GHashTable *subfamilies, const NameShape *shape, const Object *holder)
{
    char key[LONGEST_STEM + 1];
    name_key(shape, shape->words[1].end, key);
    GArray *holders = g_hash_table_lookup(subfamilies, key);
    if (!holders)
        g_hash_table_insert(subfamilies, g_strdup(key), holders = ARRAY_OF(unsigned, NULL));
    index_set_add(&holders, holder->index);
}

/* Parses the members of one family, and settles what takes no further reading. */
static void settle_family(unsigned index, void *families)
{
    const Family *family = ((const GPtrArray *)families)->pdata[index];
    g_autoptr(GStringChunk) stems = g_string_chunk_new(BUFSIZ);
    g_autoptr(GArray) members = ARRAY_OF(Member, NULL);
    g_autoptr(GHashTable) subfamilies = STRING_TABLE(g_array_unref);
    FOR_EACH (FamilyShare, share, family->shares) {
        FOR_EACH (const Symbol, symbol, share->symbols) {
            NameShape shape;
            name_shape_of_symbol(symbol->name, &shape);
            share->reserved += g_str_has_prefix(shape.stem, "__");
            share->local += symbol->is_local;
            add_subfamily(subfamilies, &shape, share->object);
            if (shape.is_generic)
                continue;
            const char *stem = g_string_chunk_insert(stems, shape.stem);
            Member member = {share->object, symbol->name, stem, stem + shape.words[1].start};
            g_array_append_val(members, member);
        }
    }
    family_find_renames(family, members);
    family_choose_providers(family, subfamilies);
}

static void census_free(Census *census)
{
    g_hash_table_unref(census->variants);
    g_hash_table_unref(census->twins);
    g_hash_table_unref(census->families);
    g_string_chunk_free(census->strings);
    sieve_free(census->sieve);
    g_array_unref(census->sought);
    g_free(census);
}

void census_finish(Census *census)
{
    Resolver *resolver = census->resolver;
    g_autoptr(GPtrArray) missing = g_ptr_array_new(), families = g_ptr_array_new();
    g_autoptr(GArray) variant_holders = NULL;
    FOR_EACH (const SoughtName, name, census->sought) {
        if (name->lookup->answer.count > 0) {
            g_clear_pointer(&name->lookup->surroundings, surroundings_free);
            continue;
        }
        g_ptr_array_add(missing, name->lookup);
        if (name->family && name->family->lookups->len == 0)
            g_ptr_array_add(families, name->family);
        if (name->family)
            g_ptr_array_add(name->family->lookups, name->lookup);
        hand_out_near(census, name);
        const Near *variant = surroundings_near(name->lookup->surroundings, NEAR_VARIANT);
        if (variant)
            index_set_add(&variant_holders, variant->object->index);
    }
    families_add_stripped_namesakes(families, resolver->scope);
    parallel_for(families->len, resolver->scope->request.jobs, settle_family, families);
    families_examine_providers(families, resolver);
    families_follow_renamed(families, resolver);
    find_near_libraries(resolver->scope, missing);
    resolver_measure_dwarf(resolver, variant_holders);
    census_free(census);
}
