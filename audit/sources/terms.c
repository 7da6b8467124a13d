#include "terms.h"

#include "symtab/sieve.h"

struct Terms {
    GHashTable *by_glob; /* to Term */
    Sieve *sieve;        /* whose items are Term * */
    GPtrArray *targets;
};

static void term_free(void *data)
{
    Term *term = data;
    g_ptr_array_unref(term->as_name);
    g_ptr_array_unref(term->as_owner);
    g_hash_table_unref(term->names_by_owner);
    g_hash_table_unref(term->names_by_outer);
    g_hash_table_unref(term->owners_by_outer);
    g_free(term->glob);
    g_free(term->core);
    g_free(term);
}

Terms *terms_new(void)
{
    Terms *terms = g_new(Terms, 1);
    *terms = (Terms){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, term_free), sieve_new(),
                     g_ptr_array_new_with_free_func(g_free)};
    return terms;
}

void terms_free(Terms *terms)
{
    g_hash_table_unref(terms->by_glob);
    sieve_free(terms->sieve);
    g_ptr_array_unref(terms->targets);
    g_free(terms);
}

static bool glob_is_searchable(const char *glob)
{
    g_autofree char *literal = glob_literal(glob);
    return strlen(literal) >= SIEVE_SHORTEST_TOKEN ||
           (strcmp(literal, glob) == 0 && glob[strspn(glob, "_")]);
}

static const char *name_glob(const Reading *reading)
{
    return reading->words->pdata[reading->words->len - 1];
}

bool inquiry_is_searchable(const Inquiry *inquiry)
{
    const Reading *reading = inquiry_reading(inquiry);
    return reading && glob_is_searchable(name_glob(reading)) &&
           strlen(inquiry->name) <= LONGEST_STEM;
}

/* Only for a term that is `searched` for are the words of a file marked. */
static Term *term_for(Terms *terms, const char *glob, bool is_searched, Marker *marker)
{
    Term *term = g_hash_table_lookup(terms->by_glob, glob);
    g_autofree char *literal = glob_literal(glob);
    bool is_exact = strcmp(literal, glob) == 0;
    if (!term) {
        term = g_new(Term, 1);
        *term = (Term){g_strdup(glob),
                       glob_core(glob),
                       g_hash_table_size(terms->by_glob),
                       .as_name = g_ptr_array_new(),
                       .as_owner = g_ptr_array_new(),
                       .names_by_owner = lists_by_pointer(),
                       .names_by_outer = lists_by_pointer(),
                       .owners_by_outer = lists_by_pointer()};
        g_hash_table_insert(terms->by_glob, term->glob, term);
        if (!is_exact)
            sieve_add(terms->sieve, literal, term);
    }
    if (is_searched && !term->is_searched && glob_is_searchable(glob)) {
        term->is_searched = true;
        (is_exact ? marker_add_start : marker_add_token)(marker, literal);
    }
    return term;
}

static void add_by_outer_scopes(GHashTable *lists, const TermReading *target)
{
    for (unsigned i = 0; i + 1 < target->scope_count; i++)
        lists_add(lists, target->scopes[i], target);
}

static void add_reading(Terms *terms, Inquiry *inquiry, const Reading *reading, Marker *marker)
{
    unsigned count = reading->words->len - 1;
    Term *name = term_for(terms, name_glob(reading), true, marker);
    NameShape shape;
    name_shape_of_symbol(name->core, &shape);
    TermReading *target = g_malloc(sizeof(TermReading) + count * sizeof(Term *));
    *target = (TermReading){inquiry, reading, shape.word_count > 1, count};
    for (unsigned i = 0; i < count; i++)
        target->scopes[i] =
            term_for(terms, reading->words->pdata[i], reading->is_loose || i + 1 == count, marker);
    g_ptr_array_add(terms->targets, target);
    g_ptr_array_add(name->as_name, target);
    name->has_scoped_targets |= count > 0;
    name->has_loose_targets |= reading->is_loose;
    Term *owner = count > 0 ? target->scopes[count - 1] : NULL;
    lists_add(name->names_by_owner, owner && owner->is_searched ? owner : NULL, target);
    add_by_outer_scopes(name->names_by_outer, target);
    bool is_seen = inquiry->sure.rank >= RANK_CALL;
    name->is_wanted |= count == 0 && !is_seen;
    name->wants_definition |= count == 0 && is_seen;
    if (owner && !is_seen && reading == inquiry_reading(inquiry)) {
        g_ptr_array_add(owner->as_owner, target);
        add_by_outer_scopes(owner->owners_by_outer, target);
    }
}

void terms_add(Terms *terms, Inquiry *inquiry, Marker *marker)
{
    FOR_EACH (const Reading, reading, inquiry->readings)
        add_reading(terms, inquiry, reading, marker);
}

void terms_seal(Terms *terms)
{
    sieve_seal(terms->sieve);
}

unsigned terms_count(const Terms *terms)
{
    return g_hash_table_size(terms->by_glob);
}

void terms_match_scope(const Terms *terms, const char *word, GPtrArray *matching)
{
    sieve_items(terms->sieve, word, matching);
    for (unsigned i = matching->len; i-- > 0;)
        if (!pattern_matches((Pattern){PATTERN_GLOB, ((Term *)matching->pdata[i])->glob}, word,
                             NULL))
            g_ptr_array_remove_index_fast(matching, i);
    Term *exact = g_hash_table_lookup(terms->by_glob, word);
    if (exact)
        g_ptr_array_add(matching, exact);
}

void terms_match(const Terms *terms, const char *word, GPtrArray *matching)
{
    terms_match_scope(terms, word, matching);
    for (unsigned i = matching->len; i-- > 0;)
        if (!((const Term *)matching->pdata[i])->is_searched)
            g_ptr_array_remove_index_fast(matching, i);
}
