#include "families.h"

#include "near.h"

enum {
    /* One or two names of a prefix are chance. */
    LEAST_MEMBERS = 3,
    /* To speak for a sub-family that is not here, they must be a library's interface. */
    LEAST_MEMBERS_FOR_ALL = 10,
};

struct SourceFamily {
    char *key;      /* name_family_key() */
    bool is_common; /* all its words are such as any project may use */
    FamilyCounts counts;
    TailIndex tails;
};

struct Families {
    GHashTable *by_key; /* to SourceFamily */
    GHashTable *uses;   /* the hash of a name, to its NameUse bits */
};

/* A binding's functions are static, and a copy of another's header declares what is not here. */
static bool uses_another(const FamilyCounts *counts)
{
    return counts && (counts->outside > counts->exported || counts->declared > counts->members);
}

bool counts_show_owner(const FamilyCounts *family, const FamilyCounts *subfamily,
                       bool is_common_subfamily)
{
    if (subfamily && subfamily->members == 0 && uses_another(subfamily))
        return false;
    bool has_subfamily =
        subfamily && subfamily->members >= (is_common_subfamily ? LEAST_MEMBERS : 1);
    if (family && !uses_another(family) &&
        (subfamily && !has_subfamily ? family->exported >= LEAST_MEMBERS_FOR_ALL
                                     : family->members >= LEAST_MEMBERS))
        return true;
    return has_subfamily && !uses_another(subfamily) &&
           !(family && family->outside + family->declared > family->members);
}

static void family_free(void *data)
{
    SourceFamily *family = data;
    tail_index_clear(&family->tails);
    g_free(family->key);
    g_free(family);
}

static SourceFamily *family_for(Families *families, const char *key, bool is_common)
{
    SourceFamily *family = g_hash_table_lookup(families->by_key, key);
    if (!family) {
        family = g_new(SourceFamily, 1);
        *family = (SourceFamily){g_strdup(key), is_common};
        g_hash_table_insert(families->by_key, family->key, family);
    }
    return family;
}

/* Of a scoped name the sub-family is the second scope, and never part of the name itself. */
static size_t subfamily_length(const NameShape *shape)
{
    size_t length = name_subfamily_length(shape);
    return !shape->is_scoped || shape->stem[length] == ':' ? length : 0;
}

static void enrol(Families *families, Inquiry *inquiry)
{
    NameShape shape;
    const Reading *reading = inquiry_reading(inquiry);
    if (inquiry->owner && (!reading->is_loose || reading->language))
        name_shape_of_symbol(inquiry->stem, &shape);
    else
        name_shape_of_pattern(inquiry->pattern, &shape);
    char key[FAMILY_KEY_SIZE];
    if ((!reading && !inquiry->names_file) || shape.is_generic ||
        !name_family_key(&shape, name_family_length(&shape), key))
        return;
    /* A common word is no family, though it may be with the next: g_socket, get_relation. */
    if (shape.is_scoped || !name_has_common_family(&shape))
        inquiry->family = family_for(families, key, name_has_common_family(&shape));
    if (name_family_key(&shape, subfamily_length(&shape), key))
        inquiry->subfamily = family_for(
            families, key, name_count_rare_words(&shape, 0) == name_count_rare_words(&shape, 2));
    SourceFamily *widest = inquiry->family ?: inquiry->subfamily;
    if (!widest)
        return;
    inquiry->answer.family = g_strndup(shape.stem, inquiry->family ? name_family_length(&shape)
                                                                   : subfamily_length(&shape));
    if (reading && shape.word_count > 1 && g_str_has_prefix(inquiry->stem, shape.stem)) {
        inquiry->tail = inquiry->stem + shape.words[1].start;
        tail_index_add(&widest->tails, inquiry);
    }
}

Families *families_new(const GPtrArray *inquiries)
{
    Families *families = g_new(Families, 1);
    *families = (Families){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, family_free),
                           g_hash_table_new(NULL, NULL)};
    FOR_EACH (Inquiry, inquiry, inquiries)
        enrol(families, inquiry);
    FOR_EACH_VALUE (SourceFamily, family, families->by_key)
        tail_index_seal(&family->tails);
    return families;
}

void families_free(Families *families)
{
    g_hash_table_unref(families->by_key);
    g_hash_table_unref(families->uses);
    g_free(families);
}

void families_add_tokens(const Inquiry *inquiry, Marker *marker)
{
    const SourceFamily *widest = inquiry->family ?: inquiry->subfamily;
    if (!widest)
        return;
    g_autofree char *word = g_strndup(widest->key, strcspn(widest->key, ":"));
    marker_add_start(marker, word);
}

static Membership membership_of(const Families *families, const NameShape *shape)
{
    char key[FAMILY_KEY_SIZE];
    Membership membership = {0};
    if (name_family_key(shape, name_family_length(shape), key))
        membership.family = g_hash_table_lookup(families->by_key, key);
    /* kelp_frond() is of the sub-family of kelp_frond_grow(). */
    size_t length =
        shape->is_scoped || shape->word_count < 2 ? subfamily_length(shape) : shape->words[1].end;
    if (name_family_key(shape, length, key))
        membership.subfamily = g_hash_table_lookup(families->by_key, key);
    return membership;
}

Membership families_of_name(const Families *families, const char *name)
{
    NameShape shape;
    name_shape_of_symbol(name, &shape);
    return membership_of(families, &shape);
}

