/* Counts the families of unmatched names in each object, and collects the names near them. */
#include "census.h"

#include "audit/words.h"

#include <stdio.h>
#include <string.h>

enum {
    SAMPLE_SIZE = 21,         /* enough to tell "most of them" from "few" */
    MOST_FORESEEN_TWINS = 64, /* more would cost the first scan as much as they spare a second */
};

bool family_key(const NameShape *shape, char key[static FAMILY_KEY_SIZE])
{
    return name_family_key(shape, name_family_length(shape), key);
}

static void family_free(void *data)
{
    Family *family = data;
    g_array_unref(family->shares);
    g_array_unref(family->members);
    g_hash_table_unref(family->subfamilies);
    g_ptr_array_unref(family->lookups);
    g_free(family->key);
    g_free(family);
}

static void share_clear(void *data)
{
    g_clear_pointer(&((FamilyShare *)data)->sample, g_ptr_array_unref);
}

static Family *family_for(Census *census, const char *key)
{
    Family *family = g_hash_table_lookup(census->families, key);
    if (family)
        return family;
    family = g_new(Family, 1);
    *family = (Family){g_strdup(key), ARRAY_OF(FamilyShare, share_clear),
                       STRING_TABLE(g_array_unref), g_ptr_array_new(), ARRAY_OF(Member, NULL)};
    g_hash_table_insert(census->families, family->key, family);
    return family;
}

static void add_token(Census *census, const char *token, bool is_leading)
{
    (is_leading ? sieve_add_leading
                : sieve_add)(census->sieve, census->resolver->settings.plain ? "" : token, NULL);
}

/* What every member of the family holds. */
static void add_family_token(Census *census, const NameShape *shape)
{
    Extent word = shape->words[0];
    g_autofree char *name = g_strndup(shape->stem + word.start, word.end - word.start);
    /* The underscore loses a member that is now in camel case, but spares many strangers. */
    bool is_short = strlen(name) <= SIEVE_SHORTEST_TOKEN;
    g_autofree char *token = shape->is_scoped ? g_strdup_printf("%zu%s", strlen(name), name)
                             : is_short && shape->stem[word.end] == '_'
                                 ? g_strconcat(name, "_", NULL)
                                 : g_strdup(name);
    /* Only a common word stands inside many other names. */
    add_token(census, token, !shape->is_scoped && name_has_common_family(shape));
}

static void want_near(GHashTable *index, const char *key)
{
    if (!g_hash_table_contains(index, key))
        g_hash_table_insert(index, g_strdup(key), g_new0(Surroundings, 1));
}

/* The keys under which a name looks for its variants and its twins; each may be NULL. */
static void near_keys(const Lookup *lookup, const NameShape *shape, const char *keys[static 2])
{
    const char *text = lookup->pattern.text;
    /* Any language's files can stand in a stack, and not only those whose sources are read. */
    bool may_be_file =
        name_is_source_file(text) || ((lookup->sees & SEES_SOURCE) && !name_clone_suffix(text) &&
                                      text_matches("\\w\\.[A-Za-z]\\w*\\$?$", text));
    bool is_function =
        lookup->surroundings->stem && !may_be_file && !(lookup->sees & SEES_TYPE_NAME);
    keys[0] = is_function ? shape->stem : NULL;
    keys[1] = is_function && !shape->is_open && name_is_distinctive(shape, 1)
                  ? shape->stem + shape->words[0].end
                  : NULL;
}

/* What a symbol of this name holds as it stands, mangled or not. */
static const char *last_component(const char *stem)
{
    const char *scope = strrchr(stem, ':');
    return scope && strlen(scope + 1) >= SIEVE_SHORTEST_TOKEN ? scope + 1 : stem;
}

/* Could it be about a function or a source file, as against a library? */
static bool lookup_names_code(const Lookup *lookup)
{
    const char *text = lookup->pattern.text;
    return (lookup->sees &
            (SEES_FUNCTION | SEES_FUN | SEES_SRC | SEES_ODR_NAME | SEES_TYPE_NAME)) &&
           !strstr(text, ".so") && (!strchr(text, '/') || name_is_source_file(text));
}

static bool has_plain_tail(const NameShape *shape)
{
    return shape->word_count > 1 && !shape->is_scoped && !name_has_common_family(shape) &&
           shape->length - shape->words[0].end > SIEVE_SHORTEST_TOKEN;
}