/* The family of the first scope, or with a `second` the sub-family of both; may be NULL. */
static SourceFamily *find_scope(const Families *families, Word first, Word second)
{
    char key[2 * (LONGEST_STEM + 2) + 1], *end = key;
    if (first.length > LONGEST_STEM || second.length > LONGEST_STEM)
        return NULL;
    end = stpcpy(mempcpy(end, first.start, first.length), "::");
    if (second.length)
        stpcpy(mempcpy(end, second.start, second.length), "::");
    return g_hash_table_lookup(families->by_key, key);
}

bool families_have_scope(const Families *families, Word scope)
{
    return find_scope(families, scope, (Word){0}) != NULL;
}

/* A function that only a test defines, and that the product calls, is a mock of another's. */
static FamilyCounts counts_of(unsigned uses)
{
    bool is_products = uses & (NAME_EXPORTED | NAME_STATIC);
    bool is_tests = (uses & (NAME_DEFINED_BY_TEST | NAME_IS_TESTS_OWN)) && !(uses & NAME_CALLED);
    bool is_undefined = !is_products && !is_tests && !(uses & NAME_IS_OWN);
    return (FamilyCounts){.members = is_products || (is_tests && (uses & NAME_DEFINED_BY_TEST)),
                          .exported = (uses & NAME_EXPORTED) != 0,
                          .declared = is_undefined && (uses & NAME_DECLARED),
                          .outside = is_undefined && !(uses & NAME_DECLARED) &&
                                     (uses & (NAME_CALLED | NAME_CALLED_BY_TEST))};
}

static void note_use(Families *families, const Visit *visit, uint64_t name, Membership membership,
                     NameUse use)
{
    /* What a copy of other people's code defines or calls says nothing of the project. */
    if (visit->source->file->is_vendored)
        return;
    pthread_mutex_lock(visit->lock);
    unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(families->uses, GSIZE_TO_POINTER(name)));
    g_hash_table_insert(families->uses, GSIZE_TO_POINTER(name), GUINT_TO_POINTER(uses | use));
    FamilyCounts before = counts_of(uses), after = counts_of(uses | use);
    SourceFamily *both[] = {membership.family, membership.subfamily};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (!both[i])
            continue;
        both[i]->counts.members += after.members - before.members;
        both[i]->counts.exported += after.exported - before.exported;
        both[i]->counts.declared += after.declared - before.declared;
        both[i]->counts.outside += after.outside - before.outside;
    }
    pthread_mutex_unlock(visit->lock);
}

void families_note_name(Families *families, const Visit *visit, Word name, Membership membership,
                        NameUse use)
{
    note_use(families, visit, word_hash(name, 0), membership, use);
}

void families_note_member(Families *families, const Visit *visit, Word scope, Word member,
                          NameUse use)
{
    Membership membership = {find_scope(families, scope, (Word){0}),
                             find_scope(families, scope, member)};
    note_use(families, visit, word_hash(member, word_hash(scope, 0)), membership, use);
}

/* Counts the function under its name from scope `first` on. */
static void note_function(Families *families, Visit *visit, const Occurrence *definition,
                          unsigned first)
{
    char stem[LONGEST_STEM + 1], *end = stem;
    uint64_t hash = 0;
    for (unsigned i = first; i <= definition->scope_count; i++) {
        Word word = i < definition->scope_count ? definition->scopes[i] : definition->word;
        if ((size_t)(end - stem) + strlen("::") + word.length > LONGEST_STEM)
            return;
        end = mempcpy(i > first ? stpcpy(end, "::") : end, word.start, word.length);
        hash = word_hash(word, hash);
    }
    *end = '\0';
    NameShape shape;
    name_shape_of_symbol(stem, &shape);
    Membership membership = membership_of(families, &shape);
    if (!membership.family && !membership.subfamily)
        return;
    note_use(families, visit, hash, membership,
             visit->is_auxiliary                         ? NAME_DEFINED_BY_TEST
             : definition->is_static && !shape.is_scoped ? NAME_STATIC
                                                         : NAME_EXPORTED);
    if (!word_is(definition->word, "operator"))
        tail_index_offer(&(membership.family ?: membership.subfamily)->tails, visit, &shape,
                         definition->word.start);
}

void families_note_definition(Families *families, Visit *visit, const Occurrence *definition)
{
    bool is_function = definition->usage == USAGE_FUNCTION;
    unsigned count = definition->scope_count;
    for (unsigned i = 0; i < count && definition->usage != USAGE_NAMESPACE; i++) {
        if (!families_have_scope(families, definition->scopes[i]))
            continue;
        families_note_member(families, visit, definition->scopes[i],
                             i + 1 < count ? definition->scopes[i + 1] : definition->word,
                             visit->is_auxiliary ? NAME_IS_TESTS_OWN : NAME_IS_OWN);
        if (is_function)
            note_function(families, visit, definition, i);
    }
    if (is_function && !definition->is_in_class && !definition->is_qualified)
        note_function(families, visit, definition, count);
}

void families_conclude(Inquiry *inquiry)
{
    const SourceFamily *family = inquiry->family, *subfamily = inquiry->subfamily;
    if (!family && !subfamily)
        return;
    SourceAnswer *answer = &inquiry->answer;
    answer->members = (family ?: subfamily)->counts.members;
    answer->defines_family =
        counts_show_owner(family ? &family->counts : NULL, subfamily ? &subfamily->counts : NULL,
                          subfamily && subfamily->is_common) ||
        (inquiry->owner_is_class && !subfamily && answer->members > 0);
    if (!answer->defines_family)
        g_clear_pointer(&answer->near.name, g_free);
}