static void add_lookup(Census *census, Lookup *lookup)
{
    Surroundings *surroundings = lookup->surroundings = g_new0(Surroundings, 1);
    g_ptr_array_add(census->lookups, lookup);
    NameShape shape;
    lookup_shape(lookup, &shape);
    if (shape.length == 0 || shape.is_generic || !lookup_names_code(lookup))
        return;

    surroundings->stem = g_strdup(shape.stem);
    surroundings->tail =
        surroundings->stem + (shape.word_count > 1 ? shape.words[1].start : shape.length);
    char key[FAMILY_KEY_SIZE];
    if (family_key(&shape, key)) {
        Family *family = family_for(census, key);
        g_ptr_array_add(family->lookups, lookup);
        add_family_token(census, &shape);
        surroundings->family = g_strndup(shape.stem, name_family_length(&shape));
        size_t length = name_subfamily_length(&shape);
        name_key(&shape, length, key);
        if (length > 0) {
            surroundings->subfamily = g_strndup(shape.stem, length);
            g_hash_table_insert(family->subfamilies, g_strdup(key), ARRAY_OF(unsigned, NULL));
        }
    } else if (shape.length > SIEVE_SHORTEST_TOKEN) {
        add_token(census, shape.stem, true);
    }
    const char *keys[2];
    near_keys(lookup, &shape, keys);
    if (keys[0])
        want_near(census->by_stem, keys[0]);
    if (keys[1]) {
        want_near(census->by_tail, keys[1]);
        add_token(census, last_component(keys[1]), false);
    } else if (keys[0] && census->lookups->len <= MOST_FORESEEN_TWINS && has_plain_tail(&shape)) {
        /* If the family turns out to be renamed, the trial of this twin then needs no new scan. */
        add_token(census, shape.stem + shape.words[0].end, false);
    }
}

Census *census_new(Resolver *resolver, const GPtrArray *lookups)
{
    Census *census = g_new(Census, 1);
    *census = (Census){resolver,
                       g_ptr_array_new(),
                       sieve_new(),
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, family_free),
                       STRING_TABLE(surroundings_free),
                       STRING_TABLE(surroundings_free),
                       g_string_chunk_new(BUFSIZ)};
    FOR_EACH (Lookup, lookup, lookups)
        if (lookup->wants_surroundings && lookup->answer.count == 0)
            add_lookup(census, lookup);
    sieve_seal(census->sieve);
    return census;
}

static void offer(Census *census, Surroundings *gathering, const Near *near)
{
    if (gathering)
        surroundings_add_near(census->resolver, gathering, near);
}

static void add_member(Census *census, Family *family, const NameShape *shape, const Near *function)
{
    char key[FAMILY_KEY_SIZE];
    name_key(shape, shape->words[1].end, key);
    GArray *holders = g_hash_table_lookup(family->subfamilies, key);
    pthread_mutex_lock(&census->resolver->lock);
    if (holders)
        index_set_add(&holders, function->object->index);
    if (!shape->is_generic) {
        Member member = {function->object, g_string_chunk_insert(census->names, function->symbol)};
        member.stem = strcmp(function->symbol, shape->stem) == 0
                          ? member.symbol
                          : g_string_chunk_insert(census->names, shape->stem);
        member.tail = member.stem + shape->words[1].start;
        g_array_append_val(family->members, member);
    }
    pthread_mutex_unlock(&census->resolver->lock);
}

static void add_importer(Census *census, const Object *object, const char *symbol)
{
    NameShape shape;
    char key[FAMILY_KEY_SIZE];
    name_shape_of_symbol(symbol, &shape);
    Family *family = family_key(&shape, key) ? g_hash_table_lookup(census->families, key) : NULL;
    if (!family)
        return;
    pthread_mutex_lock(&census->resolver->lock);
    object_keep_first(&family->stripped_importer, object);
    pthread_mutex_unlock(&census->resolver->lock);
}

const Sieve *census_sieve(const Census *census)
{
    return census->sieve;
}

/* Exports first; then by a digest of the name, which spreads a sample over the whole library. */
static uint64_t rank_for_sample(const Symbol *symbol)
{
    return (uint64_t)symbol->is_local << 32 | (uint32_t)(g_str_hash(symbol->name) * 0x9e3779b1U);
}

static bool is_reserved(const char *symbol)
{
    if (!strstr(symbol, "__"))
        return false;
    NameShape shape;
    name_shape_of_symbol(symbol, &shape);
    return g_str_has_prefix(shape.stem, "__");
}

/* `members` holds at least one Symbol *. */
static FamilyShare share_of(const Object *object, const GPtrArray *members, unsigned functions)
{
    FamilyShare share = {object, members->len, functions,
                         .sample = g_ptr_array_new_with_free_func(g_free)};
    /* The best so far, in order. The last place is for the one that falls out. */
    struct {
        uint64_t rank;
        const Symbol *symbol;
    } best[SAMPLE_SIZE + 1];
    unsigned count = 0;
    FOR_EACH (const Symbol, symbol, members) {
        share.reserved += is_reserved(symbol->name);
        uint64_t rank = rank_for_sample(symbol);
        unsigned place = count;
        for (; place > 0 && best[place - 1].rank > rank; place--)
            best[place] = best[place - 1];
        best[place].rank = rank;
        best[place].symbol = symbol;
        count = MIN(count + 1, SAMPLE_SIZE);
    }
    for (unsigned i = 0; i < count && best[i].symbol->is_local == best[0].symbol->is_local; i++)
        g_ptr_array_add(share.sample, g_strdup(best[i].symbol->name));
    return share;
}

void census_visit(Census *census, Reader *reader, const Object *object, const GArray *symbols)
{
    if (census->lookups->len == 0)
        return;
    g_autoptr(GHashTable) by_family = lists_by_pointer();
    /* A plug-in without DWARF may have the name inlined, or have lost it to strip -x. */
    bool may_hide_names = !object->has_symtab || (!object->has_dwarf && !object->is_program);
    FOR_EACH (const Symbol, symbol, symbols) {
        if (symbol->kind == SYMBOL_IMPORT && may_hide_names)
            add_importer(census, object, symbol->name);
        NameShape shape;
        /* Only some symbolizers read MiniDebugInfo, so its names are no repair. */
        if (symbol->kind != SYMBOL_FUNCTION || symbol->tables == TABLE_MINI_DEBUG)
            continue;
        name_shape_of_symbol(symbol->name, &shape);
        Near near = {NEAR_VARIANT, object, (char *)symbol->name, shape.stem, 100};
        if (!shape.is_generic)
            offer(census, g_hash_table_lookup(census->by_stem, shape.stem), &near);
        char key[FAMILY_KEY_SIZE];
        if (!family_key(&shape, key) || shape.word_count < 2)
            continue;
        near.kind = NEAR_TWIN;
        offer(census, g_hash_table_lookup(census->by_tail, shape.stem + shape.words[0].end), &near);
        Family *family = g_hash_table_lookup(census->families, key);
        if (!family)
            continue;
        lists_add(by_family, family, symbol);
        add_member(census, family, &shape, &near);
    }

    unsigned functions = g_hash_table_size(by_family) > 0 ? reader_count_functions(reader).all : 0;
    FOR_EACH_ENTRY (Family, family, GPtrArray, members, by_family) {
        FamilyShare share = share_of(object, members, functions);
        pthread_mutex_lock(&census->resolver->lock);
        g_array_append_val(family->shares, share);
        pthread_mutex_unlock(&census->resolver->lock);
    }
}

static void hand_out_near(Census *census, const Lookup *lookup)
{
    NameShape shape;
    const char *keys[2];
    lookup_shape(lookup, &shape);
    near_keys(lookup, &shape, keys);
    GHashTable *indexes[] = {census->by_stem, census->by_tail};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++) {
        const Surroundings *gathered = keys[i] ? g_hash_table_lookup(indexes[i], keys[i]) : NULL;
        FOR_EACH (const Near, near, gathered ? gathered->near : NULL)
            surroundings_add_near(census->resolver, lookup->surroundings, near);
        lookup->surroundings->has_more_variants |= gathered && gathered->has_more_variants;
    }
}

void census_finish(Census *census)
{
    FOR_EACH (const Lookup, lookup, census->lookups)
        if (lookup->answer.count == 0)
            hand_out_near(census, lookup);
    FOR_EACH_VALUE (Family, family, census->families)
        family_find_renames(census->resolver, family);
    census_find_providers(census);
    census_follow_renamed_families(census);
    find_near_libraries(census->resolver, census->lookups);
    g_autoptr(GArray) holders = NULL;
    FOR_EACH (Lookup, lookup, census->lookups) {
        const Near *variant = surroundings_near(lookup->surroundings, NEAR_VARIANT);
        if (lookup->answer.count > 0)
            g_clear_pointer(&lookup->surroundings, surroundings_free);
        else if (variant)
            index_set_add(&holders, variant->object->index);
    }
    resolver_measure_dwarf(census->resolver, holders);
    g_hash_table_unref(census->by_stem);
    g_hash_table_unref(census->by_tail);
    g_hash_table_unref(census->families);
    g_string_chunk_free(census->names);
    sieve_free(census->sieve);
    g_ptr_array_unref(census->lookups);
    g_free(census);
}
